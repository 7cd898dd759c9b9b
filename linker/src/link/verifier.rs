//! `--verify-each`: after each pass, checks SSA form, types, and all that the passes so far have promised.

use crate::ir::{Function, FunctionId, Merge, Op, Pool, Program, is_loop_header, verify, verify_types};
use crate::passes::{check, legalize};
use Promise::{LegalPointers, NoCopies, NoPanics, NoRecursion, NonUniform, StorageClasses, Structured};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;

/// What holds from some pass on.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Promise {
    NoRecursion,
    /// No entry point gets more barriers and subgroup operations, as counted with every call inlined.
    NoCopies,
    LegalPointers,
    NonUniform,
    StorageClasses,
    Structured,
    NoPanics,
}

/// A pass, what it needs and what it promises.
const CONTRACTS: &[(&str, &[Promise], &[Promise])] = &[
    ("check recursion", &[], &[NoRecursion, NoCopies]),
    ("remove recursion", &[], &[NoRecursion, NoCopies]),
    ("type addresses", &[NoRecursion], &[]),
    ("specialize", &[NoRecursion], &[]),
    ("check pointers", &[], &[LegalPointers]),
    ("outlive panics", &[LegalPointers], &[]),
    ("mark non-uniform", &[LegalPointers], &[NonUniform]),
    ("widen integers", &[LegalPointers], &[]),
    ("infer storage classes", &[LegalPointers], &[StorageClasses]),
    ("share accesses", &[NoRecursion], &[]),
    ("erase layouts", &[StorageClasses], &[]),
    ("structurize", &[LegalPointers], &[Structured]),
    ("return from panics", &[], &[NoPanics]),
];

#[derive(Default)]
pub struct Verifier {
    promised: Vec<Promise>,
    /// For each entry point, the count that [`NoCopies`] speaks of.
    collectives: Vec<u64>,
}

impl Verifier {
    pub fn after(&mut self, pass: &str, program: &Program) -> Result<(), String> {
        for &(_, needs, promises) in CONTRACTS.iter().filter(|contract| contract.0 == pass) {
            if let Some(need) = needs.iter().find(|need| !self.promised.contains(need)) {
                return Err(format!("it needs {need:?}, which no earlier pass promises"));
            }
            self.promised.extend(promises);
        }
        let live = program.live_functions();
        for &id in live.iter().filter(|&&id| program.functions[id].is_defined()) {
            self.function(program, id).map_err(|fault| format!("in `{}`, {fault}", program.name_of(id)))?;
        }
        let broken = self.promised.clone().into_iter().find(|promise| match promise {
            NoRecursion => check::check_recursion(program).is_err(),
            NoCopies => !self.counts_no_more(program, &live),
            LegalPointers => check::check_pointers(program).is_err(),
            _ => false,
        });
        broken.map_or(Ok(()), |promise| Err(format!("{promise:?} does not hold")))
    }

    fn function(&self, program: &Program, id: FunctionId) -> Result<(), String> {
        let (pool, function) = (&program.pool, &program.functions[id]);
        verify(function)?;
        verify_types(pool, &program.functions, id, self.promised.contains(&LegalPointers))?;
        let insts = || function.body().map(|id| &function[id]);
        let broken = self.promised.iter().find(|promise| match promise {
            NonUniform => !legalize::lacking_non_uniform(pool, function).is_empty(),
            StorageClasses => insts().any(|inst| pool.storage_class(inst.ty) == Some(StorageClass::Generic)),
            Structured => !is_structured(pool, function),
            NoPanics => insts().any(|inst| inst.is_panic()),
            _ => false,
        });
        broken.map_or(Ok(()), |promise| Err(format!("{promise:?} does not hold")))
    }

    fn counts_no_more(&mut self, program: &Program, callees_first: &[FunctionId]) -> bool {
        let mut counts: IndexVec<FunctionId, u64> = index_vec![0; program.functions.len()];
        for &id in callees_first {
            let function = &program.functions[id];
            let own = function.body().map(|inst| match (&function[inst], function[inst].callee()) {
                (_, Some(callee)) => counts[callee],
                // It is not yet known where an indirect call leads.
                (inst, None) if inst.op == Op::FunctionCall => u64::MAX,
                (inst, None) => {
                    (inst.is_convergent(&program.pool) && !inst.only_reads_neighbours(&program.pool)).into()
                }
            });
            counts[id] = own.fold(0, u64::saturating_add);
        }
        let now = program.entry_points.iter().map(|entry| counts[entry.function]).collect();
        let before = std::mem::replace(&mut self.collectives, now);
        before.iter().zip(&self.collectives).all(|(before, now)| now <= before)
    }
}

/// Each loop and each branch that is no break declares its merge block, and no anchor is left.
fn is_structured(pool: &Pool, function: &Function) -> bool {
    let predecessors = function.predecessors();
    let mut ends_loop: IndexVec<_, bool> = index_vec![false; function.blocks.len()];
    function.blocks.iter_enumerated().all(|(id, block)| {
        if let Some(Merge::Loop { merge: Some(merge), .. }) = block.merge {
            ends_loop[merge] = true;
        }
        let end = function.terminator(id);
        is_loop_header(&predecessors, id) == matches!(block.merge, Some(Merge::Loop { .. }))
            && (block.merge.is_some() || end.targets().filter(|&to| !ends_loop[to]).count() <= 1)
            && block.insts.iter().all(|&inst| function[inst].anchor(pool).is_none())
    })
}

#[cfg(test)]
mod tests {
    use super::Verifier;
    use crate::ir::{Function, Op, Pool, Program};

    fn program() -> Program {
        let text = "%main = OpFunction %void None %action\n%entry = OpLabel\n%at = OpAccessChain %to_u32 %a %0_ %0_\n\
            %x = OpLoad %u32 %at\nOpControlBarrier %2_ %2_ %0_\nOpStore %at %x\nOpReturn\nOpFunctionEnd\n";
        let input = crate::object::Input::from_bytes("case", &crate::assemble::assemble(text)).unwrap();
        crate::load::load_whole(&input).unwrap().0
    }

    /// What the verifier says once `damage` is done to the instructions at this position.
    fn fault(position: usize, damage: fn(&mut Function, usize)) -> String {
        let (mut program, mut verifier) = (program(), Verifier::default());
        verifier.after("check recursion", &program).unwrap();
        program.edit_live(|_, function| damage(function, position));
        verifier.after("some pass", &program).unwrap_err()
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let retype: fn(&mut Function, usize) = |function, at| function.insts.raw[at].ty = Pool::BOOL;
        assert!(fault(1, retype).contains("the types of an OpLoad do not fit"));
        assert!(
            fault(0, |function, at| function[Function::ENTRY].insts.swap(at, at + 1)).contains("does not dominate")
        );
        let copy: fn(&mut Function, usize) = |function, at| {
            assert_eq!(function.insts.raw[at].op, Op::ControlBarrier);
            function.insert_before_terminator(Function::ENTRY, function.insts.raw[at].clone());
        };
        assert_eq!(fault(2, copy), "NoCopies does not hold");
    }

    #[test]
    fn a_pass_that_runs_too_early_or_breaks_its_promise_is_named() {
        assert!(Verifier::default().after("structurize", &program()).unwrap_err().contains("it needs LegalPointers"));
        let mut verifier = Verifier::default();
        verifier.after("check pointers", &program()).unwrap();
        assert!(verifier.after("infer storage classes", &program()).unwrap_err().contains("StorageClasses does not"));
    }
}
