//! Decodes the front end's notes, so that no pass knows how they are spelled.
//!
//! A note is a `UserTypeGOOGLE` decoration whose text is `Z` and the reason for a deferred error, or `L` and a location.

use crate::binary;
use crate::ir::{Decoration, Note, SourceRange};
use rspirv::spirv;

pub(super) fn decode(decoration: &Decoration) -> Option<Note> {
    let (spirv::Decoration::UserTypeGOOGLE, words) = decoration.parts()? else { return None };
    match binary::string(words).ok()?.0.split_at_checked(1)? {
        ("Z", reason) => Some(Note::DeferredError(reason.into())),
        ("L", location) => Some(Note::Location(parse_location(location))),
        _ => None,
    }
}

/// Splits `FILE:LINE:COLUMN-LINE:COLUMN`.
fn parse_location(text: &str) -> Option<(Box<str>, SourceRange)> {
    let (start, end) = text.rsplit_once('-')?;
    let (end_line, end_column) = end.split_once(':')?;
    let mut parts = start.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let range = SourceRange { line, column, end_line: end_line.parse().ok()?, end_column: end_column.parse().ok()? };
    Some((parts.next()?.into(), range))
}
