//! SPIRV-Tools, in process.

use crate::options::{LinkOptions, Optimize};
use spirv_tools::opt::{Optimizer, Passes};
use spirv_tools::val::{Validator, ValidatorOptions};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};

pub struct Complaint {
    pub message: String,
    /// The offending instruction's number, from 1. Zero if there is none.
    pub instruction: usize,
}

pub fn version() -> Cow<'static, str> {
    unsafe extern "C" {
        safe fn spvSoftwareVersionDetailsString() -> *const c_char;
    }
    // SAFETY: it is a constant C string.
    unsafe { CStr::from_ptr(spvSoftwareVersionDetailsString()) }.to_string_lossy()
}

fn validator_options(options: &LinkOptions) -> ValidatorOptions {
    let validation = &options.validation;
    ValidatorOptions {
        relax_struct_store: validation.relax_struct_store,
        relax_logical_pointer: validation.relax_logical_pointer,
        relax_block_layout: validation.relax_block_layout.then_some(true),
        uniform_buffer_standard_layout: validation.uniform_buffer_standard_layout,
        scalar_block_layout: validation.scalar_block_layout,
        skip_block_layout: validation.skip_block_layout,
        ..ValidatorOptions::default()
    }
}

pub fn validate(words: &[u32], options: &LinkOptions) -> Result<(), Complaint> {
    let validator = spirv_tools::val::create(Some(options.target_env.env));
    validator.validate(words, Some(validator_options(options))).map_err(|error| match error.diagnostic {
        Some(found) => Complaint { message: format!("{}\n{}", found.message, found.notes), instruction: found.index },
        None => Complaint { message: error.inner.to_string(), instruction: 0 },
    })
}

/// What still shrinks a module after our own passes. It gains so little for its time that
/// `performance` goes without. Redundancy elimination across blocks would join the pointers that were
/// derived again for naga.
const SIZE_RECIPE: [Passes; 4] =
    [Passes::IfConversion, Passes::LocalRedundancyElimination, Passes::AggressiveDCE, Passes::BlockMerge];

/// Validates first, since the optimiser may crash on an invalid module.
pub fn optimize(words: &[u32], options: &LinkOptions) -> Result<Vec<u32>, Complaint> {
    let mut optimizer = spirv_tools::opt::create(Some(options.target_env.env));
    if options.optimize() == Optimize::Stock {
        optimizer.register_performance_passes();
    } else {
        SIZE_RECIPE.into_iter().for_each(|pass| _ = optimizer.register_pass(pass));
    }
    if !options.no_compact_ids {
        optimizer.register_pass(Passes::CompactIds);
    }
    let settings = spirv_tools::opt::Options {
        validator_options: Some(validator_options(options)),
        max_id_bound: None,
        // What is still there is used, or is there because it was asked for.
        preserve_bindings: true,
        preserve_spec_constants: true,
    };
    let mut messages = String::new();
    let mut collect = |message: spirv_tools::error::Message| messages += &message.message;
    let optimized = optimizer.optimize(words, &mut collect, Some(settings));
    optimized.map(|binary| binary.as_words().to_vec()).map_err(|_| Complaint { message: messages, instruction: 0 })
}
