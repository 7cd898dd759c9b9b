//! The manifest's reflection, against spirq's reading of the module and against the source.

use std::path::Path;

use serde_json::{Value, json};
use shader_manifest::{read_json, read_module};
use spirq::ty::{AccessType, DescriptorType, ScalarType, Type};
use spirq::var::Variable;

const ENTRY_POINTS: [&str; 3] = ["simulate", "place", "paint"];

fn module(mode: &str, name: &str) -> Vec<u32> {
    read_module(Path::new(&format!("interface_{mode}/interface.spvs/{name}.spv"))).unwrap()
}

fn entry_point(mode: &str, name: &str) -> Value {
    let manifest: Value = read_json(Path::new(&format!("interface_{mode}/interface.json"))).unwrap();
    manifest["entry_points"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap().clone()
}

fn scalar_name(scalar: &ScalarType) -> String {
    match *scalar {
        ScalarType::Integer { bits, is_signed } => format!("{}{bits}", if is_signed { 'i' } else { 'u' }),
        ScalarType::Float { bits } => format!("f{bits}"),
        ref other => panic!("{other:?}"),
    }
}

/// A type in the manifest's form. Of a struct with one nameless member, that member.
fn describe(ty: &Type) -> Value {
    match ty {
        Type::Scalar(scalar) => json!({"kind": "scalar", "scalar": scalar_name(scalar)}),
        Type::Vector(vector) => {
            json!({"kind": "vector", "scalar": scalar_name(&vector.scalar_ty), "length": vector.nscalar})
        }
        Type::Array(array) => {
            json!({"kind": "array", "length": array.nelement, "stride": array.stride, "element": describe(&array.element_ty)})
        }
        Type::Struct(block) if block.members.len() == 1 => describe(&block.members[0].ty),
        Type::Struct(block) => {
            let field =
                |it: &spirq::ty::StructMember| json!({"name": it.name, "offset": it.offset, "type": describe(&it.ty)});
            json!({"kind": "struct", "name": block.name, "fields": block.members.iter().map(field).collect::<Vec<_>>()})
        }
        _ => Value::Null,
    }
}

/// The list of the manifest that must hold a variable, and the fields that it must have there.
fn expectation(variable: &Variable) -> (&'static str, Value) {
    match variable {
        Variable::Input { name, location, ty } => {
            ("inputs", json!({"name": name, "location": location.loc(), "type": describe(ty)}))
        }
        Variable::Output { name, location, ty } => {
            ("outputs", json!({"name": name, "location": location.loc(), "type": describe(ty)}))
        }
        Variable::PushConstant { name, ty } => {
            ("push_constants", json!({"name": name, "size": ty.nbyte(), "type": describe(ty)}))
        }
        Variable::SpecConstant { name, spec_id, ty } => {
            ("spec_constants", json!({"name": name, "id": spec_id, "type": describe(ty)}))
        }
        Variable::Descriptor { name, desc_bind, desc_ty, ty, nbind } => {
            let (kind, access) = match desc_ty {
                DescriptorType::StorageBuffer(access) => ("storage_buffer", access),
                DescriptorType::StorageImage(access) => ("storage_image", access),
                DescriptorType::UniformBuffer() => ("uniform_buffer", &AccessType::ReadOnly),
                DescriptorType::SampledImage() => ("sampled_image", &AccessType::ReadOnly),
                DescriptorType::CombinedImageSampler() => ("combined_image_sampler", &AccessType::ReadOnly),
                DescriptorType::Sampler() => ("sampler", &AccessType::ReadOnly),
                other => panic!("{other:?}"),
            };
            let mut fields = json!({
                "name": name, "set": desc_bind.set(), "binding": desc_bind.bind(), "kind": kind,
                "access": if *access == AccessType::ReadOnly { "read" } else { "read_write" },
                "count": (*nbind > 0).then_some(nbind),
            });
            if kind.ends_with("buffer") {
                fields["type"] = describe(ty);
            }
            ("bindings", fields)
        }
    }
}

#[test]
fn spirq_finds_the_same_variables_in_the_module() {
    for name in ENTRY_POINTS {
        // spirq overlooks some uses, so each entry point has a module of its own, and every variable counts.
        let entry = &spirq::ReflectConfig::new().spv(module("dbg", name)).ref_all_rscs(true).reflect().unwrap()[0];
        let ours = entry_point("dbg", &entry.name);
        let listed = |list: &str| match &ours[list] {
            Value::Array(items) => items.iter().filter(|item| item.get("builtin").is_none()).cloned().collect(),
            Value::Null => Vec::new(),
            one => vec![one.clone()],
        };
        let theirs: Vec<_> = entry.vars.iter().map(expectation).collect();
        for list in ["inputs", "outputs", "push_constants", "spec_constants", "bindings"] {
            assert_eq!(listed(list).len(), theirs.iter().filter(|it| it.0 == list).count(), "{list} of {}", entry.name);
        }
        for (list, fields) in &theirs {
            let has_fields = |item: &Value| fields.as_object().unwrap().iter().all(|(key, value)| item[key] == *value);
            assert!(listed(list).iter().any(has_fields), "{fields:#} is not among {:#}", ours[list]);
        }
    }
}

#[test]
fn a_stripped_module_is_described_as_fully() {
    for mode in ["fastbuild", "opt"] {
        for name in ENTRY_POINTS {
            assert!(rspirv::dr::load_words(module(mode, name)).unwrap().debug_names.is_empty());
            let (mut stripped, full) = (entry_point(mode, name), entry_point("dbg", name));
            stripped["sha256"] = full["sha256"].clone();
            stripped["extensions"].as_array_mut().unwrap().push(json!("SPV_KHR_non_semantic_info"));
            assert_eq!(stripped, full);
        }
    }
}

#[test]
fn offsets_are_those_that_rust_chose() {
    use std::mem::offset_of;
    let forces = &entry_point("opt", "simulate")["bindings"][0]["type"];
    let fields = forces["fields"].as_array().unwrap().iter().map(|field| json!([field["name"], field["offset"]]));
    assert_eq!(
        json!(fields.collect::<Vec<_>>()),
        json!([
            ["gravity", offset_of!(interface::Forces, gravity)],
            ["drag", offset_of!(interface::Forces, drag)],
            ["steps", offset_of!(interface::Forces, steps)],
        ])
    );
}

#[test]
fn what_spirq_leaves_out_matches_the_source() {
    let simulate = entry_point("opt", "simulate");
    assert_eq!(simulate["workgroup_size"], json!([8, 4, 2]));
    assert_eq!(simulate["spec_constants"][0]["default"], 60);
    assert_eq!(simulate["inputs"][0]["builtin"], "GlobalInvocationId");
    assert_eq!(simulate["bindings"][4]["type"]["format"], "Rgba8");
    assert!(simulate["capabilities"].as_array().unwrap().contains(&json!("RuntimeDescriptorArray")));
    let paint = entry_point("opt", "paint");
    assert_eq!(paint["inputs"][1]["flat"], true);
    assert_eq!(paint["bindings"][2]["type"]["dimension"], "Cube");
}
