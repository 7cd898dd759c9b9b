//! Expressions for values, and for hashes of what memory holds.

use crate::scope::Scope;
use crate::types::{Type, U8, list};

/// `@` is the slice, and `#` is a `usize` that is not zero.
const ITERATORS: [&str; 12] = [
    "@",
    "@.iter().rev()",
    "@.iter().skip(#)",
    "@.iter().step_by(#)",
    "@.iter().take(#).rev()",
    "@.chunks(#).map(|chunk| &chunk[chunk.len() - 1])",
    "@.rchunks(#).flatten()",
    "@.chunks_exact(#).remainder()",
    "@.windows(#).filter_map(|window| window.last())",
    "@.iter().cycle().take(# + 3)",
    "@.split(|it| it.digest() % 3 == 0).filter_map(|run| run.first())",
    "@.as_chunks::<2>().0.iter().map(|[_, second]| second)",
];

/// `@` is the other operand, and `#` is a `u32`.
const INTEGER_METHODS: [&str; 14] = [
    "wrapping_add(@)",
    "wrapping_sub(@)",
    "wrapping_mul(@)",
    "saturating_add(@)",
    "saturating_sub(@)",
    "checked_mul(@).unwrap_or(3)",
    "checked_div(@).unwrap_or(5)",
    "checked_rem(@).unwrap_or(7)",
    "min(@)",
    "rotate_left(#)",
    "wrapping_shr(#)",
    "wrapping_shl(#)",
    "swap_bytes()",
    "reverse_bits()",
];

impl Scope<'_> {
    pub fn count(&mut self) -> String {
        format!("(1 + {} as usize % 3)", self.number())
    }

    pub fn value(&mut self, ty: &Type, depth: usize) -> String {
        self.apart(|scope| scope.value_with_borrows(ty, depth))
    }

    fn value_with_borrows(&mut self, ty: &Type, depth: usize) -> String {
        let (inner, is_scalar) = (depth.saturating_sub(1), matches!(ty, Type::Scalar(_)));
        match (if depth == 0 { self.random.below(2) } else { self.random.below(14) }, ty.plain()) {
            (0, _) => format!("<{ty}>::make({})", self.number()),
            (2, _) => ty.constant(self.random),
            (3, _) => format!("either({}, {}, {})", self.condition(), self.value(ty, inner), self.value(ty, inner)),
            (4, _) => format!("{{ let packed = Packed(1, {}); packed.1 }}", self.value(ty, inner)),
            (5 | 6, Some((size, _))) => {
                let part =
                    Some(Type::integer(self.random)).filter(|part| part.plain().is_some_and(|it| size % it.0 == 0));
                let part = part.unwrap_or(U8);
                let parts = Type::Array(part.clone().into(), size / part.plain().map_or(1, |it| it.0));
                let (first, index) = (self.value(ty, inner), self.number());
                let change = format!("*at_mut(&mut both.second, {index}) = {}", self.value(&part, 0));
                match self.random.one_in(2) {
                    true => format!("(unsafe {{ core::mem::transmute::<{parts}, {ty}>({}) }})", self.value(&parts, 0)),
                    false => format!(
                        "(unsafe {{ let mut both = Overlay::<{ty}, {parts}> {{ first: {first} }}; {change}; both.first }})"
                    ),
                }
            }
            (7, Some(_)) if let Some(bytes) = self.bytes(false) => {
                format!("(unsafe {{ read_at::<{ty}>({bytes}, {}) }})", self.number())
            }
            (8 | 9, Some(_)) if is_scalar => {
                let method = self.random.pick(&INTEGER_METHODS).replace('#', &self.number());
                format!("<{ty}>::from({}).{}", self.value(ty, inner), method.replace('@', &self.value(ty, inner)))
            }
            (10, Some(_)) if is_scalar => {
                let from = Type::integer(self.random);
                format!("({} as {ty})", self.value(&from, inner))
            }
            // Small numbers, so that every step is exact.
            (11, Some(_)) if is_scalar => {
                let [left, right] = [(); 2].map(|()| format!("f32::make({})", self.number()));
                format!("(({left} {} {right}) as {ty})", self.random.pick(&["+", "-", "*"]))
            }
            (5..=9, None) if let Type::Struct(name, fields) = ty => {
                format!("{name}({})", list(fields.iter(), |(_, field)| self.value(field, inner)))
            }
            (5..=9, None) if let Type::Enum(name, variants) = ty => {
                let index = self.random.below(variants.len());
                format!("{name}::V{index}({})", list(&variants[index], |(_, field)| self.value(field, inner)))
            }
            (12, _) => {
                let functions =
                    "[|it, _| *it, |_, seed| Value::make(seed), |it, seed| { let mut it = *it; it.stir(seed); it }]";
                let name = self.name("FUNCTIONS");
                self.items += &format!("static {name}: [fn(&{ty}, u32) -> {ty}; 3] = {functions};\n");
                format!("{name}[{} as usize % 3]({}, hash)", self.number(), self.reference(ty, inner))
            }
            _ => format!("(*{})", self.reference(ty, depth)),
        }
    }

    /// A `u32` that depends on some of the program's memory.
    pub fn observation(&mut self) -> String {
        let (ty, other) = (self.any_type(), self.any_type());
        match self.random.below(14) {
            0..=2 => {
                let iterator = self.random.pick(&ITERATORS).replace('#', &self.count());
                format!("digest_all({})", iterator.replace('@', &self.slice(&ty, 2)))
            }
            3 => format!("digest_all({}.iter().chain({}))", self.slice(&ty, 1), self.slice(&ty, 1)),
            4 => {
                let (left, right) = (self.slice(&ty, 1), self.slice(&other, 1));
                format!(
                    "{left}.iter().zip({right}).fold(0, |sum, (left, right)| mix(sum ^ left.digest(), right.digest()))"
                )
            }
            5 => format!("digest_halves({})", self.slice(&ty, 2)),
            6 => {
                let (left, right) = (self.reference(&ty, 1), self.reference(&other, 1));
                format!("[{left} as &dyn Digest, {right}][{} as usize].digest()", self.condition())
            }
            7 => {
                let [first, second, third] = [(); 3].map(|()| self.reference(&ty, 1));
                let rest = format!("{}.then_some(&Link({third}, None))", self.condition());
                format!("digest_chain(&Link({first}, Some(&Link({second}, {rest}))))")
            }
            8 => {
                let is_by_reference = self.random.one_in(2);
                let mut item = || if is_by_reference { self.reference(&ty, 1) } else { self.value(&ty, 1) };
                let [first, second, third] = [item(), item(), item()];
                let stack =
                    format!("Stack::of({first}).push_if({}, {second}).push_if(true, {third})", self.condition());
                format!("digest_all({stack}.as_slice(){})", if is_by_reference { ".iter().copied()" } else { "" })
            }
            9 if ty.plain().is_some() => {
                let (left, right) = (self.slice(&ty, 2), self.slice(&ty, 2));
                format!("({left}.cmp({right}) as u32 ^ {left}.starts_with({right}) as u32)")
            }
            10 => format!("(&Tailed(1, {}) as &Tailed<dyn Digest>).1.digest()", self.value(&ty, 1)),
            11 => format!(
                "(match {} {{ [first, .., last] => mix(first.digest(), last.digest()), rest => digest_all(rest) }})",
                self.slice(&ty, 2)
            ),
            _ => format!("<{ty}>::digest(&{})", self.value(&ty, 3)),
        }
    }
}
