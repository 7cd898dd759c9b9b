//! The flags of `spirv-ld link`, in rust-gpu's spelling. A later flag overrides an earlier one.

use crate::diagnostic::nearest;
use crate::target::{TARGETS, Target};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use rspirv::spirv::Capability;
use std::path::PathBuf;

#[derive(Args, Debug)]
pub struct LinkOptions {
    /// Objects whose entry points are linked, with those of the libraries that their crates loaded
    #[arg(required = true, value_name = "OBJECT")]
    pub roots: Vec<PathBuf>,
    /// An object that supplies symbols
    #[arg(long, value_name = "OBJECT")]
    pub library: Vec<PathBuf>,
    /// The module, or with `--module-output=multiple` the directory of modules
    #[arg(long, short, value_name = "PATH", required_unless_present = "dumps_only")]
    pub output: Option<PathBuf>,
    /// The JSON description of the entry points
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// The environment that the objects were compiled for
    #[arg(long, value_name = "ENV", default_value = "vulkan1.2", value_parser = target_parser(), hide_possible_values = true)]
    pub target_env: Target,
    /// A capability that the output may use
    #[arg(long, value_name = "NAME", value_parser = parse_capability)]
    pub capability: Vec<Capability>,
    /// An extension that the output may use
    #[arg(long, value_name = "NAME")]
    pub extension: Vec<String>,
    /// Capabilities and extensions as rustc takes them: `-Ctarget-feature=+Int8,+ext:SPV_KHR_shader_clock`
    #[arg(short = 'C', value_name = "target-feature=LIST", value_parser = parse_features)]
    pub features: Vec<Features>,
    /// Link only this entry point
    #[arg(long, value_name = "NAME")]
    pub entry_point: Vec<String>,
    /// Fix a specialisation constant, and fold what depends on it
    #[arg(long, value_name = "ID=VALUE", value_parser = parse_spec_constant)]
    pub spec_constant: Vec<(u32, u64)>,
    /// How many calls of a recursive function may be under way at once, not counting tail calls
    #[arg(long, value_name = "DEPTH", default_value = "64", value_parser = clap::value_parser!(u32).range(1..=65_535))]
    pub recursion_limit: u32,
    /// One module, or one for each entry point
    #[arg(long, value_name = "KIND", default_value = "single")]
    pub module_output: ModuleOutput,
    /// The names, lines and debug information to keep
    #[arg(long, value_name = "KIND", default_value = "none")]
    pub spirv_metadata: SpirvMetadata,
    /// What to optimise for
    #[arg(long, value_name = "GOAL", default_value = "none", overrides_with = "no_spirv_opt")]
    optimize: Optimize,
    /// The same as `--optimize=none`
    #[arg(long)]
    no_spirv_opt: bool,
    /// Keep descriptors and push constants that no code uses
    #[arg(long)]
    pub preserve_bindings: bool,
    /// What a panic does, if not return silently: `unreachable` or `debug-printf[+inputs][+backtrace]`
    #[arg(long, value_name = "STRATEGY", default_value = "silent", hide_default_value = true, value_parser = parse_abort_strategy)]
    pub abort_strategy: AbortStrategy,
    /// Let a panic go on to later barriers, as WGSL demands; safe only where every index is checked, as in WGSL
    #[arg(long)]
    pub for_wgsl: bool,
    /// Keep the ids that globals have in the whole link, gaps and all
    #[arg(long)]
    pub no_compact_ids: bool,
    /// Report deferred errors only if they survive legalization
    #[arg(long)]
    pub no_early_report_zombies: bool,
    /// Leave pointers in the `Generic` storage class, which is illegal unless `qptr` takes over
    #[arg(long)]
    pub no_infer_storage_classes: bool,
    /// Leave control flow unstructured
    #[arg(long)]
    pub no_structurize: bool,
    /// Passes to run on SPIR-T, in this order
    #[arg(long, value_name = "PASSES", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub spirt_passes: Vec<SpirtPass>,
    /// Accepted: SPIR-T is always on
    #[arg(long)]
    spirt: bool,
    /// Refused: SPIR-T is always on
    #[arg(long)]
    pub no_spirt: bool,
    /// Refused: dead code elimination is mandatory
    #[arg(long)]
    pub no_dce: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<std::num::NonZero<usize>>,
    /// How errors are printed
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub error_format: ErrorFormat,
    /// A line to print after errors
    #[arg(long, value_name = "TEXT")]
    pub failure_hint: Option<String>,
    /// Also write a tar archive of the inputs and flags, which `spirv-ld @command` replays
    #[arg(long, value_name = "FILE")]
    pub repro: Option<PathBuf>,
    /// Keep a list of the valid modules here, and validate only those that the last link did not list
    #[arg(long, value_name = "FILE")]
    pub validated: Option<PathBuf>,
    #[command(flatten)]
    pub validation: Validation,
    #[command(flatten)]
    pub dumps: DumpOptions,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Validation")]
pub struct Validation {
    /// Do not validate the output
    #[arg(long)]
    pub no_spirv_val: bool,
    /// Check the linker's own work after each pass
    #[arg(long)]
    pub verify_each: bool,
    /// Allow a store between struct types of the same layout
    #[arg(long)]
    pub relax_struct_store: bool,
    /// Allow pointers in variables and as results in logical addressing
    #[arg(long)]
    pub relax_logical_pointer: bool,
    /// Check blocks by `VK_KHR_relaxed_block_layout`
    #[arg(long)]
    pub relax_block_layout: bool,
    /// Check uniform buffers by `VK_KHR_uniform_buffer_standard_layout`
    #[arg(long)]
    pub uniform_buffer_standard_layout: bool,
    /// Check blocks by `VK_EXT_scalar_block_layout`
    #[arg(long)]
    pub scalar_block_layout: bool,
    /// Do not check the layout of blocks
    #[arg(long)]
    pub skip_block_layout: bool,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Dumps")]
pub struct DumpOptions {
    /// Write dumps and no output; if the link fails, succeed, and leave `error.txt` beside each dump
    #[arg(long)]
    pub dumps_only: bool,
    /// The inputs, untouched
    #[arg(long, value_name = "DIR")]
    pub dump_pre_link: Option<PathBuf>,
    /// All that the entry points reach, before any other pass
    #[arg(long, value_name = "DIR")]
    pub dump_post_merge: Option<PathBuf>,
    /// The program before inlining
    #[arg(long, value_name = "DIR")]
    pub dump_pre_inline: Option<PathBuf>,
    /// The program after inlining and specialisation
    #[arg(long, value_name = "DIR")]
    pub dump_post_inline: Option<PathBuf>,
    /// Each module right after the split
    #[arg(long, value_name = "DIR")]
    pub dump_post_split: Option<PathBuf>,
    /// Each module before `spirv-opt`
    #[arg(long, value_name = "DIR")]
    pub dump_post_link: Option<PathBuf>,
    /// Each module as SPIR-T, in a version for each pass
    #[arg(long, value_name = "DIR")]
    pub dump_spirt_passes: Option<PathBuf>,
    /// Each module's final SPIR-T
    #[arg(long, value_name = "DIR")]
    pub dump_spirt: Option<PathBuf>,
    /// Each function, with the places that it was specialised for
    #[arg(long, value_name = "DIR")]
    pub specializer_dump_instances: Option<PathBuf>,
    /// Specialisation, call by call
    #[arg(long, value_name = "DIR")]
    pub specializer_debug: Option<PathBuf>,
    /// The functions that deferred errors make unusable, and why
    #[arg(long, value_name = "DIR")]
    pub print_zombie: Option<PathBuf>,
    /// Every definition that has or is infected by a deferred error
    #[arg(long, value_name = "DIR")]
    pub print_all_zombie: Option<PathBuf>,
    /// Each module as text, or what the `--disassemble` flags select
    #[arg(long, value_name = "DIR")]
    pub dump_disassembly: Option<PathBuf>,
    /// Time and memory for each pass, as a Chrome trace
    #[arg(long, value_name = "DIR")]
    pub dump_timings: Option<PathBuf>,
    /// Each crate's bytes and functions, before and after dead code elimination
    #[arg(long, value_name = "DIR")]
    pub dump_dce: Option<PathBuf>,
    /// The program as it stood, if the linker panics
    #[arg(long, value_name = "DIR")]
    pub dump_module_on_panic: Option<PathBuf>,
    /// Print each module
    #[arg(long)]
    pub disassemble: bool,
    /// Print the functions of this name
    #[arg(long, value_name = "NAME")]
    pub disassemble_fn: Option<String>,
    /// Print this entry point's function
    #[arg(long, value_name = "NAME")]
    pub disassemble_entry: Option<String>,
    /// Print everything but the functions
    #[arg(long)]
    pub disassemble_globals: bool,
    /// Leave source locations out of SPIR-T dumps
    #[arg(long)]
    pub spirt_strip_custom_debuginfo_from_dumps: bool,
    /// Keep the text of source files in SPIR-T dumps
    #[arg(long)]
    pub spirt_keep_debug_sources_in_dumps: bool,
    /// Show control flow in SPIR-T dumps before it is structurized
    #[arg(long)]
    pub spirt_keep_unstructured_cfg_in_dumps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ModuleOutput {
    Single,
    Multiple,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum SpirvMetadata {
    None,
    NameVariables,
    Full,
    DebugInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Optimize {
    None,
    Performance,
    Size,
    Stock,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum SpirtPass {
    Qptr,
    Reduce,
    FuseSelects,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ErrorFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AbortStrategy {
    Silent,
    Unreachable,
    DebugPrintf { inputs: bool, backtrace: bool },
}

#[derive(Clone, Debug, Default)]
pub struct Features {
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
}

impl LinkOptions {
    /// OpenGL takes no such instructions, WGSL has no use for them, and SPIR-T cannot read them.
    pub fn writes_debug_info(&self) -> bool {
        let is_taken = ["vulkan", "spv"].iter().any(|family| self.target_env.name.starts_with(family));
        self.spirv_metadata == SpirvMetadata::DebugInfo && is_taken && self.spirt_passes.is_empty()
    }

    pub fn uses_qptr(&self) -> bool {
        self.spirt_passes.contains(&SpirtPass::Qptr)
    }

    pub fn optimize(&self) -> Optimize {
        if self.no_spirv_opt { Optimize::None } else { self.optimize }
    }
}

pub fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(TARGETS.map(|target| target.name)).try_map(|name| Target::named(&name).ok_or("unknown"))
}

fn parse_capability(name: &str) -> Result<Capability, String> {
    name.parse().map_err(|()| {
        let names: Vec<_> = (0..1 << 13).filter_map(Capability::from_u32).map(|known| format!("{known:?}")).collect();
        let suggestion =
            nearest(name, names.iter().map(String::as_str)).map(|near| format!("; did you mean `{near}`?"));
        format!("there is no such capability{}", suggestion.unwrap_or_default())
    })
}

fn parse_features(flag: &str) -> Result<Features, String> {
    let list = flag
        .strip_prefix("target-feature=")
        .ok_or("of rustc's `-C` flags, only `target-feature` concerns the linker")?;
    let mut features = Features::default();
    for feature in list.split(',').filter(|feature| !feature.is_empty()) {
        let feature = feature.strip_prefix('+').ok_or("each feature starts with `+`")?;
        match feature.strip_prefix("ext:") {
            Some(extension) => features.extensions.push(extension.into()),
            None => features.capabilities.push(parse_capability(feature)?),
        }
    }
    Ok(features)
}

fn parse_spec_constant(pair: &str) -> Result<(u32, u64), String> {
    let parsed = pair.split_once('=').and_then(|(id, value)| {
        let value = match value.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => value.parse().ok().or(value.parse::<bool>().ok().map(u64::from)),
        };
        id.parse().ok().zip(value)
    });
    parsed.ok_or_else(|| "expected a constant's id, `=`, and an unsigned integer, `true` or `false`".into())
}

fn parse_abort_strategy(text: &str) -> Result<AbortStrategy, String> {
    match text.split('+').collect::<Vec<_>>()[..] {
        ["silent"] => Ok(AbortStrategy::Silent),
        ["unreachable"] => Ok(AbortStrategy::Unreachable),
        ["debug-printf", ref extras @ ..] if extras.iter().all(|extra| ["inputs", "backtrace"].contains(extra)) => {
            Ok(AbortStrategy::DebugPrintf {
                inputs: extras.contains(&"inputs"),
                backtrace: extras.contains(&"backtrace"),
            })
        }
        _ => Err("expected `silent`, `unreachable`, or `debug-printf` with optional `+inputs` and `+backtrace`".into()),
    }
}
