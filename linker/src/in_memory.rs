//! Making objects and linking them without files, for tests and the fuzzers.

use crate::command::{Command, render};
use crate::diagnostic::Errors;
use crate::dump::Dumps;
use crate::ir::Program;
use crate::link::Link;
use crate::load::Inputs;
use crate::make_object::make_object;
use crate::object::sources::Sources;
use crate::object::{Identity, Input};
use crate::options::{ErrorFormat, LinkOptions};
use crate::progress::Progress;
use clap::Parser;

pub(crate) fn options(flags: &[&str]) -> LinkOptions {
    match Command::try_parse_from([&["link", "unused", "--dumps-only", "--manifest=unused"], flags].concat()) {
        Ok(Command::Link(options)) => *options,
        _ => panic!("{flags:?} are not flags of `link`"),
    }
}

/// A panic stays one, so that a fuzzer sees it.
fn describe(errors: Errors) -> String {
    let text = render(&errors, &Sources::new(&[]), ErrorFormat::Human, None);
    assert!(!errors.0.iter().any(|error| error.is_panic), "{text}");
    text
}

/// The object of a raw module, for `vulkan1.2`.
pub fn object(crate_name: &str, raw: &[u8]) -> Result<Vec<u8>, String> {
    object_on_threads(crate_name, raw, 1)
}

pub(crate) fn object_on_threads(crate_name: &str, raw: &[u8], threads: usize) -> Result<Vec<u8>, String> {
    let target = options(&[]).target_env;
    let (crate_name, target_env) = (crate_name.to_string(), target.name.into());
    let identity = Identity { crate_id: crate_name.clone(), crate_name, target_env, ..Identity::default() };
    let raw = Input::from_bytes("raw", raw).map_err(|error| describe(error.into()))?;
    let object =
        make_object(raw, identity, target, &Progress::new(false), &mut Program { threads, ..Program::default() });
    Ok(bytemuck::cast_slice(&object.map_err(describe)?.words).to_vec())
}

/// The modules that some objects or raw modules link to.
pub fn link(roots: &[&[u8]], flags: &[&str]) -> Result<Vec<Vec<u32>>, String> {
    let options = &options(flags);
    let roots: Result<_, _> = roots.iter().map(|bytes| Input::from_bytes("object", bytes)).collect();
    let inputs =
        &roots.map_err(Errors::from).and_then(|roots| Inputs::new(roots, Vec::new(), options)).map_err(describe)?;
    let sources = &Sources::new(&[]);
    let (progress, dumps) = (Progress::new(false), Dumps::new(options, &[], sources));
    let link = Link::new(options, inputs, sources, &progress, &dumps);
    Ok(link.run(&mut Program::default()).map_err(describe)?.into_iter().map(|module| module.words).collect())
}

/// Reads any bytes as a raw module and as an object. Whatever `object` writes has to be readable.
pub fn exercise_object(bytes: &[u8]) {
    let read = |bytes| crate::load::load_whole(&Input::from_bytes("object", bytes)?).map(drop);
    match object("fuzzed", bytes) {
        Ok(object) => read(&object).map_err(describe).expect("an object that was just written is unreadable"),
        Err(_) => drop(read(bytes)),
    }
}

/// Links any bytes. The last word of the header, which SPIR-V reserves, chooses the flags.
pub fn exercise_link(bytes: &[u8]) {
    const FLAGS: [&str; 8] = [
        "--optimize=performance",
        "--module-output=multiple",
        "--abort-strategy=debug-printf+inputs+backtrace",
        "--spirv-metadata=debug-info",
        "--no-early-report-zombies",
        "--preserve-bindings",
        "--capability=Int8",
        "--no-spirv-val",
    ];
    let choice = bytes.get(16).copied().unwrap_or(0);
    let flags: Vec<_> = (0..).zip(FLAGS).filter(|(bit, _)| choice >> bit & 1 == 1).map(|(_, flag)| flag).collect();
    drop(link(&[bytes], &flags));
}
