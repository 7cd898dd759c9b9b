//! Counts a crate's `rust_gpu::spirv_v*` attributes in its metadata, which spares most crates a second rustc.
//!
//! rustc writes a symbol's text once, and after that its offset. An attribute's path is two symbols in a row.

use crate::varint;

/// The encoding is rustc's own affair, so another version's is not trusted.
const KNOWN_RUSTC: &[u8] = b"rustc 1.96.";
const HEADER_BYTES: usize = 64;
const TAG_TEXT: u8 = 0;
const TAG_OFFSET: u8 = 1;

/// Never fewer than the crate's entry points. Other items have such attributes too.
pub fn most_entry_points(metadata: &[u8]) -> Option<usize> {
    find(metadata.get(..HEADER_BYTES)?, KNOWN_RUSTC).next()?;
    // A symbol's text follows its tag and its length, and its offset is that of the length.
    let references = |prefix| -> Vec<_> {
        let lengths = find(metadata, prefix).filter_map(|text| text.checked_sub(1).filter(|&length| length > 0));
        let offsets = lengths.filter(|length| metadata[length - 1] == TAG_TEXT);
        offsets.map(|offset| [vec![TAG_OFFSET], varint::encode(offset)].concat()).collect()
    };
    let (tools, names) = (references(b"rust_gpu"), references(b"spirv_v"));
    let paths = tools.iter().flat_map(|tool| names.iter().map(move |name| [&tool[..], name].concat()));
    let repeated: usize = paths.map(|path| find(metadata, &path).count()).sum();
    // The first use of a name may hold its text instead.
    Some(repeated + if tools.is_empty() { 0 } else { names.len() })
}

fn find(bytes: &[u8], part: &[u8]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).filter(move |&start| bytes[start] == part[0] && bytes[start..].starts_with(part))
}

#[test]
fn counts_the_first_attribute_and_those_that_refer_to_it() {
    let header = |version: &str| format!("{version:200}").into_bytes();
    let attributes = b"\x00\x08rust_gpu\xc1\x00\x0bspirv_v0_10\xc1 \x01\xc9\x01\x01\xd4\x01 \x01\xd4\x01";
    assert_eq!(most_entry_points(&[&header("rustc 1.96.0")[..], attributes].concat()), Some(2));
    assert_eq!(most_entry_points(&header("rustc 1.96.0")), Some(0));
    assert_eq!(most_entry_points(&[&header("rustc 1.97.0")[..], attributes].concat()), None);
}
