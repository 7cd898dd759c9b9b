//! Chooses, from what the target allows, the capabilities and extensions that a module declares.

use super::locate::locate;
use super::needs::{Need, find_needs};
use super::{Draft, tools};
use crate::allowed::{Allowed, missing_capability, missing_extension, with_implied};
use crate::diagnostic::{Diagnostic, Errors};
use crate::emit::{Detail, Header, Reach};
use crate::ir::Program;
use crate::options::LinkOptions;
use crate::target::Target;
use rspirv::dr::Operand;
use rspirv::spirv::Capability;

/// The minor version of SPIR-V that took an extension in.
fn promoted_in(extension: &str) -> Option<u32> {
    Some(match extension.strip_prefix("SPV_")? {
        "KHR_16bit_storage" | "KHR_device_group" | "KHR_multiview" | "KHR_shader_draw_parameters" => 3,
        "KHR_storage_buffer_storage_class" | "KHR_variable_pointers" => 3,
        "GOOGLE_decorate_string" | "GOOGLE_hlsl_functionality1" | "KHR_float_controls" => 4,
        "KHR_no_integer_wrap_decoration" => 4,
        "EXT_descriptor_indexing" | "KHR_8bit_storage" | "KHR_physical_storage_buffer" | "KHR_vulkan_memory_model" => 5,
        "EXT_demote_to_helper_invocation" | "KHR_integer_dot_product" | "KHR_non_semantic_info" => 6,
        "KHR_terminate_invocation" => 6,
        _ => return None,
    })
}

/// The header, and an error for each need that it cannot meet.
pub fn declare(program: &Program, reach: &Reach, allowed: &Allowed, target: Target) -> (Header, Errors) {
    let mut needs = find_needs(program, reach, target.memory_model());
    // What leaves no choice comes first, since it may settle what does.
    needs.sort_by_key(|need, _| need.capabilities.len() > 1);
    let mut header = Header {
        version: target.version(),
        memory_model: target.memory_model(),
        capabilities: vec![],
        extensions: vec![],
    };
    let mut errors = Errors::default();
    for (need, (what, origin)) in &needs {
        if let Err(error) = meet(&mut header, need, what, allowed, target)
            && !need.optional
        {
            errors.0.push(locate(program, reach, error, *origin));
        }
    }
    header.capabilities.sort();
    header.extensions.sort();
    (header, errors)
}

/// Asking for debug information allows its extension.
pub fn declare_debug_info(header: &mut Header, target: Target) {
    const EXTENSION: &str = "SPV_KHR_non_semantic_info";
    if promoted_in(EXTENSION) > Some(target.minor_version)
        && let Err(position) = header.extensions.binary_search(&EXTENSION.into())
    {
        header.extensions.insert(position, EXTENSION.into());
    }
}

fn meet(header: &mut Header, need: &Need, what: &str, allowed: &Allowed, target: Target) -> Result<(), Diagnostic> {
    let add_extension = |header: &mut Header, any_of: &[&str]| {
        let is_core = |name| promoted_in(name).is_some_and(|minor| minor <= target.minor_version);
        if !any_of.is_empty()
            && !any_of.iter().any(|&name| is_core(name) || header.extensions.iter().any(|other| other == name))
        {
            let preferred = any_of.iter().find(|name| name.starts_with("SPV_KHR")).unwrap_or(&any_of[0]);
            let chosen = any_of.iter().find(|&&name| allowed.has_extension(name));
            header.extensions.push(chosen.ok_or_else(|| missing_extension(what, preferred))?.to_string());
        }
        Ok(())
    };
    if need.capabilities.is_empty() {
        return add_extension(header, &need.extensions);
    }
    if need.capabilities == [Capability::Shader] {
        // Otherwise the capability brings its extension along. The grammar does not say from which
        // version on this one is not needed, so it is not insisted on.
        drop(add_extension(header, &need.extensions));
    }
    let declared = with_implied(header.capabilities.clone());
    if !need.capabilities.iter().any(|capability| declared.contains(capability)) {
        let chosen = need.capabilities.iter().find(|&&capability| allowed.has(capability));
        let chosen = *chosen.ok_or_else(|| missing_capability(what, &need.capabilities))?;
        add_extension(header, &Operand::Capability(chosen).required_extensions())?;
        header.capabilities.push(chosen);
    }
    Ok(())
}

/// For a module that failed validation: if declaring all that is allowed makes it valid, keeps the
/// part of that which matters, and returns true.
pub fn consult_validator(draft: &mut Draft, allowed: &Allowed, options: &LinkOptions) -> bool {
    let Ok(sections) = draft.emitter(Detail::Stripped).write(draft.header.memory_model) else { return false };
    let is_valid = |header: &Header| tools::validate(&sections.join(header), options).is_ok();
    let everything = allowed.header(options.target_env);
    if !is_valid(&everything) {
        return false;
    }
    let mut header = everything.clone();
    let mut try_without = |remove: &dyn Fn(&mut Header)| {
        let mut fewer = header.clone();
        remove(&mut fewer);
        if is_valid(&fewer) {
            header = fewer;
        }
    };
    for extra in everything.capabilities.iter().rev().filter(|extra| !draft.header.capabilities.contains(extra)) {
        try_without(&|header| header.capabilities.retain(|capability| capability != extra));
    }
    for extra in everything.extensions.iter().filter(|extra| !draft.header.extensions.contains(extra)) {
        try_without(&|header| header.extensions.retain(|extension| extension != extra));
    }
    draft.header = header;
    true
}
