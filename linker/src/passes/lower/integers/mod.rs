//! Computes with 128-bit or 64-bit integers in halves, where the target does not have them.
//!
//! First each operation on such integers becomes some on their halves: `vectors` and `operations` take
//! instructions apart, `arithmetic`, `floats` and `division` know how, and `halves` writes the result. Then `twins`
//! replaces each type that holds one. A wide integer's twin is a vector of its 32-bit words, so memory keeps its layout,
//! and whatever only moves values stays as it is. Uses only instructions that WGSL has, once
//! `match_signs` has run.
//!
//! Needs typed pointers, and 128 bits split before 64. Keeps the control flow of every function that there was.

mod arithmetic;
mod division;
mod floats;
mod halves;
mod native_division;
mod operations;
mod printing;
mod twins;
mod vectors;

pub use native_division::split_divisions;

use crate::allowed::missing_capability;
use crate::diagnostic::{Callers, Diagnostic, Result};
use crate::ir::{Program, Traits};
use crate::passes::simplify::fold_values;
use rspirv::spirv::Capability;
use twins::Twins;

/// `width` is 128 or 64. After an error the program is good for nothing but reporting it.
pub fn split_integers(program: &mut Program, width: u32) -> Result<()> {
    let wide = if width == 128 { Traits::INT128 } else { Traits::INT64 };
    let mut affected = program.live_functions();
    affected.retain(|&id| {
        let function = &program.functions[id];
        function.is_defined() && function.globals().any(|global| program.pool.has(global, wide))
    });
    if affected.is_empty() {
        return Ok(());
    }
    let divider = program.functions.push(division::function(&mut program.pool, width));
    let mut twins = Twins::new(width, wide);
    for &id in &affected {
        if let Err(inst) = program.edit(id, |pool, function, _| operations::split(pool, function, &mut twins, divider))
        {
            let error = match width {
                64 => missing_capability("this use of 64-bit integers", &[Capability::Int64]),
                _ => Diagnostic::new(format!("this use of {width}-bit integers is not supported"))
                    .help("use an array or a vector of `u32` in their place"),
            };
            return Err(Callers::new(program, &program.entry_points).locate_inst(error, id, inst).into());
        }
    }
    program.replace_globals(|pool, id| twins.of(pool, id));
    affected.iter().for_each(|&id| program.edit(id, |pool, function, _| fold_values(pool, function)));
    Ok(())
}
