//! Removes offsets and strides from memory that Vulkan forbids them in.
//!
//! The front end gives every struct and array its Rust layout, but only buffers may have one. A type
//! that no buffer holds loses it everywhere: naga checks it even in a value, by the rules for buffers.
//! For the other types, memory of other kinds gets twins without layout, and whole aggregates are
//! converted as they are loaded and stored. Needs storage classes.

use crate::ir::{
    Builder, Decoration, Global, GlobalId, Inst, InstId, Op, Operand, Pool, Program, Traits, operands, rewrite,
};
use crate::passes::simplify::fold_values;
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

/// For types, constants and variables, their forms without layout.
#[derive(Default)]
struct Twins(FxHashMap<GlobalId, GlobalId>);

struct Eraser {
    twins: Twins,
    /// From SPIR-V 1.4 on. Before it, local and private variables may keep their layout.
    has_logical_copy: bool,
}

pub fn erase_layouts(program: &mut Program, has_logical_copy: bool) {
    let mut outside_buffers = Twins::sparing_buffers(&program.pool);
    program.replace_globals(|pool, id| outside_buffers.of(pool, id));

    let mut eraser = Eraser { twins: Twins::default(), has_logical_copy };
    for id in program.live_functions() {
        program.edit(id, |pool, function, _| {
            if function.body().any(|id| eraser.converted_type(pool, function, id).is_some()) {
                rewrite(pool, function, |builder, id| eraser.convert_access(builder, id));
                fold_values(pool, function);
            }
        });
    }
    program.replace_globals(|pool, id| if eraser.is_affected(pool, id) { eraser.twins.of(pool, id) } else { id });
}

fn needs_layout(class: StorageClass) -> bool {
    use StorageClass::{PhysicalStorageBuffer, PushConstant, ShaderRecordBufferKHR, StorageBuffer, Uniform};
    matches!(class, StorageBuffer | Uniform | PushConstant | PhysicalStorageBuffer | ShaderRecordBufferKHR)
}

impl Twins {
    /// Whatever a buffer holds is its own twin.
    fn sparing_buffers(pool: &Pool) -> Self {
        let mut spared = FxHashMap::default();
        // A global follows its parts, so one pass backwards finds them all.
        for id in (0..pool.count()).rev().map(GlobalId::new) {
            if spared.contains_key(&id) || pool.storage_class(id).is_some_and(needs_layout) {
                spared.extend(pool[id].dependencies().chain([id]).map(|part| (part, part)));
            }
        }
        Self(spared)
    }

    fn of(&mut self, pool: &mut Pool, id: GlobalId) -> GlobalId {
        if !pool.has(id, Traits::LAYOUT) {
            return id;
        }
        if let Some(&twin) = self.0.get(&id) {
            return twin;
        }
        let original = pool[id].clone();
        let twin = Global {
            ty: self.of(pool, original.ty),
            args: original
                .args
                .iter()
                .map(|&arg| arg.global().map_or(arg, |part| self.of(pool, part).into()))
                .collect(),
            decorations: pool.without(original.decorations, Decoration::is_layout),
            ..original
        };
        let twin = pool.derive(id, twin);
        self.0.insert(id, twin);
        twin
    }
}

impl Eraser {
    /// Whether it is a pointer type or variable whose memory has a layout that it must not have.
    fn is_affected(&self, pool: &Pool, id: GlobalId) -> bool {
        pool.has(id, Traits::LAYOUT)
            && match pool.storage_class(id) {
                None => false,
                Some(StorageClass::Function | StorageClass::Private) => self.has_logical_copy,
                Some(class) => !needs_layout(class),
            }
    }

    /// The type of the value, if this is a load or store that needs a conversion.
    fn converted_type(&self, pool: &Pool, function: &crate::ir::Function, id: InstId) -> Option<GlobalId> {
        let inst = Some(&function[id]).filter(|inst| matches!(inst.op, Op::Load | Op::Store))?;
        let pointer = function.type_of(pool, inst.args[0]);
        self.is_affected(pool, pointer).then(|| pool.pointee(pointer))?
    }

    fn convert_access(&mut self, builder: &mut Builder, id: InstId) {
        if let Some(ty) = self.converted_type(builder.pool, builder.function, id) {
            let (inst, twin) = (builder.function[id].clone(), self.twins.of(builder.pool, ty));
            if inst.op == Op::Load {
                let loaded = builder.push(Inst { ty: twin, ..inst });
                let value = self.convert(builder, loaded.into(), ty);
                builder.function[id] = Inst::new(Op::CopyObject, ty, operands![value], builder.loc);
            } else {
                builder.function[id].args[1] = match inst.args[1] {
                    Operand::Global(constant) => self.twins.of(builder.pool, constant).into(),
                    value => self.convert(builder, value, twin),
                };
            }
        }
        builder.place(id);
    }

    fn convert(&self, builder: &mut Builder, value: Operand, to: GlobalId) -> Operand {
        let from = builder.type_of(value);
        if from == to {
            return value;
        }
        // Going member by member folds better, and naga does not read `OpCopyLogical`.
        let too_large = builder.pool.member_count(to).is_none_or(|count| count > MAX_CONVERTED_MEMBERS);
        if too_large && (self.has_logical_copy || builder.pool.member_count(to).is_none_or(|count| count > 0xfff0)) {
            return builder.value(Op::CopyLogical, to, operands![value]);
        }
        let mut members = operands![];
        for ((index, old), (_, new)) in builder.pool.members(from).into_iter().zip(builder.pool.members(to)) {
            let member = builder.value(Op::CompositeExtract, old, operands![value, index]);
            members.push(self.convert(builder, member, new));
        }
        builder.value(Op::CompositeConstruct, to, members)
    }
}

const MAX_CONVERTED_MEMBERS: u32 = 1024;
