//! Lays a function's instructions out in new blocks, along its structured skeleton.
//!
//! SPIR-T's tree has no `break` and no early exit: it nests, and passes flags, which become variables
//! here. Two things win the plain shapes back. A path through a loop's body on which the loop is known
//! to end branches straight out. And where only one arm of an `if` goes on, that arm is the merge
//! block, so nothing after it is nested. Recurses as deeply as SPIR-T itself did.

use super::skeleton::{Skeleton, distinct_targets};
use crate::ir::{BlockId, Builder, Function, InstId, Merge, Op, Operand, Pool, operands};
use crate::passes::legalize::return_of_nothing;
use rustc_hash::FxHashMap;
use spirt::{ConstKind, Context, ControlNode, ControlNodeKind, ControlRegion, DataInst, SelectionKind, Value};

struct Loop {
    merge: Option<BlockId>,
    /// The selections that a break from the current position leaves, each with the case that it is in.
    open_cases: Vec<(ControlNode, ControlRegion)>,
    /// Whether some path reaches the end of the body without knowing if the loop goes on.
    needs_test: bool,
}

struct Lifter<'a> {
    context: &'a Context,
    skeleton: &'a Skeleton,
    builder: Builder<'a>,
    /// Whether the current block still lacks a terminator.
    open: bool,
    order: Vec<BlockId>,
    flags: FxHashMap<(ControlNode, u32), InstId>,
    variables: Vec<InstId>,
    loops: Vec<Loop>,
}

/// Needs a function without phis. Returns the flags' variables, which are not yet declared.
pub fn lift(context: &Context, pool: &mut Pool, function: &mut Function, skeleton: &Skeleton) -> Vec<InstId> {
    let builder = Builder::new(pool, function, Function::ENTRY);
    let (order, flags, variables, loops) = Default::default();
    let mut lifter = Lifter { context, skeleton, builder, open: false, order, flags, variables, loops };
    let entry = lifter.builder.new_block();
    lifter.start(entry);
    lifter.region(skeleton.body.body, None);
    // No invocation gets here, but naga wants every path to return.
    if lifter.open {
        let Builder { pool, function, .. } = &mut lifter.builder;
        let (op, args) = return_of_nothing(pool, function.result);
        lifter.builder.statement(op, args);
    }
    let Lifter { order, variables, .. } = lifter;
    function.keep_blocks(&order);
    variables
}

impl Lifter<'_> {
    fn start(&mut self, block: BlockId) {
        self.order.push(block);
        self.builder.block = block;
        self.open = true;
    }

    fn branch(&mut self, target: BlockId) {
        self.builder.branch(target);
        self.open = false;
    }

    /// `repeats` is given where the region ends a loop's body: it says whether the loop goes on.
    fn region(&mut self, region: ControlRegion, repeats: Option<Value>) {
        let body = &self.skeleton.body;
        let nodes: Vec<_> = body.at(region).at_children().into_iter().map(|node| node.position).collect();
        for (position, &node) in nodes.iter().enumerate() {
            match &body.control_nodes[node].kind {
                _ if !self.open => return,
                ControlNodeKind::Block { insts } => {
                    body.at(*insts).into_iter().for_each(|marker| self.run(marker.position))
                }
                // naga misreads a break out of a switch and a loop at once, so only `if`s get breaks.
                ControlNodeKind::Select { kind: SelectionKind::BoolCond, scrutinee, cases }
                    if position + 1 == nodes.len() =>
                {
                    return self.select(node, *scrutinee, cases, true, repeats);
                }
                ControlNodeKind::Select { kind, scrutinee, cases } => {
                    self.select(node, *scrutinee, cases, matches!(kind, SelectionKind::BoolCond), None);
                }
                ControlNodeKind::Loop { body, repeat_condition, .. } => self.repeat(*body, *repeat_condition),
                ControlNodeKind::ExitInvocation { .. } => unreachable!("the skeleton has none"),
            }
        }
        if let Some(repeats) = repeats.filter(|_| self.open) {
            self.end_iteration(repeats);
        }
    }

    fn run(&mut self, marker: DataInst) {
        for &block in &self.skeleton.runs[&marker] {
            let terminator = self.place_body(block);
            if let Some(guard) = self.skeleton.guards[block] {
                let (exit, onward) = (self.builder.new_block(), self.builder.new_block());
                self.builder.function[terminator].retarget(guard.exit, exit);
                self.builder.function[terminator].retarget(guard.onward, onward);
                self.builder.place(terminator);
                self.builder.function[self.builder.block].merge = Some(Merge::Selection(Some(onward)));
                self.start(exit);
                let leave = self.place_body(guard.exit);
                self.builder.push(self.builder.function[leave].clone());
                self.start(onward);
            } else if self.builder.function[terminator].targets().next().is_none() {
                self.builder.place(terminator);
                self.open = false;
            }
        }
    }

    /// Appends an old block but for its terminator, which it returns.
    fn place_body(&mut self, block: BlockId) -> InstId {
        let function = &mut *self.builder.function;
        let terminator = function.terminator_id(block);
        let mut insts = std::mem::replace(&mut function[block].insts, vec![terminator]);
        insts.pop();
        function[self.builder.block].insts.extend(insts);
        self.builder.loc = function[terminator].loc;
        terminator
    }

    fn last_block(&self, marker: DataInst) -> BlockId {
        let run = &self.skeleton.runs[&marker];
        run[run.len() - 1]
    }

    fn constant(&self, value: Value) -> Option<bool> {
        let Value::Const(constant) = value else { return None };
        let ConstKind::SpvInst { spv_inst_and_const_inputs } = &self.context[constant].kind else { return None };
        let known = &spirt::spv::spec::Spec::get().well_known;
        let opcode = spv_inst_and_const_inputs.0.opcode;
        (opcode != known.OpUndef).then_some(opcode == known.OpConstantTrue)
    }

    fn flag(&mut self, node: ControlNode, output: u32) -> InstId {
        *self.flags.entry((node, output)).or_insert_with(|| {
            let variable = self.builder.function.new_variable(self.builder.pool, Pool::BOOL, self.builder.loc);
            self.variables.push(variable);
            variable
        })
    }

    fn value(&mut self, value: Value) -> Operand {
        match value {
            Value::Const(_) => {
                self.constant(value).map_or_else(|| self.builder.pool.undefined(Pool::BOOL), Pool::boolean)
            }
            Value::DataInstOutput(marker) => self.builder.function.terminator(self.last_block(marker)).args[0],
            Value::ControlNodeOutput { control_node, output_idx } => {
                let flag = self.flag(control_node, output_idx);
                self.builder.value(Op::Load, Pool::BOOL, operands![flag])
            }
            Value::ControlRegionInput { .. } => unreachable!("the skeleton passes no values along its edges"),
        }
    }

    fn store_flags(&mut self, node: ControlNode, case: ControlRegion) {
        for (output, &value) in (0..).zip(&self.skeleton.body.control_regions[case].outputs) {
            let (flag, value) = (self.flag(node, output), self.value(value));
            self.builder.statement(Op::Store, operands![flag, value]);
        }
    }

    fn select(
        &mut self,
        node: ControlNode,
        tested: Value,
        cases: &[ControlRegion],
        is_if: bool,
        repeats: Option<Value>,
    ) {
        let arms: Vec<_> = cases.iter().map(|_| self.builder.new_block()).collect();
        match (is_if, tested) {
            (false, Value::DataInstOutput(marker)) => {
                let block = self.last_block(marker);
                let arm_of: FxHashMap<_, _> =
                    distinct_targets(self.builder.function, block).into_iter().zip(&arms).collect();
                let mut switch = self.builder.function.terminator(block).clone();
                switch
                    .args
                    .iter_mut()
                    .for_each(|arg| *arg = arg.block().map_or(*arg, |target| (*arm_of[&target]).into()));
                self.builder.push(switch);
            }
            _ => {
                let condition = self.value(tested);
                self.builder.statement(Op::BranchConditional, operands![condition, arms[0], arms[1]]);
            }
        }
        let header = self.builder.block;

        let mut going_on = Vec::new();
        for (position, (&case, &arm)) in cases.iter().zip(&arms).enumerate() {
            self.start(arm);
            self.case(node, case, repeats.map(|repeats| (repeats, (repeats == tested).then_some(position == 0))));
            if self.open {
                self.store_flags(node, case);
                going_on.push((arm, self.builder.block));
            }
        }
        let merge = match going_on[..] {
            [] => None,
            [(arm, end)] if is_if => {
                (self.builder.block, self.open) = (end, true);
                Some(arm)
            }
            _ => {
                let merge = self.builder.new_block();
                for (_, end) in going_on {
                    self.builder.block = end;
                    self.branch(merge);
                }
                self.start(merge);
                Some(merge)
            }
        };
        self.builder.function[header].merge = Some(Merge::Selection(merge));
    }

    /// `ends_body` has the loop's condition, and its value in this case if it is what the selection tests.
    fn case(&mut self, node: ControlNode, case: ControlRegion, ends_body: Option<(Value, Option<bool>)>) {
        let (Some((repeats, known)), Some(innermost)) = (ends_body, self.loops.last_mut()) else {
            return self.region(case, None);
        };
        innermost.open_cases.push((node, case));
        match (known, repeats) {
            (Some(known), _) => {
                self.region(case, None);
                if self.open && !known {
                    self.leave_loop();
                }
            }
            (None, Value::ControlNodeOutput { control_node, output_idx }) if control_node == node => {
                self.region(case, Some(self.skeleton.body.control_regions[case].outputs[output_idx as usize]));
            }
            (None, _) => self.region(case, Some(repeats)),
        }
        self.innermost().open_cases.pop();
    }

    fn innermost(&mut self) -> &mut Loop {
        self.loops.last_mut().expect("only a loop's body asks")
    }

    fn end_iteration(&mut self, repeats: Value) {
        match self.constant(repeats) {
            Some(true) => {}
            Some(false) => self.leave_loop(),
            None => self.innermost().needs_test = true,
        }
    }

    fn loop_merge(&mut self) -> BlockId {
        let merge = self.innermost().merge.unwrap_or_else(|| self.builder.new_block());
        *self.innermost().merge.insert(merge)
    }

    fn leave_loop(&mut self) {
        for (node, case) in self.innermost().open_cases.clone().into_iter().rev() {
            self.store_flags(node, case);
        }
        let merge = self.loop_merge();
        self.branch(merge);
    }

    fn repeat(&mut self, body: ControlRegion, repeats: Value) {
        let [header, first, next_iteration] = [(); 3].map(|()| self.builder.new_block());
        self.branch(header);
        self.start(header);
        self.branch(first);
        self.start(first);
        self.loops.push(Loop { merge: None, open_cases: Vec::new(), needs_test: false });
        self.region(body, Some(repeats));
        self.branch(next_iteration);
        self.start(next_iteration);
        if self.innermost().needs_test {
            let (condition, merge) = (self.value(repeats), self.loop_merge());
            self.builder.statement(Op::BranchConditional, operands![condition, header, merge]);
            self.open = false;
        } else {
            self.branch(header);
        }
        let merge = self.loops.pop().and_then(|finished| finished.merge);
        self.builder.function[header].merge = Some(Merge::Loop { merge, next_iteration });
        if let Some(merge) = merge {
            self.start(merge);
        }
    }
}
