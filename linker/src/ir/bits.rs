//! Seeing a scalar as the integer that has its bytes, and back.

use super::{Builder, GlobalId, Op, Operand, Pool, operands};

impl Pool {
    pub fn is_aggregate(&self, ty: GlobalId) -> bool {
        matches!(self[ty].op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector | Op::TypeMatrix)
    }

    /// Whether it is a scalar or an address, as opposed to an aggregate or an opaque type.
    pub fn has_bits(&self, ty: GlobalId) -> bool {
        self.is_scalar(ty) || self.is_address(ty)
    }
}

impl Builder<'_> {
    /// An operation whose result has the type of `left`.
    pub fn binary(&mut self, op: Op, left: Operand, right: Operand) -> Operand {
        self.value(op, self.type_of(left), operands![left, right])
    }

    /// The second operand is a `u32`.
    pub fn with_index(&mut self, op: Op, left: Operand, right: u32) -> Operand {
        let right = self.pool.index(right);
        self.binary(op, left, right)
    }

    pub fn test(&mut self, op: Op, left: Operand, right: Operand) -> Operand {
        self.value(op, Pool::BOOL, operands![left, right])
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.value(Op::Select, self.type_of(then), operands![condition, then, otherwise])
    }

    /// The unsigned integer of `bytes` bytes that has the low bytes of a scalar, and zeros above them.
    pub fn bits_of(&mut self, value: Operand, bytes: u32) -> Operand {
        let (from, to) = (self.type_of(value), self.pool.unsigned(8 * bytes));
        let own = self.pool.unsigned(8 * self.pool.extent(from));
        let bits = match self.pool[from].op {
            Op::TypeBool => {
                let [one, zero] = [1, 0].map(|bit| self.pool.integer(to, bit).expect("it is an integer type"));
                return self.select(value, one, zero);
            }
            Op::TypeUntypedPointerKHR => self.value(Op::ConvertPtrToU, own, operands![value]),
            _ if from == own => value,
            _ => self.value(Op::Bitcast, own, operands![value]),
        };
        if own == to { bits } else { self.value(Op::UConvert, to, operands![bits]) }
    }

    /// The scalar that has the low bytes of another.
    pub fn reinterpret(&mut self, value: Operand, ty: GlobalId) -> Operand {
        if self.type_of(value) == ty {
            return value;
        }
        let bits = self.bits_of(value, self.pool.extent(ty));
        match self.pool[ty].op {
            Op::TypeBool => {
                let zero = self.pool.integer(self.type_of(bits), 0).expect("it is an integer type");
                self.test(Op::INotEqual, bits, zero)
            }
            Op::TypeUntypedPointerKHR => self.value(Op::ConvertUToPtr, ty, operands![bits]),
            _ if self.type_of(bits) == ty => bits,
            _ => self.value(Op::Bitcast, ty, operands![bits]),
        }
    }

    /// The scalar that starts `offset` bytes into a larger one.
    pub fn piece_of(&mut self, whole: Operand, offset: u32, ty: GlobalId) -> Operand {
        if offset == 0 {
            return self.reinterpret(whole, ty);
        }
        let bits = self.bits_of(whole, self.pool.extent(self.type_of(whole)));
        let lowered = self.with_index(Op::ShiftRightLogical, bits, 8 * offset);
        self.reinterpret(lowered, ty)
    }

    /// The scalar that is made of smaller ones, each at its offset.
    pub fn join_pieces(&mut self, pieces: &[(u32, Operand)], ty: GlobalId) -> Operand {
        if let &[(0, only)] = pieces {
            return self.reinterpret(only, ty);
        }
        let bytes = self.pool.extent(ty);
        let mut joined = None;
        for &(offset, piece) in pieces {
            let bits = self.bits_of(piece, bytes);
            let raised = self.with_index(Op::ShiftLeftLogical, bits, 8 * offset);
            joined = Some(joined.map_or(raised, |lower| self.binary(Op::BitwiseOr, lower, raised)));
        }
        match joined {
            Some(bits) => self.reinterpret(bits, ty),
            None => self.pool.undefined(ty),
        }
    }
}
