//! Writes a crate's functions as an object.

use super::format::{self, Metadata, PAGE_WORDS};
use super::{Identity, Input, index, variables};
use crate::binary;
use crate::emit::{Detail, Emitter, Header, Origin, Reach};
use crate::ir::{FunctionId, Loc, Location, Op, Pool, Program, Text, Variable};
use crate::target::Target;
use indexmap::IndexSet;
use rspirv::spirv::Capability;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;

pub struct Written {
    pub words: Vec<u32>,
    /// The source files that its locations name.
    pub files: Vec<Text>,
}

pub fn write(
    program: &Program,
    exports: &[FunctionId],
    raw: &Input,
    identity: Identity,
    target: Target,
) -> Result<Written, String> {
    let capabilities =
        BTreeSet::from_iter(raw.capabilities.iter().copied().chain([Capability::Shader, Capability::Linkage]));
    let header = &Header {
        version: target.version(),
        memory_model: target.memory_model(),
        capabilities: capabilities.into_iter().collect(),
        extensions: BTreeSet::from_iter(raw.extensions.clone()).into_iter().collect(),
    };
    let mut metadata = Metadata { identity, ..raw.metadata.clone() };
    let pool = &program.pool;
    let reach = Reach::new(program, &program.entry_points, exports, |_| true);
    let mut emitter = Emitter::new(program, &reach, Detail::Names);
    emitter.linkable = true;
    emitter.origins = Some(Vec::new());
    emitter.write_declarations();

    let mut numbering = Numbering { in_order: Vec::new(), numbers: vec![0; pool.location_count()] };
    for function in reach.functions.iter().map(|&id| &program.functions[id]) {
        numbering.add(pool, function.loc);
        function.params.iter().copied().chain(function.body()).for_each(|id| numbering.add(pool, function[id].loc));
    }
    let mut named = variables::Encoder::default();
    let runs = reach.functions.iter().map(|&id| named.add(&program.functions[id]));
    let function_bindings: Vec<_> = [0].into_iter().chain(runs).collect();
    named.variables.iter().for_each(|variable| numbering.add(pool, variable.function));
    let number_of = |loc: Loc| numbering.numbers[loc.index()];
    let mut files = IndexSet::<_, FxBuildHasher>::default();
    // Their strings get ids now, among the globals, which are the ids that the index covers.
    let record = |&loc: &Loc| match pool[loc] {
        Location::Source(file, range) => {
            files.insert(file);
            [emitter.string_id(file), range.line, range.column, range.end_line, range.end_column]
        }
        Location::Inlined { inner, callee, call, .. } => {
            [0, number_of(inner), emitter.string_id(callee), number_of(call), 0]
        }
        Location::Unknown => [0; 5],
    };
    let locations: Vec<_> = numbering.in_order.iter().map(record).collect();
    let record = |it: &Variable| [emitter.string_id(it.description), emitter.string_id(it.ty), number_of(it.function)];
    let variables: Vec<_> = named.variables.iter().map(record).collect();

    let sections = emitter.finish(header.memory_model)?;
    let mut function_locations = vec![0; 1 + reach.functions.len()];
    let mut inst_locations = Vec::new();
    for (offset, origin) in emitter.origins.take().unwrap_or_default() {
        let loc = match origin {
            Origin::Function(id) => {
                function_locations[sections.functions[offset + 2] as usize] = inst_locations.len() as u32;
                program.functions[id].loc
            }
            Origin::Inst(function, inst) => program.functions[function][inst].loc,
            Origin::EntryPoint(_) | Origin::Global(_) => continue,
        };
        inst_locations.push(number_of(loc));
    }

    let body = sections.rest().concat();
    let mut scan = index::scan(&body, sections.bound)?;
    scan.tables.function_locations = scan.append(&function_locations);
    scan.tables.inst_locations = scan.append(&inst_locations);
    scan.tables.locations = scan.append(locations.as_flattened());
    if !variables.is_empty() {
        scan.tables.function_bindings = scan.append(&function_bindings);
        scan.tables.bindings = scan.append(&named.bindings);
        scan.tables.variables = scan.append(variables.as_flattened());
    }
    metadata.functions = reach.functions.iter().filter(|&&id| program.functions[id].is_defined()).count();
    (metadata.tables, metadata.index_entries, metadata.body_words) = (scan.tables, scan.entries.len(), body.len());
    let words = assemble(sections.start(header), &metadata, &scan.entries, &body)?;
    Ok(Written { words, files: files.into_iter().collect() })
}

/// The locations that an object stores, numbered from 1.
struct Numbering {
    in_order: Vec<Loc>,
    /// For each of the pool's.
    numbers: Vec<u32>,
}

impl Numbering {
    fn add(&mut self, pool: &Pool, loc: Loc) {
        if loc != Loc::UNKNOWN && self.numbers[loc.index()] == 0 {
            self.in_order.push(loc);
            self.numbers[loc.index()] = self.in_order.len() as u32;
            if let Location::Inlined { inner, call, .. } = pool[loc] {
                self.add(pool, inner);
                self.add(pool, call);
            }
        }
    }
}

fn assemble(mut words: Vec<u32>, metadata: &Metadata, entries: &[u32], body: &[u32]) -> Result<Vec<u32>, String> {
    let json = serde_json::to_string(metadata).map_err(|error| error.to_string())?;
    if json.len() > binary::MAX_STRING_BYTES {
        return Err(format!("the list of loaded crates passes the limit of {} bytes", binary::MAX_STRING_BYTES));
    }
    binary::push_text(&mut words, Op::SourceExtension, &[], &format!("{}{}", format::SIGNATURE, format::VERSION));
    binary::push_text(&mut words, Op::SourceExtension, &[], &json);
    let mut paged = Vec::with_capacity(format::packed_words(entries.len()) + body.len());
    format::push_packed(&mut paged, entries);
    paged.extend_from_slice(body);
    let checksums: Vec<_> = [&words[..]].into_iter().chain(paged.chunks(PAGE_WORDS)).map(format::checksum).collect();
    format::push_packed(&mut words, &checksums);
    words.extend(paged);
    Ok(words)
}
