//! Turns a panic into a return from the entry point, without inlining.
//!
//! A function that can panic takes a pointer to a flag, which it clears on entry and sets when it
//! returns normally. Its callers test the flag and panic in turn. A panic stays a terminator of its
//! own until after structurization, which keeps each test a flat guard: the code after it is not
//! nested, and the invocations that go on reach later barriers together.

use crate::ir::{
    Builder, EntryPoint, Function, FunctionId, GlobalId, Inst, InstId, Loc, Op, Operand, Operands, Pool, Program,
    operands, rewrite, sweep,
};
use crate::options::AbortStrategy;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;

/// A panic's kind and format string. Its message's arguments follow.
const FIXED_OPERANDS: usize = 2;

/// For strategies that print nothing: lets the code that only feeds messages die early.
pub fn discard_panic_messages(program: &mut Program, makes_unreachable: bool) {
    for function in &mut program.functions {
        let kept = if makes_unreachable { 0 } else { FIXED_OPERANDS };
        let mut had_locals = false;
        for panic in function.insts.iter_mut().filter(|inst| inst.is_panic()) {
            had_locals |= panic.args.drain(kept..).any(|arg| arg.local().is_some());
        }
        if had_locals {
            sweep(&program.pool, function);
        }
    }
}

/// Needs storage classes, if they are inferred at all: the flags get theirs at once.
pub fn pass_up_panics(program: &mut Program, strategy: AbortStrategy) {
    let mut can_panic: IndexVec<FunctionId, bool> = index_vec![false; program.functions.len()];
    let entries: rustc_hash::FxHashMap<_, _> =
        program.entry_points.iter().map(|entry| (entry.function, entry.clone())).collect();
    for id in program.live_functions() {
        program.edit(id, |pool, function, _| {
            if !function
                .insts
                .iter()
                .any(|inst| inst.is_panic() || inst.callee().is_some_and(|callee| can_panic[callee]))
            {
                return;
            }
            let entry = entries.get(&id);
            let flag_type = pool.pointer(StorageClass::Function, Pool::BOOL);
            let loc = function.loc;
            let mut flag = |op, args| function.insts.push(Inst::new(op, flag_type, args, loc));
            let own_flag = entry.is_none().then(|| flag(Op::FunctionParameter, operands![]));
            let callee_flag = flag(Op::Variable, operands![StorageClass::Function as u32]);
            let reporter = Reporter { strategy, entry };
            rewrite(pool, function, |builder, id| {
                let inst = &builder.function[id];
                match (inst.op, own_flag) {
                    (Op::Return | Op::ReturnValue, Some(flag)) => {
                        builder.statement(Op::Store, operands![flag, Pool::TRUE])
                    }
                    _ if inst.is_panic() => reporter.report(builder, id),
                    _ if inst.callee().is_some_and(|callee| can_panic[callee]) => {
                        return guard_call(builder, id, callee_flag, &reporter);
                    }
                    _ => {}
                }
                builder.place(id);
            });
            let clear = own_flag
                .map(|flag| function.insts.push(Inst::new(Op::Store, Pool::VOID, operands![flag, Pool::FALSE], loc)));
            function.declare([callee_flag].into_iter().chain(clear));
            function.params.extend(own_flag);
            function.order_blocks();
            sweep(pool, function);
            can_panic[id] = entry.is_none();
        });
    }
}

fn guard_call(builder: &mut Builder, call: InstId, flag: InstId, reporter: &Reporter) {
    builder.function[call].args.push(flag.into());
    builder.place(call);
    let returned = builder.value(Op::Load, Pool::BOOL, operands![flag]);
    let (onward, panicked) = (builder.new_block(), builder.new_block());
    builder.statement(Op::BranchConditional, operands![returned, onward, panicked]);
    builder.block = panicked;
    reporter.print(builder, String::new(), Operands::new(), true);
    let empty = builder.pool.textual(Op::String, "");
    builder.statement(Op::Unreachable, operands![empty, empty]);
    builder.block = onward;
}

/// The last step, once the flow of control has its final shape.
pub fn return_from_panics(program: &mut Program) {
    for id in program.live_functions() {
        let function = &mut program.functions[id];
        for panic in function.insts.iter_mut().filter(|inst| inst.is_panic()) {
            (panic.op, panic.args) = return_of_nothing(&mut program.pool, function.result);
        }
    }
}

/// Leaves a function whose `result` nobody will read.
pub fn return_of_nothing(pool: &mut Pool, result: GlobalId) -> (Op, Operands) {
    match result {
        Pool::VOID => (Op::Return, operands![]),
        _ => (Op::ReturnValue, operands![pool.undefined(result)]),
    }
}

struct Reporter<'a> {
    strategy: AbortStrategy,
    entry: Option<&'a EntryPoint>,
}

impl Reporter<'_> {
    fn report(&self, builder: &mut Builder, panic: InstId) {
        let args: Operands = builder.function[panic].args.drain(FIXED_OPERANDS..).collect();
        if let AbortStrategy::DebugPrintf { .. } = self.strategy {
            let (pool, fixed) = (&*builder.pool, &builder.function[panic].args);
            let verb = if pool.text_of(fixed[0]) == Some("panic") { "panicked" } else { "aborted" };
            let message = pool.text_of(fixed[1]).unwrap_or_default().replace('\n', "\n ");
            let text = format!("\n[Rust {verb}{}]\n {message}\n", position(pool, builder.loc));
            self.print(builder, text, args, false);
        }
    }

    /// Prints `text`, followed by what this function adds to the backtrace and the inputs.
    fn print(&self, builder: &mut Builder, mut text: String, mut args: Operands, passing_up: bool) {
        let AbortStrategy::DebugPrintf { inputs, backtrace } = self.strategy else { return };
        let pool = &*builder.pool;
        if backtrace {
            let frames = pool.frames(builder.loc, builder.function.display_name(pool));
            // An entry function is only a stub around the Rust function, and has no name.
            let named = frames.iter().filter(|(name, _)| *name != Function::UNNAMED);
            for (depth, (name, loc)) in named.enumerate() {
                let relation = if depth == 0 && !passing_up { "in" } else { "called by" };
                text += &format!("      {relation} {}{}\n", name.replace('%', "%%"), position(pool, *loc));
            }
        }
        if let Some(entry) = self.entry.filter(|_| inputs || !text.is_empty()) {
            let is_input = |&&id: &&GlobalId| inputs && builder.pool.storage_class(id) == Some(StorageClass::Input);
            let variables: Vec<_> = entry.interface.iter().filter(is_input).copied().collect();
            let shown: Vec<_> =
                variables.into_iter().filter_map(|variable| show_input(builder, variable, &mut args)).collect();
            text += &format!("      in entry point {}({})\n", entry.name.replace('%', "%%"), shown.join(", "));
        }
        if !text.is_empty() {
            const DEBUG_PRINTF: u32 = 1;
            let set = builder.pool.textual(Op::ExtInstImport, "NonSemantic.DebugPrintf");
            args.insert_from_slice(0, &operands![set, DEBUG_PRINTF, builder.pool.textual(Op::String, &text)]);
            builder.statement(Op::ExtInst, args);
        }
    }
}

fn position(pool: &Pool, loc: Loc) -> String {
    let Some((file, range)) = pool.innermost(loc) else { return String::new() };
    format!(" at {}:{}:{}", pool[file].replace('%', "%%"), range.line, range.column + 1)
}

/// The format for a 32-bit scalar or vector input, whose value is added to `args`.
fn show_input(builder: &mut Builder, variable: GlobalId, args: &mut Operands) -> Option<String> {
    let pool = &*builder.pool;
    let ty = pool.pointee(pool[variable].ty)?;
    let (scalar, lanes) = match pool[ty].op {
        Op::TypeVector => (pool.element_type(ty)?, format!("v{}", pool.member_count(ty)?)),
        _ => (ty, String::new()),
    };
    let letter = match (pool[scalar].op, &pool[scalar].args[..]) {
        (Op::TypeFloat, [Operand::Literal(32)]) => 'f',
        (Op::TypeInt, [Operand::Literal(32), Operand::Literal(signed)]) => ['u', 'i'][usize::from(*signed != 0)],
        _ => return None,
    };
    let format = format!("{}: %{lanes}{letter}", pool.name(variable).unwrap_or("_"));
    args.push(builder.value(Op::Load, ty, operands![variable]));
    Some(format)
}
