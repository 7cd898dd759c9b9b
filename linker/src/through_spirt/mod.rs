//! Whole modules as SPIR-T, for `--spirt-passes` and for dumps. An ordinary link does not come here.

mod fuse_selects;
mod reduce;

use crate::diagnostic::{Diagnostic, Result};
use crate::options::{LinkOptions, SpirtPass};
use rustc_hash::{FxHashMap, FxHashSet};
use spirt::transform::{InnerInPlaceTransform, Transformed, Transformer};
use spirt::visit::{InnerVisit, Visitor};
use spirt::{
    Attr, Context, ControlNode, ControlNodeKind, ControlRegion, DeclDef, DiagMsgPart, Func, FuncDefBody, Module, Value,
};
use std::rc::Rc;

pub fn lower(words: &[u32]) -> Result<Module, Diagnostic> {
    Module::lower_from_spv_bytes(Rc::new(Context::new()), bytemuck::cast_slice(words).to_vec())
        .map_err(|error| Diagnostic::new(format!("SPIR-T cannot read the module: {error}")))
}

/// Structurizes, then runs the passes asked for. `observe` sees the module after each step.
pub fn run_passes(module: &mut Module, options: &LinkOptions, mut observe: impl FnMut(&str, &Module)) {
    if !options.no_structurize {
        spirt::passes::legalize::structurize_func_cfgs(module);
        observe("structurize", module);
    }
    for pass in &options.spirt_passes {
        let name = match pass {
            SpirtPass::Qptr => {
                let layout = &spirt::qptr::LayoutConfig::VULKAN_SCALAR_LAYOUT;
                spirt::passes::qptr::lower_from_spv_ptrs(module, layout);
                observe("qptr::lower_from_spv_ptrs", module);
                spirt::passes::qptr::analyze_uses(module, layout);
                observe("qptr::analyze_uses", module);
                spirt::passes::qptr::lift_to_spv_ptrs(module, layout);
                "qptr::lift_to_spv_ptrs"
            }
            SpirtPass::Reduce => for_each_body(module, "reduce", reduce::reduce),
            SpirtPass::FuseSelects => for_each_body(module, "fuse_selects", |_, body| fuse_selects::fuse_selects(body)),
        };
        observe(name, module);
    }
}

pub fn transform(words: &[u32], name: &str, options: &LinkOptions) -> Result<Vec<u32>> {
    let failure = |cause: &str| {
        let error = Diagnostic::new(format!("the SPIR-T passes cannot handle the module `{name}`: {cause}"));
        error.help("`qptr` is experimental in SPIR-T; the `spirt_passes` dump shows how far it gets")
    };
    let mut module = lower(words)?;
    crate::progress::catch(|| run_passes(&mut module, options, |_, _| {})).map_err(|panic| failure(&panic.message))?;
    if let Some(complaint) = survey(&module).complaints.first() {
        return Err(failure(complaint).into());
    }
    Ok(module.lift_to_spv_module_emitter().map_err(|error| failure(&error.to_string()))?.words)
}

fn for_each_body(module: &mut Module, name: &'static str, pass: impl Fn(&Context, &mut FuncDefBody)) -> &'static str {
    let context = module.cx();
    for function in survey(module).functions {
        if let DeclDef::Present(body) = &mut module.funcs[function].def {
            pass(&context, body);
        }
    }
    name
}

/// What a module's exports reach.
struct Survey<'a> {
    module: &'a Module,
    functions: indexmap::IndexSet<Func>,
    variables: FxHashSet<spirt::GlobalVar>,
    complaints: Vec<String>,
}

fn survey(module: &Module) -> Survey<'_> {
    let mut survey =
        Survey { module, functions: Default::default(), variables: Default::default(), complaints: Vec::new() };
    module.inner_visit_with(&mut survey);
    survey
}

impl<'a> Visitor<'a> for Survey<'a> {
    fn visit_attr_set_use(&mut self, attributes: spirt::AttrSet) {
        for attribute in &self.module.cx_ref()[attributes].attrs {
            if let Attr::Diagnostics(diagnostics) = attribute {
                let text = |part: &DiagMsgPart| {
                    if let DiagMsgPart::Plain(text) = part { text.to_string() } else { "_".into() }
                };
                self.complaints
                    .extend(diagnostics.0.iter().map(|diagnostic| diagnostic.message.iter().map(text).collect()));
            }
        }
    }

    fn visit_type_use(&mut self, _: spirt::Type) {}

    fn visit_const_use(&mut self, constant: spirt::Const) {
        if let spirt::ConstKind::PtrToGlobalVar(variable) = self.module.cx_ref()[constant].kind {
            self.visit_global_var_use(variable);
        }
    }

    fn visit_data_inst_form_use(&mut self, form: spirt::DataInstForm) {
        self.visit_data_inst_form_def(&self.module.cx_ref()[form]);
    }

    fn visit_global_var_use(&mut self, variable: spirt::GlobalVar) {
        if self.variables.insert(variable) {
            self.visit_global_var_decl(&self.module.global_vars[variable]);
        }
    }

    fn visit_func_use(&mut self, function: Func) {
        if self.functions.insert(function) {
            self.visit_func_decl(&self.module.funcs[function]);
        }
    }
}

/// Replaces values, following chains of replacements.
#[derive(Default)]
struct Replacements(FxHashMap<Value, Value>);

impl Replacements {
    fn resolve(&self, mut value: Value) -> Value {
        while let Some(&next) = self.0.get(&value) {
            value = next;
        }
        value
    }

    fn apply(mut self, body: &mut FuncDefBody) {
        body.inner_in_place_transform_with(&mut self);
    }
}

impl Transformer for Replacements {
    fn transform_value_use(&mut self, value: &Value) -> Transformed<Value> {
        Transformed::Changed(self.resolve(*value))
    }
}

fn children(body: &FuncDefBody, region: ControlRegion) -> Vec<ControlNode> {
    body.at(region).at_children().into_iter().map(|node| node.position).collect()
}

fn inner_regions(body: &FuncDefBody, node: ControlNode) -> Vec<ControlRegion> {
    match &body.control_nodes[node].kind {
        ControlNodeKind::Select { cases, .. } => cases.to_vec(),
        ControlNodeKind::Loop { body, .. } => vec![*body],
        ControlNodeKind::Block { .. } | ControlNodeKind::ExitInvocation { .. } => Vec::new(),
    }
}

fn output(control_node: ControlNode, index: usize) -> Value {
    Value::ControlNodeOutput { control_node, output_idx: index as u32 }
}
