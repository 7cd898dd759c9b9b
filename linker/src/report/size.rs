//! `spirv-ld size`.

use super::treemap::{self, Group};
use crate::binary::grammar;
use crate::diagnostic::Result;
use crate::ir::Function;
use crate::load::load_reached;
use crate::object::Input;
use std::cmp::Reverse;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Size {
    #[arg(required = true, value_name = "OBJECT")]
    objects: Vec<PathBuf>,
    /// Count only what this entry point reaches
    #[arg(long, value_name = "NAME")]
    entry_point: Vec<String>,
    /// Also write a treemap
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// As SPIR-V, without names and lines.
fn bytes(function: &Function) -> usize {
    const FUNCTION_AND_END_WORDS: usize = 6;
    const LABEL_WORDS: usize = 2;
    let insts = function.insts.iter().map(|inst| 1 + grammar::shape(inst.op).prefix() + inst.args.len());
    4 * (FUNCTION_AND_END_WORDS + LABEL_WORDS * function.blocks.len() + insts.sum::<usize>())
}

impl Size {
    pub fn run(self) -> Result<String> {
        let (inputs, program) = load_reached(&self.objects, &self.entry_point)?;
        let group = |input: &Input| Group { name: input.metadata.identity.crate_name.clone(), items: Vec::new() };
        let mut crates: Vec<_> = inputs.iter().map(group).collect();
        for (id, function) in program.functions.iter_enumerated().filter(|(_, function)| function.is_defined()) {
            let entry = program.entry_points.iter().find(|entry| function.name.is_none() && entry.function == id);
            let name = entry.map_or_else(|| program.name_of(id).into(), |entry| format!("entry point {}", entry.name));
            crates[function.origin].items.push((name, bytes(function)));
        }
        crates.retain(|group| !group.items.is_empty());
        crates.iter_mut().for_each(|group| group.items.sort_by_key(|(name, bytes)| (Reverse(*bytes), name.clone())));
        crates.sort_by_key(|group| (Reverse(group.total()), group.name.clone()));
        if let Some(path) = &self.html {
            crate::files::write(path, treemap::page("Reached code, by crate and function", &crates).as_bytes())?;
        }

        let by_crate = crates.iter().map(|group| (group.name.clone(), vec![group.items.len(), group.total()]));
        let total = vec![crates.iter().map(|group| group.items.len()).sum(), crates.iter().map(Group::total).sum()];
        let mut text = super::table(&["crate", "functions", "bytes"], by_crate.chain([("total".into(), total)]));
        for group in &crates {
            let rows = group.items.iter().map(|(name, bytes)| (name.clone(), vec![*bytes]));
            text += &format!("\n{}", super::table(&[&format!("function in {}", group.name), "bytes"], rows));
        }
        Ok(text)
    }
}
