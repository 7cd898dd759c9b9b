//! Instructions that only some stages have.

use crate::diagnostic::{Callers, Diagnostic, Errors, Result};
use crate::ir::{EntryPoint, FunctionId, Inst, Op, Program};
use rspirv::spirv::{ExecutionMode, ExecutionModel as Model};
use rustc_hash::FxHashSet;

/// The stages that have `inst`, and what to call them. `None` if all do.
fn stages_with(inst: &Inst) -> Option<(&'static [Model], &'static str)> {
    const FRAGMENT: (&[Model], &str) = (&[Model::Fragment], "a fragment shader");
    Some(match inst.op {
        _ if inst.takes_derivatives() => FRAGMENT,
        Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => FRAGMENT,
        Op::EmitVertex | Op::EndPrimitive | Op::EmitStreamVertex | Op::EndStreamPrimitive => {
            (&[Model::Geometry], "a geometry shader")
        }
        Op::SetMeshOutputsEXT => (&[Model::MeshEXT], "a mesh shader"),
        Op::EmitMeshTasksEXT => (&[Model::TaskEXT], "a task shader"),
        Op::ReportIntersectionKHR => (&[Model::IntersectionKHR], "an intersection shader"),
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => (&[Model::AnyHitKHR], "an any-hit shader"),
        Op::TraceRayKHR => (
            &[Model::RayGenerationKHR, Model::ClosestHitKHR, Model::MissKHR],
            "a ray generation, closest-hit or miss shader",
        ),
        _ => return None,
    })
}

fn has_derivative_groups(entry: &EntryPoint) -> bool {
    let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    entry.modes.iter().any(|(_, args)| groups.iter().any(|&mode| args[0] == (mode as u32).into()))
}

pub fn check_stages(program: &Program) -> Result<()> {
    let is_restricted = |&id: &FunctionId| program.functions[id].insts.iter().any(|inst| stages_with(inst).is_some());
    let restricted: FxHashSet<_> = program.live_functions().into_iter().filter(is_restricted).collect();
    let mut errors = Errors::default();
    for entry in program.entry_points.iter().filter(|_| !restricted.is_empty()) {
        let callers = Callers::new(program, std::slice::from_ref(entry));
        for &id in callers.functions.iter().filter(|id| restricted.contains(id)) {
            for inst in &program.functions[id].insts {
                if let Some((models, description)) = stages_with(inst)
                    && !models.contains(&entry.model)
                    && !(inst.takes_derivatives() && has_derivative_groups(entry))
                {
                    let error = Diagnostic::new(format!("`Op{:?}` cannot be used outside {description}", inst.op));
                    errors.0.push(callers.locate(error, id, inst.loc));
                }
            }
        }
    }
    errors.into_result()
}
