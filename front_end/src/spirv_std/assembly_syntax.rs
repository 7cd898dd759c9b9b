//! The text of `asm!`: SPIR-V assembly, with Rust operands, `typeof` and `_`.

use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, OperandKind};
use rspirv::spirv;

/// Stands for an operand in the joined template. Its index follows, and then another.
pub const MARK: char = '\0';

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// `%name`
    Name(String),
    Operand(usize),
    /// `typeof{operand}`, or with `true`, `typeof*{operand}`.
    TypeOf(usize, bool),
    /// `_`
    Inferred,
    Word(String),
    Text(String),
}

pub struct Line {
    pub result: Option<Token>,
    /// `None` for `%name = typeof{operand}`.
    pub instruction: Option<&'static Instruction<'static>>,
    pub operands: Vec<Token>,
}

/// `None` for a line that is empty or a comment.
pub fn parse(text: &str) -> Result<Option<Line>, String> {
    let mut tokens = tokens(text)?;
    let has_result = tokens.get(1) == Some(&Token::Word("=".into()));
    let result = has_result.then(|| tokens.drain(..2).next()).flatten();
    let instruction = match tokens.first() {
        None if result.is_none() => return Ok(None),
        Some(Token::TypeOf(..)) if result.is_some() => {
            return Ok(Some(Line { result, instruction: None, operands: tokens }));
        }
        Some(Token::Word(word)) => instruction(word).ok_or_else(|| format!("`{word}` is not a SPIR-V instruction"))?,
        _ => return Err("expected an instruction".into()),
    };
    let gives_result = instruction.operands.iter().any(|operand| operand.kind == OperandKind::IdResult);
    match (gives_result, &result) {
        (true, None) => Err(format!("`Op{}` needs a result: `%name = ...`", instruction.opname)),
        (false, Some(_)) => Err(format!("`Op{}` has no result", instruction.opname)),
        _ => Ok(Some(Line { result, instruction: Some(instruction), operands: tokens.split_off(1) })),
    }
}

fn instruction(word: &str) -> Option<&'static Instruction<'static>> {
    let name = word.strip_prefix("Op")?;
    let find = |name: &str| INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name);
    // An instruction that was taken into SPIR-V, or from one vendor to all, keeps its old names.
    let stem = ["KHR", "EXT", "NV", "GOOGLE"].iter().find_map(|vendor| name.strip_suffix(vendor));
    find(name).or_else(|| ["", "KHR", "EXT"].iter().find_map(|vendor| find(&format!("{}{vendor}", stem?))))
}

fn tokens(mut text: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        if text.is_empty() || text.starts_with(';') {
            return Ok(tokens);
        }
        let of_type = text.strip_prefix("typeof").map(|rest| {
            let rest = rest.trim_start();
            rest.strip_prefix('*').map_or((false, rest), |rest| (true, rest.trim_start()))
        });
        let token;
        (token, text) = if let Some(rest) = text.strip_prefix('"') {
            string(rest)?
        } else if let Some((is_pointee, rest)) = of_type {
            let (index, rest) = operand(rest).ok_or("expected an operand after `typeof`")?;
            (Token::TypeOf(index, is_pointee), rest)
        } else if let Some((index, rest)) = operand(text) {
            (Token::Operand(index), rest)
        } else {
            let end = text.find(|next: char| next.is_whitespace() || matches!(next, '=' | '"' | ';' | MARK));
            let (word, rest) = text.split_at(end.unwrap_or(text.len()).max(1));
            let plain = || if word == "_" { Token::Inferred } else { Token::Word(word.into()) };
            (word.strip_prefix('%').map_or_else(plain, |name| Token::Name(name.into())), rest)
        };
        tokens.push(token);
    }
}

fn operand(text: &str) -> Option<(usize, &str)> {
    let (index, rest) = text.strip_prefix(MARK)?.split_once(MARK)?;
    Some((index.parse().ok()?, rest))
}

/// With Rust's escapes, which is how `debug_printf!` writes its format.
fn string(text: &str) -> Result<(Token, &str), String> {
    let (mut characters, mut value) = (text.chars(), String::new());
    loop {
        match characters.next().ok_or("a string has no end")? {
            '"' => return Ok((Token::Text(value), characters.as_str())),
            '\\' => value.push(match characters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('0') => '\0',
                Some(plain @ ('\\' | '"' | '\'')) => plain,
                Some('u') => {
                    let digits: String = characters.by_ref().skip(1).take_while(|&next| next != '}').collect();
                    u32::from_str_radix(&digits, 16)
                        .ok()
                        .and_then(char::from_u32)
                        .ok_or("invalid escape in a string")?
                }
                _ => return Err("invalid escape in a string".into()),
            }),
            other => value.push(other),
        }
    }
}

pub fn integer(word: &str) -> Option<i128> {
    word.strip_prefix("0x").map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16)).ok()
}

/// The number for a word where the grammar expects `kind`.
pub fn enumerant(kind: OperandKind, word: &str) -> Option<u32> {
    macro_rules! by_kind {
        ($($single:ident)* ; $($flags:ident)*) => {
            match kind {
                $(OperandKind::$single => word.parse::<spirv::$single>().ok().map(|value| value as u32),)*
                $(OperandKind::$flags => word.split('|').try_fold(0, |all, part| {
                    let mut known = spirv::$flags::all().iter_names();
                    let flag = known.find(|(name, _)| name.replace('_', "").eq_ignore_ascii_case(part));
                    Some(all | if part == "None" || part == "Relaxed" { 0 } else { flag?.1.bits() })
                }),)*
                OperandKind::Dim => ["Dim", ""].iter().find_map(|prefix| format!("{prefix}{word}").parse::<spirv::Dim>().ok()).map(|value| value as u32),
                _ => None,
            }
        };
    }
    integer(word).map(|number| number as u32).or_else(|| {
        by_kind!(
            AccessQualifier BuiltIn Capability Decoration ExecutionMode ExecutionModel FPRoundingMode GroupOperation
            ImageFormat LinkageType PackedVectorFormat Scope StorageClass;
            CooperativeMatrixOperands FPFastMathMode FunctionControl ImageOperands LoopControl MemoryAccess
            MemorySemantics RayFlags SelectionControl
        )
    })
}

#[test]
fn reads_every_kind_of_token() {
    let line = parse("%a=OpExtInst typeof* \u{0}1\u{0} _ 7 \"x\\n\" \u{0}2\u{0} ; rest").unwrap().unwrap();
    assert_eq!((line.result, line.instruction.unwrap().opname), (Some(Token::Name("a".into())), "ExtInst"));
    let expected = [
        Token::TypeOf(1, true),
        Token::Inferred,
        Token::Word("7".into()),
        Token::Text("x\n".into()),
        Token::Operand(2),
    ];
    assert_eq!(line.operands, expected);
    assert_eq!(enumerant(OperandKind::ImageOperands, "Lod|ConstOffset"), Some(10));
}
