//! Checks the form that every pass relies on. Inputs go through it, and in tests or with
//! `--verify-each` so does each pass's result.

use super::{Cfg, Function, InstId, Op, Operand};
use index_vec::{IndexVec, index_vec};
use rspirv::grammar::reflect::is_block_terminator;

pub fn verify(function: &Function) -> Result<(), String> {
    const NOWHERE: usize = usize::MAX;
    let mut positions: IndexVec<InstId, usize> = index_vec![NOWHERE; function.insts.len()];
    for (position, id) in function.params.iter().copied().chain(function.body()).enumerate() {
        ensure(std::mem::replace(&mut positions[id], position) == NOWHERE, "an instruction stands in two places")?;
    }
    for block in &function.blocks {
        let (&last, rest) = block.insts.split_last().ok_or("a block is empty")?;
        ensure(is_block_terminator(function[last].op), "a block has no terminator")?;
        ensure(!rest.iter().any(|&id| is_block_terminator(function[id].op)), "a terminator stands inside a block")?;
    }
    if !function.is_defined() {
        return Ok(());
    }

    let cfg = Cfg::new(function);
    let homes = function.homes();
    ensure(cfg.predecessors[Function::ENTRY].is_empty(), "a branch leads to the first block")?;
    for (home, block) in function.blocks.iter_enumerated() {
        let predecessors = &cfg.predecessors[home];
        let reached = home == Function::ENTRY || predecessors.first().is_some_and(|&first| first < home);
        ensure(reached, "a block is unreachable or out of order")?;
        let phi_count = block.insts.iter().take_while(|&&id| function[id].op == Op::Phi).count();
        for (index, &id) in block.insts.iter().enumerate() {
            let inst = &function[id];
            let reaches = |value: Operand, block, position| {
                value.local().is_none_or(|def| positions[def] < position && cfg.dominates(homes[def], block))
            };
            let dominated = if inst.op == Op::Phi {
                let mut sources: Vec<_> = inst.incoming().map(|(_, from)| from).collect();
                sources.sort();
                ensure(index < phi_count, "a phi is not at the start of its block")?;
                ensure(!sources.is_empty() && sources == predecessors[..], "a phi does not match its block's edges")?;
                inst.incoming().all(|(value, from)| reaches(value, from, NOWHERE))
            } else {
                inst.args.iter().all(|&arg| reaches(arg, home, positions[id]))
            };
            ensure(dominated, "a value is used where its definition does not dominate")?;
            ensure(inst.op != Op::Variable || home == Function::ENTRY, "a variable is outside the first block")?;
        }
    }
    Ok(())
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
