//! Makes one copy of a function, without addresses. This file follows addresses through the function; `choices` has
//! phis and selects, `calls` has parameters and arguments, `uses` has memory, and `values` has numbers.

mod atomics;
mod calls;
mod choices;
mod uses;
mod values;

use super::numbers::{FIRST_LOCAL_BASE, Space, decodes};
use super::shape::{Address, Sum, Target};
use super::{Key, Origin, Round, mentions_address};
use crate::ir::{Builder, Decoration, Function, Inst, InstId, Op, Operand, Operands, Pool, operands, rewrite, sweep};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

/// A longer sum is computed where it stands, so that a chain of steps takes linear time.
const MAX_TERMS: usize = 4;

struct Copier<'a, 'b> {
    round: &'a mut Round<'b>,
    key: &'a Key,
    /// Of this copy among all.
    position: usize,
    template: &'b Function,
    space: Option<&'b Space>,
    addresses: IndexVec<InstId, Option<Address>>,
    /// The parameters that stand for the caller's variables, by number.
    passed: Vec<InstId>,
    /// The integer phis or selects that stand for each one of addresses: the tag, then all the indices.
    parts: FxHashMap<InstId, Vec<InstId>>,
    local_bases: FxHashMap<InstId, u32>,
    next_local_base: u32,
    new_variables: Vec<InstId>,
}

pub(super) fn make_copy(pool: &mut Pool, round: &mut Round, key: &Key, position: usize) -> Function {
    let (template, spaces) = (&round.templates[key.template], round.spaces);
    let mut function = Function { symbol: None, ..template.clone() };
    let mut copier = Copier {
        round,
        key,
        position,
        template,
        space: key.entry.map(|entry| &spaces[entry]),
        addresses: index_vec![None; template.insts.len()],
        passed: Vec::new(),
        parts: FxHashMap::default(),
        local_bases: FxHashMap::default(),
        next_local_base: FIRST_LOCAL_BASE,
        new_variables: Vec::new(),
    };
    copier.declare_parameters(pool, &mut function);
    copier.find_choices(pool, &mut function);
    rewrite(pool, &mut function, |builder, id| copier.visit(builder, id));
    function.declare(copier.new_variables);
    function.order_blocks();
    sweep(pool, &mut function);
    function
}

/// Has the checks report this if the instruction is still there when they run.
fn defer_error(builder: &mut Builder, reason: &str) {
    let args = operands![builder.pool.textual(Op::ExtInstImport, "NonSemantic.spirv-ld.Error"), 0];
    let decorations = builder.pool.decorations(vec![Decoration::deferred_error(reason)]);
    builder.push(Inst { decorations, ..Inst::new(Op::ExtInst, Pool::VOID, args, builder.loc) });
}

impl Copier<'_, '_> {
    /// By the template, whose types still tell.
    fn is_address(&self, pool: &Pool, value: Operand) -> bool {
        pool.is_address(self.template.type_of(pool, value))
    }

    /// Of an address, or of a typed pointer as a root.
    fn address(&self, pool: &Pool, value: Operand) -> Address {
        if !self.is_address(pool, value) {
            return Target::new(Some(value), 0).into();
        }
        match (value, pool.constant_address(value)) {
            (Operand::Local(id), _) => self.addresses[id].clone().unwrap_or_default(),
            (_, Some((variable, offset))) => Target::new(Some(variable.into()), offset).into(),
            _ if pool.is_undefined(value) => Address::default(),
            _ => Target::new(None, pool.address_value(value).unwrap_or(u32::MAX)).into(),
        }
    }

    /// The address that an instruction gives, as far as its operands' are known. Not for a choice.
    fn derive(&self, pool: &Pool, id: InstId) -> Address {
        let inst = &self.template[id];
        if let Some((base, step)) = inst.step(pool) {
            let mut address = self.address(pool, base);
            address.targets.iter_mut().for_each(|target| target.take(pool, step));
            return address;
        }
        if decodes(pool, inst) { self.sources(pool, id) } else { self.address(pool, inst.args[0]) }
    }

    fn origin(&self, root: Operand) -> Option<Origin> {
        match root {
            Operand::Global(id) => Some(Origin::Global(id)),
            Operand::Local(id) if let Some(number) = self.passed.iter().position(|&param| param == id) => {
                Some(Origin::Passed(self.position, number))
            }
            Operand::Local(id) => {
                (self.template[id].op == Op::Variable).then_some(Origin::Local(self.key.template, id))
            }
            _ => None,
        }
    }

    /// The typed pointer to a root, whose type may have changed.
    fn variable(&mut self, pool: &mut Pool, root: Operand) -> Operand {
        root.global().map_or(root, |id| self.round.storage.global(pool, id).into())
    }

    fn visit(&mut self, builder: &mut Builder, id: InstId) {
        let (template, pool) = (self.template, &*builder.pool);
        let inst = &template[id];
        if inst.targets().next().is_some() && inst.op != Op::Phi {
            self.feed_phis(builder, id);
            return builder.place(id);
        }
        let first = inst.args.first().copied();
        let has_address = mentions_address(pool, inst)
            || inst.args.iter().any(|&arg| pool.has(template.type_of(pool, arg), crate::ir::Traits::ADDRESS));
        let is_variable = |pointer: Operand| match pointer {
            Operand::Local(id) => template[id].op == Op::Variable,
            _ => pointer.global().is_some_and(|id| pool.storage_class(id) == Some(StorageClass::Private)),
        };
        match inst.op {
            Op::Variable => {
                let (origin, holds) =
                    (Origin::Local(self.key.template, id), pool.pointee(inst.ty).unwrap_or(Pool::VOID));
                let holds = self.round.storage.contents(builder.pool, origin, StorageClass::Function, holds);
                builder.function[id].ty = builder.pool.generic_pointer(holds);
                builder.place(id);
            }
            Op::Load | Op::Store
                if first.is_some_and(|pointer| self.is_address(pool, pointer) || is_variable(pointer)) =>
            {
                self.access(builder, id)
            }
            Op::FunctionCall => self.call(builder, id),
            _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&inst.op) => self.atomic(builder, id),
            _ if !has_address => builder.place(id),
            Op::Phi | Op::Select if pool.is_address(inst.ty) => self.place_choice(builder, id),
            Op::Bitcast if pool.is_pointer(inst.ty) => self.view(builder, id),
            Op::UntypedArrayLengthKHR => self.array_length(builder, id),
            Op::PtrEqual | Op::PtrNotEqual => self.compare(builder, id),
            _ if inst.distance(pool).is_some() => self.distance(builder, id),
            _ if pool.is_address(inst.ty) && !decodes(pool, inst) => {
                let mut address = self.derive(pool, id);
                for index in address
                    .targets
                    .iter_mut()
                    .flat_map(|target| &mut target.indices)
                    .filter(|index| index.terms.len() > MAX_TERMS)
                {
                    let value = index.emit(builder);
                    *index = Sum::of(builder.pool, value);
                }
                self.addresses[id] = Some(address);
            }
            _ => {
                let args: Operands = inst.args.iter().map(|&arg| self.as_data(builder, arg)).collect();
                let is_conversion = matches!(inst.op, Op::ConvertPtrToU | Op::ConvertUToPtr);
                builder.function[id].change(if is_conversion { Op::CopyObject } else { inst.op }, args);
                self.finish(builder, id);
            }
        }
    }

    /// Places an instruction whose result may be or hold the numbers of addresses.
    fn finish(&mut self, builder: &mut Builder, id: InstId) {
        let ty = self.template[id].ty;
        builder.function[id].ty = self.round.storage.plain(builder.pool, ty);
        builder.place(id);
        if builder.pool.is_address(ty) {
            self.addresses[id] = Some(self.decode(builder, id));
        }
    }

    /// Makes an instruction a copy of what was computed for it.
    fn give(&mut self, builder: &mut Builder, id: InstId, value: Operand) {
        builder.function[id].change(Op::CopyObject, operands![value]);
        self.finish(builder, id);
    }
}

/// What `value` gives for the target that holds. All are computed, so none may have an effect.
fn select_by_tag(
    builder: &mut Builder,
    address: &Address,
    mut value: impl FnMut(&mut Builder, &Target) -> Option<Operand>,
) -> Option<Operand> {
    let mut chosen = None;
    for (position, target) in address.targets.iter().enumerate().rev() {
        let Some(own) = value(builder, target) else { continue };
        chosen = Some(match (chosen, address.tag) {
            (Some(otherwise), Some(tag)) if otherwise != own => {
                let position = builder.pool.index(position as u32);
                let is_it = builder.test(Op::IEqual, tag, position);
                builder.select(is_it, own, otherwise)
            }
            _ => own,
        });
    }
    chosen
}
