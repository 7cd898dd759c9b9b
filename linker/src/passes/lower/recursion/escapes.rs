//! Where a function uses the memory that its variables and parameters stand for, and where it lets go of an address.
//!
//! Values that may hold the same address fall into one class. An address escapes wherever it could be found
//! again without going through that class: when it is stored, returned, made an integer, or passed to a
//! function that does any of those.

use crate::ir::{BlockId, Function, FunctionId, GlobalId, Inst, InstId, Op, Pool, Traits};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// For each function, which of its parameters escape. Of an unknown function, all do.
#[derive(Default)]
pub struct Captures(FxHashMap<FunctionId, Vec<bool>>);

pub struct Use {
    pub class: InstId,
    pub block: BlockId,
    pub escapes: bool,
}

pub struct Escapes {
    /// Each class is named by its earliest member.
    pub classes: IndexVec<InstId, InstId>,
    pub uses: Vec<Use>,
}

impl Captures {
    pub fn add(&mut self, pool: &Pool, id: FunctionId, function: &Function) {
        if function.is_defined() && function.params.iter().any(|&param| can_point(pool, function[param].ty)) {
            let Escapes { classes, uses } = Escapes::new(pool, function, self);
            let mut escapes = index_vec::index_vec![false; classes.len()];
            uses.iter().for_each(|found| escapes[found.class] |= found.escapes);
            self.0.insert(id, function.params.iter().map(|&param| escapes[classes[param]]).collect());
        }
    }

    fn lets_escape(&self, pool: &Pool, inst: &Inst, position: usize) -> bool {
        match (inst.op, inst.callee()) {
            (_, Some(callee)) => self.0.get(&callee).is_none_or(|params| params[position - 1]),
            (Op::Store, _) => position == 1,
            (Op::Load | Op::CopyMemorySized | Op::CompositeExtract | Op::Unreachable, _) => false,
            (Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff, _) => false,
            _ => inst.distance(pool).is_none(),
        }
    }
}

fn can_point(pool: &Pool, ty: GlobalId) -> bool {
    pool.has(ty, Traits::ADDRESS | Traits::POINTER)
}

/// Whether it only hands on the addresses among its operands.
fn hands_on(pool: &Pool, inst: &Inst) -> bool {
    use Op::{Bitcast, CompositeConstruct, CompositeExtract, CompositeInsert, CopyObject, Phi, Select};
    let moves = matches!(inst.op, Phi | Select | CopyObject | Bitcast)
        || matches!(inst.op, CompositeConstruct | CompositeExtract | CompositeInsert);
    can_point(pool, inst.ty) && (moves || inst.is_access_chain() || inst.step(pool).is_some())
}

fn find(classes: &mut IndexVec<InstId, InstId>, mut id: InstId) -> InstId {
    while classes[id] != id {
        classes[id] = classes[classes[id]];
        id = classes[id];
    }
    id
}

impl Escapes {
    pub fn new(pool: &Pool, function: &Function, captures: &Captures) -> Self {
        let mut classes: IndexVec<InstId, InstId> = function.insts.indices().collect();
        let mut uses = Vec::new();
        for (block, id) in function.blocks.indices().flat_map(|at| function[at].insts.iter().map(move |&id| (at, id))) {
            let inst = &function[id];
            for (position, arg) in inst.args.iter().enumerate() {
                let Some(used) = arg.local().filter(|&used| can_point(pool, function[used].ty)) else { continue };
                if hands_on(pool, inst) {
                    let (own, other) = (find(&mut classes, id), find(&mut classes, used));
                    classes[own.max(other)] = own.min(other);
                } else {
                    uses.push(Use { class: used, block, escapes: captures.lets_escape(pool, inst, position) });
                }
            }
        }
        for id in classes.indices() {
            classes[id] = classes[classes[id]];
        }
        uses.iter_mut().for_each(|found| found.class = classes[found.class]);
        Self { classes, uses }
    }
}
