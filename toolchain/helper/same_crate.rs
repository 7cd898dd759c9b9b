//! Checks that a crate's early metadata describes the crate whose code was generated.
//!
//! They come from two runs of rustc. If a macro expanded differently in each, dependents could silently assume
//! another layout than the code has.

use crate::Result;
use crate::dump::touch_outputs;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages};
use std::process::ExitCode;

/// The command prints the crate hash of the metadata file that follows it.
pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let describe = |option| -> Result<_> {
        let output = capture(invocation.command(STABLE_ROOT)?.arg(invocation.required(option)?))?;
        if output.status.success() { Ok(output.stdout) } else { Err(messages(&output).into()) }
    };
    if describe("early")? != describe("late")? {
        let label = invocation.required("shader-label")?;
        return Err(format!(
            "two compiles of {label} gave different crates, as when a proc macro's output follows the order of a \
             `HashMap`. `early_metadata` needs the same crate each time: mend the macro, or turn the flag off."
        )
        .into());
    }
    touch_outputs(invocation)
}
