//! What only rust-gpu's front end needs: it sees no entry point that rustc does not generate code for.

mod entry_points;
mod metadata;

use crate::Result;
use crate::compile::{compile, rustc};
use crate::invocation::{Invocation, capture};
use std::fs;
use std::process::Output;

pub fn compile_every_entry_point(invocation: &Invocation, object: &str) -> Result<Output> {
    let mut output = compile(invocation, &[])?;
    if !output.status.success() {
        return Ok(output);
    }
    let generated = || fs::read(object).map(|module| entry_points::generated(&module));
    let metadata = invocation.all("emit").find_map(|kind| kind.strip_prefix("metadata=")).map(fs::read).transpose()?;
    if metadata.and_then(|metadata| metadata::most_entry_points(&metadata)) == Some(generated()?) {
        return Ok(output);
    }

    let expansion = capture(rustc(invocation)?.arg("-Zunpretty=expanded"))?;
    let declared = entry_points::declared(&String::from_utf8_lossy(&expansion.stdout));
    let missing = || generated().map(|generated| declared.saturating_sub(generated));
    if !expansion.status.success() || missing()? > 0 {
        output = compile(invocation, &["-Clink-dead-code"])?;
        if output.status.success() && missing()? > 0 {
            let warning = format!(
                "warning: rustc generated no code for {} of this crate's {declared} entry points. \
                 An entry point cannot be generic.\n",
                missing()?
            );
            output.stderr.extend(warning.bytes());
        }
    }
    Ok(output)
}
