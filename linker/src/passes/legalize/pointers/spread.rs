//! Moves the choice of a pointer argument into the callee, where the call must not be copied for each shape.
//!
//! The callee gets a variant that takes a tag and a pointer for each shape, and starts by choosing among them.

use crate::ir::{Convergent, Function, FunctionId, Inst, Op, Pool, Program, operands};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    of: FunctionId,
    parameter: usize,
    shapes: usize,
}

pub struct Spreader {
    convergent: Convergent,
    known: FxHashMap<Variant, FunctionId>,
    /// In the order of their ids, which follow those of the program's functions.
    unmade: Vec<Variant>,
}

impl Spreader {
    pub fn new(program: &Program) -> Self {
        let convergent = Convergent::new(program, &program.live_functions());
        Self { convergent, known: FxHashMap::default(), unmade: Vec::new() }
    }

    /// `None` if calls of `of` may be copied. `first_free` is the id that the program would give next.
    pub fn variant(
        &mut self,
        of: FunctionId,
        parameter: usize,
        shapes: usize,
        first_free: FunctionId,
    ) -> Option<FunctionId> {
        self.convergent.function(of).then(|| {
            *self.known.entry(Variant { of, parameter, shapes }).or_insert_with_key(|&variant| {
                self.unmade.push(variant);
                first_free + (self.unmade.len() - 1)
            })
        })
    }

    /// Adds the variants that were asked for.
    pub fn make(&mut self, program: &mut Program) {
        for variant in self.unmade.drain(..) {
            let function = spread(&mut program.pool, &program.functions[variant.of], variant);
            program.functions.push(function);
        }
    }
}

fn spread(pool: &mut Pool, original: &Function, Variant { parameter, shapes, .. }: Variant) -> Function {
    let mut function = Function { symbol: None, ..original.clone() };
    let (old, loc) = (function.params[parameter], function.loc);
    let mut add = |op, ty, args| function.insts.push(Inst::new(op, ty, args, loc));
    let (ty, tag) = (original[old].ty, add(Op::FunctionParameter, Pool::U32, operands![]));
    let pointers: Vec<_> = (0..shapes).map(|_| add(Op::FunctionParameter, ty, operands![])).collect();
    let (mut chosen, mut insts) = (pointers[0], Vec::new());
    for (number, &pointer) in (1..).zip(&pointers[1..]) {
        let is_it = add(Op::IEqual, Pool::BOOL, operands![tag, pool.index(number)]);
        chosen = add(Op::Select, ty, operands![is_it, pointer, chosen]);
        insts.extend([is_it, chosen]);
    }
    function.replace(old, chosen.into());
    function.declare(insts.into_iter().chain([old]));
    function.params.splice(parameter..=parameter, [tag].into_iter().chain(pointers));
    crate::ir::sweep(pool, &mut function);
    function
}
