//! `shader-watch`: runs a Bazel command again whenever a source of its targets is saved.

mod changes;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use changes::Changes;
use shader_build::{Bazel, Result};

const USAGE: &str = "\
Runs a Bazel command, and again whenever a source of its targets is saved.

Usage: shader-watch run|build|test [OPTION...] TARGET... [-- ARGUMENT...]

Bazel is $BAZEL, or the workspace's bazelw, or bazel or bazelisk on the PATH.";

fn main() -> ExitCode {
    match watch() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn watch() -> Result<()> {
    let arguments =
        env::args_os().skip(1).map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let arguments = arguments.collect::<std::result::Result<Vec<_>, _>>()?;
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    if let ["--help" | "-h"] = arguments[..] {
        println!("{USAGE}");
        return Ok(());
    }
    let targets = targets(&arguments).map_err(|error| format!("{error}\n\n{USAGE}"))?;
    let bazel = Bazel::find(&env::var_os("BUILD_WORKING_DIRECTORY").map_or_else(|| ".".into(), PathBuf::from))?;
    let mut changes = Changes::new()?;
    loop {
        let (began, timer) = (SystemTime::now(), Instant::now());
        let succeeded = bazel.command().args(&arguments).status()?.success();
        let seconds = timer.elapsed().as_secs_f32();

        // After the command, so that a save does not wait for the query.
        match bazel.sources(&targets) {
            Ok(sources) => changes.watch(sources, began)?,
            Err(error) if changes.file_count() == 0 => {
                return Err(format!("there is nothing to watch:\n{error}").into());
            }
            Err(_) => {}
        }
        let outcome = if succeeded { "Done in" } else { "FAILED after" };
        eprintln!("{outcome} {seconds:.1} s. Watching {} files; Ctrl-C stops.", changes.file_count());
        eprintln!("\n{} changed.", changes.wait(!succeeded)?.display());
    }
}

/// The words of a command that are targets. An option's value may pass for one, which only watches more.
fn targets<'a>(arguments: &[&'a str]) -> Result<Vec<&'a str>> {
    let [command @ ("run" | "build" | "test"), rest @ ..] = arguments else {
        return Err("the first word must be `run`, `build` or `test`".into());
    };
    let own = rest.iter().copied().take_while(|word| *word != "--" || *command != "run");
    let is_label = |word: &&str| !word.starts_with('-') && (word.contains([':', '/', '@']) || *word == "...");
    let targets: Vec<_> = own.filter(is_label).collect();
    if targets.is_empty() { Err("name a target, such as `//shaders:update` or `:update`".into()) } else { Ok(targets) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_told_from_options_and_arguments() {
        assert_eq!(targets(&["run", "-c", "opt", "--@r//:flag=a:b", ":update", "--", "a/b"]).unwrap(), [":update"]);
        assert_eq!(targets(&["test", "--", "...", "-//slow:all", "@r//a"]).unwrap(), ["...", "@r//a"]);
    }

    #[test]
    fn a_command_needs_a_verb_and_a_target() {
        assert!(targets(&["//shaders:update"]).unwrap_err().to_string().contains("`run`, `build` or `test`"));
        assert!(targets(&["build", "-c", "opt"]).unwrap_err().to_string().contains("name a target"));
    }
}
