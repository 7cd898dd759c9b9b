//! Turns the address of a function into a number, and an indirect call into a switch over direct ones.
//!
//! `targets` says which functions a call can reach. Calls that have the same long list share one function that
//! holds the switch, which keeps growth linear.
//!
//! Needs the whole program, with the messages of panics already discarded if they are to be. Afterwards no live
//! code mentions a function but to call it. May make recursion visible.

mod targets;

use crate::ir::{
    Block, Builder, Function, FunctionId, Global, GlobalId, Inst, InstId, Loc, Op, Operand, Operands, Pool, Program,
    Traits, operands, rewrite,
};
use crate::passes::simplify::simplify;
use rustc_hash::FxHashMap;
use targets::{Kind, Targets, signature};

/// A switch over this many functions stands at each call, however many there are.
const FEW_TARGETS: usize = 4;

struct Dispatch {
    cases: Vec<(u32, FunctionId)>,
    /// Whether a function of another signature may arrive. Otherwise the last case is the default.
    is_checked: bool,
    shared: Option<FunctionId>,
}

pub fn resolve_indirect_calls(program: &mut Program) {
    let targets = Targets::new(program);
    if targets.taken.is_empty() && targets.calls.is_empty() {
        return;
    }
    let numbers: FxHashMap<_, _> = targets.taken.iter().copied().zip(1..).collect();
    let dispatches = plan(program, &targets, &numbers);
    let mut twins = FxHashMap::default();
    for &id in &targets.live {
        program.edit(id, |pool, function, _| {
            let calls = function.body().filter_map(|id| Some((id, &dispatches[&Kind::of(pool, function, id)?])));
            let calls: FxHashMap<_, _> = calls.collect();
            let mut has_changed = !calls.is_empty();
            for arg in function.insts.iter_mut().flat_map(|inst| &mut inst.args) {
                let old = *arg;
                *arg = numbered(pool, old, &numbers, &mut twins);
                has_changed |= *arg != old;
            }
            if has_changed {
                rewrite(pool, function, |builder, id| match calls.get(&id) {
                    Some(dispatch) => dispatch.replace(builder, id),
                    None => builder.place(id),
                });
                function.order_blocks();
                simplify(pool, function);
            }
        });
    }
}

fn plan(program: &mut Program, targets: &Targets, numbers: &FxHashMap<FunctionId, u32>) -> FxHashMap<Kind, Dispatch> {
    let mut alike = FxHashMap::<_, usize>::default();
    let mut exact = FxHashMap::<_, usize>::default();
    for signature in targets.taken.iter().map(|&id| signature(&program.functions[id])) {
        *alike.entry(unwrapped(&program.pool, &signature)).or_default() += 1;
        *exact.entry(signature).or_default() += 1;
    }
    let mut dispatches = FxHashMap::default();
    for (kind, calls) in &targets.calls {
        let mut dispatch = Dispatch {
            cases: calls.targets.iter().map(|target| (numbers[target], *target)).collect(),
            is_checked: alike.get(&unwrapped(&program.pool, kind.signature())) != exact.get(kind.signature()),
            shared: None,
        };
        if calls.count > 1 && dispatch.cases.len() > FEW_TARGETS {
            dispatch.shared = Some(program.functions.push(dispatch.as_function(&mut program.pool, kind.signature())));
        }
        dispatches.insert(kind.clone(), dispatch);
    }
    dispatches
}

/// Rust lets a function be called with a transparent wrapper in place of the type that it declares.
fn unwrapped(pool: &Pool, signature: &[GlobalId]) -> Vec<GlobalId> {
    let content = |&ty: &GlobalId| {
        (pool[ty].op == Op::TypeStruct).then_some(())?;
        let mut members = pool.members(ty).into_iter().filter(|&(_, member)| pool.extent(member) > 0);
        members.next().filter(|_| members.next().is_none()).map(|(_, member)| member)
    };
    signature.iter().filter_map(|&ty| std::iter::successors(Some(ty), content).last()).collect()
}

/// The reader limits how deeply globals nest, and so this recursion.
fn numbered(
    pool: &mut Pool,
    operand: Operand,
    numbers: &FxHashMap<FunctionId, u32>,
    twins: &mut FxHashMap<GlobalId, Operand>,
) -> Operand {
    let Some(id) = operand.global().filter(|&id| pool.has(id, Traits::FUNCTION)) else { return operand };
    if let Some(&number) = pool.function_at(id).and_then(|function| numbers.get(&function)) {
        return pool.address_from(number);
    }
    if !twins.contains_key(&id) {
        let original = pool[id].clone();
        let args = original.args.iter().map(|&arg| numbered(pool, arg, numbers, twins)).collect();
        twins.insert(id, pool.derive(id, Global { args, ..original }).into());
    }
    twins[&id]
}

impl Dispatch {
    fn replace(&self, builder: &mut Builder, call: InstId) {
        if let Some(shared) = self.shared {
            builder.function[call].op = Op::FunctionCall;
            builder.function[call].args.insert(0, shared.into());
        } else {
            let Inst { ty, args, .. } = builder.function[call].clone();
            let result = self.switch(builder, ty, args[0], &args[1..]);
            builder.function.replace(call, result);
        }
        builder.place(call);
    }

    /// It has no name, which keeps it out of backtraces.
    fn as_function(&self, pool: &mut Pool, signature: &[GlobalId]) -> Function {
        let result = signature[0];
        let mut function = Function { result, ..Function::default() };
        for &ty in [pool.address_type()].iter().chain(&signature[1..]) {
            function.params.push(function.insts.push(Inst::new(Op::FunctionParameter, ty, operands![], Loc::UNKNOWN)));
        }
        let params: Operands = function.params.iter().map(|&param| param.into()).collect();
        let entry = function.blocks.push(Block::default());
        let builder = &mut Builder::new(pool, &mut function, entry);
        match self.switch(builder, result, params[0], &params[1..]) {
            _ if result == Pool::VOID => builder.statement(Op::Return, operands![]),
            value => builder.statement(Op::ReturnValue, operands![value]),
        }
        function.order_blocks();
        simplify(pool, &mut function);
        function
    }

    /// Leaves the builder in the block where the calls meet again, and returns their result.
    fn switch(&self, builder: &mut Builder, ty: GlobalId, address: Operand, arguments: &[Operand]) -> Operand {
        let number = builder.value(Op::ConvertPtrToU, Pool::U32, operands![address]);
        let (header, default, join) = (builder.block, builder.new_block(), builder.new_block());
        let (mut cases, mut results) = (operands![number, default], Operands::new());
        for &(number, callee) in &self.cases {
            builder.block = builder.new_block();
            let args = [callee.into()].into_iter().chain(arguments.iter().copied()).collect();
            results.extend([builder.value(Op::FunctionCall, ty, args), builder.block.into()]);
            builder.branch(join);
            cases.extend(operands![number, builder.block]);
        }
        builder.block = header;
        builder.statement(Op::Switch, cases);
        builder.block = default;
        let panic = ["panic", "a function was called through a pointer with other parameter or result types"];
        let panic = panic.into_iter().filter(|_| self.is_checked);
        let panic = panic.map(|text| builder.pool.textual(Op::String, text).into()).collect();
        builder.statement(Op::Unreachable, panic);
        builder.block = join;
        match ty == Pool::VOID || results.is_empty() {
            true => builder.pool.undefined(ty),
            false => builder.value(Op::Phi, ty, results),
        }
    }
}
