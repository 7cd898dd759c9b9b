//! What reaches memory through an address: loads, stores, typed views and the lengths of buffers.

use super::{Copier, defer_error, select_by_tag};
use crate::ir::{Builder, GlobalId, InstId, Op, Operand, Pool, Step, Traits, operands};
use crate::passes::memory::access::{Access, abort, join_arms};
use crate::passes::memory::locate::Cursor;
use crate::passes::memory::shape::{Address, Slot, Target, descriptor_type};
use crate::passes::memory::storage::{Wish, is_own};
use rspirv::spirv::{Decoration, StorageClass};

pub(super) fn class_of(pool: &Pool, root: Operand) -> StorageClass {
    root.global().and_then(|id| pool.storage_class(id)).unwrap_or(StorageClass::Function)
}

fn is_read_only(pool: &Pool, root: Operand) -> bool {
    use StorageClass::{Input, PushConstant, Uniform, UniformConstant};
    matches!(class_of(pool, root), Input | PushConstant | Uniform | UniformConstant)
        || root.global().is_some_and(|id| pool.decoration(pool[id].decorations, Decoration::NonWritable).is_some())
}

impl Copier<'_, '_> {
    fn with_access<T>(
        &mut self,
        builder: &mut Builder,
        root: Operand,
        memory_operands: &[Operand],
        act: impl FnOnce(&mut Access, Operand) -> T,
    ) -> T {
        let (variable, class, storage) =
            (self.variable(builder.pool, root), class_of(builder.pool, root), &self.round.storage);
        let mut access = Access {
            builder,
            class,
            memory_operands: if is_own(class) { &[] } else { memory_operands },
            may_mark_non_uniform: storage.may_mark_non_uniform,
            device_scope: storage.device_scope,
            new_variables: &mut self.new_variables,
            wish: None,
        };
        let result = act(&mut access, variable);
        let is_shared = matches!(class, StorageClass::StorageBuffer | StorageClass::Workgroup);
        let wish = access.wish.filter(|&wish| is_own(class) || is_shared && wish == Wish::WordsAtAnyCost);
        self.round.wishes.extend(self.origin(root).zip(wish));
        result
    }

    pub(super) fn access(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &self.template[id];
        let (address, is_store) = (self.address(builder.pool, inst.args[0]), inst.op == Op::Store);
        let written = if is_store { self.template.type_of(builder.pool, inst.args[1]) } else { inst.ty };
        if !is_store && builder.pool.is_handle(written) {
            // A handle can pass through no phi, so `legalize` chooses among the pointers.
            builder.function[id].args[0] = self.typed_pointer(builder, &address, written);
            return builder.place(id);
        }
        let (stored, ty) =
            (is_store.then(|| self.as_data(builder, inst.args[1])), self.round.storage.plain(builder.pool, written));
        // The other targets are there for lack of a sharper analysis, or for paths that never run.
        let is_possible =
            |target: &Target| target.shape.root.is_some_and(|root| !is_store || !is_read_only(builder.pool, root));
        let mut possible: Vec<_> = (0_u32..).zip(&address.targets).filter(|(_, target)| is_possible(target)).collect();
        if possible.len() > 1 {
            // A number that was in no root may have been moved back into one since, and nothing tells which.
            let is_stray =
                |target: &Target| target.shape.root.is_none() && target.shape.slots.contains(&Slot::unbounded(1));
            possible.extend((0_u32..).zip(&address.targets).filter(|(_, target)| is_stray(target)));
        }
        let mut arm = |builder: &mut Builder, position: usize| {
            let target: &Target = possible[position].1;
            let Some(root) = target.shape.root else {
                abort(builder, "a pointer was kept in memory while it lay far outside its variable");
                return None;
            };
            let pool = &*builder.pool;
            let class = class_of(pool, root);
            if pool.has(written, Traits::ADDRESS) && !is_own(class) {
                let reason = format!("a reference cannot be kept in memory of the storage class `{class:?}`");
                match possible.len() {
                    1 => defer_error(
                        builder,
                        &format!("{reason}\nhelp: keep an index, or the value itself, in its place"),
                    ),
                    _ => abort(builder, &reason),
                }
                return None;
            }
            self.with_access(builder, root, &inst.args[1 + usize::from(is_store)..], |access, variable| {
                let cursor = Cursor::new(access.builder, variable, target);
                access.transfer(&cursor, ty, stored)
            })
        };
        let loaded = match (possible.len(), address.tag) {
            (0, _) => {
                match &address.targets[..] {
                    [] => {}
                    [only]
                        if only
                            .shape
                            .root
                            .is_some_and(|root| class_of(builder.pool, root) != StorageClass::Private) =>
                    {
                        defer_error(
                            builder,
                            "this writes to memory that is read-only\nhelp: make the entry point's parameter `&mut`",
                        );
                    }
                    _ => abort(builder, "a pointer that points to no memory was used"),
                }
                None
            }
            (count @ 2.., Some(tag)) => {
                let blocks: Vec<_> = (0..count).map(|_| builder.new_block()).collect();
                let cases = possible
                    .iter()
                    .zip(&blocks)
                    .skip(1)
                    .flat_map(|(&(position, _), &block)| operands![position, block]);
                builder.statement(Op::Switch, operands![tag, blocks[0]].into_iter().chain(cases).collect());
                join_arms(builder, &blocks, if is_store { Pool::VOID } else { ty }, arm)
            }
            _ => arm(builder, 0),
        };
        if !is_store {
            let loaded = loaded.unwrap_or_else(|| builder.pool.undefined(ty));
            self.give(builder, id, loaded);
        }
    }

    pub(super) fn typed_pointer(&mut self, builder: &mut Builder, address: &Address, pointee: GlobalId) -> Operand {
        let mut pointer_type = None;
        let pointer = select_by_tag(builder, address, |builder, target| {
            let pointer = self.with_access(builder, target.shape.root?, &[], |access, variable| {
                access.view(variable, target, pointee)
            })?;
            let is_like_the_others = *pointer_type.get_or_insert(builder.type_of(pointer)) == builder.type_of(pointer);
            if !is_like_the_others {
                defer_error(builder, "this pointer is chosen among integers of both signs\nhelp: give them one type");
            }
            Some(pointer)
        });
        pointer.unwrap_or_else(|| {
            if address.targets.iter().any(|target| target.shape.root.is_some()) {
                defer_error(builder, "this instruction needs a pointer to memory of its own type\nhelp: declare the memory with that type");
            }
            let ty = builder.pool.generic_pointer(pointee);
            builder.pool.undefined(ty)
        })
    }

    pub(super) fn view(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &self.template[id];
        let (address, pointee) =
            (self.address(builder.pool, inst.args[0]), builder.pool.pointee(inst.ty).unwrap_or(Pool::VOID));
        let pointee = self.round.storage.plain(builder.pool, pointee);
        let pointer = self.typed_pointer(builder, &address, pointee);
        builder.function[id].ty = builder.type_of(pointer);
        builder.function[id].change(Op::CopyObject, operands![pointer]);
        builder.place(id);
    }

    pub(super) fn array_length(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &self.template[id];
        let address = self.address(builder.pool, inst.args[1]);
        let array = inst.args[0].global().and_then(|block| builder.pool.member_type(block, 0));
        let stride = array.map_or(1, |array| builder.pool.stride(array));
        let length = select_by_tag(builder, &address, |builder, target| {
            let mut target = target.clone();
            target.take(builder.pool, Step::Enter);
            self.with_access(builder, target.shape.root?, &[], |access, variable| {
                let cursor = Cursor::new(access.builder, variable, &target);
                let pool = &*access.builder.pool;
                let actual = pool.member_type(cursor.ty, 0).filter(|&array| pool[array].op == Op::TypeRuntimeArray);
                let actual = pool.stride(actual.filter(|_| descriptor_type(pool, cursor.ty).is_none())?);
                let (block, builder) = (access.pointer(&cursor), &mut *access.builder);
                let length = builder.value(Op::ArrayLength, Pool::U32, operands![block, 0]);
                // The buffer may have become words.
                let bytes = (actual != stride).then(|| builder.with_index(Op::IMul, length, actual));
                Some(bytes.map_or(length, |bytes| builder.with_index(Op::UDiv, bytes, stride)))
            })
        });
        let length = length.unwrap_or_else(|| builder.pool.index(0));
        self.give(builder, id, length);
    }
}
