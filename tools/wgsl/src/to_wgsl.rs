//! From SPIR-V to WGSL. The text is parsed again, which checks it and gives naga's names for the entry points.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use naga::back::wgsl::WriterFlags;
use naga::front::spv;
use serde_json::{Value, json};
use shader_manifest::{Manifest, read_json, read_module, write_file};

use crate::lines::Lines;
use crate::{browsers, built_ins, innermost_first, layout, shapes, validate};

/// The WGSL names of a module's entry points, by SPIR-V name and stage.
type Names = HashMap<(String, String), String>;

pub fn translate_binary(
    annotated: &Path,
    linked: &Path,
    manifest_output: &Path,
    output: &Path,
    for_browsers: bool,
) -> Result<()> {
    let manifest = Manifest::read(annotated)?;
    let output_name = output.file_name().context("the output has no name")?.to_string_lossy();
    let is_directory = output.extension().is_some_and(|extension| extension == "wgsls");
    let mut translations = HashMap::new();
    for file in manifest.files() {
        let lines = Lines::new(&read_module(&manifest.path_of(file))?)?;
        let first_entry = manifest.entry_points.iter().find(|entry| entry.file == file).map_or("", |entry| &entry.name);
        let (text, names) = translate(&lines, first_entry, for_browsers)?;
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let file = if is_directory { format!("{output_name}/{stem}.wgsl") } else { output_name.to_string() };
        write_file(&output.with_file_name(&file), text)?;
        translations.extend(names.into_iter().map(|(key, name)| (key, json!({"name": name, "file": file}))));
    }

    let mut result: Value = read_json(linked)?;
    for entry in result["entry_points"].as_array_mut().context("the manifest has no entry points")? {
        let key = ["name", "stage"].map(|field| entry[field].as_str().unwrap_or_default().to_owned());
        let translation = translations.remove(&key.clone().into());
        entry["wgsl"] = translation.with_context(|| format!("naga has lost the entry point `{}`", key[0]))?;
    }
    write_file(manifest_output, format!("{result:#}\n"))
}

fn translate(lines: &Lines, first_entry: &str, for_browsers: bool) -> Result<(String, Names)> {
    let refuse = |cause: Error, offsets: &[usize]| {
        let place =
            offsets.iter().find_map(|&offset| lines.show(offset)).or_else(|| lines.show_entry_point(first_entry));
        anyhow!("WGSL cannot express this: {cause:#}\n{}", place.unwrap_or_default())
    };

    // As wgpu reads SPIR-V, so that both forms draw the same picture there. A capability is refused
    // only where it is used, which has a line.
    let options = spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let words_read = Cell::new(0);
    let words = lines.code.iter().inspect(|_| words_read.set(words_read.get() + 1)).copied();
    let mut module =
        spv::Frontend::new(words, &options).parse().map_err(|error| refuse(error.into(), &[words_read.get() - 1]))?;
    if let Some(name) = module.entry_points.iter().find_map(|entry| unbound_output(&module, entry)) {
        return Err(refuse(anyhow!("it has no built-in for `{name}`"), lines.offset_of_builtin(name).as_slice()));
    }
    shapes::fit_to_browsers(&mut module);
    let refuse_at = |cause: Error, spans: &[naga::Span]| {
        let offsets = spans.iter().filter_map(|span| Some(lines.offset_of_span(span.to_range()?.start)));
        refuse(cause, &offsets.collect::<Vec<_>>())
    };
    let info = validate(&module).map_err(|error| {
        let spans = innermost_first(&error);
        refuse_at(error.into_inner().into(), &spans)
    })?;
    let mut first_line = String::new();
    if let Some(objection) = browsers::objection(&module) {
        first_line = format!("// Browsers refuse this module: {}.\n", objection.summary);
        let error = refuse_at(objection.cause, &objection.spans);
        ensure!(!for_browsers, error);
        eprintln!("warning: browsers will refuse `{first_entry}`, though wgpu takes it. {error}");
    }
    let text = naga::back::wgsl::write_string(&module, &info, WriterFlags::empty())
        .map_err(|error| refuse(error.into(), &[]))?;

    let parse = |text: &str| naga::front::wgsl::parse_str(text).map_err(|error| refuse(error.into(), &[]));
    let mut text = first_line + &mend(text);
    let mut parsed = parse(&text)?;
    if let (sizes, Some(_)) = layout::compare(&module, &parsed) {
        text = layout::pad(&text, &sizes);
        parsed = parse(&text)?;
    }
    if let (_, Some((buffer, difference))) = layout::compare(&module, &parsed) {
        let name = module.global_variables[buffer].name.as_deref().unwrap_or_default();
        return Err(refuse(anyhow!("in `{name}`, {difference}"), lines.offset_of_variable(name).as_slice()));
    }
    let check = |parsed: &naga::Module| validate(parsed).map_err(|error| refuse(error.into_inner().into(), &[]));
    let info = check(&parsed)?;
    if text.contains("Barrier()") {
        text = built_ins::pass_as_arguments(&text, &parsed, &info);
        check(&parse(&text)?)?;
    }
    let mut names = Names::new();
    for (before, after) in module.entry_points.iter().zip(&parsed.entry_points) {
        ensure!(before.stage == after.stage, "naga has reordered the entry points");
        names.insert((before.name.clone(), format!("{:?}", before.stage).to_lowercase()), after.name.clone());
    }
    Ok((text, names))
}

/// Mends what only naga accepts of its own text.
fn mend(text: String) -> String {
    // The shortest decimal for `f32::MAX` lies above it.
    let text = text.replace(&format!("{}f", f32::MAX), "0x1.fffffep+127f");
    // As in SPIR-V, a derivative in a branch is the author's business. Bounds checks put most of them in one.
    match ["textureSample", "dpdx", "dpdy", "fwidth"].iter().any(|name| text.contains(name)) {
        true => format!("diagnostic(off, derivative_uniformity);\n{text}"),
        false => text,
    }
}

/// naga reads an output that is a built-in unknown to it as a member, without a binding, of the entry point's result.
fn unbound_output<'a>(module: &'a naga::Module, entry: &naga::EntryPoint) -> Option<&'a String> {
    use naga::Expression::{Compose, GlobalVariable, Load};
    let result = entry.function.result.as_ref()?;
    let expressions = &entry.function.expressions;
    let (_, mut value) = expressions.iter().next_back()?;
    match (&module.types[result.ty].inner, value) {
        (naga::TypeInner::Struct { members, .. }, Compose { components, .. }) => {
            value = &expressions[*components.get(members.iter().position(|member| member.binding.is_none())?)?];
        }
        _ if result.binding.is_some() => return None,
        _ => {}
    }
    let Load { pointer } = *value else { return None };
    let GlobalVariable(variable) = expressions[pointer] else { return None };
    module.global_variables[variable].name.as_ref()
}
