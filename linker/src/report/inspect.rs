//! `spirv-ld inspect`.

use crate::binary;
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::{Detail, Emitter, Header, Reach};
use crate::ir::FunctionId;
use crate::load::load_whole;
use crate::object::Input;
use crate::target::Target;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Inspect {
    /// An object, or a raw module
    #[arg(value_name = "OBJECT")]
    path: PathBuf,
    /// Print its code too
    #[arg(long)]
    disassemble: bool,
}

impl Inspect {
    pub fn run(self) -> Result<String> {
        let input = Input::open(&self.path)?;
        let blame = |cause| Diagnostic::unreadable(&self.path, cause);
        input.check_all().map_err(blame)?;
        let (program, exports) = load_whole(&input)?;
        let reach = Reach::new(&program, &program.entry_points, &exports, |_| true);
        let target = Target::named(&input.metadata.identity.target_env);

        let mut lines = vec![format!("{}, {} bytes", input.describe(), 4 * input.words().len())];
        lines.extend(target.map(|target| format!("target: {}", target.name)));
        lines.extend(input.metadata.front_end.iter().map(|front_end| format!("front end: {front_end}")));
        lines.extend(
            program.entry_points.iter().map(|entry| format!("entry point  {} ({})", entry.name, entry.stage())),
        );
        let describe = |&id: &FunctionId| {
            let function = &program.functions[id];
            let kind = match (function.is_defined(), function.symbol) {
                (false, _) => "import",
                (true, Some(_)) => "export",
                (true, None) => "private",
            };
            let symbol = function.symbol.map(|symbol| format!("  [{}]", &program.pool[symbol])).unwrap_or_default();
            function.name.or(function.symbol).map(|name| format!("{kind:<12} {}{symbol}", &program.pool[name]))
        };
        let mut symbols: Vec<_> = reach.functions.iter().filter_map(describe).collect();
        symbols.sort();
        lines.extend(symbols);

        if self.disassemble {
            // Written anew, without the index, and with the locations as lines.
            let mut emitter = Emitter::new(&program, &reach, Detail::Lines);
            emitter.linkable = true;
            let header = Header {
                version: input.words()[1],
                memory_model: target.map_or(rspirv::spirv::MemoryModel::Simple, Target::memory_model),
                capabilities: input.capabilities.clone(),
                extensions: input.extensions.clone(),
            };
            let words = emitter.write(header.memory_model).map_err(blame)?.join(&header);
            lines.extend([String::new(), binary::disassemble(&words).map_err(blame)?]);
        }
        Ok(lines.join("\n") + "\n")
    }
}
