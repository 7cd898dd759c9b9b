//! The types, constants and variables that take the place of those with wide integers in them.
//!
//! An integer becomes a vector of words, lowest first, and a vector of integers an array of those. Both have the
//! size of the original and need no more alignment, so every offset and stride stays.

use crate::ir::{Global, GlobalId, Op, Operand, Operands, Pool, Traits, operands};
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

pub struct Twins {
    pub width: u32,
    pub wide: Traits,
    known: FxHashMap<GlobalId, GlobalId>,
}

/// The width of an integer type, however great.
pub fn width_of(pool: &Pool, ty: GlobalId) -> Option<u32> {
    if pool[ty].op == Op::TypeInt { pool[ty].args[0].literal() } else { None }
}

impl Twins {
    pub fn new(width: u32, wide: Traits) -> Self {
        Self { width, wide, known: FxHashMap::default() }
    }

    pub fn is_wide(&self, pool: &Pool, ty: GlobalId) -> bool {
        width_of(pool, ty) == Some(self.width)
    }

    pub fn is_wide_vector(&self, pool: &Pool, ty: GlobalId) -> bool {
        pool[ty].op == Op::TypeVector && pool.has(ty, self.wide)
    }

    /// Whether it holds wide integers that the host, the device or another stage knows by their type.
    pub fn is_fixed(&self, pool: &Pool, id: GlobalId) -> bool {
        use StorageClass::{Private, PushConstant, ShaderRecordBufferKHR, StorageBuffer, Uniform, Workgroup};
        pool.has(id, self.wide)
            && match pool[id].op {
                Op::Variable => !matches!(
                    pool.storage_class(id),
                    Some(Private | Workgroup | StorageBuffer | Uniform | PushConstant | ShaderRecordBufferKHR)
                ),
                Op::SpecConstant | Op::SpecConstantComposite | Op::SpecConstantOp | Op::TypeImage => true,
                _ => false,
            }
    }

    /// The reader limits how deeply globals nest, and so this recursion.
    pub fn of(&mut self, pool: &mut Pool, id: GlobalId) -> GlobalId {
        if !pool.has(id, self.wide) || self.is_fixed(pool, id) {
            return id;
        }
        if let Some(&twin) = self.known.get(&id) {
            return twin;
        }
        let original = pool[id].clone();
        let ty = self.of(pool, original.ty);
        let mut args: Operands =
            original.args.iter().map(|&arg| arg.global().map_or(arg, |part| self.of(pool, part).into())).collect();
        let twin = match (original.op, &args[..]) {
            (Op::TypeInt, _) => pool.add(Op::TypeVector, Pool::VOID, operands![Pool::U32, self.width / 32]),
            (Op::TypeVector, &[Operand::Global(lane), Operand::Literal(count)]) => {
                pool.array(lane, Some(count), self.width / 8)
            }
            (Op::Constant, words) => {
                let args = words.iter().map(|word| pool.index(word.literal().unwrap_or(0))).collect();
                pool.intern(Global { op: Op::ConstantComposite, ty, args, ..original })
            }
            (op, _) => {
                if let Some(count) = pool.member_count(id).filter(|_| op == Op::TypeArray) {
                    args[1] = pool.index(count);
                }
                pool.derive(id, Global { ty, args, ..original })
            }
        };
        self.known.insert(id, twin);
        twin
    }
}
