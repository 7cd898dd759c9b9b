//! Replaces the `Generic` storage class of every pointer by that of the variable that it points into.
//! Needs legal pointers: parameters then stand for `Function` variables only.

use crate::ir::{Function, Global, Op, Operand, Pool, Program};
use rspirv::spirv::StorageClass;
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
            let variable = Global { ty: pool.pointer(class, pointee), ..pool[id].clone() };
            pool.derive(id, variable)
        })
    });
    program.edit_live(infer_locally);
}

fn infer_locally(pool: &mut Pool, function: &mut Function) {
    // In a swept function, a pointer's base comes before it in the arena.
    for id in function.insts.indices() {
        let inst = &function[id];
        let Some(pointee) = pool.pointee(inst.ty) else { continue };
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
