//! `reduce`: removes the values that structurization routes through selections and loops for nothing.
//!
//! A selection's result is replaced if every case gives the same, or if it only repeats the
//! condition. A loop's variable is replaced if the body never changes it. Then results that nothing
//! uses are dropped, and selections that are left empty.

use super::{Replacements, children, inner_regions, output};
use rustc_hash::FxHashSet;
use spirt::transform::{InnerInPlaceTransform, Transformed, Transformer};
use spirt::{ConstKind, Context, ControlNode, ControlNodeKind, ControlRegion, FuncDefBody, SelectionKind, Value};

pub fn reduce(context: &Context, body: &mut FuncDefBody) {
    loop {
        let nodes = inner_first(body);
        let mut replacements = Replacements::default();
        nodes.iter().for_each(|&(_, node)| find_replacements(context, body, node, &mut replacements));
        replacements.apply(body);
        if !remove_unused(body, &nodes) {
            return;
        }
    }
}

fn inner_first(body: &FuncDefBody) -> Vec<(ControlRegion, ControlNode)> {
    let (mut nodes, mut regions) = (Vec::new(), vec![body.body]);
    while let Some(region) = regions.pop() {
        for node in children(body, region).into_iter().rev() {
            nodes.push((region, node));
            regions.extend(inner_regions(body, node));
        }
    }
    nodes.reverse();
    nodes
}

fn constant_name(context: &Context, value: Value) -> Option<&'static str> {
    let Value::Const(constant) = value else { return None };
    let ConstKind::SpvInst { spv_inst_and_const_inputs } = &context[constant].kind else { return None };
    Some(spv_inst_and_const_inputs.0.opcode.name())
}

fn find_replacements(context: &Context, body: &FuncDefBody, node: ControlNode, found: &mut Replacements) {
    match &body.control_nodes[node].kind {
        ControlNodeKind::Select { kind, scrutinee, cases } => {
            for index in 0..body.control_nodes[node].outputs.len() {
                let values: Vec<_> =
                    cases.iter().map(|&case| found.resolve(body.control_regions[case].outputs[index])).collect();
                let names: Vec<_> = values.iter().map(|&value| constant_name(context, value)).collect();
                let mut defined =
                    values.iter().zip(&names).filter(|(_, name)| **name != Some("OpUndef")).map(|(&value, _)| value);
                let only = defined.next().filter(|&first| defined.all(|other| other == first));
                // A value that only some cases give may be made inside one of them.
                let only = only.filter(|&only| {
                    matches!(only, Value::Const(_)) || values.len() > 1 && values.iter().all(|&value| value == only)
                });
                let is_condition = matches!(kind, SelectionKind::BoolCond)
                    && names == [Some("OpConstantTrue"), Some("OpConstantFalse")];
                found.0.extend(only.or(is_condition.then_some(*scrutinee)).map(|value| (output(node, index), value)));
            }
        }
        ControlNodeKind::Loop { initial_inputs, body: region, .. } => {
            for (index, (&initial, &next)) in
                (0..).zip(initial_inputs.iter().zip(&body.control_regions[*region].outputs))
            {
                let input = Value::ControlRegionInput { region: *region, input_idx: index };
                if [input, found.resolve(initial)].contains(&found.resolve(next)) {
                    found.0.insert(input, initial);
                }
            }
        }
        ControlNodeKind::Block { .. } | ControlNodeKind::ExitInvocation { .. } => {}
    }
}

#[derive(Default)]
struct Uses(FxHashSet<Value>);

impl Transformer for Uses {
    fn transform_value_use(&mut self, value: &Value) -> Transformed<Value> {
        self.0.insert(*value);
        Transformed::Unchanged
    }
}

/// Renames each value once, where [`Replacements`] would follow a chain.
struct Renumbering(rustc_hash::FxHashMap<Value, Value>);

impl Transformer for Renumbering {
    fn transform_value_use(&mut self, value: &Value) -> Transformed<Value> {
        Transformed::Changed(*self.0.get(value).unwrap_or(value))
    }
}

/// Returns whether anything went.
fn remove_unused(body: &mut FuncDefBody, nodes: &[(ControlRegion, ControlNode)]) -> bool {
    let mut uses = Uses::default();
    body.inner_in_place_transform_with(&mut uses);
    let (mut renumbering, mut changed) = (Renumbering(Default::default()), false);
    for &(parent, node) in nodes {
        if !matches!(body.control_nodes[node].kind, ControlNodeKind::Select { .. }) {
            continue;
        }
        let count = body.control_nodes[node].outputs.len();
        let kept: Vec<_> = (0..count).filter(|&index| uses.0.contains(&output(node, index))).collect();
        changed |= kept.len() < count;
        renumbering.0.extend(kept.iter().enumerate().map(|(new, &old)| (output(node, old), output(node, new))));
        let declarations = &mut body.control_nodes[node].outputs;
        *declarations = kept.iter().map(|&index| declarations[index]).collect();
        let cases = inner_regions(body, node);
        for &case in &cases {
            let values = &mut body.control_regions[case].outputs;
            *values = kept.iter().map(|&index| values[index]).collect();
        }
        if kept.is_empty() && cases.iter().all(|&case| body.control_regions[case].children.is_empty()) {
            body.control_regions[parent].children.remove(node, &mut body.control_nodes);
            changed = true;
        }
    }
    body.inner_in_place_transform_with(&mut renumbering);
    changed
}
