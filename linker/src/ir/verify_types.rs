//! Checks the types of the instructions that passes make or look into. The rest is the SPIR-V validator's business.

use super::{Function, FunctionId, GlobalId, Inst, Op, Operand, Pool, Traits};
use index_vec::IndexVec;

struct Checker<'a> {
    pool: &'a Pool,
    functions: &'a IndexVec<FunctionId, Function>,
    function: &'a Function,
    legal_pointers: bool,
}

/// Until pointers are legal, one may stand for another of a different type, as an array's does for a slice's.
pub fn verify_types(
    pool: &Pool,
    functions: &IndexVec<FunctionId, Function>,
    id: FunctionId,
    legal_pointers: bool,
) -> Result<(), String> {
    let function = &functions[id];
    let checker = Checker { pool, functions, function, legal_pointers };
    let is_excused = |inst: &Inst| {
        let is_broken = |arg: &Operand| match *arg {
            Operand::Global(id) => pool.has(id, Traits::DEFERRED_ERROR),
            _ => pool.has(function.type_of(pool, *arg), Traits::DEFERRED_ERROR),
        };
        pool.decorations_have(inst.decorations, Traits::DEFERRED_ERROR)
            || pool.has(inst.ty, Traits::DEFERRED_ERROR)
            || inst.args.iter().any(is_broken)
    };
    match function.body().map(|id| &function[id]).find(|inst| checker.holds(inst) != Some(true) && !is_excused(inst)) {
        Some(inst) => Err(format!("the types of an Op{:?} do not fit", inst.op)),
        None => Ok(()),
    }
}

impl Checker<'_> {
    fn is(&self, value: Operand, ty: GlobalId) -> bool {
        self.same(self.function.type_of(self.pool, value), ty)
    }

    fn same(&self, a: GlobalId, b: GlobalId) -> bool {
        let is_loose = |ty| !self.legal_pointers && self.pool.has(ty, Traits::POINTER | Traits::ADDRESS);
        a == b || is_loose(a) && is_loose(b)
    }

    /// The kind of scalar, its width and how many there are. The sign is the operation's business.
    fn numbers(&self, ty: GlobalId) -> (Op, Option<Operand>, u32) {
        let scalar = &self.pool[self.pool.element_type(ty).unwrap_or(ty)];
        (scalar.op, scalar.args.first().copied(), self.pool.member_count(ty).unwrap_or(1))
    }

    fn member(&self, ty: GlobalId, path: &[Operand]) -> Option<GlobalId> {
        path.iter().try_fold(ty, |ty, &index| match self.pool[ty].op {
            Op::TypeStruct => self.pool.member_type(ty, index.literal().or_else(|| self.pool.index_value(index))?),
            Op::TypeCooperativeMatrixKHR => self.pool[ty].args[0].global(),
            _ => self.pool.element_type(ty),
        })
    }

    fn holds(&self, inst: &Inst) -> Option<bool> {
        let (pool, args) = (self.pool, &inst.args[..]);
        let type_at = |position: usize| Some(self.function.type_of(pool, *args.get(position)?));
        let between = |first: Op, last: Op| (first..=last).contains(&inst.op);
        let operands_like =
            |ty| args.iter().all(|&arg| self.numbers(self.function.type_of(pool, arg)) == self.numbers(ty));
        let is_untyped = || type_at(0).is_some_and(|ty| pool.is_address(ty));
        Some(match inst.op {
            Op::Phi => inst.incoming().all(|(value, _)| self.is(value, inst.ty)),
            Op::Select => {
                self.numbers(type_at(0)?).0 == Op::TypeBool && args[1..].iter().all(|&arm| self.is(arm, inst.ty))
            }
            Op::CopyObject => self.is(args[0], inst.ty),
            Op::Load => is_untyped() || self.same(pool.pointee(type_at(0)?)?, inst.ty),
            Op::Store => is_untyped() || self.same(pool.pointee(type_at(0)?)?, type_at(1)?),
            Op::AccessChain | Op::InBoundsAccessChain if self.legal_pointers => {
                self.member(pool.pointee(type_at(0)?)?, &args[1..]) == pool.pointee(inst.ty)
                    && pool.storage_class(type_at(0)?) == pool.storage_class(inst.ty)
            }
            Op::CompositeExtract => self.same(self.member(type_at(0)?, &args[1..])?, inst.ty),
            Op::CompositeInsert => self.is(args[1], inst.ty) && self.is(args[0], self.member(inst.ty, &args[2..])?),
            Op::CompositeConstruct if matches!(pool[inst.ty].op, Op::TypeStruct | Op::TypeArray) => {
                pool.member_count(inst.ty).is_none_or(|count| count as usize == args.len())
                    && (0..)
                        .zip(args)
                        .all(|(at, &arg)| pool.member_type(inst.ty, at).is_some_and(|ty| self.is(arg, ty)))
            }
            Op::FunctionCall if inst.callee().is_some() => {
                let callee = &self.functions[inst.callee()?];
                self.same(callee.result, inst.ty)
                    && callee.params.len() + 1 == args.len()
                    && callee.params.iter().zip(&args[1..]).all(|(&param, &arg)| self.is(arg, callee[param].ty))
            }
            Op::Return => self.function.result == Pool::VOID,
            Op::ReturnValue => self.is(args[0], self.function.result),
            Op::BranchConditional => type_at(0)? == Pool::BOOL,
            Op::Switch => pool.integer_type(type_at(0)?).is_some(),
            _ if between(Op::SNegate, Op::FMod) || between(Op::BitwiseOr, Op::Not) => operands_like(inst.ty),
            _ if between(Op::LogicalEqual, Op::LogicalNot) => {
                self.numbers(inst.ty).0 == Op::TypeBool && operands_like(inst.ty)
            }
            _ if between(Op::ShiftRightLogical, Op::ShiftLeftLogical) => {
                self.numbers(type_at(0)?) == self.numbers(inst.ty) && self.numbers(type_at(1)?).0 == Op::TypeInt
            }
            _ if between(Op::IEqual, Op::FUnordGreaterThanEqual) => {
                self.numbers(inst.ty).0 == Op::TypeBool && operands_like(type_at(0)?)
            }
            _ => true,
        })
    }
}
