//! SPIR-T predates untyped pointers, so early dumps show it the nearest typed instructions.

use rspirv::spirv::Op;

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;

/// An untyped pointer points to an opaque type, and an access chain no longer says what it steps through.
pub fn typed_forms(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut module = header.to_vec();
    while let Some(&first) = rest.first() {
        let (instruction, later) = rest.split_at(first as usize >> 16);
        rest = later;
        let chain = Op::UntypedAccessChainKHR as u32;
        match (Op::from_u32(first & 0xffff), &instruction[1..]) {
            (Some(Op::TypeUntypedPointerKHR), &[id, class]) => {
                let opaque = module[BOUND];
                module[BOUND] += 1;
                push(&mut module, Op::TypeOpaque, &[opaque], &[u32::from_le_bytes(*b"any\0")]);
                push(&mut module, Op::TypePointer, &[id, class, opaque], &[]);
            }
            (Some(Op::UntypedAccessChainKHR), &[ty, id, _, ref path @ ..]) => {
                push(&mut module, Op::AccessChain, &[ty, id], path);
            }
            (Some(Op::UntypedPtrAccessChainKHR), &[ty, id, _, ref path @ ..]) => {
                push(&mut module, Op::PtrAccessChain, &[ty, id], path);
            }
            (Some(Op::UntypedArrayLengthKHR), &[ty, id, _, ref path @ ..]) => {
                push(&mut module, Op::ArrayLength, &[ty, id], path);
            }
            // SPIR-T's constants can name neither a function nor a place inside a variable.
            (Some(Op::ConstantFunctionPointerINTEL), &[ty, id, _]) => push(&mut module, Op::Undef, &[ty, id], &[]),
            (Some(Op::SpecConstantOp), &[ty, id, op, ..]) if op == chain => {
                push(&mut module, Op::Undef, &[ty, id], &[])
            }
            _ => module.extend(instruction),
        }
    }
    module
}

fn push(module: &mut Vec<u32>, op: Op, head: &[u32], tail: &[u32]) {
    module.push(((1 + head.len() + tail.len()) as u32) << 16 | op as u32);
    module.extend(head.iter().chain(tail));
}
