//! Runs a function with Rust's own operators. Whatever SPIR-V leaves undefined fails the test.

use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Op, Operand, Pool, Program, Step};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::GlslStd450Op;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Undefined,
    /// Of any scalar.
    Bits(u128),
    Parts(Vec<Value>),
    /// A variable's number, and an offset.
    Address(usize, u32),
}

impl Value {
    fn bits(&self) -> u128 {
        if let Self::Bits(bits) = *self { bits } else { panic!("{self:?} is no scalar") }
    }

    fn parts(&self) -> &[Self] {
        if let Self::Parts(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    fn place(&self) -> (usize, u32) {
        if let Self::Address(variable, offset) = *self { (variable, offset) } else { panic!("{self:?} is no address") }
    }
}

struct Interpreter<'a> {
    program: &'a Program,
    /// Each value is loaded as it was stored.
    memory: FxHashMap<(usize, u32), Value>,
    variables: usize,
}

/// The result of the function of this name, or the message of its panic.
pub fn call(program: &Program, name: &str, arguments: Vec<Value>) -> Result<Value, String> {
    let id = program.functions.indices().find(|&id| program.name_of(id) == name).unwrap();
    Interpreter { program, memory: FxHashMap::default(), variables: program.pool.count() }.call(id, arguments)
}

fn width(pool: &Pool, ty: GlobalId) -> u32 {
    pool[ty].args.first().and_then(|width| width.literal()).unwrap_or(1)
}

fn truncate(bits: u128, width: u32) -> u128 {
    bits & (u128::MAX >> (128 - width))
}

impl Interpreter<'_> {
    fn constant(&self, id: GlobalId) -> Value {
        let global = &self.program.pool[id];
        let words = global.args.iter().rev().filter_map(|word| word.literal());
        match global.op {
            Op::Constant => Value::Bits(words.fold(0, |bits, word| bits << 32 | u128::from(word))),
            Op::ConstantTrue | Op::ConstantFalse => Value::Bits((global.op == Op::ConstantTrue).into()),
            Op::ConstantComposite => Value::Parts(global.dependencies().skip(1).map(|id| self.constant(id)).collect()),
            Op::Variable => Value::Address(id.index(), 0),
            Op::ConstantFunctionPointerINTEL => Value::Bits(global.args[0].function().unwrap().index() as u128),
            Op::SpecConstantOp => Value::Bits(self.program.pool.address_value(id.into()).unwrap().into()),
            _ => Value::Undefined,
        }
    }

    fn value(&self, values: &IndexVec<InstId, Value>, operand: Operand) -> Value {
        match operand {
            Operand::Local(id) => values[id].clone(),
            Operand::Global(id) => self.constant(id),
            Operand::Literal(word) => Value::Bits(word.into()),
            Operand::Function(id) => Value::Bits(id.index() as u128),
            Operand::Block(_) => Value::Undefined,
        }
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Value>) -> Result<Value, String> {
        let (pool, function) = (&self.program.pool, &self.program.functions[id]);
        let mut values = index_vec![Value::Undefined; function.insts.len()];
        assert_eq!(arguments.len(), function.params.len());
        function.params.iter().zip(arguments).for_each(|(&param, argument)| values[param] = argument);
        let (mut from, mut block) = (Function::ENTRY, Function::ENTRY);
        loop {
            let arriving = |phi: InstId| (phi, self.value(&values, function[phi].value_from(from).unwrap()));
            function
                .phis(block)
                .map(arriving)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|(phi, value)| values[phi] = value);
            from = block;
            for &id in function[from].insts.iter().filter(|&&id| function[id].op != Op::Phi) {
                let inst = &function[id];
                let args: Vec<_> = inst.args.iter().map(|&arg| self.value(&values, arg)).collect();
                let target = |position: usize| inst.args[position].block().unwrap();
                match inst.op {
                    Op::Return | Op::ReturnValue => return Ok(args.into_iter().next().unwrap_or(Value::Undefined)),
                    Op::Unreachable => return Err(pool.text_of(inst.args[1]).unwrap().into()),
                    Op::Branch => block = target(0),
                    Op::BranchConditional => block = target(2 - args[0].bits() as usize),
                    Op::Switch => {
                        let case = inst.cases().find(|(case, _)| args[0].bits() == Inst::case_value(case).into());
                        block = case.map_or(target(1), |(_, target)| target);
                    }
                    Op::FunctionCall | Op::FunctionPointerCallINTEL => {
                        values[id] = self.call(FunctionId::new(args[0].bits() as usize), args[1..].into())?
                    }
                    _ => values[id] = self.execute(function, inst, &args),
                }
            }
        }
    }

    fn execute(&mut self, function: &Function, inst: &Inst, args: &[Value]) -> Value {
        let pool = &self.program.pool;
        if let Some((_, step)) = inst.step(pool) {
            let (variable, offset) = args[1].place();
            let index = args[2].bits() as u32;
            return match step {
                Step::Field(field) => Value::Address(variable, offset + field),
                Step::Index { stride, count, .. } if index < count => Value::Address(variable, offset + index * stride),
                _ => panic!("{step:?} with {index}"),
            };
        }
        let member = |whole: &Value, index: &Value| match whole {
            Value::Undefined => Value::Undefined,
            _ => whole.parts()[index.bits() as usize].clone(),
        };
        match inst.op {
            Op::Variable => {
                self.variables += 1;
                Value::Address(self.variables, 0)
            }
            Op::Load => self.memory.get(&args[0].place()).cloned().unwrap_or(Value::Undefined),
            Op::Store => self.memory.insert(args[0].place(), args[1].clone()).unwrap_or(Value::Undefined),
            Op::CopyObject | Op::ConvertPtrToU => args[0].clone(),
            Op::Select if args[0] != Value::Undefined => args[2 - args[0].bits() as usize].clone(),
            Op::CompositeConstruct => Value::Parts(args.into()),
            Op::CompositeExtract | Op::VectorExtractDynamic => {
                args[1..].iter().fold(args[0].clone(), |whole, index| member(&whole, index))
            }
            Op::VectorShuffle => {
                let both = Value::Parts([args[0].parts(), args[1].parts()].concat());
                Value::Parts(args[2..].iter().map(|index| member(&both, index)).collect())
            }
            Op::Bitcast => bitcast(pool, &args[0], function.type_of(pool, inst.args[0]), inst.ty),
            _ => {
                let first = if inst.op == Op::ExtInst { 2 } else { 0 };
                let scalar = |ty| pool.element_type(ty).unwrap_or(ty);
                let widths = [function.type_of(pool, inst.args[first]), inst.ty].map(|ty| width(pool, scalar(ty)));
                let lane = |lane: usize| {
                    let bits = |arg: &Value| arg.parts()[lane].bits();
                    let bits = compute(pool, inst, widths, bits(&args[first]), bits(&args[args.len() - 1]));
                    Value::Bits(truncate(bits, widths[1]))
                };
                match pool.member_count(inst.ty) {
                    _ if args[first..].contains(&Value::Undefined) => Value::Undefined,
                    Some(count) => Value::Parts((0..count as usize).map(lane).collect()),
                    None => lane(0),
                }
            }
        }
    }
}

fn bitcast(pool: &Pool, value: &Value, from: GlobalId, to: GlobalId) -> Value {
    let [old, new] = [from, to].map(|ty| width(pool, pool.element_type(ty).unwrap_or(ty)));
    let bits = value.parts().iter().zip(0..).fold(0, |bits, (part, lane)| bits | part.bits() << (lane * old));
    match pool.member_count(to) {
        Some(count) => Value::Parts((0..count).map(|lane| Value::Bits(truncate(bits >> (lane * new), new))).collect()),
        None => Value::Bits(bits),
    }
}

/// `b` is `a` again if there is one operand.
fn compute(pool: &Pool, inst: &Inst, [from, to]: [u32; 2], a: u128, b: u128) -> u128 {
    let [signed_a, signed_b] = [a, b].map(|bits| (bits << (128 - from)) as i128 >> (128 - from));
    let [x, y] =
        [a, b].map(|bits| if from == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) });
    let either = |single: f32, double: f64| if to == 32 { single.to_bits().into() } else { double.to_bits().into() };
    // A double is precise enough that rounding its result again gives what single precision would.
    let float = |value: f64| either(value as f32, value);
    let amount = || Some(b).filter(|&amount| amount < from.into()).expect("a shift is too far");
    match (inst.op, inst.glsl_function(pool)) {
        (Op::IAdd, _) => a.wrapping_add(b),
        (Op::ISub, _) => a.wrapping_sub(b),
        (Op::IMul, _) => a.wrapping_mul(b),
        (Op::SNegate, _) => a.wrapping_neg(),
        (Op::UDiv, _) => a / b,
        (Op::UMod, _) => a % b,
        (Op::SDiv, _) => signed_a.wrapping_div(signed_b) as u128,
        (Op::Not | Op::LogicalNot, _) => !a,
        (Op::BitwiseAnd | Op::LogicalAnd, _) => a & b,
        (Op::BitwiseOr | Op::LogicalOr, _) => a | b,
        (Op::BitwiseXor | Op::LogicalNotEqual, _) => a ^ b,
        (Op::BitCount, _) => a.count_ones().into(),
        (Op::ShiftLeftLogical, _) => a << amount(),
        (Op::ShiftRightLogical, _) => a >> amount(),
        (Op::ShiftRightArithmetic, _) => (signed_a >> amount()) as u128,
        (Op::UConvert, _) => a,
        (Op::SConvert, _) => signed_a as u128,
        (Op::IEqual, _) => (a == b).into(),
        (Op::INotEqual, _) => (a != b).into(),
        (Op::ULessThan, _) => (a < b).into(),
        (Op::ULessThanEqual, _) => (a <= b).into(),
        (Op::UGreaterThan, _) => (a > b).into(),
        (Op::UGreaterThanEqual, _) => (a >= b).into(),
        (Op::SLessThan, _) => (signed_a < signed_b).into(),
        (Op::SLessThanEqual, _) => (signed_a <= signed_b).into(),
        (Op::SGreaterThan, _) => (signed_a > signed_b).into(),
        (Op::SGreaterThanEqual, _) => (signed_a >= signed_b).into(),
        (Op::ConvertUToF, _) => either(a as f32, a as f64),
        (Op::ConvertSToF, _) => either(signed_a as f32, signed_a as f64),
        (Op::ConvertFToU, _) if x > -1.0 && x < f64::from(to).exp2() => x as u128,
        (Op::ConvertFToS, _) => x as i128 as u128,
        (Op::FConvert, _) => float(x),
        (Op::FNegate, _) => float(-x),
        (Op::FAdd, _) => float(x + y),
        (Op::FSub, _) => float(x - y),
        (Op::FMul, _) => float(x * y),
        (Op::FOrdLessThan, _) => (x < y).into(),
        (_, Some(GlslStd450Op::FAbs)) => float(x.abs()),
        (_, Some(GlslStd450Op::Trunc)) => float(x.trunc()),
        (_, Some(GlslStd450Op::FindUMsb)) => a.checked_ilog2().unwrap_or(u32::MAX).into(),
        (_, Some(GlslStd450Op::UMin)) => a.min(b),
        (_, Some(GlslStd450Op::SMax)) => signed_a.max(signed_b) as u128,
        (_, Some(GlslStd450Op::SAbs)) => signed_a.unsigned_abs(),
        _ => panic!("cannot run {inst:?} on {a:#x} and {b:#x}"),
    }
}
