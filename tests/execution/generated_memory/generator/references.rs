//! Expressions for references and slices. A mutable one needs a variable that is free, so there may be none.

use crate::scope::Scope;
use crate::types::{Type, list};

impl Scope<'_> {
    fn new_static(&mut self, ty: &Type) -> String {
        let (name, keyword) = (self.name("TABLE"), self.random.pick(&["static", "const"]));
        self.items += &format!("{keyword} {name}: {ty} = {};\n", ty.constant(self.random));
        name
    }

    /// A type in use whose values can be seen as several of `ty`.
    fn wider(&mut self, ty: &Type) -> Option<Type> {
        let (size, alignment) = ty.plain()?;
        let fits =
            |other: &&Type| *other != ty && other.plain().is_some_and(|it| it.0 % size == 0 && it.1 >= alignment);
        let all: Vec<_> = self.types.iter().filter(fits).cloned().collect();
        // Its alignment differs between the targets.
        (!all.is_empty() && size < 16).then(|| self.random.pick(&all))
    }

    /// One of two references, by a branch, a call, an array or an enum.
    fn choose(&mut self, first: String, second: String) -> String {
        let condition = self.condition();
        match self.random.below(6) {
            0 | 1 => format!("(if {condition} {{ {first} }} else {{ {second} }})"),
            2 => format!("either({condition}, {first}, {second})"),
            3 => format!("[{first}, {second}].into_iter().nth({condition} as usize).unwrap()"),
            4 => format!("{condition}.then_some({first}).unwrap_or({second})"),
            _ => format!(
                "(match either({condition}, Ok((7u8, {first})), Err({second})) {{ Ok((_, it)) | Err(it) => it }})"
            ),
        }
    }

    pub fn slice(&mut self, ty: &Type, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match if depth == 0 { 0 } else { self.random.below(11) } {
            1 | 2 => format!("part({}, {}, {})", self.slice(ty, inner), self.number(), self.number()),
            3 | 4 => {
                let [first, second] = [(); 2].map(|()| self.slice(ty, inner));
                self.choose(first, second)
            }
            5 => format!("[{}][{} as usize % 3]", list(0..3, |_| self.slice(ty, inner)), self.number()),
            6 => format!("core::slice::from_ref({})", self.reference(ty, inner)),
            7 | 8 if let Some(wide) = self.wider(ty) => {
                format!("(unsafe {{ cast::<{wide}, {ty}> ({}) }})", self.slice(&wide, inner))
            }
            9 if let Some(rows) = self.rows_of(ty) => format!("{}.as_flattened()", self.slice(&rows, inner)),
            _ if !self.random.one_in(6)
                && let Some(place) = self.place(ty, true, false) =>
            {
                format!("(&{place} as &[{ty}])")
            }
            _ => {
                let array = Type::Array(ty.clone().into(), 1 + self.random.below(5));
                format!("(const {{ &{} }} as &[{ty}])", self.new_static(&array))
            }
        }
    }

    fn rows_of(&self, ty: &Type) -> Option<Type> {
        self.types.iter().find(|rows| matches!(rows, Type::Array(element, _) if **element == *ty)).cloned()
    }

    pub fn reference(&mut self, ty: &Type, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match if depth == 0 { 0 } else { self.random.below(8) } {
            1 | 2 => format!("at({}, {})", self.slice(ty, inner), self.number()),
            3 => {
                let [first, second] = [(); 2].map(|()| self.reference(ty, inner));
                self.choose(first, second)
            }
            4 => format!("[{}][{} as usize % 3]", list(0..3, |_| self.reference(ty, inner)), self.number()),
            5 => {
                let method = self.random.pick(&[
                    "last()",
                    "iter().rev().nth(1)",
                    "get(2)",
                    "iter().max_by_key(|it| it.digest())",
                ]);
                format!("{}.{method}.unwrap_or({})", self.slice(ty, inner), self.reference(ty, 0))
            }
            6 if self.random.one_in(2) => {
                let (name, all) = (self.name("REFERENCES"), list(0..2, |_| format!("&{}", self.new_static(ty))));
                self.items += &format!("static {name}: [&{ty}; 2] = [{all}];\n");
                format!("{name}[{} as usize % 2]", self.number())
            }
            _ if let Some(place) = self.place(ty, false, false) => format!("(&{place})"),
            _ => format!("(const {{ &{} }})", self.new_static(ty)),
        }
    }

    pub fn slice_mut(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let inner = depth.saturating_sub(1);
        Some(match if depth == 0 { 0 } else { self.random.below(9) } {
            1 | 2 => format!("part_mut({}, {}, {})", self.slice_mut(ty, inner)?, self.number(), self.number()),
            3 | 4 => match (self.slice_mut(ty, inner)?, self.slice_mut(ty, inner)) {
                (first, Some(second)) => self.choose(first, second),
                (first, None) => first,
            },
            5 => format!("core::slice::from_mut({})", self.reference_mut(ty, inner)?),
            6 | 7 if let Some(wide) = self.wider(ty) => {
                format!("(unsafe {{ cast_mut::<{wide}, {ty}>({}) }})", self.slice_mut(&wide, inner)?)
            }
            8 if let Some(rows) = self.rows_of(ty) => format!("{}.as_flattened_mut()", self.slice_mut(&rows, inner)?),
            _ => format!("(&mut {} as &mut [{ty}])", self.place(ty, true, true)?),
        })
    }

    pub fn reference_mut(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let inner = depth.saturating_sub(1);
        Some(match if depth == 0 { 0 } else { self.random.below(4) } {
            1 => format!("at_mut({}, {})", self.slice_mut(ty, inner)?, self.number()),
            2 => match (self.reference_mut(ty, inner)?, self.reference_mut(ty, inner)) {
                (first, Some(second)) => self.choose(first, second),
                (first, None) => first,
            },
            _ => format!("(&mut {})", self.place(ty, false, true)?),
        })
    }

    /// Of any plain type in use, as its bytes.
    pub fn bytes(&mut self, is_mutable: bool) -> Option<String> {
        let ty = Some(self.any_type()).filter(|ty| ty.plain().is_some()).unwrap_or(crate::types::U32);
        Some(match is_mutable {
            true => format!("cast_mut::<{ty}, u8>({})", self.slice_mut(&ty, 1)?),
            false => format!("cast::<{ty}, u8>({})", self.slice(&ty, 1)),
        })
    }
}
