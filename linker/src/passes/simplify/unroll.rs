//! Unrolls short loops that index a local variable, so that `split_memory` can split it. Copies of a few elements,
//! `array::map` and iterators over small arrays are all such loops.
//!
//! The number of trips is found by running the loop's tests on constants. The body is then copied that often in front
//! of the loop, and folding removes the tests, and the loop itself. A loop with a convergent operation stays.

use super::addresses::{fixed, variable_of};
use super::scalars::evaluate;
use crate::ir::{BlockId, Cfg, Function, Inst, InstId, Op, Operand, Pool, Step, is_loop_header};
use crate::passes::copy_loops::{copy_body, spill_loops};
use rustc_hash::FxHashMap;

const MAX_TRIPS: usize = 16;
/// Of all the copies of one loop together.
const MAX_INSTS: usize = 512;
const MAX_DEPTH: u8 = 8;

struct Loop {
    /// In order, from the header on.
    blocks: Vec<BlockId>,
    trips: usize,
}

/// A constant, or an address as a base and a number of bytes.
type Known = (Operand, u32);

/// Returns whether any loop was unrolled.
pub fn unroll_loops(pool: &mut Pool, function: &mut Function) -> bool {
    if !function.has_variables() || !function.insts.iter().any(|inst| inst.op == Op::UntypedAccessChainKHR) {
        return false;
    }
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let headers = function.blocks.indices().filter(|&block| is_loop_header(&cfg.predecessors, block));
    let mut loops = Vec::new();
    for header in headers {
        let Some(blocks) = short_innermost(function, &cfg, header).filter(|blocks| pays(pool, function, blocks)) else {
            continue;
        };
        if function[header].insts.iter().any(|&id| function[id].anchor(pool).is_some()) {
            continue;
        }
        let size: usize = blocks.iter().map(|&block| function[block].insts.len()).sum();
        let mut run = Run { pool, function, is_inside: &|id| blocks.contains(&homes[id]), phis: FxHashMap::default() };
        loops.extend(
            run.count_trips(&cfg, &blocks)
                .filter(|trips| trips * size <= MAX_INSTS)
                .map(|trips| Loop { blocks, trips }),
        );
    }
    if loops.is_empty() {
        return false;
    }
    spill_loops(pool, function, &loops.iter().map(|it| &it.blocks[..]).collect::<Vec<_>>());
    for it in loops.iter().rev() {
        let first = (0..=it.trips).fold(it.blocks[0], |next, _| copy_body(function, &it.blocks, next));
        for &entry in cfg.predecessors[it.blocks[0]].iter().filter(|from| !it.blocks.contains(from)) {
            function.terminator_mut(entry).retarget(it.blocks[0], first);
        }
    }
    function.order_blocks();
    true
}

/// The blocks of a loop that has one way in and one way back, and no loop inside.
fn short_innermost(function: &Function, cfg: &Cfg, header: BlockId) -> Option<Vec<BlockId>> {
    let &[entry, latch] = &cfg.predecessors[header][..] else { return None };
    (entry < header && cfg.dominates(header, latch)).then_some(())?;
    let (mut blocks, mut worklist, mut size) = (vec![header], vec![latch], 0);
    while let Some(block) = worklist.pop() {
        if !blocks.contains(&block) {
            size += function[block].insts.len();
            (size <= MAX_INSTS && !is_loop_header(&cfg.predecessors, block)).then_some(())?;
            blocks.push(block);
            worklist.extend(&cfg.predecessors[block]);
        }
    }
    blocks.sort_unstable();
    Some(blocks)
}

fn pays(pool: &Pool, function: &Function, blocks: &[BlockId]) -> bool {
    let insts = || blocks.iter().flat_map(|&block| &function[block].insts).map(|&id| &function[id]);
    let is_local = |address: Operand| {
        variable_of(pool, function, address)
            .is_some_and(|variable| function.defined_by(variable, Op::Variable).is_some())
    };
    let moves_in_local = |inst: &Inst| match inst.step(pool) {
        Some((base, Step::Index { index, .. } | Step::Offset { index, .. })) => {
            index.local().is_some() && is_local(base)
        }
        _ => inst.op == Op::Phi && pool.is_address(inst.ty) && inst.incoming().any(|(address, _)| is_local(address)),
    };
    // A marker must stay in its loop, and a typed pointer can pass through no variable.
    let must_stay = |inst: &Inst| inst.op == Op::ExtInst && inst.ty == Pool::VOID || inst.is_derivation(pool);
    insts().any(moves_in_local) && !insts().any(must_stay)
}

struct Run<'a> {
    pool: &'a mut Pool,
    function: &'a Function,
    is_inside: &'a dyn Fn(InstId) -> bool,
    phis: FxHashMap<InstId, Known>,
}

impl Run<'_> {
    /// How often the way back is taken at most.
    fn count_trips(&mut self, cfg: &Cfg, blocks: &[BlockId]) -> Option<usize> {
        let (function, header) = (self.function, blocks[0]);
        let [mut from, latch] = [0, 1].map(|edge| cfg.predecessors[header][edge]);
        for trips in 0..=MAX_TRIPS {
            let next = |phi: InstId| Some((phi, self.value(function[phi].value_from(from)?, 0)?));
            self.phis = function.phis(header).filter_map(next).collect();
            for branch in
                blocks.iter().filter(|&&block| cfg.dominates(block, latch)).map(|&block| function.terminator(block))
            {
                let tested = self.value(branch.args[0], 0);
                if tested
                    .and_then(|tested| branch.target_for(self.pool, tested.0))
                    .is_some_and(|target| !blocks.contains(&target))
                {
                    return Some(trips);
                }
            }
            from = latch;
        }
        None
    }

    fn value(&mut self, value: Operand, depth: u8) -> Option<Known> {
        let Some(id) = value.local().filter(|&id| (self.is_inside)(id)) else {
            let is_address = self.pool.is_address(self.function.type_of(self.pool, value));
            return if is_address { fixed(self.pool, self.function, value) } else { Some((value, 0)) };
        };
        let inst = Some(&self.function[id]).filter(|inst| depth < MAX_DEPTH && inst.is_plain(inst.op))?;
        match (inst.op, inst.step(self.pool)) {
            (Op::Phi, _) => self.phis.get(&id).copied(),
            (_, Some((base, step))) => {
                let distance = match step {
                    Step::Index { index, stride, .. } | Step::Offset { index, stride } => {
                        let index = self.value(index, depth + 1)?.0;
                        self.pool.index_value(index)?.wrapping_mul(stride)
                    }
                    step => super::addresses::constant_distance(self.pool, step)?,
                };
                self.value(base, depth + 1).map(|(base, offset)| (base, offset.wrapping_add(distance)))
            }
            (Op::PtrEqual | Op::PtrNotEqual, _) => {
                let (left, right) = (self.value(inst.args[0], depth + 1)?, self.value(inst.args[1], depth + 1)?);
                (left.0 == right.0).then(|| (Pool::boolean((left == right) == (inst.op == Op::PtrEqual)), 0))
            }
            _ => {
                let args: Vec<_> =
                    inst.args.iter().map(|&arg| Some(self.value(arg, depth + 1)?.0)).collect::<Option<_>>()?;
                Some((evaluate(self.pool, inst.op, inst.ty, &args)?, 0))
            }
        }
    }
}
