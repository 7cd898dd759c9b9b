//! Describes an entry point's interface for the manifest: what a host program has to bind.
//!
//! It reads declarations only, before names are stripped, so the result is the same whatever
//! metadata the output keeps. `docs/reflection.md` describes the JSON.

mod declarations;
#[cfg(test)]
mod tests;
mod types;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, Op, StorageClass, Word};
use serde::Serialize;

use declarations::{Declarations, Target, id_operand, literal_operand};
use types::{Describer, Type};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Reflection {
    #[serde(skip_serializing_if = "Option::is_none")]
    workgroup_size: Option<[u64; 3]>,
    capabilities: Vec<String>,
    extensions: Vec<String>,
    bindings: Vec<Binding>,
    push_constants: Option<PushConstants>,
    spec_constants: Vec<SpecConstant>,
    inputs: Vec<StageVariable>,
    outputs: Vec<StageVariable>,
}

#[derive(Debug, Serialize)]
struct Binding {
    set: u32,
    binding: u32,
    name: Option<String>,
    kind: Kind,
    access: Access,
    /// The number of descriptors; `None` where the host chooses it.
    count: Option<u64>,
    #[serde(rename = "type")]
    ty: Type,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    StorageBuffer,
    UniformBuffer,
    StorageImage,
    SampledImage,
    CombinedImageSampler,
    Sampler,
    StorageTexelBuffer,
    UniformTexelBuffer,
    InputAttachment,
    AccelerationStructure,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Access {
    Read,
    Write,
    ReadWrite,
}

#[derive(Debug, Serialize)]
struct PushConstants {
    name: Option<String>,
    size: Option<u64>,
    #[serde(rename = "type")]
    ty: Type,
}

#[derive(Debug, Serialize)]
struct SpecConstant {
    id: u32,
    name: Option<String>,
    #[serde(rename = "type")]
    ty: Type,
    default: serde_json::Value,
}

#[derive(Debug, Serialize)]
struct StageVariable {
    #[serde(skip_serializing_if = "Option::is_none")]
    builtin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    name: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flat: bool,
    #[serde(rename = "type")]
    ty: Type,
}

/// Reflects the module's `entry_point`th `OpEntryPoint`, whose interface lists every variable it uses.
pub(crate) fn reflect(words: &[u32], entry_point: usize) -> Result<Reflection, String> {
    let module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    let declarations = Declarations::new(&module);
    let entry = module.entry_points.get(entry_point).ok_or("there is no such entry point")?;
    let mut describer = Describer::new(&declarations);
    let mut reflection = Reflection {
        workgroup_size: workgroup_size(&module.execution_modes, id_operand(entry, 1)?, &declarations)?,
        ..Reflection::default()
    };
    for operand in module.capabilities.iter().chain(&module.extensions).flat_map(|instruction| &instruction.operands) {
        match operand {
            Operand::Capability(capability) => reflection.capabilities.push(format!("{capability:?}")),
            Operand::LiteralString(extension) => reflection.extensions.push(extension.clone()),
            _ => {}
        }
    }
    for index in 3..entry.operands.len() {
        reflection.add_variable(id_operand(entry, index)?, &declarations, &mut describer)?;
    }
    for constant in &module.types_global_values {
        reflection.spec_constants.extend(spec_constant(constant, &declarations, &mut describer)?);
    }

    reflection.capabilities.sort();
    reflection.extensions.sort();
    reflection.bindings.sort_by(|a, b| (a.set, a.binding, &a.name).cmp(&(b.set, b.binding, &b.name)));
    reflection.spec_constants.sort_by(|a, b| (a.id, &a.name).cmp(&(b.id, &b.name)));
    reflection.spec_constants.dedup_by(|a, b| (a.id, &a.name) == (b.id, &b.name));
    for variables in [&mut reflection.inputs, &mut reflection.outputs] {
        variables.sort_by(|a, b| (&a.builtin, a.location).cmp(&(&b.builtin, b.location)));
    }
    Ok(reflection)
}

impl Reflection {
    fn add_variable(&mut self, id: Word, declarations: &Declarations, describer: &mut Describer) -> Result<(), String> {
        let variable = declarations.definition(id)?;
        let (Some(pointer), Some(&Operand::StorageClass(class))) = (variable.result_type, variable.operands.first())
        else {
            return Ok(());
        };
        let pointee = id_operand(declarations.definition(pointer)?, 1)?;
        let target = Target::Whole(id);
        let name = declarations.name(target);
        if let Some(binding) = declarations.literal(target, Decoration::Binding) {
            let (element, count) = descriptor_element(pointee, declarations)?;
            let kind = descriptor_kind(element, class, declarations)?;
            self.bindings.push(Binding {
                set: declarations.literal(target, Decoration::DescriptorSet).unwrap_or(0),
                binding,
                name,
                kind,
                access: access(id, element, kind, declarations),
                count,
                ty: describer.block_contents(element)?,
            });
        } else if class == StorageClass::PushConstant {
            let ty = describer.block_contents(pointee)?;
            self.push_constants = Some(PushConstants { name, size: ty.size(), ty });
        } else if let StorageClass::Input | StorageClass::Output = class {
            let variables = if class == StorageClass::Input { &mut self.inputs } else { &mut self.outputs };
            variables.push(StageVariable {
                builtin: match declarations.decoration(target, Decoration::BuiltIn) {
                    Some([Operand::BuiltIn(builtin)]) => Some(format!("{builtin:?}")),
                    _ => None,
                },
                location: declarations.literal(target, Decoration::Location),
                name,
                flat: declarations.has(target, Decoration::Flat),
                ty: describer.describe(pointee)?,
            });
        }
        Ok(())
    }
}

fn workgroup_size(
    modes: &[Instruction],
    function: Word,
    declarations: &Declarations,
) -> Result<Option<[u64; 3]>, String> {
    for mode in modes.iter().filter(|mode| id_operand(mode, 0) == Ok(function)) {
        let extent = |index| match mode.operands.get(index) {
            Some(&Operand::IdRef(constant)) => {
                declarations.integer(constant).ok_or("the workgroup size is no constant")
            }
            _ => literal_operand(mode, index).map(u64::from).map_err(|_| "the workgroup size is malformed"),
        };
        if let Some(Operand::ExecutionMode(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)) =
            mode.operands.get(1)
        {
            return Ok(Some([extent(2)?, extent(3)?, extent(4)?]));
        }
    }
    Ok(None)
}

/// The type of one descriptor in a binding, and how many there are.
fn descriptor_element(ty: Word, declarations: &Declarations) -> Result<(Word, Option<u64>), String> {
    let definition = declarations.definition(ty)?;
    Ok(match definition.class.opcode {
        Op::TypeArray => (id_operand(definition, 0)?, declarations.integer(id_operand(definition, 1)?)),
        Op::TypeRuntimeArray => (id_operand(definition, 0)?, None),
        _ => (ty, Some(1)),
    })
}

fn descriptor_kind(element: Word, class: StorageClass, declarations: &Declarations) -> Result<Kind, String> {
    use rspirv::spirv::Dim::{DimBuffer, DimSubpassData};
    const WITHOUT_SAMPLER: u32 = 2;

    let definition = declarations.definition(element)?;
    Ok(match definition.class.opcode {
        Op::TypeSampler => Kind::Sampler,
        Op::TypeSampledImage => Kind::CombinedImageSampler,
        Op::TypeAccelerationStructureKHR => Kind::AccelerationStructure,
        Op::TypeImage => match (definition.operands.get(1), literal_operand(definition, 5)?) {
            (Some(Operand::Dim(DimSubpassData)), _) => Kind::InputAttachment,
            (Some(Operand::Dim(DimBuffer)), WITHOUT_SAMPLER) => Kind::StorageTexelBuffer,
            (Some(Operand::Dim(DimBuffer)), _) => Kind::UniformTexelBuffer,
            (_, WITHOUT_SAMPLER) => Kind::StorageImage,
            _ => Kind::SampledImage,
        },
        // Before SPIR-V 1.3, a storage buffer is a `Uniform` variable with this decoration.
        _ if declarations.has(Target::Whole(element), Decoration::BufferBlock) => Kind::StorageBuffer,
        _ if class == StorageClass::StorageBuffer => Kind::StorageBuffer,
        _ => Kind::UniformBuffer,
    })
}

fn access(variable: Word, element: Word, kind: Kind, declarations: &Declarations) -> Access {
    let members = match declarations.definition(element) {
        Ok(block) if block.class.opcode == Op::TypeStruct => block.operands.len() as u32,
        _ => 0,
    };
    let is = |decoration| {
        declarations.has(Target::Whole(variable), decoration)
            || members > 0 && (0..members).all(|member| declarations.has(Target::Member(element, member), decoration))
    };
    if !matches!(kind, Kind::StorageBuffer | Kind::StorageImage | Kind::StorageTexelBuffer)
        || is(Decoration::NonWritable)
    {
        Access::Read
    } else if is(Decoration::NonReadable) {
        Access::Write
    } else {
        Access::ReadWrite
    }
}

fn spec_constant(
    constant: &Instruction,
    declarations: &Declarations,
    describer: &mut Describer,
) -> Result<Option<SpecConstant>, String> {
    let (Some(result), Some(ty)) = (constant.result_id, constant.result_type) else { return Ok(None) };
    let Some(id) = declarations.literal(Target::Whole(result), Decoration::SpecId) else { return Ok(None) };
    let ty = describer.describe(ty)?;
    let bits = declarations.integer(result).unwrap_or(0);
    let default = match &ty {
        Type::Scalar { scalar } => match scalar.as_str() {
            "bool" => (constant.class.opcode == Op::SpecConstantTrue).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            "f64" => f64::from_bits(bits).into(),
            "i8" | "i16" | "i32" => (bits as i32).into(),
            "i64" => (bits as i64).into(),
            _ => bits.into(),
        },
        _ => serde_json::Value::Null,
    };
    Ok(Some(SpecConstant { id, name: declarations.name(Target::Whole(result)), ty, default }))
}
