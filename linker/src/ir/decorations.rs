//! Interned lists of decorations. They are part of a value's identity, deferred errors included.

use super::{Op, Pool, SourceRange, Traits};
use crate::binary;
use rspirv::spirv;
use std::ops::Index;

/// A decoration or member name: its opcode, and the words that follow its target.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decoration {
    pub op: Op,
    pub words: Box<[u32]>,
    /// What the words say, if they are a note to the linker.
    pub note: Option<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Note {
    /// The reason for an error that counts only if the value is reached.
    DeferredError(Box<str>),
    /// The file and range where the value was written, if they are legible.
    Location(Option<(Box<str>, SourceRange)>),
}

impl Decoration {
    pub fn new(kind: spirv::Decoration) -> Self {
        Self::with_words(Op::Decorate, &[kind as u32])
    }

    pub fn with_words(op: Op, words: &[u32]) -> Self {
        Self { op, words: words.into(), note: None }
    }

    /// The words are how an object stores it.
    pub fn deferred_error(reason: &str) -> Self {
        let mut words = vec![spirv::Decoration::UserTypeGOOGLE as u32];
        binary::push_string(&mut words, &format!("Z{reason}"));
        Self { op: Op::DecorateString, words: words.into(), note: Some(Note::DeferredError(reason.into())) }
    }

    /// Keeps passes from looking into a value. No output has it.
    pub fn opaque() -> Self {
        let mut words = vec![spirv::Decoration::UserTypeGOOGLE as u32];
        binary::push_string(&mut words, "L");
        Self { op: Op::DecorateString, words: words.into(), note: Some(Note::Location(None)) }
    }

    /// The kind and its arguments, for all but a member name.
    pub fn parts(&self) -> Option<(spirv::Decoration, &[u32])> {
        let skipped = match self.op {
            Op::Decorate | Op::DecorateString => 0,
            Op::MemberDecorate | Op::MemberDecorateString => 1,
            _ => return None,
        };
        let (&kind, args) = self.words.get(skipped..)?.split_first()?;
        Some((spirv::Decoration::from_u32(kind)?, args))
    }

    pub fn is(&self, kind: spirv::Decoration) -> bool {
        self.parts().is_some_and(|(own, _)| own == kind)
    }

    pub fn is_layout(&self) -> bool {
        use spirv::Decoration::{ArrayStride, ColMajor, MatrixStride, Offset, RowMajor};
        matches!(self.parts(), Some((Offset | ArrayStride | MatrixStride | RowMajor | ColMajor, _)))
    }

    pub fn error_reason(&self) -> Option<&str> {
        let Some(Note::DeferredError(reason)) = &self.note else { return None };
        Some(reason)
    }

    pub fn location(&self) -> Option<(&str, SourceRange)> {
        let Some(Note::Location(Some((file, range)))) = &self.note else { return None };
        Some((file, *range))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decorations(u32);

impl Decorations {
    pub const NONE: Self = Self(0);
}

impl Pool {
    pub fn decorations(&mut self, mut list: Vec<Decoration>) -> Decorations {
        if list.is_empty() {
            return Decorations::NONE;
        }
        list.sort();
        list.dedup();
        if let Some(number) = self.decorations.find(&list[..]) {
            return Decorations(number as u32);
        }
        let traits = list.iter().fold(Traits::NONE, |traits, decoration| match () {
            () if decoration.is_layout() => traits | Traits::LAYOUT,
            () if decoration.error_reason().is_some() => traits | Traits::DEFERRED_ERROR,
            () => traits,
        });
        Decorations(self.decorations.intern(list.into(), traits) as u32)
    }

    pub(super) fn traits_of(&self, decorations: Decorations) -> Traits {
        self.decorations.entry(decorations.0 as usize).1
    }

    pub fn without(&mut self, decorations: Decorations, unwanted: impl Fn(&Decoration) -> bool) -> Decorations {
        let kept = self[decorations].iter().filter(|decoration| !unwanted(decoration)).cloned().collect();
        self.decorations(kept)
    }

    /// The arguments of the first decoration of this kind.
    pub fn decoration(&self, decorations: Decorations, kind: spirv::Decoration) -> Option<&[u32]> {
        self[decorations].iter().filter_map(Decoration::parts).find(|&(own, _)| own == kind).map(|(_, args)| args)
    }

    pub fn all_decorations(&self) -> impl Iterator<Item = &Decoration> {
        (0..self.decorations.count()).flat_map(|number| &self.decorations[number])
    }
}

impl Index<Decorations> for Pool {
    type Output = [Decoration];

    fn index(&self, decorations: Decorations) -> &[Decoration] {
        &self.decorations[decorations.0 as usize]
    }
}
