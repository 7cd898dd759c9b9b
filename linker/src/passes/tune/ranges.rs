//! The values that a 32-bit integer can have in a block: from how it is computed, from the branches on the way there,
//! and from the loop that counts it. Each question looks only a few operations back.

use super::orders::{Order, Orders};
use crate::ir::{BlockId, Cfg, Function, GlobalId, Inst, InstId, Op, Operand, Pool, Program, is_loop_header};
use index_vec::IndexVec;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, GlslStd450Op as Glsl};
use rustc_hash::FxHashMap;

const MAX_DEPTH: u8 = 8;
/// Of the edges into one phi.
const MAX_LOOKED_AT: usize = 12;

/// The least and the greatest.
pub type Span = (i64, i64);

/// As an unsigned number, and as a signed one.
#[derive(Clone, Copy)]
pub struct Range(pub [Span; 2]);

pub const LIMITS: [Span; 2] = [(0, u32::MAX as i64), (i32::MIN as i64, i32::MAX as i64)];

impl Range {
    const ALL: Self = Self(LIMITS);

    /// Of a result that wraps around, from the span that it would have otherwise.
    fn wrapping((low, high): Span) -> Self {
        Self(LIMITS.map(|(least, greatest)| {
            let shift = low.saturating_sub(least).div_euclid(1 << 32).saturating_mul(1 << 32);
            if high.saturating_sub(shift) <= greatest { (low - shift, high - shift) } else { (least, greatest) }
        }))
    }

    fn and(self, other: Self) -> Self {
        Self([0, 1].map(|view| (self.0[view].0.max(other.0[view].0), self.0[view].1.min(other.0[view].1))))
    }

    fn or(self, other: Self) -> Self {
        Self([0, 1].map(|view| (self.0[view].0.min(other.0[view].0), self.0[view].1.max(other.0[view].1))))
    }

    /// Each view tells of the other. An empty range is of code that never runs, of which nothing need be known.
    fn settled(self) -> Self {
        let is_empty = |range: Self| range.0.iter().any(|(low, high)| low > high);
        let both =
            if is_empty(self) { self } else { self.and(Self::wrapping(self.0[0])).and(Self::wrapping(self.0[1])) };
        if is_empty(both) { Self::ALL } else { both }
    }

    fn combined(self, other: Self, operation: impl Fn(Span, Span) -> Span) -> Self {
        Self::wrapping(operation(self.0[0], other.0[0])).and(Self::wrapping(operation(self.0[1], other.0[1])))
    }
}

/// The size of the workgroup, for each input variable that counts within one.
pub struct Inputs(FxHashMap<GlobalId, [i64; 3]>);

impl Inputs {
    pub fn new(program: &Program) -> Self {
        let (pool, mut sizes) = (&program.pool, FxHashMap::default());
        for entry in &program.entry_points {
            let mode = entry.modes.iter().find(|(_, args)| args[0] == (ExecutionMode::LocalSize as u32).into());
            let Some(&[_, Operand::Literal(x), Operand::Literal(y), Operand::Literal(z)]) =
                mode.map(|(_, args)| &args[..])
            else {
                continue;
            };
            for &variable in &entry.interface {
                let size = match pool
                    .decoration(pool[variable].decorations, Decoration::BuiltIn)
                    .and_then(|args| BuiltIn::from_u32(*args.first()?))
                {
                    Some(BuiltIn::LocalInvocationId) => [x, y, z].map(i64::from),
                    Some(BuiltIn::LocalInvocationIndex) => [x.saturating_mul(y).saturating_mul(z).into(); 3],
                    _ => continue,
                };
                // Entry points of another compiler may share the variable.
                sizes.entry(variable).and_modify(|known| *known = [1 << 32; 3]).or_insert(size);
            }
        }
        Self(sizes)
    }
}

pub struct Ranges<'a> {
    pool: &'a Pool,
    function: &'a Function,
    inputs: &'a Inputs,
    pub cfg: Cfg,
    homes: IndexVec<InstId, BlockId>,
    orders: Orders,
    known: FxHashMap<(InstId, BlockId), Range>,
}

impl<'a> Ranges<'a> {
    pub fn new(pool: &'a Pool, function: &'a Function, inputs: &'a Inputs) -> Self {
        let cfg = Cfg::new(function);
        let orders = Orders::new(function, &cfg);
        Self { pool, function, inputs, cfg, homes: function.homes(), orders, known: FxHashMap::default() }
    }

    fn is_word(&self, value: Operand) -> bool {
        matches!(self.pool.integer_type(self.function.type_of(self.pool, value)), Some((32, _)))
    }

    pub fn decide(&mut self, comparison: &Inst, block: BlockId) -> Option<bool> {
        self.is_word(comparison.args[0]).then_some(())?;
        if let Op::IEqual | Op::INotEqual = comparison.op {
            let [left, right] = [0, 1].map(|position| self.of(comparison.args[position], block));
            let are_apart = left.and(right).0.iter().any(|(low, high)| low > high);
            return are_apart.then_some(comparison.op == Op::INotEqual);
        }
        [true, false].into_iter().find(|&holds| {
            Order::of(comparison, holds).is_some_and(|Order { left, right, gap, view }| {
                self.of(left, block).0[view].1 + gap <= self.of(right, block).0[view].0
            })
        })
    }

    pub fn of(&mut self, value: Operand, block: BlockId) -> Range {
        self.nested(value, block, 0)
    }

    fn nested(&mut self, value: Operand, block: BlockId, depth: u8) -> Range {
        let Some(id) = value.local().filter(|_| depth < MAX_DEPTH && self.is_word(value)) else {
            return self.pool.index_value(value).map_or(Range::ALL, |bits| Range::wrapping((bits.into(), bits.into())));
        };
        if let Some(&known) = self.known.get(&(id, block)) {
            return known;
        }
        // A question that leads back to itself gets no answer.
        self.known.insert((id, block), Range::ALL);
        let range = self
            .computed(id, block, depth + 1)
            .unwrap_or(Range::ALL)
            .and(self.tested(value, block, depth + 1))
            .settled();
        self.known.insert((id, block), range);
        range
    }

    fn tested(&mut self, value: Operand, block: BlockId, depth: u8) -> Range {
        let mut range = Range::ALL;
        for (_, Order { left, right, gap, view }) in self.orders.holding(&self.cfg, value, block) {
            if left == value {
                range.0[view].1 = range.0[view].1.min(self.nested(right, block, depth).0[view].1 - gap);
            } else {
                range.0[view].0 = range.0[view].0.max(self.nested(left, block, depth).0[view].0 + gap);
            }
        }
        range
    }

    fn computed(&mut self, id: InstId, block: BlockId, depth: u8) -> Option<Range> {
        let (pool, function) = (self.pool, self.function);
        let inst = &function[id];
        let mut operand = |position: usize| self.nested(inst.args[position], block, depth);
        let unsigned = |high| Range::wrapping((0, high));
        let amount = || pool.index_value(inst.args[1]).filter(|&amount| amount < 32);
        Some(match (inst.op, inst.glsl_function(pool)) {
            (Op::Bitcast | Op::CopyObject, _) => operand(0),
            (Op::IAdd, _) => operand(0).combined(operand(1), |a, b| (a.0 + b.0, a.1 + b.1)),
            (Op::ISub, _) => operand(0).combined(operand(1), |a, b| (a.0 - b.1, a.1 - b.0)),
            (Op::SNegate, _) => unsigned(0).combined(operand(0), |_, b| (-b.1, -b.0)),
            (Op::IMul, _) => operand(0).combined(operand(1), product),
            (Op::ShiftLeftLogical, _) => {
                let factor = 1 << amount()?;
                operand(0).combined(Range::ALL, |a, _| product(a, (factor, factor)))
            }
            (Op::ShiftRightLogical, _) => unsigned(operand(0).0[0].1 >> amount().unwrap_or(0)),
            (Op::BitwiseAnd, _) => unsigned(operand(0).0[0].1.min(operand(1).0[0].1)),
            (Op::BitwiseOr | Op::BitwiseXor, _) => {
                unsigned(((operand(0).0[0].1 | operand(1).0[0].1) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            (Op::UDiv, _) => unsigned(operand(0).0[0].1 / operand(1).0[0].0.max(1)),
            (Op::UMod, _) => unsigned(operand(0).0[0].1.min(operand(1).0[0].1 - 1)),
            (Op::UConvert, _) => {
                unsigned((1 << pool.integer_type(function.type_of(pool, inst.args[0]))?.0.min(32)) - 1)
            }
            (Op::Select, _) => operand(1).or(operand(2)),
            (_, Some(extreme @ (Glsl::UMin | Glsl::SMin | Glsl::UMax | Glsl::SMax))) => {
                let (a, b, view) = (operand(2), operand(3), usize::from(matches!(extreme, Glsl::SMin | Glsl::SMax)));
                let pick = if matches!(extreme, Glsl::UMin | Glsl::SMin) { i64::min } else { i64::max };
                Range::wrapping((pick(a.0[view].0, b.0[view].0), pick(a.0[view].1, b.0[view].1)))
            }
            (Op::ArrayLength, _) => {
                let array =
                    pool.member_type(pool.pointee(function.type_of(pool, inst.args[0]))?, inst.args[1].literal()?)?;
                unsigned((u32::MAX / pool.stride(array)).into())
            }
            (Op::Load | Op::CompositeExtract, _) => {
                let (load, lane) = if inst.op == Op::Load {
                    (inst, 0)
                } else {
                    (function.defined_by(inst.args[0], Op::Load)?, inst.args[1].literal()?)
                };
                unsigned(self.inputs.0.get(&load.args[0].global()?)?.get(lane as usize)? - 1)
            }
            (Op::Phi, _) if is_loop_header(&self.cfg.predecessors, self.homes[id]) => self.counted(id, depth)?,
            (Op::Phi, _) if inst.args.len() <= 2 * MAX_LOOKED_AT => {
                inst.incoming().map(|(value, from)| self.nested(value, from, depth)).reduce(Range::or)?
            }
            _ => return None,
        })
    }

    /// A counter stays on one side of where it starts, if the loop's tests keep its step from wrapping around.
    fn counted(&mut self, phi: InstId, depth: u8) -> Option<Range> {
        let &[entry, latch] = &self.cfg.predecessors[self.homes[phi]][..] else { return None };
        let step = super::loops::constant_step(self.pool, self.function, phi, latch)?;
        let (first, before) =
            (self.nested(self.function[phi].value_from(entry)?, entry, depth), self.tested(phi.into(), latch, depth));
        Some(Range([0, 1].map(|view| {
            let (first, (low, high)) = (first.0[view], before.0[view]);
            match step > 0 {
                true if high + step <= LIMITS[view].1 => (first.0, first.1.max(high + step)),
                false if low + step >= LIMITS[view].0 => (first.0.min(low + step), first.1),
                _ => LIMITS[view],
            }
        })))
    }
}

pub fn product(a: Span, b: Span) -> Span {
    let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| a.checked_mul(b));
    let Some(corners) = corners.into_iter().collect::<Option<Vec<_>>>() else { return (0, i64::MAX) };
    (corners.iter().copied().min().unwrap_or(0), corners.iter().copied().max().unwrap_or(0))
}
