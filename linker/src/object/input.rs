//! One input file, raw or an object: mapped, with its front read and its body left for later.

use super::format::{self, Metadata, PAGE_WORDS};
use super::index;
use crate::binary::{self, FRONT_END_SET_PREFIX, HEADER_WORDS, MAGIC, Malformed, Words};
use crate::diagnostic::Diagnostic;
use crate::ir::Op;
use crate::limits;
use memmap2::Mmap;
use rspirv::spirv::Capability;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The versions of the front end whose own instructions are known to mean what the reader assumes.
const FRONT_END_VERSIONS: [&str; 2] = ["0_10_0.", "0_11_0."];
/// An object of at most this many pages is checked whole when it is opened.
const EAGER_PAGES: usize = 16;

enum Storage {
    Mapped(Mmap),
    Owned(Vec<u32>),
}

enum Entries {
    Scanned(Vec<u32>),
    Stored { checksums: usize, start: usize, checked_pages: Vec<AtomicBool> },
}

pub struct Input {
    pub path: PathBuf,
    storage: Storage,
    entries: Entries,
    /// The offset of what follows the front and, in an object, the index.
    body: usize,
    pub metadata: Metadata,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    /// The offsets of instruction sets, entry points and execution modes.
    front: Vec<usize>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let file = std::fs::File::open(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        if file.metadata().is_ok_and(|found| found.len() > limits::INPUT_BYTES) {
            return Err(Diagnostic::unreadable(
                path,
                format!("its size passes the limit of {} MiB", limits::INPUT_BYTES >> 20),
            ));
        }
        // SAFETY: like any linker, this one relies on its inputs not changing while it runs.
        let map = unsafe { Mmap::map(&file) }.map_err(|error| Diagnostic::unreadable(path, error))?;
        let storage = match words_of(&map).map_err(|cause| Diagnostic::unreadable(path, cause))? {
            Some(swapped) => Storage::Owned(swapped),
            None => Storage::Mapped(map),
        };
        Self::new(path, storage)
    }

    #[cfg(any(test, fuzzing))]
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let swapped = words_of(bytes).map_err(|cause| Diagnostic::unreadable(name.as_ref(), cause))?;
        let words = swapped.unwrap_or_else(|| bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned).collect());
        Self::from_words(name, words)
    }

    /// Needs a whole header.
    pub fn from_words(name: &str, words: Vec<u32>) -> Result<Self, Diagnostic> {
        Self::new(name.as_ref(), Storage::Owned(words))
    }

    fn new(path: &Path, storage: Storage) -> Result<Self, Diagnostic> {
        let mut input = Self {
            path: path.into(),
            storage,
            entries: Entries::Scanned(Vec::new()),
            body: HEADER_WORDS,
            metadata: Metadata::default(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
            front: Vec::new(),
        };
        input.read_front().and_then(|()| input.read_index()).map_err(|cause| Diagnostic::unreadable(path, cause))?;
        Ok(input)
    }

    pub fn words(&self) -> &[u32] {
        self.storage.words()
    }

    pub fn bound(&self) -> u32 {
        self.words()[3]
    }

    pub fn is_object(&self) -> bool {
        matches!(self.entries, Entries::Stored { .. })
    }

    /// The crate, as errors name it.
    pub fn describe(&self) -> String {
        let identity = &self.metadata.identity;
        match &identity.label {
            _ if identity.crate_name.is_empty() => format!("`{}`", self.path.display()),
            Some(label) => format!("crate `{}` ({label})", identity.crate_name),
            None => format!("crate `{}`", identity.crate_name),
        }
    }

    fn read_front(&mut self) -> Result<(), Malformed> {
        let words = self.storage.words();
        if words[3] > limits::ID_BOUND {
            return Err(format!("its id bound, {}, passes the limit of {}", words[3], limits::ID_BOUND));
        }
        while self.body < words.len() {
            let inst = Words::at(words, self.body)?;
            match Op::from_u32(inst.opcode()) {
                Some(Op::Capability) => {
                    let number = inst.operand(0)?;
                    self.capabilities
                        .push(Capability::from_u32(number).ok_or(format!("capability {number} is unknown"))?);
                }
                Some(Op::Extension) => self.extensions.push(inst.string_at(0)?.into()),
                Some(Op::MemoryModel) => {}
                Some(Op::ExtInstImport | Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId) => {
                    self.front.push(self.body);
                }
                _ => break,
            }
            self.body += inst.length();
        }
        Ok(())
    }

    fn read_index(&mut self) -> Result<(), Malformed> {
        let first = Words::at(self.words(), self.body).ok().filter(|inst| inst.is(Op::SourceExtension));
        match first.and_then(|inst| Some((inst.length(), inst.string_at(0).ok()?.strip_prefix(format::SIGNATURE)?))) {
            Some((length, version))
                if version.parse().is_ok_and(|version| (1..=format::VERSION).contains(&version)) =>
            {
                self.read_stored_index(self.body + length)
            }
            Some((_, version)) => Err(format!(
                "it has object format {version}, and this linker reads formats up to {}; rebuild it with this linker",
                format::VERSION
            )),
            None => self.scan_index(),
        }
    }

    fn scan_index(&mut self) -> Result<(), Malformed> {
        let scan = index::scan(self.raw_body(), self.bound())?;
        if scan.has_strays {
            self.storage = Storage::Owned(index::hoist(self.words()));
            (self.body, self.front, self.capabilities, self.extensions) = (HEADER_WORDS, vec![], vec![], vec![]);
            return self.read_front().and_then(|()| self.scan_index());
        }
        let sets = self.front(Op::ExtInstImport).filter_map(|inst| inst.string_at(1).ok());
        let front_end = sets.filter_map(|name| name.strip_prefix(FRONT_END_SET_PREFIX)).last().map(String::from);
        if let Some(version) = &front_end
            && !FRONT_END_VERSIONS.iter().any(|known| version.starts_with(known))
        {
            return Err(format!("it comes from front end {version}, which this linker does not know"));
        }
        self.metadata = Metadata {
            front_end,
            raw_bytes: 4 * self.words().len(),
            raw_functions: scan.function_count,
            tables: scan.tables,
            ..Metadata::default()
        };
        self.entries = Entries::Scanned(scan.entries);
        Ok(())
    }

    fn read_stored_index(&mut self, offset: usize) -> Result<(), Malformed> {
        let words = self.storage.words();
        let json = Words::at(words, offset)?;
        let checksums = offset + json.length();
        let expected = words.get(checksums + format::packed_offset(0)).ok_or("it is truncated")?;
        if format::checksum(&words[..checksums]) != format::unpack(*expected) && !cfg!(fuzzing) {
            return Err("it is corrupted: its header does not match its checksum".into());
        }
        self.metadata =
            serde_json::from_str(json.string_at(0)?).map_err(|error| format!("it is corrupted: {error}"))?;
        let Metadata { index_entries, body_words, .. } = self.metadata;
        if index_entries.max(body_words) > words.len() {
            return Err("it is truncated".into());
        }
        let paged_words = format::packed_words(index_entries) + body_words;
        let pages = paged_words.div_ceil(PAGE_WORDS);
        let start = checksums + format::packed_words(1 + pages);
        match words.len().cmp(&(start + paged_words)) {
            std::cmp::Ordering::Less => return Err("it is truncated".into()),
            std::cmp::Ordering::Greater => return Err("it is corrupted: data follows its end".into()),
            std::cmp::Ordering::Equal => {}
        }
        if !format::is_well_packed(&words[checksums..start], 1 + pages) {
            return Err("it is corrupted: its checksums are malformed".into());
        }
        self.body = words.len() - body_words;
        self.entries = Entries::Stored { checksums, start, checked_pages: (0..pages).map(|_| false.into()).collect() };
        if pages <= EAGER_PAGES { self.check_all() } else { Ok(()) }
    }

    pub fn check_all(&self) -> Result<(), Malformed> {
        self.check(0..self.words().len())
    }

    fn check(&self, range: Range<usize>) -> Result<(), Malformed> {
        let Entries::Stored { checksums, start, checked_pages } = &self.entries else { return Ok(()) };
        let pages =
            range.start.saturating_sub(*start) / PAGE_WORDS..range.end.saturating_sub(*start).div_ceil(PAGE_WORDS);
        for page in pages.filter(|&page| checked_pages.get(page).is_some_and(|checked| !checked.load(Relaxed))) {
            let words = &self.words()[start + page * PAGE_WORDS..];
            let expected = format::unpack(self.words()[checksums + format::packed_offset(1 + page)]);
            if format::checksum(&words[..words.len().min(PAGE_WORDS)]) != expected && !cfg!(fuzzing) {
                return Err("it is corrupted: its contents do not match their checksum".into());
            }
            checked_pages[page].store(true, Relaxed);
        }
        Ok(())
    }

    pub fn front(&self, op: Op) -> impl Iterator<Item = Words<'_>> {
        self.front.iter().filter_map(|&offset| Words::at(self.words(), offset).ok()).filter(move |inst| inst.is(op))
    }

    /// The body, unchecked.
    pub fn raw_body(&self) -> &[u32] {
        &self.words()[self.body..]
    }

    pub fn instruction(&self, offset: usize) -> Result<Words<'_>, Malformed> {
        let start = self.body + offset;
        let inst = Words::at(self.words(), start);
        self.check(start..start + inst.as_ref().map_or(1, |inst| inst.length()))?;
        inst
    }

    pub fn entry(&self, table: &Range<usize>, index: usize) -> Result<u32, Malformed> {
        let outside = || "it is corrupted: its index points outside a table".to_string();
        if index >= table.len() {
            return Err(outside());
        }
        match &self.entries {
            Entries::Scanned(entries) => Ok(entries[table.start + index]),
            Entries::Stored { .. } if table.end > self.metadata.index_entries => Err(outside()),
            Entries::Stored { start, .. } => {
                let offset = start + format::packed_offset(table.start + index);
                self.check(offset..offset + 1)?;
                Ok(format::unpack(self.words()[offset]))
            }
        }
    }

    /// The offset of the global or function with this id.
    pub fn definition(&self, id: u32) -> Result<Option<usize>, Malformed> {
        let table = &self.metadata.tables.definitions;
        if id as usize >= table.len() {
            return Ok(None);
        }
        Ok((self.entry(table, id as usize)? as usize).checked_sub(1))
    }

    /// The pairs of a sorted table whose keys lie between `first` and `last`.
    fn pairs(&self, table: &Range<usize>, first: u32, last: u32) -> Result<Vec<(u32, u32)>, Malformed> {
        let (mut low, mut high) = (0, table.len() / 2);
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(table, 2 * middle)? < first { low = middle + 1 } else { high = middle }
        }
        let mut pairs = Vec::new();
        for pair in low..table.len() / 2 {
            let key = self.entry(table, 2 * pair)?;
            if key > last {
                break;
            }
            pairs.push((key, self.entry(table, 2 * pair + 1)?));
        }
        Ok(pairs)
    }

    /// The names and decorations of the ids from `first` to `last`, by target.
    pub fn annotations(&self, first: u32, last: u32) -> Result<Vec<(u32, Words<'_>)>, Malformed> {
        let pairs = self.pairs(&self.metadata.tables.annotations, first, last)?;
        pairs.into_iter().map(|(target, offset)| Ok((target, self.instruction(offset as usize)?))).collect()
    }

    /// A function's symbol, and whether it is an import.
    pub fn linkage(&self, id: u32) -> Result<Option<(&str, bool)>, Malformed> {
        self.annotations(id, id)?.into_iter().find_map(|(_, inst)| index::linkage(inst).transpose()).transpose()
    }

    /// The exported functions' ids, in the order of their symbols' hashes.
    pub fn exports(&self) -> Result<Vec<u32>, Malformed> {
        Ok(self.pairs(&self.metadata.tables.exports, 0, u32::MAX)?.into_iter().map(|(_, id)| id).collect())
    }

    pub fn find_export(&self, symbol: &str, hash: u32) -> Result<Option<u32>, Malformed> {
        for (_, id) in self.pairs(&self.metadata.tables.exports, hash, hash)? {
            if self.linkage(id)? == Some((symbol, false)) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}

impl Storage {
    fn words(&self) -> &[u32] {
        match self {
            Self::Mapped(map) => bytemuck::cast_slice(map),
            Self::Owned(words) => words,
        }
    }
}

/// Checks that `bytes` look like SPIR-V. Returns a copy if they are in the other byte order.
fn words_of(bytes: &[u8]) -> Result<Option<Vec<u32>>, Malformed> {
    let swapped = bytes.starts_with(&MAGIC.swap_bytes().to_ne_bytes());
    if bytes.is_empty() {
        Err("it is empty".into())
    } else if bytes.starts_with(b"!<arch>\n") {
        Err("it is an rlib or another archive, not SPIR-V; use the file that rustc's `--emit=obj` writes".into())
    } else if !swapped && !bytes.starts_with(&MAGIC.to_ne_bytes()) {
        let is_text = bytes.iter().take(256).all(|&byte| byte >= b' ' || byte.is_ascii_whitespace());
        Err(if is_text { "it is a text file, not a SPIR-V binary" } else { "it is not SPIR-V" }.into())
    } else if !bytes.len().is_multiple_of(4) || bytes.len() <= 4 * HEADER_WORDS {
        Err("it is truncated".into())
    } else {
        let swap = |word| bytemuck::pod_read_unaligned::<u32>(word).swap_bytes();
        Ok(swapped.then(|| bytes.chunks_exact(4).map(swap).collect()))
    }
}

/// The text of each source file that a raw module embeds, by name.
pub fn embedded_sources(input: &Input) -> Result<Vec<(&str, Vec<u8>)>, Malformed> {
    let mut sources: Vec<(&str, Vec<u8>)> = Vec::new();
    for (_, inst) in binary::instructions(input.raw_body(), 0).take_while(|(_, inst)| !inst.is(Op::Function)) {
        if inst.is(Op::Source) && inst.length() > 4 {
            let name = input.definition(inst.operand(2)?)?.ok_or("a source file has no name")?;
            sources.push((input.instruction(name)?.string_at(1)?, binary::string_bytes(inst.operands_from(3))?.into()));
        } else if let (true, Some((_, text))) = (inst.is(Op::SourceContinued), sources.last_mut()) {
            text.extend(binary::string_bytes(inst.operands())?);
        }
    }
    Ok(sources)
}
