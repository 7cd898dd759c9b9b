//! Lays a function's instructions out in new, structured blocks.
//!
//! A block lands at the first point that all the jumps to it pass, so invocations meet there and nothing is
//! copied. Until then the jumps are in [`Flight`]: they fall out of selections and break out of loops. Where
//! jumps to other blocks pass the same point, a flag tells them apart. Each edge sets at most one flag, and each
//! block is tested for about once, so the result is linear. Where only one arm of an `if` goes on, that arm is
//! the merge block, and nothing after it is nested.
//!
//! The validator walks up the dominator tree from every block, and a run of guards makes that tree a chain. So in a
//! large function, long runs are grouped by selections on `true`, which drivers fold.
//!
//! Recurses once for each open construct, which [`MAX_NESTING`] and the limit on loops bound.

use super::flight::{Flight, Target};
use super::plan::Plan;
use crate::ir::{BlockId, Builder, Function, Inst, InstId, Merge, Op, Operand, Pool, operands};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cmp::Reverse;

/// Of selections, within one loop. Whatever lies deeper waits behind a flag until they are closed.
const MAX_NESTING: u32 = 16;
/// A function of up to this many blocks validates quickly in any shape.
const MAX_UNGROUPED: usize = 1000;
/// How many constructs in a row make a group.
const RUN: usize = 8;

/// The body of a loop or of the function.
struct Body {
    first: BlockId,
    merge: Option<BlockId>,
    /// What the breaks so far carry.
    exits: Flight,
    selections: u32,
    /// naga misreads a break out of a switch and a loop at once.
    switches: u32,
}

struct Layout<'a> {
    plan: &'a Plan,
    builder: Builder<'a>,
    has_groups: bool,
    order: Vec<BlockId>,
    bodies: Vec<Body>,
    /// The new blocks in which the jumps to each target start.
    jumps: FxHashMap<Target, Vec<BlockId>>,
    /// Each flag, and the first block of the body that clears it.
    flags: indexmap::IndexMap<Target, (InstId, BlockId), FxBuildHasher>,
}

struct Arm {
    block: BlockId,
    flight: Flight,
    /// Nothing lands in it.
    stays_empty: bool,
}

/// Needs a function without phis. Returns the flags' variables, which are not yet declared.
pub fn lay_out(pool: &mut Pool, function: &mut Function, plan: &Plan) -> Vec<InstId> {
    let has_groups = function.blocks.len() > MAX_UNGROUPED;
    let builder = Builder::new(pool, function, Function::ENTRY);
    let (order, bodies, jumps, flags) = Default::default();
    let mut layout = Layout { plan, builder, has_groups, order, bodies, jumps, flags };
    layout.start_body();
    let rest = layout.land(Flight::edge(Target { depth: Reverse(0), block: Function::ENTRY }, 1));
    assert!(rest.is_none(), "a jump never landed");

    let Layout { order, jumps, flags, .. } = layout;
    let mut clears = FxHashMap::<BlockId, Vec<InstId>>::default();
    for (target, &(flag, first)) in &flags {
        let loc = function[flag].loc;
        let store = |value| Inst::new(Op::Store, Pool::VOID, operands![flag, value], loc);
        jumps[target].iter().for_each(|&block| _ = function.insert_before_terminator(block, store(Pool::TRUE)));
        clears.entry(first).or_default().push(function.insts.push(store(Pool::FALSE)));
    }
    clears.into_iter().for_each(|(first, stores)| _ = function[first].insts.splice(0..0, stores));
    function.keep_blocks(&order);
    flags.into_values().map(|(flag, _)| flag).collect()
}

impl Layout<'_> {
    fn start(&mut self, block: BlockId) {
        self.order.push(block);
        self.builder.block = block;
    }

    fn start_body(&mut self) {
        let first = self.builder.new_block();
        if !self.order.is_empty() {
            self.builder.branch(first);
        }
        self.start(first);
        self.bodies.push(Body { first, merge: None, exits: Flight::default(), selections: 0, switches: 0 });
    }

    fn body(&mut self) -> &mut Body {
        self.bodies.last_mut().expect("the function's own is never closed")
    }

    fn depth(&self) -> u32 {
        self.bodies.len() as u32 - 1
    }

    /// Lays out all that can land here. Like the other steps, returns the jumps that go on, if any do.
    fn land(&mut self, flight: Flight) -> Option<Flight> {
        let has_groups = self.has_groups;
        self.land_run(flight, (0..).map(|count| if has_groups { count / RUN } else { 0 }))
    }

    /// For each height, lands a block, or a tree of groups that is so high.
    fn land_run(&mut self, mut flight: Flight, heights: impl Iterator<Item = usize>) -> Option<Flight> {
        for height in heights {
            let depth = self.depth();
            let &mut Body { selections, switches, .. } = self.body();
            if switches == 0 && flight.nearest().is_some_and(|target| target.depth.0 < depth) {
                let merge = self.body().merge.unwrap_or_else(|| self.builder.new_block());
                self.builder.branch(merge);
                self.body().merge = Some(merge);
                self.body().exits.join(flight);
                return None;
            }
            let Some(next) = flight.first_complete(depth) else { return Some(flight) };
            flight.postponed = selections > MAX_NESTING || flight.postponed && selections > 0;
            if flight.postponed {
                return Some(flight);
            }
            if height > 0 {
                flight = self.group(flight, height)?;
                continue;
            }
            flight.remove(next);
            flight = match () {
                () if !flight.is_empty() => self.test_for(next, Flight::edge(next, 1), flight)?,
                () if self.plan.loops.is_header(next.block) => self.repeat(next.block)?,
                () => self.place(next.block)?,
            };
        }
        Some(flight)
    }

    fn group(&mut self, flight: Flight, height: usize) -> Option<Flight> {
        let (header, first) = (self.builder.block, self.builder.new_block());
        self.start(first);
        let rest = self.land_run(flight, std::iter::repeat_n(height - 1, RUN));
        let last = std::mem::replace(&mut self.builder.block, header);
        if rest.is_none() {
            self.builder.branch(first);
            return None;
        }
        let merge = self.builder.new_block();
        self.builder.statement(Op::BranchConditional, operands![Pool::TRUE, first, merge]);
        self.builder.function[header].merge = Some(Merge::Selection(Some(merge)));
        self.builder.block = last;
        self.builder.branch(merge);
        self.start(merge);
        rest
    }

    /// Parts the jumps to `target`, which are `own`, from the others.
    fn test_for(&mut self, target: Target, own: Flight, others: Flight) -> Option<Flight> {
        let first = self.body().first;
        let Builder { pool, function, loc, .. } = &mut self.builder;
        let (flag, _) =
            *self.flags.entry(target).or_insert_with(|| (function.new_variable(pool, Pool::BOOL, *loc), first));
        let condition = self.builder.value(Op::Load, Pool::BOOL, operands![flag]);
        let others_land = others.first_complete(self.depth()).is_some();
        let mut arms = [own, others].map(|flight| Arm { block: self.builder.new_block(), flight, stays_empty: false });
        self.builder.statement(Op::BranchConditional, operands![condition, arms[0].block, arms[1].block]);
        if !others_land {
            arms.reverse();
        }
        self.select(arms.into(), false)
    }

    /// The jump along an old edge, which starts in the new block `site`.
    fn jump(&mut self, from: BlockId, to: BlockId, site: BlockId) -> Flight {
        let (depth, count) = self.plan.destination(from, to);
        let target = Target { depth: Reverse(depth), block: to };
        self.jumps.entry(target).or_default().push(site);
        Flight::edge(target, count)
    }

    fn place(&mut self, old: BlockId) -> Option<Flight> {
        let mut insts = std::mem::take(&mut self.builder.function[old].insts);
        let terminator = insts.pop()?;
        insts.into_iter().for_each(|id| self.builder.place(id));
        self.builder.keep_bindings(terminator);
        let function = &*self.builder.function;
        self.builder.loc = function[terminator].loc;
        let targets: IndexSet<_, FxBuildHasher> = function[terminator].targets().collect();
        if targets.len() == 1 {
            return Some(self.jump(old, targets[0], self.builder.block));
        }
        self.builder.place(terminator);
        if targets.is_empty() {
            return None;
        }

        let blocks: Vec<_> = targets.iter().map(|_| self.builder.new_block()).collect();
        let branch = &mut self.builder.function[terminator];
        let is_switch = branch.op == Op::Switch;
        // A default stands for many values.
        let mut values = vec![0; targets.len()];
        values[0] = usize::from(is_switch);
        for arg in &mut branch.args {
            if let Some(position) = arg.block().and_then(|target| targets.get_index_of(&target)) {
                *arg = Operand::Block(blocks[position]);
                values[position] += 1;
            }
        }
        let mut positions: Vec<_> = (0..targets.len()).collect();
        positions.sort_by_key(|&position| self.plan.weight(old, targets[position]));
        let arm = |position: usize| Arm {
            block: blocks[position],
            flight: self.jump(old, targets[position], blocks[position]),
            // Invocations that bring different values to one case need not meet before the switch ends.
            stays_empty: values[position] > 1 && self.plan.leads_to_convergent[targets[position]],
        };
        let arms = positions.into_iter().map(arm).collect();
        self.select(arms, is_switch)
    }

    /// Needs the branch to the arms, of which the last should be the largest.
    fn select(&mut self, arms: Vec<Arm>, is_switch: bool) -> Option<Flight> {
        let (header, count) = (self.builder.block, arms.len());
        let (mut going_on, mut onward) = (Vec::new(), Flight::default());
        self.body().selections += 1;
        self.body().switches += u32::from(is_switch);
        for (position, Arm { block, flight, stays_empty }) in arms.into_iter().enumerate() {
            self.start(block);
            let is_only_way_on = position + 1 == count && going_on.is_empty();
            if let Some(flight) = if stays_empty || is_only_way_on { Some(flight) } else { self.land(flight) } {
                going_on.push((block, self.builder.block));
                onward.join(flight);
            }
        }
        self.body().selections -= 1;
        self.body().switches -= u32::from(is_switch);
        let merge = match going_on[..] {
            [(arm, end)] if !is_switch => {
                self.builder.block = end;
                arm
            }
            _ => {
                let merge = self.builder.new_block();
                for (_, end) in going_on {
                    self.builder.block = end;
                    self.builder.branch(merge);
                }
                self.start(merge);
                merge
            }
        };
        self.builder.function[header].merge = Some(Merge::Selection(Some(merge)));
        Some(onward)
    }

    fn repeat(&mut self, old: BlockId) -> Option<Flight> {
        let [header, next_iteration] = [(); 2].map(|()| self.builder.new_block());
        self.builder.branch(header);
        self.start(header);
        self.start_body();
        let next_trip = Target { depth: Reverse(self.depth()), block: old };
        let mut rest = self.place(old).and_then(|flight| self.land(flight)).expect("a loop leads back to its header");
        rest.remove(next_trip);
        if !rest.is_empty() {
            self.test_for(next_trip, Flight::default(), rest);
        }
        self.builder.branch(next_iteration);
        self.start(next_iteration);
        self.builder.branch(header);
        let Body { merge, exits, .. } = self.bodies.pop()?;
        let control = self.plan.control(old);
        self.builder.function[header].merge = Some(Merge::Loop { merge, next_iteration, control });
        self.start(merge?);
        Some(exits)
    }
}
