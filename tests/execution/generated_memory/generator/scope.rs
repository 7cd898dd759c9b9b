//! The variables of a program, and enough of their borrows that the borrow checker accepts it.

use crate::random::Random;
use crate::types::Type;

#[derive(Clone)]
pub struct Variable {
    /// A place.
    pub path: String,
    /// Of its elements, if it is a slice.
    pub ty: Type,
    pub is_slice: bool,
    pub may_read: bool,
    pub may_write: bool,
}

pub struct Scope<'a> {
    pub random: &'a mut Random,
    /// Declarations outside the function.
    pub items: String,
    pub types: Vec<Type>,
    pub variables: Vec<Variable>,
    pub names: usize,
}

/// Whether a value of this type has a part that is a `ty`, or an array of them.
fn holds(whole: &Type, ty: &Type, as_array: bool) -> bool {
    is_it(whole, ty, as_array) || whole.parts().iter().any(|part| holds(part, ty, as_array))
}

fn is_it(whole: &Type, ty: &Type, as_array: bool) -> bool {
    if as_array { matches!(whole, Type::Array(element, _) if **element == *ty) } else { whole == ty }
}

impl Scope<'_> {
    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, path: String, ty: Type, is_slice: bool, may_write: bool) {
        self.variables.push(Variable { path, ty, is_slice, may_read: true, may_write });
    }

    pub fn any_type(&mut self) -> Type {
        self.random.pick(&self.types)
    }

    /// A `u32`: a constant, one that only the lane decides, or one that depends on all that went before.
    pub fn number(&mut self) -> String {
        match self.random.below(5) {
            0 | 1 => format!("{}u32", self.random.below(7)),
            2 => format!("(lane + {})", self.random.below(4)),
            _ => format!("(hash >> {})", self.random.below(24)),
        }
    }

    pub fn condition(&mut self) -> String {
        format!("({} & 1 == 0)", self.number())
    }

    /// A place in a variable, which stays borrowed. With `as_slice`, it is an array or a slice of `ty`.
    pub fn place(&mut self, ty: &Type, as_slice: bool, is_mutable: bool) -> Option<String> {
        let fits = |variable: &Variable| {
            (if is_mutable { variable.may_write } else { variable.may_read })
                && (variable.is_slice && variable.ty == *ty || holds(&variable.ty, ty, as_slice))
        };
        let candidates: Vec<_> = (0..self.variables.len()).filter(|&index| fits(&self.variables[index])).collect();
        let index = (!candidates.is_empty()).then(|| self.random.pick(&candidates))?;
        let variable = &mut self.variables[index];
        (variable.may_read, variable.may_write) = (!is_mutable, false);
        let Variable { mut path, ty: mut whole, is_slice, .. } = variable.clone();
        if is_slice && as_slice && whole == *ty {
            return Some(path);
        } else if is_slice {
            let (function, borrow) = if is_mutable { ("at_mut", "&mut ") } else { ("at", "&") };
            path = format!("(*{function}({borrow}{path}, {}))", self.number());
        }
        while !is_it(&whole, ty, as_slice) {
            let parts: Vec<_> =
                whole.parts().iter().cloned().enumerate().filter(|it| holds(&it.1, ty, as_slice)).collect();
            let (field, part) = self.random.pick(&parts);
            path += &match whole {
                Type::Array(_, count) => format!("[{} as usize % {count}]", self.number()),
                _ => format!(".{field}"),
            };
            whole = part;
        }
        Some(path)
    }

    /// The borrows and variables that `write` makes end with it.
    pub fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.variables.clone();
        let result = write(self);
        self.variables = before;
        result
    }
}
