//! Chooses which locals need a variable. The linker would promote the others too, but at a cost in time.

use rustc_index::IndexVec;
use rustc_middle::mir::visit::{MutatingUseContext, NonMutatingUseContext, PlaceContext, Visitor};
use rustc_middle::mir::{self, Body, DefLocation, Local, Location, ProjectionElem, traversal};

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// Set once, before every use, and only ever read whole or by field.
    Value,
    /// Set once and never changed, but something needs its address. If it is set to a constant, it is that constant.
    ReadOnly,
    Variable,
}

struct Survey<'a, 'tcx> {
    mir: &'a Body<'tcx>,
    definitions: IndexVec<Local, Option<DefLocation>>,
    storage: IndexVec<Local, Storage>,
}

pub fn choose_storage(mir: &Body<'_>) -> IndexVec<Local, Storage> {
    let mut survey = Survey {
        mir,
        definitions: IndexVec::from_elem(None, &mir.local_decls),
        storage: IndexVec::from_elem(Storage::Value, &mir.local_decls),
    };
    mir.args_iter().for_each(|argument| survey.definitions[argument] = Some(DefLocation::Argument));
    for (block, data) in traversal::reverse_postorder(mir).filter(|(_, data)| !data.is_cleanup) {
        survey.visit_basic_block_data(block, data);
    }
    survey.storage
}

impl Survey<'_, '_> {
    fn read(&mut self, local: Local, needs_address: bool, location: Location) {
        let dominators = self.mir.basic_blocks.dominators();
        if !self.definitions[local].is_some_and(|definition| definition.dominates(location, dominators)) {
            self.storage[local] = Storage::Variable;
        } else if needs_address && self.storage[local] == Storage::Value {
            self.storage[local] = Storage::ReadOnly;
        }
    }
}

impl<'tcx> Visitor<'tcx> for Survey<'_, 'tcx> {
    fn visit_place(&mut self, place: &mir::Place<'tcx>, context: PlaceContext, location: Location) {
        use NonMutatingUseContext::{Copy, Inspect, Move, SharedBorrow};
        if !context.is_use() {
            return;
        }
        for element in place.projection {
            if let ProjectionElem::Index(index) = element {
                self.read(index, false, location);
            }
        }
        let mut own = place.projection.iter().take_while(|element| *element != ProjectionElem::Deref);
        let is_by_field =
            own.all(|element| matches!(element, ProjectionElem::Field(..) | ProjectionElem::Downcast(..)));
        let local = place.local;
        match context {
            _ if place.is_indirect() => self.read(local, !is_by_field, location),
            PlaceContext::NonMutatingUse(Copy | Move | Inspect) => self.read(local, !is_by_field, location),
            PlaceContext::NonMutatingUse(SharedBorrow) => self.read(local, true, location),
            PlaceContext::MutatingUse(MutatingUseContext::Store | MutatingUseContext::Call)
                if place.projection.is_empty() && self.definitions[local].is_none() =>
            {
                // A call's result is set in the call's own block here, before the branch that follows it.
                self.definitions[local] = Some(DefLocation::Assignment(location));
            }
            _ => self.storage[local] = Storage::Variable,
        }
    }

    fn visit_assign(&mut self, place: &mir::Place<'tcx>, value: &mir::Rvalue<'tcx>, location: Location) {
        self.visit_rvalue(value, location);
        self.visit_place(place, PlaceContext::MutatingUse(MutatingUseContext::Store), location);
    }

    fn visit_local(&mut self, local: Local, context: PlaceContext, location: Location) {
        if context.is_use() {
            self.read(local, false, location);
        }
    }
}
