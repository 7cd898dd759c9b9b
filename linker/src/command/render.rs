//! Prints errors as rustc does: for people, or as one JSON object a line.

use crate::diagnostic::{Diagnostic, Errors, Note, Span};
use crate::object::sources::Sources;
use crate::options::ErrorFormat;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthChar;

/// More would bury the first.
const MAX_SHOWN: usize = 20;

pub fn render(errors: &Errors, sources: &Sources, format: ErrorFormat, hint: Option<&str>) -> String {
    if format == ErrorFormat::Json {
        return errors.0.iter().map(|error| format!("{}\n", for_tools(error, sources))).collect();
    }
    let mut text: String = errors.0.iter().take(MAX_SHOWN).map(|error| for_people(error, sources)).collect();
    if errors.0.len() > MAX_SHOWN {
        text += &format!("note: {} more errors are not shown\n", errors.0.len() - MAX_SHOWN);
    }
    text.extend(hint.map(|hint| format!("help: {hint}\n")));
    text
}

fn source_line<'a>(sources: &'a Sources, file: &str, number: u32) -> Option<&'a str> {
    sources.text(file)?.lines().nth((number as usize).checked_sub(1)?)
}

/// rustc counts a tab as four columns, and any other character by its width.
fn byte_offset(line: &str, column: u32) -> usize {
    let mut width = 0;
    let reached = line.char_indices().find(|&(_, character)| {
        width += if character == '\t' { 4 } else { character.width().unwrap_or(1) };
        width > column as usize
    });
    reached.map_or(line.len(), |(offset, _)| offset)
}

/// Shows a span's first line.
fn with_span<'a>(group: Group<'a>, Span { file, range }: &'a Span, sources: &'a Sources) -> Group<'a> {
    let Some(line) = source_line(sources, file, range.line) else {
        return group.element(Origin::path(file).line(range.line as usize).char_column(range.column as usize + 1));
    };
    let start = byte_offset(line, range.column);
    let end = if range.end_line == range.line { byte_offset(line, range.end_column) } else { line.len() };
    let snippet = Snippet::source(line).line_start(range.line as usize).path(file);
    group.element(snippet.annotation(AnnotationKind::Primary.span(start..end.max(start))))
}

fn for_people(error: &Diagnostic, sources: &Sources) -> String {
    let mut lines = error.message.lines();
    let level = if error.is_warning { Level::WARNING } else { Level::ERROR };
    let mut group = Group::with_title(level.primary_title(lines.next().unwrap_or_default()));
    if let Some(span) = &error.span {
        group = with_span(group, span, sources);
    }
    group = group.elements(lines.map(|line| Level::NOTE.message(line.trim())));
    let mut groups = Vec::new();
    for note in &error.notes {
        let level = if note.is_help { Level::HELP } else { Level::NOTE };
        group = match &note.span {
            None => group.element(level.message(&note.message)),
            Some(span) => {
                groups.push(group);
                with_span(Group::with_title(level.secondary_title(&note.message)), span, sources)
            }
        };
    }
    groups.push(group);
    Renderer::plain().render(&groups) + "\n\n"
}

fn for_tools(error: &Diagnostic, sources: &Sources) -> Value {
    let describe = |Span { file, range }: &Span| {
        // Columns count characters from 1, where the source is at hand.
        let column = |line, column| {
            let characters = |text: &str| text[..byte_offset(text, column)].chars().count();
            1 + source_line(sources, file, line).map_or(column as usize, characters)
        };
        json!({
            "file_name": file,
            "line_start": range.line,
            "line_end": range.end_line,
            "column_start": column(range.line, range.column),
            "column_end": column(range.end_line, range.end_column),
            "is_primary": true,
        })
    };
    let child = |note: &Note| {
        json!({
            "level": if note.is_help { "help" } else { "note" },
            "message": note.message,
            "spans": note.span.iter().map(describe).collect::<Value>(),
            "children": [],
        })
    };
    json!({
        "$message_type": "diagnostic",
        "level": if error.is_warning { "warning" } else { "error" },
        "message": error.message,
        "spans": error.span.iter().map(describe).collect::<Value>(),
        "children": error.notes.iter().map(child).collect::<Value>(),
        "rendered": for_people(error, sources),
    })
}
