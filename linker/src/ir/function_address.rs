//! The addresses of functions: constants that stand in code or in other constants, until `passes::lower` numbers them.

use super::{Function, FunctionId, GlobalId, InstId, Op, Operand, Operands, Pool, Program, Traits, operands};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

impl Pool {
    /// `signature` is the function's `OpTypeFunction`.
    pub fn function_address(&mut self, function: FunctionId, signature: GlobalId) -> GlobalId {
        self.registry_mut().signatures.insert(function, signature);
        let ty = self.address_type();
        self.add(Op::ConstantFunctionPointerINTEL, ty, operands![function])
    }

    /// The function whose address this is.
    pub fn function_at(&self, id: GlobalId) -> Option<FunctionId> {
        if self[id].op == Op::ConstantFunctionPointerINTEL { self[id].args[0].function() } else { None }
    }

    /// The functions whose addresses some globals are or hold. Skips the globals in `seen`, and adds to them.
    pub fn functions_in(
        &self,
        globals: impl Iterator<Item = GlobalId>,
        seen: &mut FxHashSet<GlobalId>,
    ) -> Vec<FunctionId> {
        let mut found = Vec::new();
        if self.registry.signatures.is_empty() {
            return found;
        }
        let mut is_new = |&id: &GlobalId| self.has(id, Traits::FUNCTION) && seen.insert(id);
        let mut worklist: Vec<_> = globals.filter(&mut is_new).collect();
        while let Some(id) = worklist.pop() {
            found.extend(self.function_at(id));
            worklist.extend(self[id].dependencies().filter(&mut is_new));
        }
        found
    }
}

impl Function {
    /// Every global that it mentions, as an operand or as a type, with repeats.
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> + '_ {
        let insts = self.params.iter().copied().chain(self.body()).map(|id| &self[id]);
        let mentioned = insts.flat_map(|inst| inst.args.iter().filter_map(|arg| arg.global()).chain([inst.ty]));
        mentioned.chain([self.result])
    }

    /// The result and parameter types that a call expects, direct or not.
    pub fn signature_of_call(&self, pool: &Pool, call: InstId) -> Vec<GlobalId> {
        let arguments = self[call].args.iter().skip(1).map(|&arg| self.type_of(pool, arg));
        [self[call].ty].into_iter().chain(arguments).collect()
    }

    /// The operands of the `OpFunctionCall` that an indirect call of a constant amounts to.
    pub fn direct_call(&self, pool: &Pool, call: InstId) -> Option<Operands> {
        let (address, arguments) = self[call].args.split_first()?;
        (self[call].op == Op::FunctionPointerCallINTEL).then_some(())?;
        let callee = pool.function_at(address.global()?)?;
        // On a path that never runs, such as for another variant of an enum, the types may differ.
        let expected = self.signature_of_call(pool, call).into_iter().map(Operand::Global);
        let fits = expected.eq(pool[pool.registry.signatures[&callee]].args.iter().copied());
        fits.then(|| [callee.into()].into_iter().chain(arguments.iter().copied()).collect())
    }
}

impl Program {
    /// For each function, whether one of `takers` takes its address.
    pub fn taken_addresses(&self, takers: &[FunctionId]) -> IndexVec<FunctionId, bool> {
        let mut is_taken = index_vec![false; self.functions.len()];
        let globals = takers.iter().flat_map(|&id| self.functions[id].globals());
        self.pool.functions_in(globals, &mut FxHashSet::default()).into_iter().for_each(|id| is_taken[id] = true);
        is_taken
    }
}
