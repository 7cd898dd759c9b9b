//! Turns addresses into typed pointers, or into integers where they are data.
//!
//! An address is a root, which is a variable, plus a constant, plus a sum of indices times strides: its `shape`.
//! Where several roots or constants are possible, a tag chooses among them. So a phi or a parameter of addresses
//! becomes a few integers, and each function gets a copy for each combination of shapes that it is called with.
//! At a load or store, `locate` follows the shape down the root's type. That gives an access chain if the two fit,
//! and otherwise `access` takes values apart, shifts and masks. A local that fits badly becomes an array of words.
//!
//! An address in memory, in an aggregate or in an integer is a number: its root's base plus its offset. `escapes`
//! makes such roots global, and `provenance` finds the roots that each number can come from.
//!
//! Needs direct calls without recursion. Leaves typed pointers that `legalize` can make legal, and deferred errors.

mod access;
mod escapes;
mod function;
mod locate;
mod numbers;
mod phase;
mod provenance;
mod shape;
mod storage;

use super::Growth;
use super::simplify::simplify;
use crate::allowed::Allowed;
use crate::diagnostic::Result;
use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Pool, Program, Traits, Wait};
use index_vec::{IndexVec, index_vec};
use numbers::Space;
use rustc_hash::FxHashMap;
use shape::Shape;
use storage::{Storage, Wish};

/// A root as a callee sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Passed {
    Nothing,
    Global(GlobalId),
    /// The caller's variables are numbered, so that two arguments can share one.
    Variable {
        number: usize,
        ty: GlobalId,
    },
}

/// What sets one copy of a function apart from the others.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    template: FunctionId,
    /// For each parameter that is an address.
    shapes: Vec<Vec<Shape<Passed>>>,
    /// The entry point, if the function deals in numbers of addresses, whose meaning each one settles.
    entry: Option<usize>,
}

impl Key {
    fn describe(&self, pool: &Pool, functions: &IndexVec<FunctionId, Function>) -> String {
        let place = |shape: &Shape<Passed>| match shape.root {
            Passed::Nothing => "a number".into(),
            Passed::Global(variable) => {
                pool.storage_class(variable).map_or("a global".into(), |class| format!("{class:?}"))
            }
            Passed::Variable { number, .. } => format!("local {number}"),
        };
        let places = self.shapes.iter().map(|shapes| shapes.iter().map(place).collect::<Vec<_>>().join(" or "));
        format!(
            "copy of {} for addresses in ({})",
            functions[self.template].display_name(pool),
            places.collect::<Vec<_>>().join(", ")
        )
    }
}

/// A variable, however it is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Global(GlobalId),
    Local(FunctionId, InstId),
    /// By the position of the copy, and the variable's number there.
    Passed(usize, usize),
}

/// One attempt at the whole program. It is made again if a variable needs another type.
struct Round<'a> {
    templates: &'a IndexVec<FunctionId, Function>,
    survey: &'a Survey,
    storage: &'a mut Storage,
    spaces: &'a [Space],
    copies: indexmap::IndexSet<Key, rustc_hash::FxBuildHasher>,
    /// The variables that callers give for each one that a copy takes.
    givers: FxHashMap<Origin, Vec<Origin>>,
    wishes: Vec<(Origin, Wish)>,
}

/// What each function does, itself or through its callees.
struct Survey {
    has_addresses: IndexVec<FunctionId, bool>,
    has_numbers: IndexVec<FunctionId, bool>,
}

fn mentions_address(pool: &Pool, inst: &Inst) -> bool {
    pool.has(inst.ty, Traits::ADDRESS)
        || inst.args.iter().filter_map(|arg| arg.global()).any(|id| pool.has(id, Traits::ADDRESS))
}

impl Survey {
    fn new(program: &Program, live: &[FunctionId]) -> Self {
        let none = index_vec![false; program.functions.len()];
        let (pool, mut survey) = (&program.pool, Self { has_addresses: none.clone(), has_numbers: none });
        for &id in live {
            let function = &program.functions[id];
            let calls = |marks: &IndexVec<FunctionId, bool>| function.calls().any(|(_, callee)| marks[callee]);
            survey.has_addresses[id] =
                function.insts.iter().any(|inst| mentions_address(pool, inst)) || calls(&survey.has_addresses);
            survey.has_numbers[id] = survey.has_addresses[id]
                && (function.insts.iter().any(|inst| numbers::is_involved(pool, function, inst))
                    || calls(&survey.has_numbers));
        }
        survey
    }
}

impl Round<'_> {
    /// Copies follow the templates, in the order in which they were asked for.
    fn copy(&mut self, key: Key) -> (FunctionId, usize) {
        let position = self.copies.insert_full(key).0;
        (self.templates.next_idx() + position, position)
    }

    /// Returns whether any variable got another type.
    fn grant_wishes(&mut self) -> bool {
        let mut changed = false;
        while let Some((origin, wish)) = self.wishes.pop() {
            match origin {
                Origin::Passed(..) => {
                    self.wishes.extend(self.givers.remove(&origin).into_iter().flatten().map(|giver| (giver, wish)))
                }
                _ => changed |= self.storage.grant(origin, wish),
            }
        }
        changed
    }
}

/// `log` gets a line for each copy of a function.
pub fn type_addresses(
    program: &mut Program,
    allowed: &Allowed,
    growth: &mut Growth,
    log: Option<&mut Vec<String>>,
) -> Result<()> {
    let live = program.live_functions();
    let survey = Survey::new(program, &live);
    if !live.iter().any(|&id| survey.has_addresses[id]) {
        return Ok(());
    }
    escapes::make_escaping_variables_global(program, &live, &survey);
    let entries = program.entry_functions();
    let spaces: Vec<_> = entries.iter().map(|&entry| Space::new(program, entry, survey.has_numbers[entry])).collect();
    let mut storage = Storage::new(allowed);
    loop {
        let Program { pool, functions, .. } = program;
        let (copies, givers, wishes) = Default::default();
        let mut round = Round {
            templates: functions,
            survey: &survey,
            storage: &mut storage,
            spaces: &spaces,
            copies,
            givers,
            wishes,
        };
        let new_entry = |(entry, &template): (usize, &FunctionId)| match survey.has_addresses[template] {
            true => round.copy(Key { template, shapes: Vec::new(), entry: Some(entry) }).0,
            false => template,
        };
        let entries: Vec<_> = entries.iter().enumerate().map(new_entry).collect();
        let (mut made, mut added) = (Vec::new(), growth.clone());
        while let Some(key) = round.copies.get_index(made.len()).cloned() {
            let template = &functions[key.template];
            crate::ir::enter_function(template.name);
            let copy = function::make_copy(pool, &mut round, &key, made.len());
            // The first copy takes the template's place.
            let replaced = if key.shapes.is_empty() { template.insts.len() } else { 0 };
            added.add(copy.insts.len().saturating_sub(replaced), template.display_name(pool))?;
            made.push(copy);
        }
        if round.grant_wishes() {
            continue;
        }
        *growth = added;
        log.into_iter().for_each(|log| log.extend(round.copies.iter().map(|key| key.describe(pool, functions))));
        let copies: Vec<_> = made.into_iter().map(|copy| program.functions.push(copy)).collect();
        program.edit_in_parallel(&copies, Wait::ForNothing, |pool, _, function, _| simplify(pool, function));
        for (entry, function) in program.entry_points.iter_mut().zip(entries) {
            entry.function = function;
            entry.interface.iter_mut().for_each(|variable| *variable = storage.global(&mut program.pool, *variable));
        }
        return Ok(());
    }
}
