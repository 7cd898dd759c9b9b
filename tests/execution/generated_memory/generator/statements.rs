//! Statements: changes to memory, and the blocks and references that live across them.

use crate::scope::Scope;

/// Each changes the slice `all`. `#` is a `usize` that is not zero, and `@` is an element.
const CHANGES: [&str; 15] = [
    "all.reverse()",
    "all.fill(@)",
    "all.swap(0, # % all.len())",
    "all.rotate_left(# % all.len())",
    "all.copy_within(# % all.len().., 0)",
    "all.copy_within(..all.len() - # % all.len(), # % all.len())",
    "for it in all { it.stir(hash) }",
    "for it in all.iter_mut().rev().step_by(#) { *it = @ }",
    "for chunk in all.chunks_mut(#) { chunk[0] = chunk[chunk.len() - 1] }",
    "let (left, right) = all.split_at_mut(all.len() / 2); left.swap_with_slice(&mut right[..left.len()])",
    "let mut rest = all; while let [first, second, tail @ ..] = rest { core::mem::swap(first, second); rest = tail }",
    "hash = stir_from_end(all, hash)",
    "let cells = core::cell::Cell::from_mut(all).as_slice_of_cells(); for pair in cells.windows(2) { pair[0].swap(&pair[1]) }",
    "let range = all.as_mut_ptr_range(); let mut end = range.end; while end > range.start { unsafe { end = end.sub(1); (*end).stir(end.offset_from(range.start) as u32) } }",
    "for end in 1..all.len() { if all[end].digest() < all[0].digest() { all[..=end].rotate_right(1) } }",
];

impl Scope<'_> {
    pub fn statements(&mut self, count: usize, depth: usize) -> String {
        let statement = |scope: &mut Self| loop {
            if let Some(text) = scope.apart(|scope| scope.statement(depth)) {
                return text + "\n";
            }
        };
        (0..count).map(|_| statement(self)).collect()
    }

    fn statement(&mut self, depth: usize) -> Option<String> {
        let (ty, inner) = (self.any_type(), depth.saturating_sub(1));
        Some(match self.random.below(if depth == 0 { 15 } else { 21 }) {
            0..=3 => format!("hash = mix(hash, {});", self.observation()),
            4 | 5 => format!("{{ let new = {}; *{} = new; }}", self.value(&ty, 2), self.reference_mut(&ty, 2)?),
            6..=8 => {
                let (all, change) = (self.slice_mut(&ty, 2)?, self.random.pick(&CHANGES).replace('#', &self.count()));
                let new = self.value(&ty, 0);
                format!(
                    "{{ let all = {all}; {}; }}",
                    change.replace("(@)", &format!("({new})")).replace("= @", &format!("= {new}"))
                )
            }
            9 => {
                let (to, from) = (self.slice_mut(&ty, 2)?, self.slice(&ty, 2));
                format!(
                    "{{ let (to, from) = ({to}, {from}); let length = to.len().min(from.len()); to[..length].copy_from_slice(&from[..length]); }}"
                )
            }
            10 => format!("core::mem::swap({}, {});", self.reference_mut(&ty, 1)?, self.reference_mut(&ty, 1)?),
            11 => {
                let (value, offset) = (ty.plain().map(|_| self.value(&ty, 1))?, self.number());
                format!("unsafe {{ let new = {value}; write_at({}, {offset}, new); }}", self.bytes(true)?)
            }
            12 => {
                let (all, byte) = (ty.plain().and_then(|_| self.slice_mut(&ty, 2))?, self.number());
                format!("unsafe {{ let all = {all}; all.as_mut_ptr().write_bytes({byte} as u8, all.len()); }}")
            }
            13 => {
                let other = self.any_type();
                let (first, second) = (self.reference_mut(&ty, 1)?, self.reference_mut(&other, 1)?);
                format!("drop(Guard(either::<&mut dyn Digest>({}, {first}, {second}), hash));", self.condition())
            }
            14 => {
                let (first, second) = (self.reference_mut(&ty, 1)?, self.reference_mut(&ty, 1)?);
                format!(
                    "{{ let mut both = [{first}, {second}]; both.swap(0, {} as usize); both[0].stir(hash); *both[1] = *both[0]; }}",
                    self.condition()
                )
            }
            15 => format!(
                "if {} {{\n{}}} else {{\n{}}}",
                self.condition(),
                self.statements(1, inner),
                self.statements(1, inner)
            ),
            16 => format!("for _ in 0..{} {{\n{}}}", self.count(), self.statements(2, inner)),
            17 => {
                let (name, all) = (self.name("view"), self.slice_mut(&ty, 2)?);
                self.declare(format!("(*{name})"), ty, true, true);
                format!("{{ let {name} = {all};\n{}}}", self.statements(2, inner))
            }
            // A reference that each round of a loop replaces.
            18 | 19 => {
                let (name, is_slice) = (self.name("cursor"), self.random.one_in(2));
                let next = |scope: &mut Self| if is_slice { scope.slice(&ty, 2) } else { scope.reference(&ty, 2) };
                let first = next(self);
                self.declare(format!("(*{name})"), ty.clone(), is_slice, false);
                let (next, count) = (next(self), self.count());
                let seen = if is_slice { format!("digest_all({name})") } else { format!("{name}.digest()") };
                let body = self.statements(1, inner);
                format!(
                    "{{ let mut {name} = {first}; for _ in 0..={count} {{\n{body}hash = mix(hash, {seen}); {name} = {next}; }} }}"
                )
            }
            _ => {
                let (name, body) = (self.name("closure"), self.statements(2, inner));
                let call = self.random.pick(&["", " as &mut dyn FnMut(u32) -> u32"]);
                format!(
                    "{{ let mut {name} = |mut hash: u32| {{\n{body}hash }}; let call = &mut {name}{call}; hash = call(hash); hash = call(hash); }}"
                )
            }
        })
    }
}
