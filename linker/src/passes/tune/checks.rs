//! Takes checks out of counted loops that have no effect but their results, so that a driver can unroll them and batch
//! their loads. If such a loop panics, nobody can tell on which trip.
//!
//! A bounds check of an index that moves by a fixed step is made once, before the loop, for all trips. Any other check
//! only clears a flag, which is tested after the loop. Loads then have their indices clamped to their arrays.

use super::hoist::Hoister;
use super::idioms::call;
use super::loops::{Loop, constant_step};
use super::orders::Order;
use super::ranges::{Inputs, LIMITS, Ranges};
use crate::ir::{BlockId, Builder, Cfg, Effect, Function, Inst, InstId, Op, Operand, Pool, is_loop_header, operands};
use index_vec::IndexVec;
use rspirv::spirv::{GlslStd450Op as Glsl, StorageClass};

/// No loop that is small enough to be looked at holds more.
const MAX_NEIGHBOURS: usize = 256;

/// A block that ends in a test and a panic, and whether it goes on if the condition holds.
#[derive(Clone, Copy)]
struct Guard {
    block: BlockId,
    passes_if: bool,
    /// Every trip runs it.
    is_certain: bool,
    /// Its index, and a length that is at most half the range of integers.
    bounds: Option<(Operand, Operand)>,
}

struct Plan {
    it: Loop,
    guards: Vec<Guard>,
    order: Order,
    /// Negative if the counter is the right side of the order.
    step: i64,
    exit: BlockId,
    /// The loads that depend on checks, if all can be made safe without them.
    loads: Option<Vec<InstId>>,
}

/// Returns whether any check was moved. Without `may_flag`, only to before its loop.
pub fn move_out_of_loops(pool: &mut Pool, function: &mut Function, inputs: &Inputs, may_flag: bool) -> bool {
    if !function.insts.iter().any(Inst::is_panic) {
        return false;
    }
    let mut ranges = Ranges::new(pool, function, inputs);
    let mut plans: Vec<Plan> = Vec::new();
    // Inner and later loops come first. One around them, or one that leads straight into them, waits for the next round.
    let waits = |it: &Loop, other: &Plan| it.contains(other.it.header) || it.contains(other.it.entry);
    for header in function.blocks.indices().rev() {
        let it = Loop::at(&ranges.cfg, header)
            .filter(|it| !plans.iter().rev().take(MAX_NEIGHBOURS).any(|other| waits(it, other)));
        plans.extend(it.and_then(|it| plan(pool, function, &mut ranges, it, may_flag)));
    }
    let (homes, mut changed) = (function.homes(), false);
    for plan in &plans {
        let mut builder = Builder::new(pool, function, plan.it.header);
        builder.loc = builder.function.terminator(plan.guards[0].block).loc;
        changed |= Mover { builder, plan, homes: &homes }.run().is_some();
    }
    function.order_blocks();
    changed
}

fn class_behind(pool: &Pool, function: &Function, pointer: Operand) -> Option<StorageClass> {
    let chain = pointer.local().map(|id| &function[id]).filter(|inst| inst.is_access_chain());
    match chain.map_or(pointer, |chain| chain.args[0]) {
        Operand::Global(variable) => pool.storage_class(variable),
        local => matches!(function[local.local()?].op, Op::Variable | Op::FunctionParameter)
            .then_some(StorageClass::Function),
    }
}

fn plan(pool: &Pool, function: &Function, ranges: &mut Ranges, it: Loop, may_flag: bool) -> Option<Plan> {
    let (test, goes_on, exit) = it.test(function)?;
    let order = Order::of(&function[test], goes_on)?;
    let step_of = |side: Operand| {
        constant_step(
            pool,
            function,
            function.phis(it.header).find(|&phi| side == phi.into() && function[phi].ty == Pool::U32)?,
            it.latch,
        )
    };
    let step = step_of(order.left).filter(|&step| step > 0).or(step_of(order.right).filter(|&step| step < 0))?;
    // The step after the last trip must not wrap around.
    let (least, greatest) = LIMITS[order.view];
    let end = ranges.of(if step > 0 { order.right } else { order.left }, it.header).0[order.view];
    (if step > 0 { end.1 - order.gap + step <= greatest } else { end.0 + order.gap + step >= least }).then_some(())?;

    let mut guards = Vec::new();
    for &block in &it.blocks {
        let (&last, body) = function[block].insts.split_last()?;
        let is_quiet = |inst: &Inst| {
            let is_own = || {
                matches!(
                    class_behind(pool, function, inst.args[0]),
                    Some(StorageClass::Function | StorageClass::Private)
                )
            };
            inst.effect(pool) != Effect::Acts && !inst.is_convergent(pool) || inst.op == Op::Store && is_own()
        };
        body.iter().all(|&id| is_quiet(&function[id])).then_some(())?;
        let Some(out) = function[last].targets().find(|&target| block != it.header && !it.contains(target)) else {
            continue;
        };
        let (branch, panic) = (&function[last], function.terminator(out));
        (branch.op == Op::BranchConditional && panic.is_panic() && function[out].insts.len() == 1).then_some(())?;
        let passes_if = branch.args[2] == out.into();
        let is_slice =
            pool.text_of(panic.args[1]).is_some_and(|text| text.starts_with("index out of bounds: the len is"));
        let order = branch.args[0].local().and_then(|condition| Order::of(&function[condition], passes_if));
        let order = order.filter(|order| {
            (order.gap, order.view) == (1, 0)
                && [order.left, order.right].iter().all(|&side| function.type_of(pool, side) == Pool::U32)
        });
        let order = order.filter(|order| is_slice || ranges.of(order.right, it.header).0[0].1 <= 1 << 31);
        let bounds = order.map(|order| (order.left, order.right));
        guards.push(Guard { block, passes_if, is_certain: ranges.cfg.dominates(block, it.latch), bounds });
    }
    let loads = may_flag.then(|| speculated_loads(pool, function, &ranges.cfg, &it)).flatten();
    (!guards.is_empty()).then_some(Plan { it, guards, order, step, exit, loads })
}

/// `None` if going on after a failed check could do harm: write out of bounds, divide by zero or never end.
fn speculated_loads(pool: &Pool, function: &Function, cfg: &Cfg, it: &Loop) -> Option<Vec<InstId>> {
    let mut loads = Vec::new();
    for &block in &it.blocks[1..] {
        (!is_loop_header(&cfg.predecessors, block)).then_some(())?;
        for &id in &function[block].insts {
            let inst = &function[id];
            match inst.op {
                _ if inst.is_integer_division() => _ = pool.integer_value(inst.args[1])?,
                Op::Load | Op::Store
                    if function.defined_by(inst.args[0], Op::Variable).is_some() || inst.args[0].global().is_some() => {
                }
                Op::Load | Op::Store => {
                    let chain = function.defined_by(inst.args[0], Op::AccessChain)?;
                    let holds = pool.pointee(function.type_of(pool, chain.args[0])).filter(|&ty| {
                        pool[ty].op == Op::TypeStruct || !pool.is_block(pool.element_type(ty).unwrap_or(ty))
                    })?;
                    let is_unsized = pool.extent(holds) == u32::MAX;
                    // An empty buffer has no element to clamp to, so it must be sure to fail a check.
                    (!is_unsized || cfg.dominates(block, it.latch) && pool.member_count(holds) == Some(1))
                        .then_some(())?;
                    (class_behind(pool, function, inst.args[0]).is_some() && !pool.is_handle(inst.ty)).then_some(())?;
                    loads.push(id);
                }
                _ => (inst.effect(pool) != Effect::Reads || inst.op == Op::Phi).then_some(())?,
            }
        }
    }
    let is_plain = |&id: &InstId| {
        function[id].op == Op::Phi
            || function[id].effect(pool) == Effect::None
            || function[id].targets().next().is_some()
    };
    function[it.header].insts.iter().all(is_plain).then_some(loads)
}

struct Mover<'a> {
    builder: Builder<'a>,
    plan: &'a Plan,
    homes: &'a IndexVec<InstId, BlockId>,
}

impl<'a> Mover<'a> {
    fn run(&mut self) -> Option<()> {
        let Plan { it, guards, order, step, .. } = self.plan;
        let before = self.builder.new_block();
        self.builder.block = before;
        let (left, right) = (self.hoister().affine(order.left)?, self.hoister().affine(order.right)?);
        (if *step > 0 { right.1 } else { left.1 }).is_none().then_some(())?;
        let test =
            [[Op::ULessThanEqual, Op::ULessThan], [Op::SLessThanEqual, Op::SLessThan]][order.view][order.gap as usize];
        let runs = self.builder.test(test, left.0, right.0);
        let distance = self.builder.binary(Op::ISub, right.0, left.0);
        let distance = self.builder.with_index(Op::ISub, distance, order.gap as u32);
        let later_trips = self.builder.with_index(Op::UDiv, distance, step.unsigned_abs() as u32);

        let (mut demands, mut hoisted, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for &guard in guards {
            match Some(guard)
                .filter(|guard| guard.is_certain)
                .and_then(|guard| self.holds_throughout(guard, later_trips))
            {
                Some(demand) => {
                    demands.push(demand);
                    hoisted.push(guard);
                }
                None => others.push(guard),
            }
        }
        let loads = self.plan.loads.as_ref().filter(|_| !others.is_empty());
        (!hoisted.is_empty() || loads.is_some()).then_some(())?;
        let panic =
            self.builder.function.terminator(guards[0].block).args[1 + usize::from(guards[0].passes_if)].block()?;
        let panic = self.builder.function.terminator(panic).clone();
        if let Some(loads) = loads {
            loads.iter().for_each(|&load| demands.extend(self.clamp(load)));
            self.keep_flag(&others, &panic);
            hoisted.extend(others);
        }
        for Guard { block, passes_if, .. } in hoisted {
            let branch = self.builder.function.terminator_mut(block);
            branch.change(Op::Branch, operands![branch.args[2 - usize::from(passes_if)]]);
        }
        let skips = self.builder.value(Op::LogicalNot, Pool::BOOL, operands![runs]);
        let all =
            demands.into_iter().fold(Pool::boolean(true), |all, demand| self.builder.test(Op::LogicalAnd, all, demand));
        let passes = self.builder.test(Op::LogicalOr, skips, all);
        self.put_on_edge(before, passes, &panic, it.entry, it.header);
        Some(())
    }

    fn hoister(&mut self) -> Hoister<'_, 'a> {
        Hoister { builder: &mut self.builder, it: &self.plan.it, homes: self.homes }
    }

    /// Ends the present block, which `first` starts, with a check, and puts all that between two blocks.
    fn put_on_edge(&mut self, first: BlockId, passes: Operand, panic: &Inst, from: BlockId, to: BlockId) {
        let builder = &mut self.builder;
        let [onward, failed] = [(); 2].map(|()| builder.new_block());
        builder.statement(Op::BranchConditional, operands![passes, onward, failed]);
        builder.block = failed;
        builder.push(panic.clone());
        builder.block = onward;
        builder.branch(to);
        builder.function.terminator_mut(from).retarget(to, first);
        builder.function.share_incoming(to, from, onward);
    }

    /// Whether a check passes on the first trip and on so many more.
    fn holds_throughout(&mut self, guard: Guard, later_trips: Operand) -> Option<Operand> {
        let condition = self.builder.function.terminator(guard.block).args[0];
        if let Some(condition) = self.hoister().invariant(condition) {
            return Some(self.builder.test(Op::LogicalEqual, condition, Pool::boolean(guard.passes_if)));
        }
        let (index, length) = guard.bounds?;
        let ((first, step), length) = (self.hoister().affine(index)?, self.hoister().invariant(length)?);
        // No step can jump over all that is out of bounds, which is half the range or more.
        let (step, builder) = (step?, &mut self.builder);
        let (zero, one) = (builder.pool.index(0), builder.pool.index(1));
        let goes_down = builder.test(Op::SLessThan, step, zero);
        let (negated, last) = (builder.binary(Op::ISub, zero, step), builder.binary(Op::ISub, length, one));
        let above = builder.binary(Op::ISub, last, first);
        let (size, room) = (builder.select(goes_down, negated, step), builder.select(goes_down, first, above));
        let stands_still = builder.test(Op::IEqual, size, zero);
        let size = builder.select(stands_still, one, size);
        let steps = builder.binary(Op::UDiv, room, size);
        let ends_inside = builder.test(Op::ULessThanEqual, later_trips, steps);
        let stays_inside = builder.test(Op::LogicalOr, stands_still, ends_inside);
        let starts_inside = builder.test(Op::ULessThan, first, length);
        Some(builder.test(Op::LogicalAnd, starts_inside, stays_inside))
    }

    /// Keeps an access inside its variable. Gives what must hold before the loop for that.
    fn clamp(&mut self, access: InstId) -> Option<Operand> {
        let builder = &mut self.builder;
        let mut chain = builder.function[builder.function[access].args[0].local()?].clone();
        let (mut ty, mut demand, mut made) = (builder.pool.pointee(builder.type_of(chain.args[0]))?, None, Vec::new());
        for position in 1..chain.args.len() {
            let (index, known) = (chain.args[position], builder.pool.index_value(chain.args[position]));
            let last = match builder.pool.member_count(ty) {
                Some(count) => known.is_none().then(|| builder.pool.index(count - 1)),
                None => {
                    let (length, zero) =
                        (builder.value(Op::ArrayLength, Pool::U32, operands![chain.args[0], 0]), builder.pool.index(0));
                    demand = Some(builder.test(Op::ULessThan, zero, length));
                    Some(builder.with_index(Op::ISub, length, 1))
                }
            };
            if let Some(last) = last {
                let args = call(builder.pool, Glsl::UMin, &[index, last]);
                made.push(builder.function.insts.push(Inst::new(Op::ExtInst, Pool::U32, args, chain.loc)));
                chain.args[position] = made[made.len() - 1].into();
            }
            ty = builder.pool.member_type(ty, known.unwrap_or(0))?;
        }
        made.push(builder.function.insts.push(chain));
        builder.function[access].args[0] = made[made.len() - 1].into();
        let insts = &mut builder.function[self.homes[access]].insts;
        let position = insts.iter().position(|&id| id == access)?;
        insts.splice(position..position, made);
        demand
    }

    fn keep_flag(&mut self, guards: &[Guard], panic: &Inst) {
        let (before, builder) = (self.builder.block, &mut self.builder);
        let flag = builder.function.new_variable(builder.pool, Pool::BOOL, builder.loc);
        builder.function.declare([flag]);
        builder.statement(Op::Store, operands![flag, Pool::TRUE]);
        for guard in guards {
            builder.block = guard.block;
            let branch = builder.function[guard.block].insts.pop().expect("a block has a terminator");
            let so_far = builder.value(Op::Load, Pool::BOOL, operands![flag]);
            let passes =
                builder.test(Op::LogicalEqual, builder.function[branch].args[0], Pool::boolean(guard.passes_if));
            let both = builder.test(Op::LogicalAnd, so_far, passes);
            builder.statement(Op::Store, operands![flag, both]);
            builder.place(branch);
        }
        let after = builder.new_block();
        builder.block = after;
        let passed = builder.value(Op::Load, Pool::BOOL, operands![flag]);
        self.put_on_edge(after, passed, panic, self.plan.it.header, self.plan.exit);
        self.builder.block = before;
    }
}
