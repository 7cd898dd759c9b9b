//! Removes branches around a few cheap, harmless instructions: a small `if` becomes selects, and
//! `a && b` becomes one branch.

use crate::ir::{BlockId, Function, Inst, InstId, Op, Operand, Pool, Predecessors, is_loop_header, operands};

/// How much may be computed for nothing, per arm.
const MAX_SPECULATED: usize = 4;
const MAX_SELECTS: usize = 4;
/// Phis are searched by predecessor, so wide joins are left alone.
const MAX_JOIN_EDGES: usize = 16;

struct Converter<'a> {
    pool: &'a Pool,
    function: &'a mut Function,
    predecessors: Predecessors,
}

/// Returns whether any branch was removed.
pub fn convert_to_selects(pool: &mut Pool, function: &mut Function) -> bool {
    let mut converter = Converter { pool, predecessors: function.predecessors(), function };
    let mut changed = false;
    for header in converter.function.blocks.indices().rev() {
        while converter.convert(header).is_some() {
            changed = true;
        }
    }
    if changed {
        function.order_blocks();
    }
    changed
}

impl Converter<'_> {
    fn is_speculable(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        let cheap = matches!(inst.op, Op::CompositeExtract | Op::CompositeConstruct | Op::Bitcast)
            || (Op::ConvertSToF..=Op::FConvert).contains(&inst.op)
            || (Op::SNegate..=Op::FMul).contains(&inst.op)
            || (Op::Any..=Op::Not).contains(&inst.op);
        cheap && inst.is_plain(inst.op) && !self.pool.is_pointer(inst.ty)
    }

    /// The terminator of a block that only `header` enters and that could run regardless.
    fn cheap_arm(&self, header: BlockId, arm: BlockId) -> Option<&Inst> {
        let (_, body) = self.function[arm].insts.split_last()?;
        let cheap = body.len() <= MAX_SPECULATED && body.iter().all(|&id| self.is_speculable(id));
        (cheap && self.predecessors[arm][..] == [header]).then(|| self.function.terminator(arm))
    }

    fn is_usable_join(&self, join: BlockId) -> bool {
        self.predecessors[join].len() <= MAX_JOIN_EDGES && !is_loop_header(&self.predecessors, join)
    }

    fn convert(&mut self, header: BlockId) -> Option<()> {
        let branch = self.function.terminator(header);
        let (Op::BranchConditional, &[condition, Operand::Block(then), Operand::Block(otherwise)]) =
            (branch.op, &branch.args[..])
        else {
            return None;
        };
        (then != otherwise).then_some(())?;
        self.make_selects(header, condition, [then, otherwise])
            .or_else(|| self.join_conditions(header, condition, then, otherwise, true))
            .or_else(|| self.join_conditions(header, condition, otherwise, then, false))
    }

    fn absorb(&mut self, header: BlockId, arm: BlockId) {
        let end = self.function.terminator_id(header);
        self.function.variables.speculate(&self.function.blocks[arm].insts, end);
        let insts = &mut self.function[arm].insts;
        let body: Vec<_> = insts.drain(..insts.len() - 1).collect();
        let insts = &mut self.function[header].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, body);
    }

    fn add(&mut self, header: BlockId, inst: Inst) -> Operand {
        self.function.insert_before_terminator(header, inst).into()
    }

    fn make_selects(&mut self, header: BlockId, condition: Operand, arms: [BlockId; 2]) -> Option<()> {
        let onward = arms.map(|arm| self.cheap_arm(header, arm).filter(|end| end.op == Op::Branch)?.args[0].block());
        // The block that each arm enters the join from.
        let (join, sources) = match onward {
            [Some(a), Some(b)] if a == b => (a, arms),
            [Some(join), _] if join == arms[1] => (join, [arms[0], header]),
            [_, Some(join)] if join == arms[0] => (join, [header, arms[1]]),
            _ => return None,
        };
        self.is_usable_join(join).then_some(())?;
        let values = |phi: InstId| {
            Some((phi, self.function[phi].value_from(sources[0])?, self.function[phi].value_from(sources[1])?))
        };
        let phis = self.function.phis(join).map(values).collect::<Option<Vec<_>>>()?;
        let differing = || phis.iter().filter(|(_, a, b)| a != b);
        let is_scalar = |phi: InstId| self.pool.is_scalar(self.function[phi].ty);
        (differing().count() <= MAX_SELECTS && differing().all(|&(phi, ..)| is_scalar(phi))).then_some(())?;

        sources.into_iter().filter(|&source| source != header).for_each(|arm| self.absorb(header, arm));
        for (phi, a, b) in phis {
            let (ty, loc) = (self.function[phi].ty, self.function.terminator(header).loc);
            let value =
                if a == b { a } else { self.add(header, Inst::new(Op::Select, ty, operands![condition, a, b], loc)) };
            let others = self.function[phi].incoming().filter(|(_, from)| !sources.contains(from));
            let args = others.chain([(value, header)]).flat_map(|(value, from)| [value, from.into()]).collect();
            self.function[phi].args = args;
        }
        self.function.terminator_mut(header).change(Op::Branch, operands![join]);
        Some(())
    }

    /// `second` tests again, and one of its outcomes is `shared`, which `header` also branches to.
    fn join_conditions(
        &mut self,
        header: BlockId,
        first: Operand,
        second: BlockId,
        shared: BlockId,
        taken: bool,
    ) -> Option<()> {
        let branch = self.cheap_arm(header, second).filter(|end| end.op == Op::BranchConditional)?.clone();
        let shared_if = branch.args[1] == shared.into();
        let other = branch.args[if shared_if { 2 } else { 1 }].block().filter(|&other| other != shared)?;
        let agree = |phi: InstId| self.function[phi].value_from(header) == self.function[phi].value_from(second);
        let usable = branch.args.contains(&shared.into()) && self.is_usable_join(shared) && self.is_usable_join(other);
        (usable && self.function.phis(shared).all(agree)).then_some(())?;

        self.absorb(header, second);
        let mut logical = |op, args| self.add(header, Inst::new(op, Pool::BOOL, args, branch.loc));
        let tested =
            if taken == shared_if { logical(Op::LogicalNot, operands![branch.args[0]]) } else { branch.args[0] };
        let args = match taken {
            true => operands![logical(Op::LogicalAnd, operands![first, tested]), other, shared],
            false => operands![logical(Op::LogicalOr, operands![first, tested]), shared, other],
        };
        self.function.terminator_mut(header).args = args;
        self.function.share_incoming(other, second, header);
        self.predecessors[other].iter_mut().filter(|from| **from == second).for_each(|from| *from = header);
        Some(())
    }
}
