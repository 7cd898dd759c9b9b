//! Addresses as arguments. A copy takes the caller's variables that they point into, their tags and their indices.

use super::Copier;
use crate::ir::{Builder, Function, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, operands};
use crate::passes::memory::shape::{Address, Bound, Descriptor, Slot, Sum, Target, descriptor_type};
use crate::passes::memory::{Key, Origin, Passed};

impl Copier<'_, '_> {
    /// In the order in which [`Self::call`] lists the arguments.
    pub(super) fn declare_parameters(&mut self, pool: &mut Pool, function: &mut Function) {
        function.result = self.round.storage.plain(pool, function.result);
        let mut bindings = self.key.shapes.iter();
        for param in std::mem::take(&mut function.params) {
            let Some(shapes) = pool.is_address(function[param].ty).then(|| bindings.next()).flatten() else {
                function[param].ty = self.round.storage.plain(pool, function[param].ty);
                function.params.push(param);
                continue;
            };
            let mut new_param = |ty| {
                let id = function.insts.push(Inst::new(Op::FunctionParameter, ty, operands![], function.loc));
                function.params.push(id);
                id
            };
            let mut address =
                Address { tag: (shapes.len() > 1).then(|| new_param(Pool::U32).into()), ..Address::default() };
            for shape in shapes {
                let root = match shape.root {
                    Passed::Nothing => None,
                    Passed::Global(id) => Some(id.into()),
                    Passed::Variable { number, ty } => {
                        self.passed.extend((number == self.passed.len()).then(|| new_param(ty)));
                        Some(self.passed[number].into())
                    }
                };
                let indices = (0..shape.index_count()).map(|_| Sum::of(pool, new_param(Pool::U32).into())).collect();
                address.targets.push(Target { shape: shape.with_root(root), indices });
            }
            self.addresses[param] = Some(address);
        }
    }

    pub(super) fn call(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &self.template[id];
        let Some(template) = inst.callee() else { return builder.place(id) };
        let (mut args, mut shapes, mut variables) = (Operands::new(), Vec::new(), Vec::new());
        let is_copied = self.round.survey.has_addresses[template] && self.round.templates[template].is_defined();
        for &arg in &inst.args[1..] {
            if !is_copied || !self.is_address(builder.pool, arg) {
                args.push(self.as_data(builder, arg));
                continue;
            }
            let mut address = self.address(builder.pool, arg);
            args.extend(address.tag.filter(|_| address.targets.len() > 1));
            let mut passed = Vec::new();
            for target in &mut address.targets {
                let holds = target.shape.root.and_then(|root| builder.pool.pointee(builder.type_of(root)));
                holds.into_iter().for_each(|holds| generalize(builder.pool, target, holds));
                passed.push(target.shape.with_root(match target.shape.root {
                    None => Passed::Nothing,
                    Some(Operand::Global(id)) => Passed::Global(id),
                    Some(variable) => {
                        if !variables.contains(&variable) {
                            variables.push(variable);
                            args.push(variable);
                        }
                        let number = variables.iter().position(|&known| known == variable).unwrap_or(0);
                        Passed::Variable { number, ty: builder.type_of(variable) }
                    }
                }));
                args.extend(target.indices.iter().map(|index| index.emit(builder)));
            }
            shapes.push(passed);
        }
        let mut callee = template;
        if is_copied {
            let entry = self.key.entry.filter(|_| self.round.survey.has_numbers[template]);
            let position;
            (callee, position) = self.round.copy(Key { template, shapes, entry });
            for (number, variable) in variables.into_iter().enumerate() {
                let giver = self.origin(variable);
                self.round.givers.entry(Origin::Passed(position, number)).or_default().extend(giver);
            }
        }
        builder.function[id].args = [callee.into()].into_iter().chain(args).collect();
        self.finish(builder, id);
    }
}

/// Turns the part of the constant that chooses an element of an array into an index, so that the calls for all
/// the elements share one copy. An index of descriptors stays constant.
fn generalize(pool: &Pool, target: &mut Target, mut ty: GlobalId) {
    if descriptor_type(pool, ty).is_some() {
        let Some(block) = pool.element_type(ty).filter(|_| target.shape.descriptor != Descriptor::Outside) else {
            return;
        };
        ty = block;
    }
    let mut within = target.shape.constant;
    // An address of the start of a part may mean all of it, so it says nothing of the arrays inside.
    while let Some(member) = pool.member_at(ty, within).filter(|_| within > 0) {
        if matches!(pool[ty].op, Op::TypeArray | Op::TypeRuntimeArray) {
            let stride = pool.stride(ty);
            if target.shape.slots.iter().all(|slot| {
                !slot.stride.is_multiple_of(stride)
                    || pool.member_count(ty).is_some_and(|count| slot.stride / stride >= count)
            }) {
                let bound = pool.member_count(ty).map_or(Bound::None, Bound::Closed);
                target.shape.constant -= member.offset;
                target.add(Slot { stride, bound }, &Sum::constant(member.index), 1);
            }
        }
        (ty, within) = (member.ty, within - member.offset);
    }
}
