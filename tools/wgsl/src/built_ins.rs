//! Keeps the built-ins that a whole workgroup shares uniform.
//!
//! naga copies an entry point's inputs into private variables, which WGSL never takes to be uniform. So a barrier in
//! a loop over the workgroup's own rows would be refused. Each function that reads one gets it as a parameter instead.

use std::collections::{BTreeMap, HashSet};

use naga::valid::ModuleInfo;
use naga::{Binding, BuiltIn, Expression, GlobalVariable, Handle, Module, Statement};

/// The private variables that entry points copy such a built-in into.
pub fn shared_inputs(module: &Module) -> HashSet<Handle<GlobalVariable>> {
    let copies = module.entry_points.iter().flat_map(|entry| {
        let function = &entry.function;
        function.body.iter().filter_map(|statement| {
            let &Statement::Store { pointer, value } = statement else { return None };
            let (&Expression::GlobalVariable(variable), &Expression::FunctionArgument(position)) =
                (&function.expressions[pointer], &function.expressions[value])
            else {
                return None;
            };
            let binding = &function.arguments[position as usize].binding;
            matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups))).then_some(variable)
        })
    });
    copies.collect()
}

/// `parsed` is `text`. A parameter has the name of its variable, so the functions' bodies need no change.
pub fn pass_as_arguments(text: &str, parsed: &Module, info: &ModuleInfo) -> String {
    let shared = shared_inputs(parsed);
    let variables = || parsed.global_variables.iter().filter(|(handle, _)| shared.contains(handle));
    let mut needs = BTreeMap::<&str, Vec<&str>>::new();
    for (handle, function) in parsed.functions.iter() {
        let used = variables().filter(|&(variable, _)| !info[handle][variable].is_empty());
        needs.extend(
            function.name.as_deref().map(|name| (name, used.filter_map(|(_, it)| it.name.as_deref()).collect())),
        );
    }
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        // An entry point's own copy becomes a value of that name.
        if let Some((name, _)) = line.trim_start().split_once(" = ")
            && variables().any(|(_, variable)| variable.name.as_deref() == Some(name))
        {
            result += &format!("    let {}", line.trim_start());
            continue;
        }
        if variables()
            .any(|(_, it)| line.starts_with(&format!("var<private> {}:", it.name.as_deref().unwrap_or_default())))
        {
            continue;
        }
        // naga gives each call a statement of its own.
        let (head, tail) = line.split_once('(').unwrap_or((line, ""));
        let Some(names) =
            head.rsplit(' ').next().and_then(|callee| needs.get(callee)).filter(|names| !names.is_empty())
        else {
            result += line;
            continue;
        };
        let ty = if line.starts_with("fn ") { ": vec3<u32>" } else { "" };
        let list: Vec<_> = names.iter().map(|name| format!("{name}{ty}")).collect();
        result += &format!("{head}({}{}{tail}", list.join(", "), if tail.starts_with(')') { "" } else { ", " });
    }
    result
}
