//! The types that variables end up with. Addresses in them become numbers, and some become arrays of words.

use super::Origin;
use super::numbers::Bases;
use super::shape::descriptor_type;
use crate::allowed::{Allowed, capabilities_for_integer};
use crate::ir::{Decoration, Global, GlobalId, Op, Operand, Operands, Pool, Traits, operands};
use rspirv::spirv::{self, Capability, Scope, StorageClass};
use rustc_hash::FxHashMap;

/// An instruction has at most 65,535 words, so more words than this are an array of rows.
const MAX_WORDS: u32 = 60_000;
const ROW_WORDS: u32 = 4096;

/// A stronger wish comes later.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Wish {
    /// Another compiler's function takes it as this type.
    As(GlobalId),
    /// Granted to the invocation's own memory. Any other keeps its type, and pays at each access.
    Words,
    /// An atomic operation needs an integer.
    WordsAtAnyCost,
}

pub struct Storage {
    granted: FxHashMap<Origin, Wish>,
    twins: FxHashMap<GlobalId, GlobalId>,
    /// The narrow integers that a buffer cannot have.
    forbidden: Traits,
    pub bases: Bases,
    pub may_mark_non_uniform: bool,
    pub device_scope: Scope,
}

pub fn is_own(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private)
}

fn is_buffer(class: StorageClass) -> bool {
    matches!(class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant)
}

/// With the padding of arrays' last elements, which a copy by bytes touches.
pub fn padded_size(pool: &Pool, ty: GlobalId) -> u32 {
    match pool[ty].op {
        Op::TypeStruct => pool
            .laid_out(ty)
            .iter()
            .map(|member| member.offset.saturating_add(padded_size(pool, member.ty)))
            .max()
            .unwrap_or(0),
        Op::TypeArray => pool.stride(ty).saturating_mul(pool.member_count(ty).unwrap_or(0)),
        _ => pool.extent(ty),
    }
}

fn has_only_bits(pool: &Pool, ty: GlobalId) -> bool {
    match pool.element_type(ty) {
        Some(element) => has_only_bits(pool, element),
        None if pool[ty].op == Op::TypeStruct => {
            pool.members(ty).iter().all(|&(_, member)| has_only_bits(pool, member))
        }
        None => pool.has_bits(ty),
    }
}

impl Storage {
    pub fn new(allowed: &Allowed) -> Self {
        let lacks = |&(width, _): &(u32, Traits)| !capabilities_for_integer(width).iter().any(|&any| allowed.has(any));
        let forbidden = [(8, Traits::INT8), (16, Traits::INT16)]
            .into_iter()
            .filter(lacks)
            .fold(Traits::NONE, |all, (_, one)| all | one);
        Self {
            granted: FxHashMap::default(),
            twins: FxHashMap::default(),
            forbidden,
            bases: Bases::default(),
            may_mark_non_uniform: allowed.has(Capability::ShaderNonUniform),
            device_scope: if allowed.has(Capability::VulkanMemoryModel) { Scope::QueueFamily } else { Scope::Device },
        }
    }

    /// Returns whether that changes anything.
    pub fn grant(&mut self, origin: Origin, wish: Wish) -> bool {
        let is_stronger = match (self.granted.get(&origin), wish) {
            (Some(Wish::As(_)), Wish::As(_)) => false,
            (granted, _) => granted.is_none_or(|granted| *granted < wish),
        };
        if is_stronger {
            self.granted.insert(origin, wish);
            self.twins.clear();
        }
        is_stronger
    }

    /// What a variable of this class holds in place of `ty`.
    pub fn contents(&mut self, pool: &mut Pool, origin: Origin, class: StorageClass, ty: GlobalId) -> GlobalId {
        let wish = self.granted.get(&origin).copied();
        let needs_words = is_buffer(class) && pool.has(ty, self.forbidden) || wish >= Some(Wish::Words);
        match wish {
            _ if needs_words && has_only_bits(pool, ty) => words_for(pool, class, ty),
            Some(Wish::As(other)) => other,
            _ => self.plain(pool, ty),
        }
    }

    /// The global variable that takes the place of one.
    pub fn global(&mut self, pool: &mut Pool, id: GlobalId) -> GlobalId {
        if let Some(&twin) = self.twins.get(&id) {
            return twin;
        }
        let (Some(class), Some(old)) = (pool.storage_class(id), pool.pointee(pool[id].ty)) else { return id };
        let new = self.contents(pool, Origin::Global(id), class, old);
        let mut twin = Global { ty: pool.generic_pointer(new), ..pool[id].clone() };
        if let Some(Operand::Global(initial)) = twin.args.get_mut(1) {
            *initial = self.plain(pool, *initial);
            if pool[*initial].ty != new {
                let mut bytes = vec![0; padded_size(pool, new) as usize];
                write_bytes(pool, (*initial).into(), &mut bytes);
                *initial = from_words(pool, new, &bytes);
            }
        }
        let twin = if new == old { id } else { pool.derive(id, twin) };
        self.twins.insert(id, twin);
        twin
    }

    /// A type or constant with numbers in place of its addresses. The reader limits how deeply they nest.
    pub fn plain(&mut self, pool: &mut Pool, id: GlobalId) -> GlobalId {
        if !pool.has(id, Traits::ADDRESS) {
            return id;
        }
        if let Some(&twin) = self.twins.get(&id) {
            return twin;
        }
        let number = match pool.constant_address(id.into()) {
            Some((variable, offset)) => Some(self.bases.of_small(pool, variable).wrapping_add(offset)),
            None => pool.address_value(id.into()),
        };
        let twin = match number {
            _ if pool.is_address(id) => Pool::U32,
            Some(number) => pool.add(Op::Constant, Pool::U32, operands![number]),
            // A function that no call can reach.
            None if pool.function_at(id).is_some() => pool.add(Op::Constant, Pool::U32, operands![u32::MAX]),
            None => {
                let original = pool[id].clone();
                let args = original
                    .args
                    .iter()
                    .map(|&arg| arg.global().map_or(arg, |part| self.plain(pool, part).into()))
                    .collect();
                let ty = self.plain(pool, original.ty);
                pool.derive(id, Global { ty, args, ..original })
            }
        };
        self.twins.insert(id, twin);
        twin
    }
}

fn words_for(pool: &mut Pool, class: StorageClass, ty: GlobalId) -> GlobalId {
    if let Some(block) = descriptor_type(pool, ty) {
        let mut array = pool[ty].clone();
        array.args[0] = words_for(pool, class, block).into();
        return pool.intern(array);
    }
    let size = padded_size(pool, ty);
    // A struct does not tell how much padding follows it, so the invocation's own memory has some to spare.
    let size = (size < u32::MAX).then(|| if is_own(class) { size.next_multiple_of(16) } else { size });
    let words = match size.map(|size| size.div_ceil(4)) {
        // In a uniform buffer, elements are 16 bytes apart.
        words if class == StorageClass::Uniform => {
            let vector = pool.add(Op::TypeVector, Pool::VOID, operands![Pool::U32, 4]);
            pool.array(vector, words.map(|words| words.div_ceil(4)), 16)
        }
        Some(words @ MAX_WORDS..) if class == StorageClass::Private => {
            let row = pool.array(Pool::U32, Some(ROW_WORDS), 4);
            pool.array(row, Some(words.div_ceil(ROW_WORDS)), 4 * ROW_WORDS)
        }
        words => pool.array(Pool::U32, words, 4),
    };
    if !pool.is_block(ty) {
        return words;
    }
    let offset = Decoration::with_words(Op::MemberDecorate, &[0, spirv::Decoration::Offset as u32, 0]);
    let decorations = pool.decorations(vec![Decoration::new(spirv::Decoration::Block), offset]);
    pool.intern(Global { decorations, ..Global::new(Op::TypeStruct, Pool::VOID, operands![words]) })
}

fn write_bytes(pool: &Pool, constant: Operand, bytes: &mut [u8]) {
    let Some(global) = constant.global().map(|id| &pool[id]) else { return };
    if global.op == Op::ConstantComposite {
        for (member, &part) in pool.laid_out(global.ty).iter().zip(&global.args) {
            write_bytes(pool, part, bytes.get_mut(member.offset as usize..).unwrap_or_default());
        }
    } else if let Some(bits) = pool.constant_bits(constant) {
        let own = bits.to_le_bytes().into_iter().take(pool.extent(global.ty) as usize);
        bytes.iter_mut().zip(own).for_each(|(byte, own)| *byte = own);
    }
}

fn from_words(pool: &mut Pool, ty: GlobalId, bytes: &[u8]) -> GlobalId {
    if ty == Pool::U32 {
        return pool.add(Op::Constant, ty, operands![bytes.first_chunk().map_or(0, |word| u32::from_le_bytes(*word))]);
    }
    let members = pool.laid_out(ty).into_iter();
    let parts: Operands =
        members.map(|member| from_words(pool, member.ty, &bytes[member.offset as usize..]).into()).collect();
    pool.add(Op::ConstantComposite, ty, parts)
}
