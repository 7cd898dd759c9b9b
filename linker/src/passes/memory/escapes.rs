//! Makes a global of each local variable whose address may become a number, and so turn up in any function.
//! Without recursion, no function runs twice at once, so that changes nothing else.

use super::Survey;
use crate::ir::{Function, FunctionId, Global, InstId, Op, Operand, Pool, Program, operands, sweep};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;

/// Needs the functions callees first.
pub fn make_escaping_variables_global(program: &mut Program, live: &[FunctionId], survey: &Survey) {
    let mut captured: IndexVec<FunctionId, Vec<bool>> = index_vec![Vec::new(); program.functions.len()];
    for &id in live.iter().filter(|&&id| survey.has_numbers[id]) {
        program.edit(id, |pool, function, _| {
            let escapes = find_escapes(pool, function, &captured);
            captured[id] = function.params.iter().map(|&param| escapes[param]).collect();
            let variables: Vec<_> =
                function.body().filter(|&at| escapes[at] && function[at].op == Op::Variable).collect();
            for &at in &variables {
                let global = Global::new(Op::Variable, function[at].ty, operands![StorageClass::Private as u32]);
                let identity = pool.new_identity();
                function.replace(at, pool.intern(Global { identity, ..global }).into());
            }
            if !variables.is_empty() {
                sweep(pool, function);
            }
        });
    }
}

fn find_escapes(
    pool: &Pool,
    function: &Function,
    captured: &IndexVec<FunctionId, Vec<bool>>,
) -> IndexVec<InstId, bool> {
    let mut worklist: Vec<Operand> = Vec::new();
    for inst in function.body().map(|id| &function[id]) {
        let is_derived = inst.step(pool).is_some() || inst.distance(pool).is_some();
        let escapes = |position: usize, arg: Operand| match (inst.op, inst.callee()) {
            // A number that is only compared need not be the same in another function.
            _ if let Some(number) = function.defined_by(arg, Op::ConvertPtrToU) => {
                (!(Op::IEqual..=Op::SLessThanEqual).contains(&inst.op)).then_some(number.args[0])
            }
            _ if is_derived || !pool.is_address(function.type_of(pool, arg)) => None,
            (Op::Load | Op::Store, _) => (position > 0).then_some(arg),
            (Op::Phi | Op::Select | Op::CopyObject | Op::Bitcast | Op::ConvertPtrToU, _) => None,
            (Op::PtrEqual | Op::PtrNotEqual | Op::UntypedArrayLengthKHR, _) => None,
            (_, Some(callee)) => (captured[callee].get(position - 1) == Some(&true)).then_some(arg),
            _ => Some(arg),
        };
        worklist.extend(inst.args.iter().enumerate().filter_map(|(position, &arg)| escapes(position, arg)));
    }
    let mut escapes = index_vec![false; function.insts.len()];
    while let Some(value) = worklist.pop() {
        let Some(id) = value.local().filter(|&id| !std::mem::replace(&mut escapes[id], true)) else { continue };
        match (function[id].step(pool), function[id].op) {
            (Some((base, _)), _) => worklist.push(base),
            (_, Op::Phi | Op::Select | Op::CopyObject) => worklist.extend(&function[id].args),
            _ => {}
        }
    }
    escapes
}
