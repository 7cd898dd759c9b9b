//! Finds a barrier that WGSL's uniformity analysis refuses. Browsers apply it, and naga does not.
//!
//! The rules are those of the specification's section "Uniformity", run as a walk that carries whether control flow
//! and each local variable may differ between invocations. Recurses as deeply as naga's own walks.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Block, Expression, Function, GlobalVariable, Handle, ImageClass, Module, Span, Statement,
    StorageAccess, TypeInner,
};

/// What may differ at one point of a function.
#[derive(Clone, Default, PartialEq)]
struct State {
    control: bool,
    /// The arguments, or what they point to, and then the local variables.
    slots: Vec<bool>,
}

/// The state on each way that a statement can end.
#[derive(Default)]
struct Ends {
    next: Option<State>,
    broken: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
}

/// A function, and the state that it starts in.
type Call = (Handle<Function>, bool, Vec<bool>);

struct Analysis<'a> {
    module: &'a Module,
    uniform_globals: &'a HashSet<Handle<GlobalVariable>>,
    /// Whether each call's result varies, and the state that it ends in.
    calls: HashMap<Call, (bool, State)>,
    offender: Option<Span>,
}

struct Walk<'a, 'b> {
    analysis: &'b mut Analysis<'a>,
    function: &'a Function,
    values: Vec<bool>,
    result: bool,
    /// What each loop has started a trip with so far, so that a nest of loops is not walked exponentially often.
    trips: HashMap<*const Block, State>,
}

pub fn non_uniform_barrier(module: &Module, uniform_globals: &HashSet<Handle<GlobalVariable>>) -> Option<Span> {
    let mut analysis = Analysis { module, uniform_globals, calls: HashMap::new(), offender: None };
    for entry in &module.entry_points {
        analysis.function(&entry.function, false, vec![true; entry.function.arguments.len()]);
    }
    analysis.offender
}

fn join(into: &mut Option<State>, other: Option<State>) {
    match (into, other) {
        (Some(into), Some(other)) => {
            into.control |= other.control;
            into.slots.iter_mut().zip(other.slots).for_each(|(slot, other)| *slot |= other);
        }
        (into, other) => *into = into.take().or(other),
    }
}

impl Ends {
    fn join(&mut self, other: Self) {
        join(&mut self.next, other.next);
        join(&mut self.broken, other.broken);
        join(&mut self.continued, other.continued);
        join(&mut self.returned, other.returned);
    }

    /// Invocations meet again after a statement that can only go on to the next.
    fn after(mut self, before: bool) -> Self {
        let others = [&self.broken, &self.continued, &self.returned].map(|end| end.as_ref().map(|state| state.control));
        if let Some(next) = &mut self.next {
            next.control = if others == [None; 3] { before } else { next.control || others.contains(&Some(true)) };
        }
        self
    }
}

impl<'a> Analysis<'a> {
    fn function(&mut self, function: &'a Function, control: bool, mut slots: Vec<bool>) -> (bool, State) {
        slots.resize(slots.len() + function.local_variables.len(), control);
        let values = vec![false; function.expressions.len()];
        let mut walk = Walk { analysis: self, function, values, result: false, trips: HashMap::new() };
        let mut ends = walk.block(&function.body, State { control, slots });
        join(&mut ends.returned, ends.next);
        (walk.result, ends.returned.unwrap_or_default())
    }
}

impl Walk<'_, '_> {
    fn block(&mut self, block: &Block, state: State) -> Ends {
        let mut ends = Ends { next: Some(state), ..Ends::default() };
        for (statement, &span) in block.span_iter() {
            let Some(state) = ends.next.take() else { break };
            ends.join(self.statement(statement, span, state));
        }
        ends
    }

    fn statement(&mut self, statement: &Statement, span: Span, mut state: State) -> Ends {
        let before = state.control;
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().for_each(|it| self.values[it.index()] = self.evaluate(it, &state))
            }
            Statement::Block(ref block) => return self.block(block, state),
            Statement::If { condition, ref accept, ref reject } => {
                state.control |= self.varies(condition, &state);
                let mut ends = self.block(accept, state.clone());
                ends.join(self.block(reject, state));
                return ends.after(before);
            }
            Statement::Switch { selector, ref cases } => {
                state.control |= self.varies(selector, &state);
                let mut ends = Ends::default();
                cases.iter().for_each(|case| ends.join(self.block(&case.body, state.clone())));
                join(&mut ends.next, ends.broken.take());
                return ends.after(before);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(body, continuing, break_if, state).after(before);
            }
            Statement::Break => return Ends { broken: Some(state), ..Ends::default() },
            Statement::Continue => return Ends { continued: Some(state), ..Ends::default() },
            Statement::Return { value } => {
                self.result |= value.is_some_and(|value| state.control || self.varies(value, &state));
                return Ends { returned: Some(state), ..Ends::default() };
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) if state.control => {
                self.analysis.offender.get_or_insert(span);
            }
            Statement::Store { pointer, value } => {
                let root = self.root(pointer);
                if let Some(slot) = self.slot(root) {
                    let rest = root != pointer && (state.slots[slot] || self.values[pointer.index()]);
                    state.slots[slot] = state.control || rest || self.varies(value, &state);
                }
            }
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result, &mut state),
            _ => {}
        }
        Ends { next: Some(state), ..Ends::default() }
    }

    fn repeat(&mut self, body: &Block, continuing: &Block, break_if: Option<Handle<Expression>>, state: State) -> Ends {
        let mut start = self.trips.remove(&std::ptr::from_ref(body));
        join(&mut start, Some(state));
        loop {
            let before = start.clone().unwrap_or_default();
            let mut ends = self.block(body, before.clone());
            join(&mut ends.next, ends.continued.take());
            let mut again = ends.next.take().and_then(|state| self.block(continuing, state).next);
            if let (Some(state), Some(condition)) = (&mut again, break_if) {
                state.control |= self.varies(condition, state);
                join(&mut ends.broken, Some(state.clone()));
            }
            join(&mut start, again);
            if start.as_ref() == Some(&before) {
                self.trips.insert(body, before);
                return Ends { next: ends.broken, returned: ends.returned, ..Ends::default() };
            }
        }
    }

    fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        state: &mut State,
    ) {
        let module = self.analysis.module;
        let is_pointer = |position: usize| {
            module.types[module.functions[callee].arguments[position].ty].inner.pointer_space().is_some()
        };
        let passed = |(position, &argument)| {
            if is_pointer(position) { self.load(argument, state) } else { self.varies(argument, state) }
        };
        let key = (callee, state.control, arguments.iter().enumerate().map(passed).collect::<Vec<_>>());
        let (varies, end) = self.analysis.calls.get(&key).cloned().unwrap_or_else(|| {
            let outcome = self.analysis.function(&module.functions[callee], key.1, key.2.clone());
            self.analysis.calls.insert(key, outcome.clone());
            outcome
        });
        result.into_iter().for_each(|result| self.values[result.index()] = varies);
        for (position, (&argument, &varies)) in arguments.iter().zip(&end.slots).enumerate() {
            if let Some(slot) = self.slot(self.root(argument)).filter(|_| is_pointer(position)) {
                state.slots[slot] = varies;
            }
        }
    }

    fn root(&self, mut pointer: Handle<Expression>) -> Handle<Expression> {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[pointer]
        {
            pointer = base;
        }
        pointer
    }

    fn slot(&self, root: Handle<Expression>) -> Option<usize> {
        match self.function.expressions[root] {
            Expression::FunctionArgument(position) => Some(position as usize),
            Expression::LocalVariable(variable) => Some(self.function.arguments.len() + variable.index()),
            _ => None,
        }
    }

    /// Of a pointer, whether its indices do.
    fn varies(&self, value: Handle<Expression>, state: &State) -> bool {
        match self.function.expressions[value] {
            Expression::FunctionArgument(position) => state.slots[position as usize],
            Expression::AtomicResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. }
            | Expression::RayQueryProceedResult => true,
            _ => self.values[value.index()],
        }
    }

    fn load(&self, pointer: Handle<Expression>, state: &State) -> bool {
        let root = self.root(pointer);
        let Expression::GlobalVariable(variable) = self.function.expressions[root] else {
            return self.values[pointer.index()] || self.slot(root).is_none_or(|slot| state.slots[slot]);
        };
        let global = &self.analysis.module.global_variables[variable];
        self.values[pointer.index()]
            || match (global.space, &self.analysis.module.types[global.ty].inner) {
                (AddressSpace::Storage { access }, _)
                | (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => {
                    access.contains(StorageAccess::STORE)
                }
                (AddressSpace::Uniform | AddressSpace::Immediate | AddressSpace::Handle, _) => false,
                _ => !self.analysis.uniform_globals.contains(&variable),
            }
    }

    fn evaluate(&self, value: Handle<Expression>, state: &State) -> bool {
        let any = |operands: &[Option<Handle<Expression>>]| operands.iter().flatten().any(|&it| self.varies(it, state));
        match self.function.expressions[value] {
            Expression::Load { pointer } => self.load(pointer, state),
            Expression::Compose { ref components, .. } => components.iter().any(|&it| self.varies(it, state)),
            Expression::Access { base: a, index: b } | Expression::Binary { left: a, right: b, .. } => {
                any(&[Some(a), Some(b)])
            }
            Expression::AccessIndex { base: a, .. }
            | Expression::Splat { value: a, .. }
            | Expression::Swizzle { vector: a, .. }
            | Expression::Unary { expr: a, .. }
            | Expression::Relational { argument: a, .. }
            | Expression::As { expr: a, .. }
            | Expression::ImageQuery { image: a, .. }
            | Expression::ArrayLength(a) => any(&[Some(a)]),
            Expression::Select { condition, accept, reject } => any(&[condition, accept, reject].map(Some)),
            Expression::Math { arg, arg1, arg2, arg3, .. } => any(&[Some(arg), arg1, arg2, arg3]),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                self.load(image, state) || any(&[Some(coordinate), array_index, sample, level])
            }
            Expression::ImageSample { coordinate, array_index, depth_ref, .. } => {
                any(&[Some(coordinate), array_index, depth_ref])
            }
            _ => true,
        }
    }
}
