//! A pointer as a base and a path, with the indices known only at run time set apart.

use crate::ir::{Builder, Decorations, Function, GlobalId, Inst, Loc, Op, Operand, Operands, Pool, Traits, operands};
use smallvec::SmallVec;

/// Folding leaves derivations a few deep. The bound is for input that is not well typed.
pub const MAX_DERIVATIONS: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Member(u32),
    /// The index is a value that travels beside the path.
    Element,
    /// The same, where Vulkan wants an index that all invocations agree on: into descriptors and push constants.
    /// It names the index, so that a choice between two such indices is one between shapes.
    Uniform(Operand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub steps: SmallVec<[Step; 4]>,
    /// Those of the access chains, such as `NonUniform`.
    pub decorations: Decorations,
}

pub struct Place {
    /// Whatever the access chains start from.
    pub base: Operand,
    pub path: Path,
    /// One for each step that is no [`Step::Member`].
    pub indices: Operands,
}

impl Path {
    pub fn elements(&self) -> usize {
        self.steps.iter().filter(|&&step| !matches!(step, Step::Member(_))).count()
    }

    pub fn then(&self, rest: &Self) -> Self {
        let decorations = if rest.decorations == Decorations::NONE { self.decorations } else { rest.decorations };
        Self { steps: self.steps.iter().chain(&rest.steps).copied().collect(), decorations }
    }

    /// The instruction that follows this path from `root`.
    pub fn chain(&self, pool: &mut Pool, root: Operand, root_type: GlobalId, indices: &[Operand], loc: Loc) -> Inst {
        let mut ty = pool.pointee(root_type).unwrap_or(Pool::VOID);
        let (mut args, mut indices) = (operands![root], indices.iter());
        for step in &self.steps {
            let (index, position) = match *step {
                Step::Member(position) => (pool.index(position), position),
                Step::Element | Step::Uniform(_) => {
                    (indices.next().copied().unwrap_or_else(|| pool.undefined(Pool::U32)), 0)
                }
            };
            args.push(index);
            ty = pool.member_type(ty, position).unwrap_or(Pool::VOID);
        }
        let op = if self.steps.is_empty() { Op::CopyObject } else { Op::AccessChain };
        Inst { op, ty: pool.generic_pointer(ty), loc, decorations: self.decorations, args }
    }
}

impl Place {
    /// `None` if the pointer is not well typed.
    pub fn of(pool: &Pool, function: &Function, pointer: Operand) -> Option<Self> {
        Self::within(pool, function, pointer, false)
    }

    /// `may_be_pushed` says that a base which is no root may turn out to be a push constant.
    pub fn within(pool: &Pool, function: &Function, pointer: Operand, may_be_pushed: bool) -> Option<Self> {
        let mut chains = SmallVec::<[&Inst; 4]>::new();
        let mut base = pointer;
        while let Some(inst) =
            base.local().map(|id| &function[id]).filter(|inst| inst.is_access_chain() || inst.op == Op::CopyObject)
        {
            (chains.len() < usize::from(MAX_DERIVATIONS)).then_some(())?;
            chains.push(inst);
            base = inst.args[0];
        }
        let decorations = chains.iter().map(|inst| inst.decorations).find(|&list| list != Decorations::NONE);
        let path = Path { steps: SmallVec::new(), decorations: decorations.unwrap_or(Decorations::NONE) };
        let mut place = Self { base, path, indices: Operands::new() };
        let mut ty = pool.pointee(function.type_of(pool, base))?;
        let is_pushed = is_push_constant(pool, base) || may_be_pushed && !is_root(pool, function, base);
        for &index in chains.iter().rev().flat_map(|inst| &inst.args[1..]) {
            let wants_uniform = pool.holds_descriptors(ty) || is_pushed && pool[ty].op == Op::TypeArray;
            let step = match pool.index_value(index) {
                // An array of pointers has to be taken apart, so its elements count as members.
                position if pool[ty].op == Op::TypeStruct || pool.has(ty, Traits::POINTER) => Step::Member(position?),
                Some(position) if wants_uniform => Step::Member(position),
                None if wants_uniform => Step::Uniform(index),
                _ => Step::Element,
            };
            place.path.steps.push(step);
            let position = if let Step::Member(position) = step {
                position
            } else {
                place.indices.push(index);
                0
            };
            ty = pool.member_type(ty, position)?;
        }
        Some(place)
    }
}

pub fn is_push_constant(pool: &Pool, value: Operand) -> bool {
    value.global().and_then(|id| pool.storage_class(id)) == Some(rspirv::spirv::StorageClass::PushConstant)
}

/// Whether `value` is a variable, or a parameter that stands for the caller's.
pub fn is_root(pool: &Pool, function: &Function, value: Operand) -> bool {
    match value {
        Operand::Local(id) => matches!(function[id].op, Op::Variable | Op::FunctionParameter),
        Operand::Global(id) => pool[id].op == Op::Variable,
        _ => false,
    }
}

/// The instruction that makes a `u32` of an index of another type.
pub fn index_conversion(pool: &Pool, function: &Function, index: Operand, loc: Loc) -> Option<Inst> {
    let (width, _) = pool.integer_type(function.type_of(pool, index)).filter(|&ty| ty != (32, false))?;
    Some(Inst::new(if width == 32 { Op::Bitcast } else { Op::UConvert }, Pool::U32, operands![index], loc))
}

pub fn as_u32(builder: &mut Builder, index: Operand) -> Operand {
    index_conversion(builder.pool, builder.function, index, builder.loc).map_or(index, |inst| builder.push(inst).into())
}
