//! What goes into one module: the functions and globals that its roots reach.

use crate::binary::grammar;
use crate::ir::{EntryPoint, FunctionId, GlobalId, Op, Operand, Program};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Both lists are in order of first use, so they do not depend on what else the program holds.
pub struct Reach {
    /// Callees first.
    pub functions: Vec<FunctionId>,
    /// Each after those that it mentions.
    pub globals: IndexSet<GlobalId, FxBuildHasher>,
    /// With their interfaces complete: the variables declared, then all others used.
    pub entry_points: Vec<EntryPoint>,
}

impl Reach {
    /// `keep` chooses among an entry point's declared variables that its code does not use.
    pub fn new(
        program: &Program,
        entry_points: &[EntryPoint],
        exports: &[FunctionId],
        keep: impl Fn(GlobalId) -> bool,
    ) -> Self {
        let mut roots: Vec<_> =
            entry_points.iter().map(|entry| entry.function).chain(exports.iter().copied()).collect();
        let declared = entry_points.iter().flat_map(|entry| entry.interface.iter().copied().chain(in_modes(entry)));
        roots.extend(program.pool.functions_in(declared, &mut FxHashSet::default()));
        let mut reach =
            Self { functions: program.callees_first(&roots), globals: IndexSet::default(), entry_points: vec![] };
        let mut variables_by_function = rustc_hash::FxHashMap::default();
        for position in 0..reach.functions.len() {
            let id = reach.functions[position];
            let function = &program.functions[id];
            let mut variables = IndexSet::<_, FxBuildHasher>::default();
            reach.add(program, function.result);
            for inst in function.params.iter().copied().chain(function.body()).map(|id| &function[id]) {
                if grammar::shape(inst.op).has_type || inst.is_panic() {
                    reach.add(program, inst.ty);
                }
                for global in inst.args.iter().copied().filter_map(Operand::global) {
                    reach.add(program, global);
                    if program.pool[global].op == Op::Variable {
                        variables.insert(global);
                    }
                }
            }
            variables_by_function.insert(id, variables);
        }

        for entry in entry_points {
            let functions = program.callees_first(&[entry.function]);
            let used = || functions.iter().flat_map(|function| &variables_by_function[function]).copied();
            let is_used: FxHashSet<_> = used().collect();
            let declared = entry.interface.iter().copied().filter(|&id| is_used.contains(&id) || keep(id));
            let interface: IndexSet<_, FxBuildHasher> = declared.chain(used()).collect();
            interface.iter().copied().chain(in_modes(entry)).for_each(|global| reach.add(program, global));
            reach.entry_points.push(EntryPoint { interface: interface.into_iter().collect(), ..entry.clone() });
        }
        reach
    }

    /// The reader limits how deeply globals nest, and so this recursion.
    fn add(&mut self, program: &Program, id: GlobalId) {
        if !self.globals.contains(&id) {
            program.pool[id].dependencies().for_each(|part| self.add(program, part));
            self.globals.insert(id);
        }
    }
}

fn in_modes(entry: &EntryPoint) -> impl Iterator<Item = GlobalId> + '_ {
    entry.modes.iter().flat_map(|(_, args)| args).filter_map(|arg| arg.global())
}
