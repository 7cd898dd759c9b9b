use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel};
use rspirv::spirv::{StorageClass, Word};
use serde_json::{Value, json};

/// Reflects a compute entry point with one buffer, whose contents `build` makes from `u32`.
fn reflect_buffer(block: Decoration, build: impl FnOnce(&mut Builder, Word) -> Word) -> Result<Value, String> {
    let mut builder = Builder::new();
    builder.capability(Capability::Shader);
    builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let uint = builder.type_int(32, 0);
    let contents = build(&mut builder, uint);
    let wrapper = builder.type_struct([contents]);
    builder.decorate(wrapper, block, []);
    builder.member_decorate(wrapper, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    let pointer = builder.type_pointer(None, StorageClass::Uniform, wrapper);
    let variable = builder.variable(pointer, None, StorageClass::Uniform, None);
    builder.name(variable, "data");
    builder.decorate(variable, Decoration::DescriptorSet, [Operand::LiteralBit32(1)]);
    builder.decorate(variable, Decoration::Binding, [Operand::LiteralBit32(2)]);
    let function = builder.id();
    builder.entry_point(ExecutionModel::GLCompute, function, "main", [variable]);
    builder.execution_mode(function, ExecutionMode::LocalSize, [8, 4, 1]);
    super::reflect(&builder.module().assemble(), 0).map(|reflection| json!(reflection))
}

#[test]
fn a_buffer_has_the_type_of_its_contents() {
    let reflection = reflect_buffer(Decoration::Block, |_, uint| uint).unwrap();
    assert_eq!(reflection["workgroup_size"], json!([8, 4, 1]));
    assert_eq!(
        reflection["bindings"],
        json!([{
            "set": 1, "binding": 2, "name": "data", "kind": "uniform_buffer", "access": "read", "count": 1,
            "type": {"kind": "scalar", "scalar": "u32"},
        }])
    );
}

#[test]
fn a_buffer_block_is_a_storage_buffer() {
    let reflection = reflect_buffer(Decoration::BufferBlock, |_, uint| uint).unwrap();
    assert_eq!(reflection["bindings"][0]["kind"], "storage_buffer");
    assert_eq!(reflection["bindings"][0]["access"], "read_write");
}

#[test]
fn a_type_that_doubles_at_each_level_is_refused() {
    let error = reflect_buffer(Decoration::Block, |builder, uint| {
        (0..60).fold(uint, |half, _| builder.type_struct([half, half]))
    });
    assert!(error.unwrap_err().contains("more than 100000 fields"));
}

#[test]
fn deep_nesting_is_refused() {
    let error =
        reflect_buffer(Decoration::Block, |builder, uint| (0..300).fold(uint, |inner, _| builder.type_struct([inner])));
    assert!(error.unwrap_err().contains("more than 255 deep"));
}
