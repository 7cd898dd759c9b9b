//! Where decoding starts: from all that one input offers, or from chosen entry points.

use super::{Loader, Offer, Settings};
use crate::diagnostic::{Diagnostic, Errors, Result, nearest};
use crate::ir::{FunctionId, Program};
use crate::object::Input;
use rustc_hash::FxHashSet;
use std::path::PathBuf;

/// All of one input, and its exports.
pub fn load_whole(input: &Input) -> Result<(Program, Vec<FunctionId>)> {
    let mut program = Program::default();
    let exports = Loader::new(std::slice::from_ref(input), Settings::default(), &mut program).load_all()?;
    Ok((program, exports))
}

/// All of a module that has been through the link, with the storage classes that it got there.
pub fn load_output(name: &str, words: Vec<u32>) -> Result<Program> {
    let mut program = Program::default();
    let settings = Settings { keep_storage_classes: true, ..Settings::default() };
    Loader::new(&[Input::from_words(name, words)?], settings, &mut program).load_all()?;
    Ok(program)
}

/// What the entry points of some objects reach. With `only`, just those entry points.
pub fn load_reached(paths: &[PathBuf], only: &[String]) -> Result<(Vec<Input>, Program)> {
    let inputs = paths.iter().map(|path| Input::open(path)).collect::<Result<Vec<_>, _>>()?;
    let mut program = Program::default();
    let mut loader = Loader::new(&inputs, Settings { resolve_imports: true, ..Settings::default() }, &mut program);
    let mut offers = Vec::new();
    for input in 0..inputs.len() {
        offers.extend(loader.offers(input)?);
    }
    choose_entry_points(&mut offers, only)?;
    loader.add_entry_points(&offers)?;
    loader.run()?;
    Ok((inputs, program))
}

/// Sorts the entry points and keeps those in `wanted`, or all if that is empty.
pub(super) fn choose_entry_points(offers: &mut Vec<Offer>, wanted: &[String]) -> Result<()> {
    if offers.is_empty() {
        let error = Diagnostic::new("there is no entry point to link");
        return Err(error
            .help("mark a function with a stage, such as `#[spirv(compute(threads(64)))]` or `#[spirv(fragment)]`")
            .into());
    }
    offers.sort_by_key(|offer| (offer.name, offer.model));
    let names: Vec<_> = offers.iter().map(|offer| offer.name).collect();
    let unknown = wanted.iter().filter(|name| names.binary_search(&name.as_str()).is_err()).map(|name| {
        let error = Diagnostic::new(format!("there is no entry point `{name}`"));
        match nearest(name, names.iter().copied()) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error.note(format!("the entry points are `{}`", names.join("`, `"))),
        }
    });
    Errors(unknown.collect()).into_result()?;
    let wanted: FxHashSet<_> = wanted.iter().map(String::as_str).collect();
    offers.retain(|offer| wanted.is_empty() || wanted.contains(offer.name));
    Ok(())
}
