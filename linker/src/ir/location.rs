//! Source locations, which remember the calls that were inlined on the way to them.

use super::{Pool, Text};
use std::ops::Index;

/// Lines count from 1. Columns count from 0, in display width, as rustc gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceRange {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Unknown,
    Source(Text, SourceRange),
    /// `inner` lies in `callee`, which was inlined at `call`.
    Inlined {
        inner: Loc,
        callee: Text,
        call: Loc,
        frames: u8,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(u32);

impl Loc {
    pub const UNKNOWN: Self = Self(0);
    /// Frames beyond this many are forgotten, which bounds every walk over a location.
    pub const MAX_FRAMES: u8 = 64;

    /// Below [`Pool::location_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Pool {
    pub fn location_count(&self) -> usize {
        self.locations.count()
    }

    pub fn source_location(&mut self, file: Text, range: SourceRange) -> Loc {
        Loc(self.locations.intern(Location::Source(file, range), ()) as u32)
    }

    pub fn inlined_location(&mut self, inner: Loc, callee: Text, call: Loc) -> Loc {
        let count = |loc| if let Location::Inlined { frames, .. } = self[loc] { frames } else { 0 };
        let frames = 1 + count(inner) + count(call);
        if frames > Loc::MAX_FRAMES {
            return inner;
        }
        Loc(self.locations.intern(Location::Inlined { inner, callee, call, frames }, ()) as u32)
    }

    /// Where the instruction itself was written.
    pub fn innermost(&self, mut loc: Loc) -> Option<(Text, SourceRange)> {
        loop {
            match self[loc] {
                Location::Unknown => return None,
                Location::Source(file, range) => return Some((file, range)),
                Location::Inlined { inner, .. } => loc = inner,
            }
        }
    }

    /// Each function and the place in it, innermost first, for a location inside `function`.
    pub fn frames<'a>(&'a self, loc: Loc, function: &'a str) -> Vec<(&'a str, Loc)> {
        match self[loc] {
            Location::Inlined { inner, callee, call, .. } => {
                [self.frames(inner, &self[callee]), self.frames(call, function)].concat()
            }
            _ => vec![(function, loc)],
        }
    }
}

impl Index<Loc> for Pool {
    type Output = Location;

    fn index(&self, loc: Loc) -> &Location {
        &self.locations[loc.index()]
    }
}
