//! Makes WGSL read the bytes that the SPIR-V reads. naga writes no `@size`, so WGSL's own rules would move members up.
//!
//! The types of each buffer are walked in step, in the module and in the text as parsed again.

use std::collections::BTreeMap;

use naga::{AddressSpace, GlobalVariable, Handle, Module, Type, TypeInner};

/// For a struct in the text and the position of a member, the bytes up to whatever follows it.
pub type Sizes = BTreeMap<(String, usize), u32>;

/// A buffer, and the first thing in it that lies elsewhere in the text.
pub type Mismatch = (Handle<GlobalVariable>, String);

struct Walk<'a> {
    module: &'a Module,
    parsed: &'a Module,
    sizes: Sizes,
    differences: Vec<String>,
}

/// What the members' sizes have to be, and what differs as the text stands.
pub fn compare(module: &Module, parsed: &Module) -> (Sizes, Option<Mismatch>) {
    let is_buffer = |(_, variable): &(_, &GlobalVariable)| {
        matches!(variable.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate)
    };
    // Parsing puts globals in the order of their dependencies, which for these is that of the text.
    let buffers =
        module.global_variables.iter().filter(is_buffer).zip(parsed.global_variables.iter().filter(is_buffer));
    let mut walk = Walk { module, parsed, sizes: Sizes::new(), differences: Vec::new() };
    let mut mismatch = None;
    for ((handle, before), (_, after)) in buffers {
        if before.binding != after.binding {
            walk.differences.push("naga has reordered the buffers".into());
        }
        walk.buffer(before.ty, after.ty);
        mismatch = mismatch.or(walk.differences.drain(..).next().map(|difference| (handle, difference)));
    }
    (walk.sizes, mismatch)
}

impl Walk<'_> {
    fn buffer(&mut self, before: Handle<Type>, after: Handle<Type>) {
        // Each pair of types, with the bytes that it has to fill if it is an array's element.
        let mut worklist = vec![(before, after, None)];
        while let Some((before, after, stride)) = worklist.pop() {
            let name = self.parsed.types[after].name.clone().unwrap_or_default();
            match (&self.module.types[before].inner, &self.parsed.types[after].inner) {
                (TypeInner::Struct { members, .. }, TypeInner::Struct { members: written, .. }) => {
                    for (position, (member, own)) in members.iter().zip(written).enumerate() {
                        if member.offset != own.offset {
                            let member_name = own.name.as_deref().unwrap_or_default();
                            self.differences.push(format!(
                                "`{name}.{member_name}` lies at byte {}, and WGSL would put it at {}",
                                member.offset, own.offset
                            ));
                        }
                        let end = members.get(position + 1).map(|next| next.offset).or(stride);
                        if let Some(size) = end.and_then(|end| end.checked_sub(member.offset))
                            && self.parsed.types[own.ty].inner.size(self.parsed.to_ctx()) < size
                        {
                            self.sizes.insert((name.clone(), position), size);
                        }
                        worklist.push((member.ty, own.ty, None));
                    }
                }
                (&TypeInner::Array { base, stride, .. }, &TypeInner::Array { base: element, stride: own, .. }) => {
                    if stride != own {
                        self.differences.push(format!(
                            "an array's elements are {stride} bytes apart, and in WGSL they would be {own}"
                        ));
                    }
                    worklist.push((base, element, Some(stride)));
                }
                (&TypeInner::BindingArray { base, .. }, &TypeInner::BindingArray { base: element, .. }) => {
                    worklist.push((base, element, None));
                }
                _ => {}
            }
        }
    }
}

/// Writes the sizes into naga's text, which has a line for each member.
pub fn pad(text: &str, sizes: &Sizes) -> String {
    let (mut padded, mut member) = (String::new(), None);
    for line in text.split_inclusive('\n') {
        match member.as_ref().and_then(|member| sizes.get(member)) {
            Some(size) => padded += &format!("    @size({size}) {}", line.trim_start()),
            None => padded += line,
        }
        member = match line.strip_prefix("struct ").and_then(|rest| rest.strip_suffix(" {\n")) {
            Some(name) => Some((name.to_owned(), 0)),
            None => member.filter(|_| line != "}\n").map(|(name, position)| (name, position + 1)),
        };
    }
    padded
}
