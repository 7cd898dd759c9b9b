//! `fuse_selects`: two `if`s in a row on one condition become one. Each case of the second moves to
//! the end of that case of the first, where it sees the first's results directly.

use super::{Replacements, children, inner_regions, output};
use spirt::transform::InnerInPlaceTransform;
use spirt::{ControlNode, ControlNodeKind, ControlRegion, FuncDefBody, SelectionKind, Value};

pub fn fuse_selects(body: &mut FuncDefBody) {
    let mut replacements = Replacements::default();
    let mut regions = vec![body.body];
    while let Some(region) = regions.pop() {
        let mut previous: Option<(ControlNode, Value)> = None;
        for node in children(body, region) {
            match body.control_nodes[node].kind {
                ControlNodeKind::Block { insts } if insts.is_empty() => {}
                ControlNodeKind::Select { kind: SelectionKind::BoolCond, scrutinee, .. } => match previous {
                    Some((first, condition)) if condition == scrutinee => {
                        fuse(body, region, first, node, &mut replacements)
                    }
                    _ => previous = Some((node, scrutinee)),
                },
                _ => previous = None,
            }
        }
        regions.extend(children(body, region).into_iter().flat_map(|node| inner_regions(body, node)));
    }
    replacements.apply(body);
}

fn fuse(
    body: &mut FuncDefBody,
    parent: ControlRegion,
    first: ControlNode,
    second: ControlNode,
    later: &mut Replacements,
) {
    for (into, from) in inner_regions(body, first).into_iter().zip(inner_regions(body, second)) {
        let results =
            body.control_regions[into].outputs.iter().enumerate().map(|(index, &value)| (output(first, index), value));
        let mut within = Replacements(results.collect());
        body.at_mut(from).inner_in_place_transform_with(later);
        body.at_mut(from).inner_in_place_transform_with(&mut within);
        let moved = std::mem::take(&mut body.control_regions[from]);
        body.control_regions[into].children.append(moved.children, &mut body.control_nodes);
        body.control_regions[into].outputs.extend(moved.outputs);
    }
    for declaration in std::mem::take(&mut body.control_nodes[second].outputs).into_iter().enumerate() {
        let outputs = &mut body.control_nodes[first].outputs;
        later.0.insert(output(second, declaration.0), output(first, outputs.len()));
        outputs.push(declaration.1);
    }
    body.control_regions[parent].children.remove(second, &mut body.control_nodes);
}
