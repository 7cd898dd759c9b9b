//! Writes operations on the halves of wide integers, and leaves out those that a constant makes idle.

use super::twins::width_of;
use crate::ir::{Builder, GlobalId, Op, Operand, Operands, Pool, operands};
use rspirv::spirv::GlslStd450Op;

/// Both are unsigned, whatever the whole is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub low: Operand,
    pub high: Operand,
}

pub struct Halves<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    /// The width and the type of a half.
    pub bits: u32,
    pub ty: GlobalId,
}

impl<'a, 'b> Halves<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, width: u32) -> Self {
        Self { bits: width / 2, ty: builder.pool.unsigned(width / 2), builder }
    }

    pub fn constant(&mut self, value: u64) -> Operand {
        self.builder.pool.integer(self.ty, value).expect("a half has at most 64 bits")
    }

    pub fn index(&mut self, value: u32) -> Operand {
        self.builder.pool.index(value)
    }

    pub fn known(&self, value: Operand) -> Option<u64> {
        self.builder.pool.integer_value(value).map(|(bits, _)| bits)
    }

    pub fn zero_extended(&mut self, low: Operand) -> Pair {
        Pair { low, high: self.constant(0) }
    }

    /// The result has the type of `a`.
    pub fn binary(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let ty = self.builder.type_of(a);
        let ones = self.builder.pool.integer_type(ty).map(|(width, _)| u64::MAX >> (64 - width));
        let shifts = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
        match (op, self.known(a), self.known(b)) {
            (_, Some(0), _) | (_, _, Some(0)) if shifts => a,
            (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, _, Some(0)) => a,
            (Op::IAdd | Op::BitwiseOr | Op::BitwiseXor, Some(0), _) => b,
            (Op::IMul | Op::BitwiseAnd, Some(0), _) => a,
            (Op::IMul | Op::BitwiseAnd, _, Some(0)) => b,
            (Op::BitwiseAnd, _, mask @ Some(_)) if mask == ones => a,
            (Op::BitwiseAnd, mask @ Some(_), _) if mask == ones => b,
            _ => self.builder.value(op, ty, operands![a, b]),
        }
    }

    pub fn shift_by(&mut self, op: Op, value: Operand, amount: u32) -> Operand {
        let amount = self.index(amount);
        self.binary(op, value, amount)
    }

    pub fn test(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        self.builder.value(op, Pool::BOOL, operands![a, b])
    }

    pub fn is_zero(&mut self, value: Operand) -> Operand {
        let zero = self.builder.pool.integer(self.builder.type_of(value), 0).unwrap_or(value);
        self.test(Op::IEqual, value, zero)
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        if then == otherwise {
            return then;
        }
        self.builder.value(Op::Select, self.builder.type_of(then), operands![condition, then, otherwise])
    }

    pub fn select_pair(&mut self, condition: Operand, then: Pair, otherwise: Pair) -> Pair {
        Pair {
            low: self.select(condition, then.low, otherwise.low),
            high: self.select(condition, then.high, otherwise.high),
        }
    }

    /// One if it holds, else zero.
    pub fn bit(&mut self, condition: Operand) -> Operand {
        let (one, zero) = (self.constant(1), self.constant(0));
        self.select(condition, one, zero)
    }

    pub fn glsl(&mut self, function: GlslStd450Op, value: Operand) -> Operand {
        let set = self.builder.pool.textual(Op::ExtInstImport, "GLSL.std.450");
        self.builder.value(Op::ExtInst, self.builder.type_of(value), operands![set, function as u32, value])
    }

    /// Converts between integer types that are no wider than a half. `op` says how to extend.
    pub fn resize(&mut self, op: Op, value: Operand, to: GlobalId) -> Operand {
        if let Some((bits, width)) = self.builder.pool.integer_value(value) {
            let extended = if op == Op::SConvert { Pool::sign_extend(bits, width) as u64 } else { bits };
            return self.builder.pool.integer(to, extended).unwrap_or(value);
        }
        let from = self.builder.type_of(value);
        let (old, new) = (width_of(self.builder.pool, from), width_of(self.builder.pool, to));
        let is_signed = self.builder.pool.integer_type(to).is_some_and(|(_, is_signed)| is_signed);
        let op = match () {
            () if from == to => return value,
            () if old == new => Op::Bitcast,
            () if old < new => op,
            () if is_signed => Op::SConvert,
            () => Op::UConvert,
        };
        self.builder.value(op, to, operands![value])
    }

    /// Of a constant that is wide, or has the type of a twin.
    pub fn constant_pair(&mut self, whole: Operand) -> Option<Pair> {
        let value = self.known(whole).map(u128::from).or_else(|| {
            (0..self.bits / 16).rev().try_fold(0, |value, index| {
                let word = self.builder.pool.constant_member(whole, index)?;
                Some(value << 32 | u128::from(self.known(word)?))
            })
        })?;
        Some(Pair { low: self.constant(value as u64), high: self.constant((value >> self.bits) as u64) })
    }

    /// Reads a wide value as its twin.
    pub fn unpack(&mut self, whole: Operand) -> Pair {
        if let Some(pair) = self.constant_pair(whole) {
            return pair;
        }
        let [low, high] = [0, self.bits / 32].map(|first| {
            let mut half = self.constant(0);
            for index in 0..self.bits / 32 {
                let word = self.builder.value(Op::CompositeExtract, Pool::U32, operands![whole, first + index]);
                let word = self.resize(Op::UConvert, word, self.ty);
                let word = self.shift_by(Op::ShiftLeftLogical, word, 32 * index);
                half = self.binary(Op::BitwiseOr, half, word);
            }
            half
        });
        Pair { low, high }
    }

    /// The members of a wide value's twin.
    pub fn words(&mut self, Pair { low, high }: Pair) -> Operands {
        let mut words = Operands::new();
        for half in [low, high] {
            for index in 0..self.bits / 32 {
                let word = self.shift_by(Op::ShiftRightLogical, half, 32 * index);
                words.push(self.resize(Op::UConvert, word, Pool::U32));
            }
        }
        words
    }
}
