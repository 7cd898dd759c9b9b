//! A message prints a wide integer as its words, in hexadecimal.

use super::twins::Twins;
use crate::ir::{Builder, Inst, Op, Operand, Operands, Pool, operands};

/// The position of the format, if the instruction has one.
pub fn format_position(pool: &Pool, inst: &Inst) -> Option<usize> {
    let prints = inst.op == Op::ExtInst && pool.text_of(inst.args[0]) == Some("NonSemantic.DebugPrintf");
    inst.is_panic().then_some(1).or(prints.then_some(2))
}

/// New operands, given the format and its arguments. `None` if they do not match, or for a vector of wide integers.
pub fn split_message(builder: &mut Builder, twins: &Twins, args: &[Operand]) -> Option<Operands> {
    let (&format, values) = args.split_first()?;
    let old = builder.pool.text_of(format)?.to_string();
    let (mut rest, mut new, mut split) = (&old[..], String::new(), Operands::new());
    let mut values = values.iter();
    while let Some((text, after)) = rest.split_once('%') {
        let specifier;
        (specifier, rest) = after.split_at(after.find(|letter| "%aAdeEfFgGiouxX".contains(letter))? + 1);
        new += text;
        let value = if specifier == "%" { None } else { Some(*values.next()?) };
        match value.filter(|&value| builder.pool.has(builder.type_of(value), twins.wide)) {
            Some(wide) => {
                twins.is_wide(builder.pool, builder.type_of(wide)).then_some(())?;
                new += "0x";
                for index in (0..twins.width / 32).rev() {
                    new += "%08x";
                    split.push(builder.value(Op::CompositeExtract, Pool::U32, operands![wide, index]));
                }
            }
            None => {
                new += &format!("%{specifier}");
                split.extend(value);
            }
        }
    }
    split.insert(0, builder.pool.textual(Op::String, &(new + rest)).into());
    Some(split)
}
