//! How an object stores its own data inside well-formed SPIR-V: as `OpSourceExtension` strings
//! between the execution modes and the body. `docs/formats.md` has the layout.

use super::index::Tables;
use crate::binary;
use crate::ir::Op;
use serde::{Deserialize, Serialize};

pub const SIGNATURE: &str = "spirv-ld object ";
/// Each version holds all that those before it can, so every one is read alike.
pub const VERSION: u32 = 2;

/// Each checksum covers this many words, so a link checks only what it reads.
pub const PAGE_WORDS: usize = 4096;

/// The crate that an object stands for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub crate_name: String,
    pub crate_id: String,
    pub label: Option<String>,
    pub target_env: String,
    /// The ids of the crates that rustc loaded to compile it.
    pub loaded_crates: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metadata {
    #[serde(flatten)]
    pub identity: Identity,
    /// The name of the front end's instruction set. `None` for another compiler's module.
    pub front_end: Option<String>,
    pub raw_bytes: usize,
    pub raw_functions: usize,
    pub functions: usize,
    pub tables: Tables,
    pub index_entries: usize,
    pub body_words: usize,
}

/// Numbers are stored one to a word, as four digits of base 127: ASCII without the zero byte.
pub const BASE: u32 = 127;
pub const ENTRY_LIMIT: u32 = BASE.pow(4);
const ENTRIES_PER_STRING: usize = 1 << 15;

pub fn unpack(word: u32) -> u32 {
    word.to_be_bytes().iter().fold(0, |number, &digit| number * BASE + u32::from(digit.wrapping_sub(1)))
}

pub fn push_packed(words: &mut Vec<u32>, numbers: &[u32]) {
    let pack = |number: &u32| {
        let number = *number.min(&(ENTRY_LIMIT - 1));
        u32::from_le_bytes(
            [number, number / BASE, number / BASE.pow(2), number / BASE.pow(3)].map(|rest| (rest % BASE) as u8 + 1),
        )
    };
    for chunk in numbers.chunks(ENTRIES_PER_STRING) {
        binary::push_with(words, Op::SourceExtension, |words| words.extend(chunk.iter().map(pack).chain([0])));
    }
}

/// The words that [`push_packed`] takes for this many numbers.
pub fn packed_words(count: usize) -> usize {
    count + 2 * count.div_ceil(ENTRIES_PER_STRING)
}

pub fn packed_offset(index: usize) -> usize {
    index + 1 + 2 * (index / ENTRIES_PER_STRING)
}

/// Whether `words` are just what [`push_packed`] gives for the `count` numbers in them.
pub fn is_well_packed(words: &[u32], count: usize) -> bool {
    let mut again = Vec::with_capacity(words.len());
    push_packed(&mut again, &(0..count).map(|index| unpack(words[packed_offset(index)])).collect::<Vec<_>>());
    again == words
}

pub fn checksum(words: &[u32]) -> u32 {
    crc32fast::hash(bytemuck::cast_slice(words)) % ENTRY_LIMIT
}
