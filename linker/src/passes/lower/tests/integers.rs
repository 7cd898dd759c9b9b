//! Each operation on wide integers, on the values at the edges of their words and on random ones.

use super::interpreter::{Value, call};
use super::{Random, link};
use crate::ir::{Program, Traits};
use crate::passes::lower::{split_divisions, split_integers};
use crate::passes::tests::{parse, run};

const DECLARATIONS: &str = "\
%glsl = OpExtInstImport \"GLSL.std.450\"
%u8 = OpTypeInt 8 0\n%i16 = OpTypeInt 16 1\n%i32 = OpTypeInt 32 1\n%u64 = OpTypeInt 64 0\n%i64 = OpTypeInt 64 1
%u128 = OpTypeInt 128 0\n%f32 = OpTypeFloat 32\n%f64 = OpTypeFloat 64\n%u64x2 = OpTypeVector %u64 2
%words64 = OpTypeVector %u32 2\n%words128 = OpTypeVector %u32 4
%binary = OpTypeFunction %WORDS %WORDS %WORDS
%f = OpFunction %WORDS DontInline %binary\n%x_ = OpFunctionParameter %WORDS\n%y_ = OpFunctionParameter %WORDS
%body = OpLabel\n%x = OpBitcast %WIDE %x_";

const MAIN: &str = "\
%r_ = OpBitcast %WORDS %r\nOpReturnValue %r_\nOpFunctionEnd
BEGIN\n%whole = OpCompositeConstruct %WORDS SPLAT\n%got = OpFunctionCall %WORDS %f %whole %whole
%word = OpCompositeExtract %u32 %got 1\nEND %word";

fn words(value: u128, width: u32) -> Value {
    Value::Parts((0..width).step_by(32).map(|skipped| Value::Bits(((value >> skipped) as u32).into())).collect())
}

/// `body` makes `%r` of `%x` and `%y`, which may be a constant.
fn program(width: u32, body: &str, constant: Option<u128>) -> Program {
    let mut text = String::new();
    let mut members = String::new();
    for skipped in (0..width).step_by(32) {
        text += &format!("%c{skipped} = OpConstant %u32 {}\n", (constant.unwrap_or(0) >> skipped) as u32);
        members += &format!(" %c{skipped}");
    }
    let y = if constant.is_some() { "%c" } else { "%y_" };
    text += &format!("{DECLARATIONS}\n%c = OpConstantComposite %WORDS{members}\n%y = OpBitcast %WIDE {y}\n");
    text += &format!("{}\n{MAIN}", body.replace("; ", "\n"));
    let text = text.replace("WORDS", &format!("words{width}")).replace("WIDE", &format!("u{width}"));
    parse(&text.replace("SPLAT", &"%in ".repeat(width as usize / 32)))
}

fn edges(width: u32) -> Vec<u128> {
    let mask = u128::MAX >> (128 - width);
    let powers = [0, width / 4, 32, width / 2, width - 1].map(|exponent| 1_u128 << exponent);
    let near = powers.into_iter().flat_map(|power| [power - 1, power, power + 1, power.wrapping_neg()]);
    let mut values: Vec<_> = near.chain([10, u128::MAX / 3]).map(|value| value & mask).collect();
    values.sort_unstable();
    values.dedup();
    values
}

fn of_any_size(random: &mut Random, width: u32) -> u128 {
    let bits = u128::from(random.next()) << 64 | u128::from(random.next());
    bits >> (128 - width) >> random.below(width as usize)
}

fn pairs(width: u32) -> Vec<[u128; 2]> {
    let random = &mut Random(width.into());
    let at_edges = edges(width).into_iter().flat_map(|x| edges(width).into_iter().map(move |y| [x, y]));
    at_edges.chain((0..200).map(|_| [(); 2].map(|()| of_any_size(random, width)))).collect()
}

fn results(program: &Program, width: u32, inputs: &[[u128; 2]]) -> Vec<Result<Value, String>> {
    inputs.iter().map(|input| call(program, "f", input.map(|value| words(value, width)).into())).collect()
}

fn check(width: u32, body: &str, constant: Option<u128>, inputs: &[[u128; 2]]) {
    let mut program = program(width, body, constant);
    let expected = results(&program, width, inputs);
    for (split, wide) in [(128, Traits::INT128), (64, Traits::INT64)].into_iter().filter(|&(split, _)| split <= width) {
        split_integers(&mut program, split).unwrap_or_else(|_| panic!("`{body}` cannot be split"));
        run(if split == 64 { "match_signs" } else { "load" }, &mut program);
        for id in program.live_functions() {
            assert!(!program.functions[id].globals().any(|global| program.pool.has(global, wide)), "{body}");
        }
        for ((actual, expected), input) in results(&program, width, inputs).iter().zip(&expected).zip(inputs) {
            assert_eq!(actual, expected, "`{body}` on {input:x?} and {constant:x?}, {width} bits, split at {split}");
        }
        if constant.is_none() {
            let flags = ["Int8", "Int16", "Float64", "Int64"].map(|name| format!("--capability={name}"));
            link(&program, &flags.each_ref().map(String::as_str)[..if split == 64 { 3 } else { 4 }]);
        }
    }
}

/// With `%y` as a parameter, and as each of some constants.
fn check_both_ways(width: u32, body: &str, inputs: &[[u128; 2]], constants: &[u128]) {
    check(width, body, None, inputs);
    let firsts: Vec<_> = edges(width).into_iter().map(|x| [x, 0]).collect();
    constants.iter().for_each(|&constant| check(width, body, Some(constant), &firsts));
}

#[test]
fn arithmetic_and_comparisons_agree() {
    for width in [64, 128] {
        let (inputs, constants) = (pairs(width), edges(width));
        for op in ["IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"] {
            check_both_ways(width, &format!("%r = Op{op} %WIDE %x %y"), &inputs, &constants);
            check_both_ways(width, &format!("%r = Op{op} %WIDE %y %x"), &[], &constants);
        }
        let orders = ["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"];
        let tests = orders.into_iter().flat_map(|order| [format!("U{order}"), format!("S{order}")]);
        for op in tests.chain(["IEqual".into(), "INotEqual".into()]) {
            let body = format!("%t = Op{op} %bool %x %y; %n = OpNot %WIDE %x; %r = OpSelect %WIDE %t %x %n");
            check_both_ways(width, &body, &inputs, &constants[..2]);
        }
        for body in ["OpSNegate %WIDE %x", "OpBitCount %WIDE %x"] {
            let inputs: Vec<_> = constants.iter().map(|&x| [x, 0]).collect();
            check(width, &format!("%r = {body}"), None, &inputs);
        }
        for call in ["UMin %x %y", "SMax %x %y", "SAbs %x"] {
            check(width, &format!("%r = OpExtInst %WIDE %glsl {call}"), None, &inputs);
        }
    }
}

#[test]
fn division_agrees() {
    for width in [64, 128] {
        let inputs: Vec<_> = pairs(width).into_iter().filter(|&[_, y]| y != 0).collect();
        let both = "%q = OpUDiv %WIDE %x %y; %m = OpUMod %WIDE %x %y; %n = OpNot %WIDE %m; %r = OpIMul %WIDE %q %n";
        for body in ["%r = OpUDiv %WIDE %x %y", "%r = OpUMod %WIDE %x %y", "%r = OpSDiv %WIDE %x %y"] {
            check_both_ways(width, body, &inputs, &edges(width)[1..]);
        }
        check(width, both, None, &inputs[inputs.len() - 20..]);
    }
}

#[test]
fn division_in_halves_agrees_with_the_native_one() {
    let random = &mut Random(2);
    // A guess at a digit is furthest off where the divisor's first digit is small and its second is large.
    let mut lopsided =
        || (0..4).fold(0, |value, _| value << 16 | [0, 1, 0x7fff, 0x8000, 0xfffe, 0xffff][random.below(6)]);
    let mut inputs: Vec<_> = (0..3000).map(|_| [lopsided(), lopsided()]).chain(pairs(64)).collect();
    inputs.retain(|&[x, y]| y != 0 && [x, y] != [1 << 63, u64::MAX.into()]);
    for op in ["UDiv", "UMod", "SDiv", "SRem"] {
        let mut program = program(64, &format!("%r = Op{op} %WIDE %x %y"), None);
        let expected = results(&program, 64, &inputs);
        split_divisions(&mut program);
        assert_eq!(program.live_functions().len(), 3);
        for ((actual, expected), input) in results(&program, 64, &inputs).iter().zip(&expected).zip(&inputs) {
            assert_eq!(actual, expected, "{op} of {input:x?}");
        }
    }
}

#[test]
fn shifts_agree() {
    for width in [64, 128] {
        let (amounts, random) = (Vec::from_iter(0..u128::from(width)), &mut Random(1));
        let mut inputs: Vec<_> = amounts.iter().map(|&y| [of_any_size(random, 128) | 1, y]).collect();
        inputs.extend(inputs.clone().into_iter().map(|[x, y]| [!x, y]));
        let constants = [0, 1, 31, 32, 33, width / 2, width / 2 + 1, width - 1].map(u128::from);
        for op in ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"] {
            check_both_ways(width, &format!("%r = Op{op} %WIDE %x %y"), &inputs, &constants);
            for ty in ["%u8", "%u32"] {
                check(width, &format!("%n = OpUConvert {ty} %y; %r = Op{op} %WIDE %x %n"), None, &inputs);
            }
        }
    }
}

#[test]
fn conversions_between_integers_agree() {
    for width in [64, 128] {
        let inputs = pairs(width);
        let narrow = ["%u8", "%i16", "%u32", "%i32", "%u64", "%i64"];
        for ty in &narrow[..if width == 64 { 4 } else { 6 }] {
            for op in ["UConvert", "SConvert"] {
                check_both_ways(width, &format!("%n = OpSConvert {ty} %y; %r = Op{op} %WIDE %n"), &inputs, &[1 << 31]);
            }
        }
    }
}

#[test]
fn conversions_to_floats_round_once() {
    for (width, float, bits, digits) in [(64, 32, 32, 24), (64, 64, 64, 53), (128, 32, 32, 24), (128, 64, 64, 53)] {
        // Around each tie, for an even and an odd last digit.
        let ties = (digits..width).flat_map(|top| [1, 3].map(|odd| (1_u128 << top) + (odd << (top - digits))));
        let near = ties.flat_map(|tie| [tie - 1, tie, tie + 1]).flat_map(|x| [[x, 0], [x.wrapping_neg(), 0]]);
        let inputs: Vec<_> = near.chain(pairs(width)).collect();
        let widen = if bits == width { "OpCopyObject" } else { "OpUConvert" };
        for op in ["ConvertUToF", "ConvertSToF"] {
            let body = format!("%v = Op{op} %f{float} %x; %n = OpBitcast %u{bits} %v; %r = {widen} %WIDE %n");
            check(width, &body, None, &inputs);
        }
    }
}

#[test]
fn conversions_from_floats_agree() {
    for (width, float, is_signed) in (0..8).map(|choice| (64 << (choice & 1), 32 << (choice >> 1 & 1), choice > 3)) {
        let limit = f64::from(width - u32::from(is_signed)).exp2();
        let values = pairs(width).into_iter().flat_map(|[x, y]| [x as f64, x as f64 / (y as f64 + 0.5)]);
        let values = values.chain([0.75, 1e-40, limit.next_down(), f64::from((limit as f32).next_down())]);
        let values = values.flat_map(|value| [value, -value]).map(|value| match float {
            32 => (f64::from(value as f32), (value as f32).to_bits().into()),
            _ => (value, value.to_bits().into()),
        });
        let in_range =
            values.filter(|&(value, _)| value < limit && if is_signed { value >= -limit } else { value > -1.0 });
        let inputs: Vec<_> = in_range.map(|(_, bits)| [bits, 0]).collect();
        let narrow = if float == width { "OpCopyObject" } else { "OpUConvert" };
        let op = if is_signed { "ConvertFToS" } else { "ConvertFToU" };
        check(
            width,
            &format!("%n = {narrow} %u{float} %x; %v = OpBitcast %f{float} %n; %r = Op{op} %WIDE %v"),
            None,
            &inputs,
        );
    }
}

#[test]
fn switches_agree() {
    for cases in [[0, 1, 2], [0, 1, u64::MAX], [1 << 32, (1 << 32) + 1, (1 << 32) + 2], [1, (1 << 32) + 1, 1 << 63]] {
        let [first, second, third] = cases;
        let body = format!(
            "OpSwitch %x %join {first} %one {second} %two {third} %one; %one = OpLabel; %n = OpNot %u64 %y; OpBranch %join; \
             %two = OpLabel; OpBranch %join; %join = OpLabel; %r = OpPhi %u64 %x %body %n %one %y %two"
        );
        check(64, &body, None, &pairs(64));
    }
}

#[test]
fn vectors_agree() {
    let vector = "%v = OpCompositeConstruct %u64x2 %x %y; %s = OpVectorShuffle %u64x2 %v %v 1 2";
    let pick = "%one = OpConstant %u64 1; %i = OpBitwiseAnd %u64 %y %one; %r = OpVectorExtractDynamic %u64 %w %i";
    for middle in [
        "%w = OpISub %u64x2 %v %s",
        "%n = OpUConvert %words64 %s; %w = OpSConvert %u64x2 %n",
        "%n = OpBitcast %words128 %v; %m = OpVectorShuffle %words128 %n %n 3 0 1 2; %w = OpBitcast %u64x2 %m",
    ] {
        check(64, &format!("{vector}; {middle}; {pick}"), None, &pairs(64));
    }
}

#[test]
fn what_needs_the_real_type_is_refused() {
    let declarations = "%u64 = OpTypeInt 64 0\n%to_u64 = OpTypePointer Generic %u64\nBEGIN";
    for source in [
        "%shared = OpVariable %to_u64 Workgroup\nBEGIN\n%wide = OpAtomicIIncrement %u64 %shared %2_ %0_",
        "%input = OpVariable %to_u64 Input\nBEGIN\n%wide = OpLoad %u64 %input",
        "%wide = OpSpecConstant %u64 1\nBEGIN",
    ] {
        let mut program =
            parse(&format!("{}\n%x = OpUConvert %u32 %wide\nEND %x", declarations.replace("BEGIN", source)));
        let Err(errors) = split_integers(&mut program, 64) else { panic!("`{source}` was split") };
        assert!(errors.0[0].message.contains("needs the capability `Int64`"));
    }
}
