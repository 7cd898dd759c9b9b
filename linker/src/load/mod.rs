//! Decodes what the roots reach, and nothing else. This is the first, mandatory, dead code elimination.
//!
//! A function's first mention gives it a [`FunctionId`] and queues it. Decoding it mentions more.
//! An import is resolved at that moment, by a lookup in each input's index of exports.

mod bodies;
mod foreign;
mod globals;
mod inputs;
mod locations;
mod normalize;
mod notes;
mod roots;
mod source_loops;
mod variables;

pub use foreign::upgrade;
pub use inputs::Inputs;
pub use roots::{load_output, load_reached, load_whole};

use crate::binary::{self, Malformed, Words};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{EntryPoint, Function, FunctionId, GlobalId, Loc, Op, Operand, Operands, Program};
use crate::object::{Input, symbol_hash};
use index_vec::IndexVec;
use rspirv::spirv::{ExecutionMode, ExecutionModel, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Settings {
    /// Off while making an object, whose imports stay open.
    pub resolve_imports: bool,
    /// Otherwise every pointer type becomes `Generic`, as the front end's are.
    pub keep_storage_classes: bool,
    /// `spirv-std` marks every image access, whether or not the target allows the mark.
    pub drop_non_uniform: bool,
    /// Whether to decode what the source's named variables hold.
    pub keep_variables: bool,
    /// Values for specialisation constants, by their ids.
    pub spec_constants: FxHashMap<u32, u64>,
    /// By input: whether it supplies only the symbols that no other does. Missing means no.
    pub last_resort: Vec<bool>,
}

/// An entry point that an input offers, not yet decoded.
pub struct Offer<'a> {
    pub input: usize,
    pub name: &'a str,
    pub model: ExecutionModel,
    function: u32,
    interface: &'a [u32],
}

pub struct Loader<'a> {
    inputs: &'a [Input],
    settings: Settings,
    program: &'a mut Program,
    /// The input that is being decoded.
    at: usize,
    slots: Vec<Slots>,
    locations: FxHashMap<(usize, u32), Loc>,
    nesting: IndexVec<GlobalId, u8>,
    /// For a raw input: the globals that an `OpStore` names.
    written: FxHashMap<usize, FxHashSet<u32>>,
    queue: VecDeque<(FunctionId, usize, u32)>,
    /// Each resolved import: the function, the input that imports it, and the type that it expects.
    imports: Vec<(FunctionId, usize, GlobalId)>,
    pub fixed_spec_constants: FxHashSet<u32>,
    /// The id and the width of a specialisation constant whose value has more bits.
    pub misfit: Option<(u32, u32)>,
}

impl<'a> Loader<'a> {
    pub fn new(inputs: &'a [Input], settings: Settings, program: &'a mut Program) -> Self {
        Self {
            inputs,
            settings,
            program,
            at: 0,
            slots: inputs.iter().map(|input| Slots(vec![0; input.bound() as usize])).collect(),
            locations: FxHashMap::default(),
            nesting: IndexVec::new(),
            written: FxHashMap::default(),
            queue: VecDeque::new(),
            imports: Vec::new(),
            fixed_spec_constants: FxHashSet::default(),
            misfit: None,
        }
    }

    fn input(&self) -> &'a Input {
        &self.inputs[self.at]
    }

    /// Runs `decode` on one input, and blames that input if it fails.
    fn within<T>(&mut self, input: usize, decode: impl FnOnce(&mut Self) -> Result<T, Malformed>) -> Result<T> {
        self.at = input;
        decode(self).map_err(|cause| Diagnostic::unreadable(&self.input().path, cause).into())
    }

    pub fn offers(&mut self, input: usize) -> Result<Vec<Offer<'a>>> {
        self.within(input, |loader| {
            let offer = |inst: Words<'a>| {
                let (name, interface) = binary::string(inst.operands_from(2))?;
                let model = ExecutionModel::from_u32(inst.operand(0)?).ok_or("an entry point's stage is unknown")?;
                Ok(Offer { input, name, model, function: inst.operand(1)?, interface })
            };
            loader.input().front(Op::EntryPoint).map(offer).collect()
        })
    }

    pub fn add_entry_points(&mut self, offers: &[Offer]) -> Result<()> {
        let mut modes_by_input = FxHashMap::default();
        for offer in offers {
            self.within(offer.input, |loader| {
                let modes = modes_by_input.entry(offer.input).or_insert_with(|| execution_modes(loader.input()));
                let modes = modes.get(&offer.function).into_iter().flatten().map(|&mode| loader.execution_mode(mode));
                let modes = modes.collect::<Result<_, _>>()?;
                let interface = offer.interface.iter().map(|&id| loader.global(id)).collect::<Result<_, _>>()?;
                let function = loader.function(offer.function)?;
                let entry = EntryPoint { name: offer.name.into(), model: offer.model, function, interface, modes };
                loader.program.entry_points.push(entry);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn execution_mode(&mut self, inst: Words) -> Result<(Op, Operands), Malformed> {
        let op = if inst.is(Op::ExecutionModeId) { Op::ExecutionModeId } else { Op::ExecutionMode };
        self.program.pool.may_round_to_zero |= inst.operand(1)? == ExecutionMode::RoundingModeRTZ as u32;
        let mut args = Operands::from_slice(&[inst.operand(1)?.into()]);
        for &word in inst.operands_from(2) {
            args.push(if op == Op::ExecutionModeId { self.global(word)?.into() } else { word.into() });
        }
        Ok((op, args))
    }

    /// Decodes all that the first input's entry points and exports reach, and returns the exports.
    pub fn load_all(mut self) -> Result<Vec<FunctionId>> {
        let offers = self.offers(0)?;
        self.add_entry_points(&offers)?;
        let exports =
            self.within(0, |loader| loader.input().exports()?.into_iter().map(|id| loader.function(id)).collect())?;
        self.run().map(|()| exports)
    }

    /// Decodes everything that has been mentioned so far, and all that it mentions in turn.
    pub fn run(&mut self) -> Result<()> {
        while let Some((function, input, id)) = self.queue.pop_front() {
            self.program.functions[function] = self.within(input, |loader| loader.decode_function(id))?;
            self.check_unique(function)?;
        }
        self.check_imports()?;
        self.check_calls()?;
        self.complete_interfaces()
    }

    fn function(&mut self, id: u32) -> Result<FunctionId, Malformed> {
        match self.slots[self.at].get(id) {
            Some(Operand::Function(function)) => return Ok(function),
            Some(_) => return Err(format!("id {id} is not a function")),
            None => {}
        }
        let importer = self.at;
        let header = self.input().definition(id)?.map(|offset| self.input().instruction(offset)).transpose()?;
        let header = header.filter(|inst| inst.is(Op::Function)).ok_or_else(|| format!("id {id} is not a function"))?;
        let definition = match self.input().linkage(id)? {
            Some((symbol, true)) if self.settings.resolve_imports => self.definitions_of(symbol)?.first().copied(),
            _ => None,
        };
        let function = match definition {
            Some((input, export)) => {
                let expected = self.global(header.operand(3)?)?;
                self.at = input;
                let function = self.function(export)?;
                self.at = importer;
                self.imports.push((function, importer, expected));
                function
            }
            None => {
                let function = self.program.functions.push(Function::default());
                self.queue.push_back((function, importer, id));
                function
            }
        };
        self.slots[importer].set(id, function.into())?;
        Ok(function)
    }

    /// Each input that exports `symbol`, and the id there.
    fn definitions_of(&mut self, symbol: &str) -> Result<Vec<(usize, u32)>, Malformed> {
        let (asking, hash) = (self.at, symbol_hash(symbol));
        let mut found = Vec::new();
        for at in 0..self.inputs.len() {
            self.at = at;
            found.extend(self.input().find_export(symbol, hash)?.map(|id| (at, id)));
        }
        self.at = asking;
        let is_last_resort = |&(input, _): &(usize, u32)| self.settings.last_resort.get(input) == Some(&true);
        if !found.iter().all(is_last_resort) {
            found.retain(|definition| !is_last_resort(definition));
        }
        Ok(found)
    }

    fn check_unique(&mut self, id: FunctionId) -> Result<()> {
        let function = &self.program.functions[id];
        let Some(symbol) = function.symbol.filter(|_| function.is_defined() && self.inputs.len() > 1) else {
            return Ok(());
        };
        let symbol = self.program.pool[symbol].to_string();
        let definitions = self.within(function.origin, |loader| loader.definitions_of(&symbol))?;
        if definitions.len() < 2 {
            return Ok(());
        }
        let crates: Vec<_> = definitions.iter().map(|&(input, _)| self.inputs[input].describe()).collect();
        let message = format!("`{:#}` is defined more than once", rustc_demangle::demangle(&symbol));
        let error = Diagnostic::new(message).at(&self.program.pool, self.program.functions[id].loc);
        Err(error.note(format!("it is defined in {}", crates.join(" and in "))).into())
    }

    fn check_imports(&mut self) -> Result<()> {
        let pool = &self.program.pool;
        for (id, importer, expected) in self.imports.drain(..) {
            let function = &self.program.functions[id];
            let params = function.params.iter().map(|&param| function[param].ty);
            let actual = [function.result].into_iter().chain(params).map(Operand::Global);
            let broken = pool.has(expected, crate::ir::Traits::DEFERRED_ERROR);
            if !broken && !actual.eq(pool[expected].args.iter().copied()) {
                let (importer, exporter) = (self.inputs[importer].describe(), self.inputs[function.origin].describe());
                let message =
                    format!("{importer} and {exporter} disagree on the type of `{}`", function.display_name(pool));
                return Err(Diagnostic::new(message).at(pool, function.loc).into());
            }
        }
        Ok(())
    }

    fn check_calls(&self) -> Result<()> {
        let functions = &self.program.functions;
        for caller in functions {
            if caller.calls().any(|(call, callee)| caller[call].args.len() != 1 + functions[callee].params.len()) {
                let cause = "a call has the wrong number of arguments";
                return Err(Diagnostic::unreadable(&self.inputs[caller.origin].path, cause).into());
            }
        }
        Ok(())
    }

    /// Before SPIR-V 1.4 an interface omits buffers and images, so they are taken from the entry function.
    fn complete_interfaces(&mut self) -> Result<()> {
        let Program { pool, functions, entry_points, .. } = &mut *self.program;
        for entry in entry_points {
            let function = &mut functions[entry.function];
            if function.loc == Loc::UNKNOWN {
                // The front end's stub has no location, but its last call has that of the Rust function.
                function.loc = function.calls().last().map_or(Loc::UNKNOWN, |(call, _)| function[call].loc);
            }
            let input = &self.inputs[function.origin];
            if !function.is_defined() || !function.params.is_empty() {
                let cause = format!("the entry point `{}` has parameters or lacks a body", entry.name);
                return Err(Diagnostic::unreadable(&input.path, cause).into());
            }
            entry.interface.extend(function.body().flat_map(|id| &function[id].args).filter_map(|arg| arg.global()));
            let mut seen = FxHashSet::default();
            entry.interface.retain(|&id| {
                pool[id].op == Op::Variable && pool.storage_class(id) != Some(StorageClass::Private) && seen.insert(id)
            });
        }
        Ok(())
    }
}

fn execution_modes(input: &Input) -> FxHashMap<u32, Vec<Words<'_>>> {
    let mut modes: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for mode in input.front(Op::ExecutionMode).chain(input.front(Op::ExecutionModeId)) {
        modes.entry(mode.operand(0).unwrap_or(0)).or_default().push(mode);
    }
    modes
}

/// What each id of an input has become. Zeroed memory costs nothing until it is touched.
struct Slots(Vec<u32>);

impl Slots {
    const KIND_SHIFT: u32 = 29;

    fn get(&self, id: u32) -> Option<Operand> {
        let slot = *self.0.get(id as usize)?;
        let index = (slot & ((1 << Self::KIND_SHIFT) - 1)) as usize;
        match slot >> Self::KIND_SHIFT {
            1 => Some(Operand::Local(index.into())),
            2 => Some(Operand::Global(index.into())),
            3 => Some(Operand::Block(index.into())),
            4 => Some(Operand::Function(index.into())),
            5 => Some(Operand::Literal(index as u32)),
            _ => None,
        }
    }

    fn set(&mut self, id: u32, operand: Operand) -> Result<(), Malformed> {
        let (kind, index) = match operand {
            Operand::Local(id) => (1, id.raw()),
            Operand::Global(id) => (2, id.raw()),
            Operand::Block(id) => (3, id.raw()),
            Operand::Function(id) => (4, id.raw()),
            Operand::Literal(mark) => (5, mark),
        };
        let slot =
            self.0.get_mut(id as usize).ok_or_else(|| format!("id {id} is not below the bound in its header"))?;
        *slot = kind << Self::KIND_SHIFT | index;
        Ok(())
    }

    fn clear(&mut self, id: u32) {
        self.0[id as usize] = 0;
    }
}
