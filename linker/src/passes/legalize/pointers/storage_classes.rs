//! Replaces the `Generic` storage class of every pointer by that of the variable that it points into.
//! Needs legal pointers: parameters then stand for `Function` variables only.

use crate::ir::{Function, Global, GlobalId, Op, Operand, Pool, Program};
use rspirv::spirv::{Decoration, StorageClass};
use rustc_hash::FxHashMap;

pub fn infer_storage_classes(program: &mut Program) {
    let mut retyped = FxHashMap::default();
    program.replace_globals(|pool, id| {
        let (Op::Variable, Some(class), Some(pointee)) =
            (pool[id].op, pool.storage_class(id), pool.pointee(pool[id].ty))
        else {
            return id;
        };
        *retyped.entry(id).or_insert_with(|| {
            let pointee = if is_read_only_buffer(pool, id) { own_block_type(pool, pointee) } else { pointee };
            let variable = Global { ty: pool.pointer(class, pointee), ..pool[id].clone() };
            pool.derive(id, variable)
        })
    });
    program.edit_live(infer_locally);
}

fn is_read_only_buffer(pool: &Pool, variable: GlobalId) -> bool {
    pool.storage_class(variable) == Some(StorageClass::StorageBuffer)
        && pool.decoration(pool[variable].decorations, Decoration::NonWritable).is_some()
}

/// NVIDIA's driver misses stores to a buffer that shares its block type with a read-only one. The front
/// end's blocks have one member, and code only ever indexes into them, so nothing else names the type.
fn own_block_type(pool: &mut Pool, ty: GlobalId) -> GlobalId {
    if pool.is_block(ty) && pool.member_count(ty) == Some(1) {
        let own = pool.derive(ty, Global { identity: 1, ..pool[ty].clone() });
        // naga would join the two again, unless their names differ.
        if pool.name(own).is_none() {
            let name = pool.text("ReadOnly");
            pool.suggest_name(own, name);
        }
        own
    } else if let Some(block) = pool.element_type(ty).filter(|&element| pool.is_block(element)) {
        let mut array = pool[ty].clone();
        array.args[0] = own_block_type(pool, block).into();
        pool.intern(array)
    } else {
        ty
    }
}

fn infer_locally(pool: &mut Pool, function: &mut Function) {
    // In a swept function, a pointer's base comes before it in the arena.
    for id in function.insts.indices() {
        let inst = &function[id];
        let Some(mut pointee) = pool.pointee(inst.ty) else { continue };
        // Its base may have got a block type of its own.
        if inst.is_derivation(pool) && (pool.is_block(pointee) || pool.holds_descriptors(pointee)) {
            let whole = pool.pointee(function.type_of(pool, inst.args[0]));
            let part = if inst.args.len() == 2 { whole.and_then(|whole| pool.element_type(whole)) } else { whole };
            pointee = part.filter(|_| inst.args.len() <= 2).unwrap_or(pointee);
        }
        let class = match (inst.op, inst.args.first()) {
            (Op::Variable | Op::FunctionParameter, _) => Some(StorageClass::Function),
            (Op::ImageTexelPointer, _) => Some(StorageClass::Image),
            (_, Some(&base @ (Operand::Local(_) | Operand::Global(_)))) => {
                pool.storage_class(function.type_of(pool, base))
            }
            _ => None,
        };
        if let Some(class) = class.filter(|_| pool.storage_class(inst.ty) == Some(StorageClass::Generic)) {
            function[id].ty = pool.pointer(class, pointee);
        }
    }
}
