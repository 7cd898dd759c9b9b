//! SPIR-V as words: instructions, strings and the grammar.

pub mod grammar;

use rspirv::spirv::Op;

pub const MAGIC: u32 = rspirv::spirv::MAGIC_NUMBER;
pub const HEADER_WORDS: usize = 5;
/// The front end's own instruction set is named this, then its version and a hash.
pub const FRONT_END_SET_PREFIX: &str = "Rust.rustc_codegen_spirv.";
/// What that set is called in our own files. SPIRV-Tools disassembles no unknown set but a non-semantic one.
pub const PANIC_SET: &str = "NonSemantic.spirv-ld.Panic";
/// The instruction of that set which panics. It stands before an `OpUnreachable`.
pub const FRONT_END_PANIC: u32 = 4;

/// Why some words are not the SPIR-V that they should be.
pub type Malformed = String;

/// One instruction, of at least one word.
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a [u32]);

impl<'a> Words<'a> {
    pub fn at(module: &'a [u32], offset: usize) -> Result<Self, Malformed> {
        let length = module.get(offset).map(|first| (first >> 16) as usize);
        match length.and_then(|length| module.get(offset..offset + length)) {
            Some([]) => Err(format!("the instruction at word {offset} has no length")),
            Some(words) => Ok(Self(words)),
            None => Err("it is truncated".into()),
        }
    }

    pub fn length(self) -> usize {
        self.0.len()
    }

    pub fn opcode(self) -> u32 {
        self.0[0] & 0xffff
    }

    pub fn is(self, op: Op) -> bool {
        self.opcode() == op as u32
    }

    pub fn operands(self) -> &'a [u32] {
        &self.0[1..]
    }

    pub fn operand(self, index: usize) -> Result<u32, Malformed> {
        self.operands().get(index).copied().ok_or_else(|| format!("opcode {} lacks an operand", self.opcode()))
    }

    pub fn operands_from(self, index: usize) -> &'a [u32] {
        self.operands().get(index..).unwrap_or_default()
    }

    pub fn string_at(self, index: usize) -> Result<&'a str, Malformed> {
        Ok(string(self.operands_from(index))?.0)
    }
}

/// The bytes of the string that `words` start with.
pub fn string_bytes(words: &[u32]) -> Result<&[u8], Malformed> {
    let terminated = std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(words));
    Ok(terminated.map_err(|_| "a string has no end")?.to_bytes())
}

/// The string that `words` start with, and the words after it.
pub fn string(words: &[u32]) -> Result<(&str, &[u32]), Malformed> {
    let text = std::str::from_utf8(string_bytes(words)?).map_err(|_| "a string is not UTF-8")?;
    Ok((text, &words[text.len() / 4 + 1..]))
}

pub fn push_string(words: &mut Vec<u32>, text: &str) {
    let start = words.len();
    words.resize(start + text.len() / 4 + 1, 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..text.len()].copy_from_slice(text.as_bytes());
}

/// The longest string that fits one instruction beside a few other operands.
pub const MAX_STRING_BYTES: usize = 4 * 0xfff0;

/// Appends an instruction whose operands `fill` pushes. Returns whether its length could be encoded.
pub fn push_with(words: &mut Vec<u32>, op: Op, fill: impl FnOnce(&mut Vec<u32>)) -> bool {
    let start = words.len();
    words.push(0);
    fill(words);
    let length = words.len() - start;
    words[start] = (length as u32) << 16 | op as u32;
    length <= 0xffff
}

pub fn push(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    push_with(words, op, |words| words.extend_from_slice(operands));
}

/// Appends an instruction that ends in a string, which is cut if no instruction could hold it.
pub fn push_text(words: &mut Vec<u32>, op: Op, operands: &[u32], text: &str) {
    push_with(words, op, |words| {
        words.extend_from_slice(operands);
        push_string(words, &text[..text.floor_char_boundary(MAX_STRING_BYTES)]);
    });
}

/// Each instruction and its offset, up to the first that is malformed.
pub fn instructions(words: &[u32], mut offset: usize) -> impl Iterator<Item = (usize, Words<'_>)> {
    std::iter::from_fn(move || {
        let inst = Words::at(words, offset).ok()?;
        offset += inst.length();
        Some((offset - inst.length(), inst))
    })
}

pub fn disassemble(words: &[u32]) -> Result<String, Malformed> {
    use spirv_tools::assembler::{Assembler, DisassembleOptions};
    let options = DisassembleOptions { color: false, comment: false, use_friendly_names: true, ..Default::default() };
    let text = spirv_tools::assembler::create(Some(spirv_tools::TargetEnv::Universal_1_6)).disassemble(words, options);
    Ok(text.map_err(|error| error.to_string())?.unwrap_or_default())
}
