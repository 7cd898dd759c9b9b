//! Source positions as the linker reads them, and the source text that it shows in errors.

use crate::context::Context;
use crate::module::{Id, MAX_STRING_BYTES, push, string_words};
use rspirv::spirv::{Op, SourceLanguage};
use rustc_span::{BytePos, Pos, SourceFile, Span, SpanData};
use std::sync::Arc;

/// Lines count from 1, and columns from 0, in display width.
#[derive(Clone, Copy, PartialEq)]
pub struct Location {
    pub file: Id,
    /// The first and last line, then the first and last column.
    pub range: [u32; 4],
}

impl Context<'_> {
    pub fn location(&mut self, span: Span) -> Option<Location> {
        // Code from a macro of another crate is shown where the macro was used.
        let span = span.source_callsite();
        if span.is_dummy() {
            return None;
        }
        if let Some(&known) = self.locations.get(&span) {
            return Some(known);
        }
        let SpanData { lo, hi, .. } = span.data();
        let [(line, column), (end_line, end_column)] =
            [lo, hi].map(|position| line_and_column(self.file_at(position), position));
        let file = self.file_at(lo).clone();
        let range = [line, end_line, column, end_column].map(|number| number as u32);
        let location = Location { file: self.source_file(&file), range };
        self.locations.insert(span, location);
        Some(location)
    }

    fn file_at(&mut self, position: BytePos) -> &Arc<SourceFile> {
        self.last_file.take_if(|file| !file.contains(position));
        self.last_file.get_or_insert_with(|| self.tcx.sess.source_map().lookup_source_file(position))
    }

    /// Tells the linker where a function was written.
    pub fn note_location(&mut self, id: Id, span: Span) {
        if let Some(Location { range: [line, end_line, column, end_column], .. }) = self.location(span) {
            let file = self.tcx.sess.source_map().lookup_source_file(span.source_callsite().lo());
            self.module.note(id, &format!("L{}:{line}:{column}-{end_line}:{end_column}", file_name(&file)));
        }
    }

    fn source_file(&mut self, file: &SourceFile) -> Id {
        if let Some(&id) = self.source_files.get(&file.start_pos) {
            return id;
        }
        let id = self.module.string(&file_name(file));
        self.source_files.insert(file.start_pos, id);
        // Another crate's object has its own text.
        let mut text = file.src.as_deref().map_or("", String::as_str);
        let (mut op, mut operands) = (Op::Source, &[SourceLanguage::Unknown as u32, 0, id][..]);
        while !text.is_empty() {
            let (chunk, rest) = text.split_at(text.floor_char_boundary(MAX_STRING_BYTES));
            push(&mut self.module.strings, op, &[operands, &string_words(chunk)]);
            (op, operands, text) = (Op::SourceContinued, &[], rest);
        }
        id
    }
}

/// rustc looks up the width of each character before the position. Most lines have only those of width 1.
fn line_and_column(file: &SourceFile, position: BytePos) -> (usize, usize) {
    let offset = file.relative_position(position);
    if let (Some(text), Some(line)) = (&file.src, file.lookup_line(offset))
        && let Some(before) = text.get(file.lines()[line].to_usize()..offset.to_usize())
        && before.bytes().all(|byte| matches!(byte, b' '..=b'~'))
    {
        return (line + 1, before.len());
    }
    let (line, _, column) = file.lookup_file_pos_with_col_display(position);
    (line, column)
}

fn file_name(file: &SourceFile) -> String {
    file.name.prefer_remapped_unconditionally().to_string()
}
