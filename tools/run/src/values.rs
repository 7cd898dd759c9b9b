//! The contents of a buffer as text: `u32 1 2 3  f32 0.5 0*64  # a comment`.
//!
//! A type's name applies to the numbers after it, `VALUE*N` repeats, and `_` is an element whose
//! value does not matter, such as padding. Numbers are packed, little-endian.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};

const SHOWN_DIFFERENCES: usize = 8;
const PER_LINE: usize = 8;
const MAX_ELEMENTS: usize = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    kind: Kind,
    bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
struct Element {
    scalar: Scalar,
    bits: Option<u64>,
    line: u32,
}

pub struct Values {
    elements: Vec<Element>,
    /// Each line's comment, which a report repeats.
    comments: Vec<String>,
}

impl Scalar {
    pub const U8: Self = Self { kind: Kind::Unsigned, bytes: 1 };
    pub const U32: Self = Self { kind: Kind::Unsigned, bytes: 4 };

    pub fn named(name: &str) -> Option<Self> {
        let kind = match name {
            "u8" | "u16" | "u32" | "u64" => Kind::Unsigned,
            "i8" | "i16" | "i32" | "i64" => Kind::Signed,
            "f32" | "f64" => Kind::Float,
            _ => return None,
        };
        Some(Self { kind, bytes: name[1..].parse::<u8>().ok()? / 8 })
    }

    fn name(self) -> String {
        let letter = match self.kind {
            Kind::Unsigned => 'u',
            Kind::Signed => 'i',
            Kind::Float => 'f',
        };
        format!("{letter}{}", self.bytes * 8)
    }

    fn unused_bits(self) -> u8 {
        64 - self.bytes * 8
    }

    fn parse(self, text: &str) -> Option<u64> {
        let mask = u64::MAX >> self.unused_bits();
        if let Some(digits) = text.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= mask);
        }
        match (self.kind, self.bytes) {
            (Kind::Unsigned, _) => text.parse().ok().filter(|&value| value <= mask),
            (Kind::Signed, _) => {
                let value: i64 = text.parse().ok()?;
                Some(value as u64 & mask).filter(|&bits| self.signed(bits) == value)
            }
            (Kind::Float, 4) => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            (Kind::Float, _) => text.parse().ok().map(f64::to_bits),
        }
    }

    fn signed(self, bits: u64) -> i64 {
        (bits << self.unused_bits()) as i64 >> self.unused_bits()
    }

    fn float(self, bits: u64) -> f64 {
        if self.bytes == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    fn show(self, bits: u64) -> String {
        match (self.kind, self.bytes) {
            (Kind::Unsigned, _) => bits.to_string(),
            (Kind::Signed, _) => self.signed(bits).to_string(),
            (Kind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (Kind::Float, _) => format!("{:?}", f64::from_bits(bits)),
        }
    }

    /// The tolerance is absolute up to 1, and relative beyond.
    fn agrees(self, expected: u64, actual: u64, tolerance: f64) -> bool {
        if expected == actual || self.kind != Kind::Float {
            return expected == actual;
        }
        let (expected, actual) = (self.float(expected), self.float(actual));
        expected.is_nan() && actual.is_nan()
            || expected.is_finite() && (expected - actual).abs() <= tolerance * expected.abs().max(1.0)
    }

    /// Takes one number off the front of `bytes`.
    fn take(self, bytes: &mut &[u8]) -> Option<u64> {
        Some(bytes.split_off(..self.bytes.into())?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}

impl Values {
    /// `scalar` is the type of any numbers before the first type's name.
    pub fn parse(text: &str, mut scalar: Option<Scalar>) -> Result<Self> {
        let mut this = Self { elements: Vec::new(), comments: Vec::new() };
        for (line, text) in (0..).zip(text.lines()) {
            let (text, comment) = text.split_once('#').unwrap_or((text, ""));
            this.comments.push(comment.trim().to_owned());
            for word in text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()) {
                match Scalar::named(word) {
                    Some(named) => scalar = Some(named),
                    None => this.push(word, scalar, line).with_context(|| format!("line {}", line + 1))?,
                }
            }
        }
        Ok(this)
    }

    fn push(&mut self, word: &str, scalar: Option<Scalar>, line: u32) -> Result<()> {
        let Some(scalar) = scalar else { bail!("`{word}` has no type: put one before it, such as `u32` or `f32`") };
        let (value, count) = word.split_once('*').unwrap_or((word, "1"));
        let count: usize = count.parse().with_context(|| format!("`{count}` is not a number of repeats"))?;
        let bits = match value {
            "_" => None,
            _ => Some(scalar.parse(value).with_context(|| format!("`{value}` is not of type {}", scalar.name()))?),
        };
        ensure!(count <= MAX_ELEMENTS - self.elements.len(), "there are more than {MAX_ELEMENTS} elements");
        self.elements.extend(std::iter::repeat_n(Element { scalar, bits, line }, count));
        Ok(())
    }

    /// Reads `bytes` as numbers of one type, and what is left over as `u8`.
    pub fn from_bytes(mut bytes: &[u8], scalar: Scalar) -> Self {
        let mut elements = Vec::new();
        for scalar in [scalar, Scalar::U8] {
            while let Some(bits) = scalar.take(&mut bytes) {
                elements.push(Element { scalar, bits: Some(bits), line: 0 });
            }
        }
        Self { elements, comments: vec![String::new()] }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for element in &self.elements {
            bytes.extend(&element.bits.unwrap_or(0).to_le_bytes()[..element.scalar.bytes.into()]);
        }
        bytes
    }

    fn byte_count(&self) -> usize {
        self.elements.iter().map(|element| usize::from(element.scalar.bytes)).sum()
    }

    /// Reports the first elements of `actual` that differ from these.
    pub fn compare(&self, mut actual: &[u8], tolerance: f64) -> Option<String> {
        if actual.len() != self.byte_count() {
            return Some(format!("expected {} bytes, but the buffer has {}", self.byte_count(), actual.len()));
        }
        let (mut count, mut shown) = (0, String::new());
        for (index, &Element { scalar, bits, line }) in self.elements.iter().enumerate() {
            let actual = scalar.take(&mut actual)?;
            let Some(expected) = bits.filter(|&expected| !scalar.agrees(expected, actual, tolerance)) else { continue };
            count += 1;
            if count <= SHOWN_DIFFERENCES {
                let _ = write!(shown, "\n  [{index}]: expected {}, got {}", scalar.show(expected), scalar.show(actual));
                let comment = &self.comments[line as usize];
                if !comment.is_empty() {
                    let _ = write!(shown, "  # {comment}");
                }
            }
        }
        (count > 0).then(|| format!("{count} of {} elements differ{shown}", self.elements.len()))
    }

    /// The text of `actual`. If it is as long as these values, it keeps their types, lines, comments
    /// and `_`s. If not, it all has their first type, or else `scalar`.
    pub fn updated(&self, mut actual: &[u8], scalar: Scalar) -> String {
        if actual.len() != self.byte_count() {
            let scalar = self.elements.first().map_or(scalar, |element| element.scalar);
            let mut fresh = Self::from_bytes(actual, scalar);
            for (index, element) in fresh.elements.iter_mut().enumerate() {
                element.line = (index / PER_LINE) as u32;
            }
            fresh.comments = vec![String::new(); fresh.elements.len().div_ceil(PER_LINE)];
            return fresh.updated(actual, scalar);
        }
        let mut lines = vec![Vec::new(); self.comments.len()];
        let mut current = None;
        for &Element { scalar, bits, line } in &self.elements {
            let words = &mut lines[line as usize];
            if current.replace(scalar) != Some(scalar) {
                words.push(scalar.name());
            }
            words.push(bits.and(scalar.take(&mut actual)).map_or("_".to_owned(), |bits| scalar.show(bits)));
        }
        let mut text = String::new();
        for (mut words, comment) in lines.into_iter().zip(&self.comments) {
            words.extend((!comment.is_empty()).then(|| format!("# {comment}")));
            let _ = writeln!(text, "{}", words.join(" "));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::{Scalar, Values};

    fn parse(text: &str) -> Values {
        Values::parse(text, None).unwrap()
    }

    fn compare(expected: &str, actual: &str, tolerance: f64) -> Option<String> {
        parse(expected).compare(&parse(actual).to_bytes(), tolerance)
    }

    #[test]
    fn types_repeats_and_padding_are_packed() {
        let bytes = parse("u8 1*2, _ i16 -2 # 9 9\r\nu32 0x01020304 f32 1").to_bytes();
        assert_eq!(bytes, [1, 1, 0, 0xfe, 0xff, 4, 3, 2, 1, 0, 0, 0x80, 0x3f]);
    }

    #[test]
    fn mistakes_name_their_line() {
        for (text, error) in [
            ("1", "line 1: `1` has no type"),
            ("u8 1\n256", "line 2: `256` is not of type u8"),
            ("i8 128", "line 1: `128` is not of type i8"),
            ("u32 -1", "line 1: `-1` is not of type u32"),
            ("u32 1*x", "line 1: `x` is not a number of repeats"),
            ("u32 0*99999999999", "line 1: there are more than"),
        ] {
            let actual = format!("{:#}", Values::parse(text, None).err().unwrap());
            assert!(actual.starts_with(error), "{actual}");
        }
    }

    #[test]
    fn a_report_shows_index_values_and_comment() {
        assert_eq!(
            compare("i32 1 _\n-3 # the sum", "i32 1 2 -4", 9.0).unwrap(),
            "1 of 3 elements differ\n  [2]: expected -3, got -4  # the sum"
        );
        assert_eq!(compare("u32 1", "u32 1 2", 0.0).unwrap(), "expected 4 bytes, but the buffer has 8");
    }

    #[test]
    fn floats_agree_within_the_tolerance() {
        assert_eq!(compare("f32 0 1000 NaN inf 0", "f32 0.009 1009 -NaN inf -0", 0.01), None);
        for (expected, actual) in [("0", "0.02"), ("1000", "1011"), ("1", "NaN"), ("NaN", "1"), ("inf", "1")] {
            assert!(compare(&format!("f32 {expected}"), &format!("f32 {actual}"), 0.01).is_some());
        }
    }

    #[test]
    fn an_update_keeps_the_layout_where_it_can() {
        let actual = parse("u32 7 8 f32 0.5").to_bytes();
        assert_eq!(
            parse("# top\nu32 0 _ # pair\nf32 0").updated(&actual, Scalar::U8),
            "# top\nu32 7 _ # pair\nf32 0.5\n"
        );
        assert_eq!(parse("").updated(&actual[..9], Scalar::U32), "u32 7 8 u8 0\n");
    }
}
