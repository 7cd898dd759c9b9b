//! What the folding rules hand back to `fold`.

use crate::ir::{Op, Operand, Operands};

/// What a rule makes of an instruction.
pub enum Rewrite {
    Value(Operand),
    Inst(Op, Operands),
}
