//! Joins the functions of a cycle into one loop around a switch on a state.
//!
//! A state is the start of a function or the block after a cut. A call leaves its arguments in variables, notes
//! the state to come back to, and goes around the loop; a return does the same with its result. The loop is the only
//! way to any state, which is what keeps the flow reducible.
//!
//! If only one function is called from outside, it holds the loop. Otherwise a new one does, which they all call.

use super::cuts::{Cut, Cuts, RESULT};
use super::frame::Frame;
use crate::ir::{
    Block, BlockId, Builder, Function, FunctionId, Global, GlobalId, Inst, InstId, Op, Operand, Operands, Pool,
    Program, Step, Traits, operands,
};
use crate::passes::simplify::simplify;
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

/// Each variable that is promoted costs a phi with an operand for every cut. Past this many operands they
/// stay in memory, so that size is linear.
const MAX_PHI_OPERANDS: usize = 2048;
/// A type does not tell its trailing padding, so up to this alignment it is taken to have the most that it can.
const MAX_ALIGNMENT: u32 = 16;

pub struct Member {
    pub id: FunctionId,
    pub function: Function,
    pub cuts: Cuts,
    pub frame: Frame,
    /// Parameters that are the same as the one at some position in the only function that is called from outside.
    pub fixed: FxHashMap<InstId, usize>,
}

/// An array with an element for each depth.
#[derive(Clone, Copy)]
struct Stack {
    variable: InstId,
    stride: u32,
}

struct Merger<'a> {
    builder: Builder<'a>,
    limit: u32,
    variables: Vec<InstId>,
    /// Whether arguments and results pass through `Private` variables.
    is_private: bool,
    /// By function: its state, and the variable for each parameter that is not fixed.
    starts: FxHashMap<FunctionId, (u32, Vec<Option<Operand>>)>,
    results: FxHashMap<GlobalId, Operand>,
    shared_stacks: FxHashMap<(GlobalId, usize), Stack>,
    /// The block of each state.
    states: Vec<BlockId>,
    /// The states that a return can lead to.
    returns_to: Vec<u32>,
    /// Only needed if there are several.
    return_stack: Option<Stack>,
    switch: BlockId,
    unwind: BlockId,
    /// The phis at the start of the loop.
    state: InstId,
    depth: InstId,
}

pub fn merge(program: &mut Program, members: &[Member], entries: &[FunctionId], limit: u32) {
    let only = if let [only] = *entries { Some(only) } else { None };
    let model = &program.functions[entries[0]];
    let mut merged = match only {
        Some(_) => shell(model),
        None => Function { origin: model.origin, loc: model.loc, ..Function::default() },
    };
    if only.is_none() {
        merged.params.push(merged.insts.push(Inst::new(Op::FunctionParameter, Pool::U32, operands![], merged.loc)));
    }
    let mut merger = Merger::new(&mut program.pool, &mut merged, members, only.is_none(), limit);
    merger.enter(only);
    members.iter().for_each(|member| merger.add(member, Some(member.id) == only));
    merger.finish();
    let Merger { starts, results, .. } = merger;
    merged.order_blocks();
    simplify(&mut program.pool, &mut merged);

    let Some(only) = only else {
        let merged = program.functions.push(merged);
        for &id in entries {
            let mut function = shell(&program.functions[id]);
            let builder = &mut start(&mut program.pool, &mut function);
            let (state, variables) = &starts[&id];
            pass(builder, variables, &own_parameters(builder));
            let state = builder.pool.index(*state);
            builder.statement(Op::FunctionCall, operands![merged, state]);
            leave(builder, &results);
            program.functions[id] = function;
        }
        return;
    };
    program.functions[only] = merged;
}

/// A function with the same name and signature, and no body.
fn shell(model: &Function) -> Function {
    let insts: index_vec::IndexVec<_, _> = model.params.iter().map(|&param| model[param].clone()).collect();
    Function {
        params: insts.indices().collect(),
        insts,
        blocks: Default::default(),
        variables: Default::default(),
        ..*model
    }
}

fn start<'a>(pool: &'a mut Pool, function: &'a mut Function) -> Builder<'a> {
    let (entry, loc) = (function.blocks.push(Block::default()), function.loc);
    let mut builder = Builder::new(pool, function, entry);
    builder.loc = loc;
    builder
}

fn own_parameters(builder: &Builder) -> Operands {
    builder.function.params.iter().map(|&param| param.into()).collect()
}

fn pass(builder: &mut Builder, variables: &[Option<Operand>], arguments: &[Operand]) {
    for (variable, &argument) in variables.iter().zip(arguments) {
        variable.inspect(|&variable| builder.statement(Op::Store, operands![variable, argument]));
    }
}

/// Returns to the caller outside the cycle.
fn leave(builder: &mut Builder, results: &FxHashMap<GlobalId, Operand>) {
    let ty = builder.function.result;
    let Some(&variable) = results.get(&ty) else { return builder.statement(Op::Return, operands![]) };
    let result = builder.value(Op::Load, ty, operands![variable]);
    builder.statement(Op::ReturnValue, operands![result]);
}

fn stride(pool: &Pool, ty: GlobalId) -> u32 {
    let extent = pool.extent(ty).clamp(1, 1 << 31);
    extent.next_multiple_of(extent.next_power_of_two().min(MAX_ALIGNMENT))
}

fn contents(pool: &Pool, variable: &Inst) -> GlobalId {
    pool.pointee(variable.ty).expect("the loader gives every variable a pointer type")
}

impl<'a> Merger<'a> {
    fn new(pool: &'a mut Pool, function: &'a mut Function, members: &[Member], is_shared: bool, limit: u32) -> Self {
        let strides = members.iter().flat_map(|Member { frame, function, .. }| {
            frame.variables.iter().chain(&frame.shareable).map(|&id| stride(pool, contents(pool, &function[id])))
        });
        // Offsets into a stack must not wrap.
        let limit = limit.min((1 << 31) / strides.fold(4, u32::max)).max(1);
        let cuts = || members.iter().flat_map(|member| member.cuts.at_end.iter().flatten());
        let passed: usize = members.iter().map(|member| 1 + member.function.params.len() - member.fixed.len()).sum();

        let mut builder = start(pool, function);
        let mut phi = || builder.function.insts.push(Inst::new(Op::Phi, Pool::U32, operands![], builder.loc));
        let mut merger = Self {
            state: phi(),
            depth: phi(),
            switch: builder.new_block(),
            unwind: builder.new_block(),
            states: members.iter().map(|_| builder.new_block()).collect(),
            builder,
            limit,
            variables: Vec::new(),
            is_private: is_shared || passed * cuts().count() > MAX_PHI_OPERANDS,
            starts: FxHashMap::default(),
            results: FxHashMap::default(),
            shared_stacks: FxHashMap::default(),
            returns_to: Vec::new(),
            return_stack: None,
        };
        if cuts().filter(|&&cut| cut == Cut::Call).count() > 1 {
            merger.return_stack = Some(merger.new_stack(Pool::U32));
        }
        merger.place_arguments(members);
        merger
    }

    /// Functions share these variables, but for those that hold addresses, which would then seem to point anywhere.
    fn place_arguments(&mut self, members: &[Member]) {
        let mut shared = FxHashMap::default();
        for (Member { id, function, fixed, .. }, state) in members.iter().zip(0..) {
            let mut counts = FxHashMap::<_, usize>::default();
            let mut place = |param: InstId| {
                let ty = function[param].ty;
                let count = *counts.entry(ty).and_modify(|count| *count += 1).or_default();
                let owner = self.builder.pool.has(ty, Traits::ADDRESS).then_some(*id);
                *shared.entry((ty, count, owner)).or_insert_with(|| self.new_variable(ty))
            };
            let variables = function.params.iter().map(|param| (!fixed.contains_key(param)).then(|| place(*param)));
            let variables = variables.collect();
            self.starts.insert(*id, (state, variables));
            if function.result != Pool::VOID && !self.results.contains_key(&function.result) {
                let variable = self.new_variable(function.result);
                self.results.insert(function.result, variable);
            }
        }
    }

    fn new_local(&mut self, ty: GlobalId) -> InstId {
        let variable = self.builder.function.new_variable(self.builder.pool, ty, self.builder.loc);
        self.variables.push(variable);
        variable
    }

    fn new_variable(&mut self, ty: GlobalId) -> Operand {
        if !self.is_private {
            return self.new_local(ty).into();
        }
        let pool = &mut *self.builder.pool;
        let variable = Global::new(Op::Variable, pool.generic_pointer(ty), operands![StorageClass::Private as u32]);
        let identity = pool.new_identity();
        pool.intern(Global { identity, ..variable }).into()
    }

    fn new_stack(&mut self, element: GlobalId) -> Stack {
        let stride = stride(self.builder.pool, element);
        let array = self.builder.pool.array(element, Some(self.limit), stride);
        Stack { variable: self.new_local(array), stride }
    }

    fn element(&mut self, Stack { variable, stride }: Stack, index: Operand) -> Operand {
        self.builder.step(variable.into(), Step::Index { index, stride, count: self.limit })
    }

    /// Ends the block, and goes around the loop.
    fn jump(&mut self, state: Operand, depth: Operand) {
        let from = self.builder.block;
        self.builder.function[self.state].args.extend([state, from.into()]);
        self.builder.function[self.depth].args.extend([depth, from.into()]);
        self.builder.branch(self.switch);
    }

    fn jump_to_function(&mut self, callee: FunctionId, arguments: &[Operand], depth: Operand) {
        let (state, variables) = &self.starts[&callee];
        pass(&mut self.builder, variables, arguments);
        let state = self.builder.pool.index(*state);
        self.jump(state, depth);
    }

    fn enter(&mut self, only: Option<FunctionId>) {
        let (parameters, zero) = (own_parameters(&self.builder), self.builder.pool.index(0));
        match only {
            Some(only) => self.jump_to_function(only, &parameters, zero),
            None => self.jump(parameters[0], zero),
        }
    }

    fn add(&mut self, member: &Member, is_host: bool) {
        let Member { function, cuts, .. } = member;
        let (first_inst, first_block) = self.copy(function, is_host);
        let stacks = self.stacks(member, first_inst);
        let (state, variables) = self.starts[&member.id].clone();
        self.builder.block = self.states[state as usize];
        for (param, variable) in function.params.iter().zip(variables) {
            let (op, source) = match variable {
                Some(variable) => (Op::Load, variable),
                None => (Op::CopyObject, self.builder.function.params[member.fixed[param]].into()),
            };
            self.builder.function[*param + first_inst].change(op, operands![source]);
            self.builder.place(*param + first_inst);
        }
        self.builder.branch(BlockId::new(first_block));

        for (block, Block { insts, .. }) in function.blocks.iter_enumerated() {
            self.builder.block = block + first_block;
            let mut call = None;
            for id in insts.iter().map(|&id| id + first_inst) {
                self.builder.loc = self.builder.function[id].loc;
                self.use_stacks(id, &stacks);
                let inst = self.builder.function[id].clone();
                let result = |ty| self.results.get(&ty).copied();
                match (inst.op, &inst.args[..], cuts.at_end[block]) {
                    (Op::Variable, ..) => self.variables.extend((!stacks.contains_key(&id)).then_some(id)),
                    (Op::FunctionCall, [Operand::Function(callee), ..], _) if self.starts.contains_key(callee) => {
                        call = Some(inst)
                    }
                    (Op::Branch, &[Operand::Block(onward)], Some(cut)) => self.cut(cut, call.take(), onward),
                    (RESULT, ..) => {
                        if let Some(variable) = result(inst.ty) {
                            self.builder.function[id].change(Op::Load, operands![variable]);
                            self.builder.place(id);
                        }
                    }
                    (Op::Return | Op::ReturnValue, value, _) => {
                        pass(&mut self.builder, &[result(function.result)], value);
                        self.builder.branch(self.unwind);
                    }
                    _ => self.builder.place(id),
                }
            }
        }
    }

    /// Appends a function's arena and as many empty blocks as it has. Returns where each starts.
    fn copy(&mut self, member: &Function, is_host: bool) -> (usize, usize) {
        let Builder { pool, function, .. } = &mut self.builder;
        let (first_inst, first_block) = (function.insts.len(), function.blocks.len());
        let name = member.name.or(member.symbol).filter(|_| !is_host);
        for mut inst in member.insts.iter().cloned() {
            for arg in &mut inst.args {
                match arg {
                    Operand::Local(id) => *id += first_inst,
                    Operand::Block(block) => *block += first_block,
                    _ => {}
                }
            }
            inst.loc = name.map_or(inst.loc, |name| pool.inlined_location(inst.loc, name, function.loc));
            function.insts.push(inst);
        }
        function.blocks.resize(first_block + member.blocks.len(), Block::default());
        (first_inst, first_block)
    }

    fn stacks(&mut self, Member { function, frame, .. }: &Member, first_inst: usize) -> FxHashMap<InstId, Stack> {
        let mut stacks = FxHashMap::default();
        for &id in &frame.variables {
            stacks.insert(id + first_inst, self.new_stack(contents(self.builder.pool, &function[id])));
        }
        let mut counts = FxHashMap::<_, usize>::default();
        for &id in &frame.shareable {
            let ty = contents(self.builder.pool, &function[id]);
            let key = (ty, *counts.entry(ty).and_modify(|count| *count += 1).or_default());
            let stack = self.shared_stacks.get(&key).copied().unwrap_or_else(|| self.new_stack(ty));
            self.shared_stacks.insert(key, stack);
            stacks.insert(id + first_inst, stack);
        }
        stacks
    }

    /// Has an instruction use this depth's elements in place of the frame's variables.
    fn use_stacks(&mut self, id: InstId, stacks: &FxHashMap<InstId, Stack>) {
        for position in 0..self.builder.function[id].args.len() {
            let inst = &self.builder.function[id];
            let Some((&variable, &stack)) = inst.args[position].local().and_then(|used| stacks.get_key_value(&used))
            else {
                continue;
            };
            let takes_address = matches!((inst.op, position), (Op::Load | Op::Store, 0) | (Op::CopyMemorySized, _))
                || inst.step(self.builder.pool).is_some();
            let mut element = self.element(stack, self.depth.into());
            if !takes_address {
                element = self.builder.value(Op::Bitcast, self.builder.function[variable].ty, operands![element]);
            }
            self.builder.function[id].args[position] = element;
        }
    }

    fn cut(&mut self, cut: Cut, call: Option<Inst>, onward: BlockId) {
        let (mut depth, state) = (self.depth.into(), self.states.len() as u32);
        self.states.extend((cut != Cut::Tail).then_some(onward));
        let Some((callee, call)) = call.and_then(|call| Some((call.callee()?, call))) else {
            let state = self.builder.pool.index(state);
            return self.jump(state, depth);
        };
        if cut == Cut::Call {
            self.returns_to.push(state);
            if let Some(stack) = self.return_stack {
                let args = operands![self.element(stack, depth), self.builder.pool.index(state)];
                self.builder.statement(Op::Store, args);
            }
            depth = self.go_deeper();
        }
        self.jump_to_function(callee, &call.args[1..], depth);
    }

    fn go_deeper(&mut self) -> Operand {
        let builder = &mut self.builder;
        let [one, limit] = [1, self.limit].map(|value| builder.pool.index(value));
        let deeper = builder.value(Op::IAdd, Pool::U32, operands![self.depth, one]);
        let fits = builder.value(Op::ULessThan, Pool::BOOL, operands![deeper, limit]);
        let (onward, too_deep) = (builder.new_block(), builder.new_block());
        builder.statement(Op::BranchConditional, operands![fits, onward, too_deep]);
        builder.block = too_deep;
        let message = format!("recursion goes deeper than the limit of {} calls", self.limit);
        let panic = ["panic", &message].map(|text| builder.pool.textual(Op::String, text).into());
        builder.statement(Op::Unreachable, Operands::from_slice(&panic));
        builder.block = onward;
        deeper
    }

    fn finish(&mut self) {
        (self.builder.block, self.builder.loc) = (self.unwind, self.builder.function.loc);
        if let Some(&first) = self.returns_to.first() {
            let builder = &mut self.builder;
            let [zero, one, first] = [0, 1, first].map(|value| builder.pool.index(value));
            let is_outermost = builder.value(Op::IEqual, Pool::BOOL, operands![self.depth, zero]);
            let (exit, inner) = (builder.new_block(), builder.new_block());
            builder.statement(Op::BranchConditional, operands![is_outermost, exit, inner]);
            builder.block = inner;
            let depth = builder.value(Op::ISub, Pool::U32, operands![self.depth, one]);
            let state = self.return_stack.map_or(first, |stack| {
                let noted = self.element(stack, depth);
                self.builder.value(Op::Load, Pool::U32, operands![noted])
            });
            self.jump(state, depth);
            self.builder.block = exit;
        }
        let builder = &mut self.builder;
        leave(builder, &self.results);

        builder.block = self.switch;
        builder.place(self.state);
        builder.place(self.depth);
        let cases = self.states.iter().zip(0_u32..).skip(1).flat_map(|(&block, state)| operands![state, block]);
        builder.statement(Op::Switch, operands![self.state, self.states[0]].into_iter().chain(cases).collect());
        builder.function.declare(self.variables.drain(..));
    }
}
