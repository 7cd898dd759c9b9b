//! Replaces each instruction that looks into a wide integer. It works on the old types, as if each were its twin already.

use super::division::Divisions;
use super::halves::{Halves, Pair};
use super::printing::{format_position, split_message};
use super::twins::Twins;
use super::vectors;
use crate::ir::{Builder, Function, FunctionId, GlobalId, Inst, InstId, Op, Operand, Pool, operands, rewrite};
use rspirv::spirv::GlslStd450Op;
use rustc_hash::FxHashMap;

struct Splitter<'a> {
    twins: &'a mut Twins,
    pairs: FxHashMap<Operand, Pair>,
    divisions: Divisions,
}

enum Outcome {
    Wide(Pair),
    Other(Operand),
}

/// Fails with the first instruction that needs the real type.
pub fn split(pool: &mut Pool, function: &mut Function, twins: &mut Twins, divider: FunctionId) -> Result<(), InstId> {
    vectors::scalarize(pool, function, twins);
    let mut splitter = Splitter { twins, pairs: FxHashMap::default(), divisions: Divisions::new(function, divider) };
    let mut result = Ok(());
    rewrite(pool, function, |builder, id| {
        builder.function.resolve_args(id);
        result = result.and_then(|()| splitter.visit(builder, id).ok_or(id));
        builder.place(id);
    });
    result
}

/// Whether it does the same to a twin.
pub fn only_moves(op: Op) -> bool {
    use Op::{AccessChain, ArrayLength, CopyLogical, CopyMemory, CopyObject, InBoundsAccessChain, PtrAccessChain};
    matches!(op, Op::Variable | Op::Load | Op::Store | Op::Phi | Op::FunctionCall | Op::ReturnValue | Op::Nop)
        || matches!(op, Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert)
        || matches!(op, AccessChain | InBoundsAccessChain | PtrAccessChain | ArrayLength)
        || matches!(op, CopyObject | CopyLogical | CopyMemory)
}

/// The first operand from which on all are indices or amounts, which need no more than 32 bits.
fn first_index(inst: &Inst) -> Option<usize> {
    match inst.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::VectorExtractDynamic => Some(1),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => Some(1),
        Op::VectorInsertDynamic => Some(2),
        _ => None,
    }
}

impl Splitter<'_> {
    fn touches(&self, builder: &Builder, inst: &Inst) -> bool {
        let types = inst.args.iter().map(|&arg| builder.type_of(arg));
        types.chain([inst.ty]).any(|ty| builder.pool.has(ty, self.twins.wide))
    }

    fn is_wide(&self, builder: &Builder, value: Operand) -> bool {
        self.twins.is_wide(builder.pool, builder.type_of(value))
    }

    fn pair(&self, halves: &mut Halves, value: Operand) -> Option<Pair> {
        let known = self.is_wide(halves.builder, value).then(|| self.pairs.get(&value).copied())?;
        Some(known.unwrap_or_else(|| halves.unpack(value)))
    }

    fn visit(&mut self, builder: &mut Builder, id: InstId) -> Option<()> {
        if !self.touches(builder, &builder.function[id]) {
            return Some(());
        }
        let mut inst = builder.function[id].clone();
        if inst.args.iter().filter_map(|arg| arg.global()).any(|global| self.twins.is_fixed(builder.pool, global)) {
            return None;
        }
        let halves = &mut Halves::new(builder, self.twins.width);
        for position in first_index(&inst).map_or(0..0, |first| first..inst.args.len()) {
            if let Some(Pair { low, .. }) = self.pair(halves, inst.args[position]) {
                inst.args[position] = halves.resize(Op::UConvert, low, Pool::U32);
            }
        }
        let is_choice = inst.op == Op::Select && !self.twins.is_wide(halves.builder.pool, inst.ty);
        match (inst.op, format_position(halves.builder.pool, &inst)) {
            (op, _) if only_moves(op) || is_choice || !self.touches(halves.builder, &inst) => {}
            (_, Some(position)) => {
                let message = split_message(halves.builder, self.twins, inst.args.get(position..)?)?;
                inst.args = inst.args[..position].iter().copied().chain(message).collect();
            }
            (Op::Switch, _) => self.switch(halves, &mut inst)?,
            (Op::Bitcast, _) => self.bitcast(halves, id, &mut inst)?,
            _ => match self.compute(halves, &inst)? {
                Outcome::Other(value) => inst.change(Op::CopyObject, operands![value]),
                Outcome::Wide(pair) => {
                    self.twins.is_wide(halves.builder.pool, inst.ty).then_some(())?;
                    self.pairs.insert(id.into(), pair);
                    inst.change(Op::CompositeConstruct, halves.words(pair));
                }
            },
        }
        builder.function[id] = inst;
        Some(())
    }

    fn bitcast(&mut self, halves: &mut Halves, id: InstId, inst: &mut Inst) -> Option<()> {
        let (value, builder) = (inst.args[0], &mut *halves.builder);
        let types = [builder.type_of(value), inst.ty];
        if types.iter().any(|&ty| self.twins.is_wide_vector(builder.pool, ty)) {
            return None;
        }
        let [from, to] = types.map(|ty| self.twins.of(builder.pool, ty));
        if from == to && builder.pool[to].op == Op::TypeVector {
            // Not a copy, which would let the uses see a value of the other type.
            let word = |index| builder.value(Op::CompositeExtract, Pool::U32, operands![value, index]);
            inst.change(Op::CompositeConstruct, (0..self.twins.width / 32).map(word).collect());
            let pair = self.pairs.get(&value).copied().or_else(|| halves.constant_pair(value));
            self.pairs.extend(pair.map(|pair| (id.into(), pair)));
        }
        Some(())
    }

    /// Switches on the low half if one high half tells all that can match, else on the number of the case that does.
    fn switch(&mut self, halves: &mut Halves, inst: &mut Inst) -> Option<()> {
        let tested = self.pair(halves, inst.args[0]).filter(|_| halves.bits == 32)?;
        let cases: Vec<_> = inst.cases().map(|(literals, target)| (Inst::case_value(literals), target)).collect();
        let first_high = cases.first().map_or(0, |&(value, _)| value >> 32);
        let expected_high = match () {
            () if cases.iter().all(|&(value, _)| value >> 32 == first_high) => Some(halves.constant(first_high)),
            () if cases.iter().all(|&(value, _)| i32::try_from(value as i64).is_ok()) => {
                Some(halves.extend(Op::SConvert, tested.low).high)
            }
            () => None,
        };
        let mut labels: Vec<_> = cases.iter().map(|&(value, _)| value as u32).collect();
        let selector = if let Some(expected_high) = expected_high {
            let taken = rustc_hash::FxHashSet::from_iter(labels.iter().copied());
            let no_case = halves.index((0..).find(|label| !taken.contains(label))?);
            let can_match = halves.test(Op::IEqual, tested.high, expected_high);
            halves.select(can_match, tested.low, no_case)
        } else {
            labels = (1..=cases.len() as u32).collect();
            let no_case = halves.index(0);
            cases.iter().zip(&labels).fold(no_case, |others, (&(value, _), &label)| {
                let case = Pair { low: halves.constant(value), high: halves.constant(value >> 32) };
                let (matches, label) = (halves.compare(Op::IEqual, tested, case), halves.index(label));
                halves.select(matches, label, others)
            })
        };
        let cases = labels.into_iter().zip(cases).flat_map(|(label, (_, target))| operands![label, target]);
        inst.args = [selector, inst.args[1]].into_iter().chain(cases).collect();
        Some(())
    }

    fn compute(&mut self, halves: &mut Halves, inst: &Inst) -> Option<Outcome> {
        let Inst { op, ty, ref args, .. } = *inst;
        let [a, b, c] = [0, 1, 2].map(|position| self.pair(halves, *args.get(position)?));
        Some(Outcome::Wide(match op {
            Op::IAdd | Op::ISub => halves.add(op, a?, b?),
            Op::SNegate => halves.negate(a?),
            Op::IMul => halves.multiply(a?, b?),
            Op::UDiv | Op::SDiv | Op::UMod | Op::SRem => self.divisions.result(halves, inst, a?, b?),
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor => halves.each(op, a?, b?),
            Op::Not => halves.not(a?),
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                let amount = match halves.known(args[1]) {
                    Some(amount) => halves.index(amount as u32),
                    None => halves.resize(Op::UConvert, args[1], Pool::U32),
                };
                halves.shift(op, a?, amount)
            }
            Op::Select => halves.select_pair(args[0], b?, c?),
            Op::ConvertFToU | Op::ConvertFToS => halves.convert_from_float(args[0], op == Op::ConvertFToS),
            Op::ConvertUToF | Op::ConvertSToF => {
                return Some(Outcome::Other(halves.convert_to_float(a?, op == Op::ConvertSToF, ty)));
            }
            Op::UConvert | Op::SConvert => return Some(self.convert(halves, op, a.map_or(args[0], |a| a.low), ty)),
            Op::BitCount => {
                let count = halves.count_ones(a?);
                return Some(self.convert(halves, Op::UConvert, count, ty));
            }
            _ if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
                return Some(Outcome::Other(halves.compare(op, a?, b?)));
            }
            _ => self.extended(halves, inst)?,
        }))
    }

    /// From an integer that is no wider than a half.
    fn convert(&self, halves: &mut Halves, op: Op, value: Operand, to: GlobalId) -> Outcome {
        match self.twins.is_wide(halves.builder.pool, to) {
            true => Outcome::Wide(halves.extend(op, value)),
            false => Outcome::Other(halves.resize(op, value, to)),
        }
    }

    fn extended(&self, halves: &mut Halves, inst: &Inst) -> Option<Pair> {
        let function = inst.glsl_function(halves.builder.pool)?;
        let pairs: Vec<_> = inst.args[2..].iter().map(|&arg| self.pair(halves, arg)).collect::<Option<_>>()?;
        let preferences: &[_] = match function {
            GlslStd450Op::SAbs => return Some(halves.magnitude(*pairs.first()?).1),
            GlslStd450Op::UMin => &[Op::ULessThan],
            GlslStd450Op::UMax => &[Op::UGreaterThan],
            GlslStd450Op::UClamp => &[Op::UGreaterThan, Op::ULessThan],
            GlslStd450Op::SMin => &[Op::SLessThan],
            GlslStd450Op::SMax => &[Op::SGreaterThan],
            GlslStd450Op::SClamp => &[Op::SGreaterThan, Op::SLessThan],
            _ => return None,
        };
        let (&first, bounds) = pairs.split_first()?;
        Some(bounds.iter().zip(preferences).fold(first, |value, (&bound, &op)| {
            let stays = halves.compare(op, value, bound);
            halves.select_pair(stays, value, bound)
        }))
    }
}
