//! Modules as SPIR-T prints them.

use super::typed_forms::typed_forms;
use crate::diagnostic::Diagnostic;
use crate::options::LinkOptions;
use crate::report::html;
use crate::through_spirt::{lower, run_passes};
use spirt::print::Plan;

pub struct Printed {
    pub text: String,
    pub html: String,
}

impl Printed {
    fn new(plan: &Plan) -> Self {
        let pretty = plan.pretty_print();
        Self { text: pretty.to_string(), html: pretty.render_to_html().with_dark_mode_support().to_html_doc() }
    }

    pub fn failure(message: &str) -> Self {
        Self {
            text: format!("{message}\n"),
            html: html::page("No SPIR-T", "", &format!("<p>{}</p>", html::escape(message))),
        }
    }
}

pub fn module(words: &[u32], options: &LinkOptions) -> Result<Printed, Diagnostic> {
    let mut module = lower(&typed_forms(words))?;
    if !options.dumps.spirt_keep_unstructured_cfg_in_dumps {
        spirt::passes::legalize::structurize_func_cfgs(&mut module);
    }
    Ok(Printed::new(&Plan::for_module(&module)))
}

/// The module after the SPIR-T passes, or with `every_step` after each of them, side by side.
pub fn passes(words: &[u32], options: &LinkOptions, every_step: bool) -> Result<Printed, Diagnostic> {
    let mut module = lower(words)?;
    let mut versions = Vec::new();
    if options.dumps.spirt_keep_unstructured_cfg_in_dumps || options.no_structurize {
        versions.push(("after lower_from_spv".to_string(), module.clone()));
    }
    run_passes(&mut module, options, |pass, module| {
        versions.extend(every_step.then(|| (format!("after {pass}"), module.clone())))
    });
    if !every_step {
        return Ok(Printed::new(&Plan::for_module(&module)));
    }
    let names: Vec<_> = versions.iter().map(|(name, _)| name.as_str()).collect();
    let mut printed =
        Printed::new(&Plan::for_versions(module.cx_ref(), versions.iter().map(|(name, module)| (name, module))));
    // SPIR-T names a version only where it differs from its neighbours.
    printed.text.insert_str(0, &format!("// Versions: {}\n", names.join(", ")));
    Ok(printed)
}
