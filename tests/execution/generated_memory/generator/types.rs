//! Random types, with their declarations.

use std::fmt;
use std::rc::Rc;

use crate::random::Random;

/// Each has its size in bytes.
pub const INTEGERS: [(&str, usize); 9] =
    [("u8", 1), ("i8", 1), ("u16", 2), ("i16", 2), ("u32", 4), ("i32", 4), ("u64", 8), ("i64", 8), ("u128", 16)];
const OTHER_SCALARS: [&str; 4] = ["bool", "f32", "char", "core::num::NonZeroU16"];

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(&'static str),
    Array(Rc<Type>, usize),
    Option(Rc<Type>),
    Struct(String, Rc<[Type]>),
    Enum(String, Rc<[Vec<Type>]>),
}

pub const U8: Type = Type::Scalar("u8");
pub const U32: Type = Type::Scalar("u32");

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(name) => out.write_str(name),
            Self::Array(element, count) => write!(out, "[{element}; {count}]"),
            Self::Option(inner) => write!(out, "Option<{inner}>"),
            Self::Struct(name, _) | Self::Enum(name, _) => out.write_str(name),
        }
    }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut((usize, T)) -> String) -> String {
    items.into_iter().enumerate().map(show).collect::<Vec<_>>().join(", ")
}

impl Type {
    pub fn integer(random: &mut Random) -> Self {
        Self::Scalar(random.pick(&INTEGERS).0)
    }

    /// The size and the least alignment, if it has no padding and any bits are a value.
    pub fn plain(&self) -> Option<(usize, usize)> {
        match self {
            Self::Scalar(name) => INTEGERS.iter().find(|it| it.0 == *name).map(|&(_, size)| (size, size.min(8))),
            Self::Array(element, count) => element.plain().map(|(size, alignment)| (size * count, alignment)),
            _ => None,
        }
    }

    /// The types of the fields or elements that every value has.
    pub fn parts(&self) -> &[Type] {
        match self {
            Self::Array(element, _) => std::slice::from_ref(element),
            Self::Struct(_, fields) => fields,
            _ => &[],
        }
    }

    /// An expression that a `static` can have.
    pub fn constant(&self, random: &mut Random) -> String {
        let mut all = |types: &[Type]| list(types, |(_, ty)| ty.constant(random));
        match self {
            Self::Scalar("bool") => random.one_in(2).to_string(),
            Self::Scalar("f32") => format!("{}.5f32", random.below(99)),
            Self::Scalar("char") => format!("{:?}", random.pick(&['a', 'é', '\u{10ffff}'])),
            Self::Scalar(name) if self.plain().is_none() => format!("{name}::new({}).unwrap()", 1 + random.below(999)),
            Self::Scalar(name) => format!("({}i64 as {name})", random.below(1 << 40) as i64 - (1 << 39)),
            Self::Array(element, count) => format!("[{}]", all(&vec![(**element).clone(); *count])),
            Self::Struct(name, fields) => format!("{name}({})", all(fields)),
            Self::Option(inner) if random.one_in(3) => format!("None::<{inner}>"),
            Self::Option(inner) => format!("Some({})", inner.constant(random)),
            Self::Enum(name, variants) => {
                let index = random.below(variants.len());
                format!("{name}::V{index}({})", list(&variants[index], |(_, ty)| ty.constant(random)))
            }
        }
    }

    /// A new type that is made of `known` ones. Its declaration goes to `items`.
    pub fn compose(random: &mut Random, known: &[Type], name: String, items: &mut String) -> Self {
        let part = |random: &mut Random| match random.below(6) {
            0 => Self::integer(random),
            1 => Self::Scalar(random.pick(&OTHER_SCALARS)),
            2 => Self::Array(random.pick(&known[..2]).into(), 1 + random.below(4)),
            _ => random.pick(known),
        };
        match random.below(6) {
            0 => Self::Option(part(random).into()),
            1 => Self::Array(random.pick(known).into(), 2 + random.below(2)),
            2 | 3 => {
                let fields: Vec<_> = (0..2 + random.below(2)).map(|_| part(random)).collect();
                *items += &declare_struct(&name, &fields, random.pick(&["", "", "#[repr(C)]", "#[repr(align(16))]"]));
                Self::Struct(name, fields.into())
            }
            _ => {
                let variant = |random: &mut Random| (0..random.below(3)).map(|_| part(random)).collect();
                let variants: Vec<Vec<_>> = (0..2 + random.below(3)).map(|_| variant(random)).collect();
                *items += &declare_enum(&name, &variants, random.pick(&["", "", "", "#[repr(u8)]", "#[repr(i32)]"]));
                Self::Enum(name, variants.into())
            }
        }
    }
}

fn make_all(fields: &[Type]) -> String {
    list(fields, |(index, _)| format!("Value::make(mix(seed, {index}))"))
}

fn implement(name: &str, make: &str, digest: &str, stir: &str) -> String {
    format!(
        "impl Value for {name} {{ fn make(seed: u32) -> Self {{ {make} }} }}
impl Digest for {name} {{
    fn digest(&self) -> u32 {{ {digest} }}
    fn stir(&mut self, seed: u32) {{ {stir} }}
}}\n"
    )
}

pub fn declare_struct(name: &str, fields: &[Type], repr: &str) -> String {
    let digest = (0..fields.len()).fold("5".to_owned(), |hash, index| format!("mix({hash}, self.{index}.digest())"));
    let stirs = list(fields, |(index, _)| format!("{index} => self.{index}.stir(seed >> 2)"));
    let stir = format!("match seed % {} {{ {stirs}, _ => {{}} }}", fields.len());
    format!("#[derive(Clone, Copy)] {repr} struct {name}({});\n", list(fields, |(_, ty)| ty.to_string()))
        + &implement(name, &format!("Self({})", make_all(fields)), &digest, &stir)
}

fn declare_enum(name: &str, variants: &[Vec<Type>], repr: &str) -> String {
    let pattern = |index, fields: &[Type]| format!("Self::V{index}({})", list(fields, |(at, _)| format!("f{at}")));
    let makes = list(variants, |(index, fields)| {
        let arm = if index + 1 == variants.len() { "_".to_owned() } else { index.to_string() };
        format!("{arm} => Self::V{index}({})", make_all(fields))
    });
    let digests = list(variants, |(index, fields)| {
        let hash = (0..fields.len()).fold(index.to_string(), |hash, at| format!("mix({hash}, f{at}.digest())"));
        format!("{} => {hash}", pattern(index, fields))
    });
    let stirs = list(variants, |(index, fields)| match fields.len() {
        0 => format!("{} => *self = Self::make(seed)", pattern(index, fields)),
        count => format!("{} => f{}.stir(seed)", pattern(index, fields), count - 1),
    });
    let declared = list(variants, |(index, fields)| format!("V{index}({})", list(fields, |(_, ty)| ty.to_string())));
    let make = format!("match (seed >> 3) % {} {{ {makes} }}", variants.len());
    format!("#[derive(Clone, Copy)] {repr} enum {name} {{ {declared} }}\n")
        + &implement(name, &make, &format!("match self {{ {digests} }}"), &format!("match self {{ {stirs} }}"))
}
