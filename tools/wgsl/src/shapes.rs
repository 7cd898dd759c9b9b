//! Rewrites the shapes of code that naga takes and browsers do not.

use naga::{Block, Expression, Function, Handle, Literal, Module, Span, Statement};

/// Dawn parses 127 levels, and naga may write several for one expression.
const DEEPEST_EXPRESSION: u32 = 24;

pub fn fit_to_browsers(module: &mut Module) {
    // An entry point only calls one of these.
    for (_, function) in module.functions.iter_mut() {
        name_deep_expressions(function);
        let mut body = std::mem::take(&mut function.body);
        give_loops_exits(&mut body, function);
        function.body = body;
    }
}

/// naga writes a value that is used once into its user, unless it has a name.
fn name_deep_expressions(function: &mut Function) {
    let mut depths = Vec::<u32>::new();
    for (handle, expression) in function.expressions.iter() {
        let deepest = |operands: &[Handle<Expression>]| operands.iter().map(|it| depths[it.index()]).max().unwrap_or(0);
        let (below, is_value) = match *expression {
            Expression::Access { base, index } => (deepest(&[base, index]), false),
            Expression::AccessIndex { base, .. } => (deepest(&[base]), false),
            Expression::Compose { ref components, .. } => (deepest(components), true),
            Expression::Binary { left, right, .. } => (deepest(&[left, right]), true),
            Expression::Select { condition, accept, reject } => (deepest(&[condition, accept, reject]), true),
            Expression::Math { arg, arg1, arg2, arg3, .. } => {
                (deepest(&[Some(arg), arg1, arg2, arg3].map(|it| it.unwrap_or(arg))), true)
            }
            Expression::As { expr, .. }
            | Expression::Relational { argument: expr, .. }
            | Expression::Splat { value: expr, .. }
            | Expression::Swizzle { vector: expr, .. }
            | Expression::Unary { expr, .. } => (deepest(&[expr]), true),
            _ => (0, false),
        };
        let is_named = is_value && below >= DEEPEST_EXPRESSION;
        if is_named {
            function.named_expressions.entry(handle).or_insert_with(|| "part".into());
        }
        depths.push(if is_named { 0 } else { below + 1 });
    }
}

#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: bool,
    returns: bool,
}

/// WGSL refuses a loop with no way out, so each of those gets `if false { return; }`.
fn give_loops_exits(block: &mut Block, function: &mut Function) -> Exits {
    let mut exits = Exits::default();
    for statement in block.iter_mut() {
        match statement {
            Statement::Break => exits.breaks = true,
            Statement::Return { .. } => exits.returns = true,
            Statement::Block(inner) => exits.add(give_loops_exits(inner, function)),
            Statement::If { accept, reject, .. } => {
                exits.add(give_loops_exits(accept, function));
                exits.add(give_loops_exits(reject, function));
            }
            Statement::Switch { cases, .. } => {
                for case in cases {
                    exits.returns |= give_loops_exits(&mut case.body, function).returns;
                }
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = give_loops_exits(body, function);
                let is_endless = !inner.breaks && !inner.returns && break_if.is_none();
                if is_endless {
                    body.splice(..0, never_return(function));
                }
                exits.returns |= inner.returns || is_endless;
            }
            _ => {}
        }
    }
    exits
}

impl Exits {
    fn add(&mut self, other: Self) {
        self.breaks |= other.breaks;
        self.returns |= other.returns;
    }
}

fn never_return(function: &mut Function) -> Block {
    let mut add = |expression| function.expressions.append(expression, Span::UNDEFINED);
    let value = function.result.as_ref().map(|result| add(Expression::ZeroValue(result.ty)));
    let (condition, accept) = (add(Expression::Literal(Literal::Bool(false))), vec![Statement::Return { value }]);
    Block::from_vec(vec![Statement::If { condition, accept: Block::from_vec(accept), reject: Block::new() }])
}
