//! Dumps. Each is written as soon as its stage is reached, so a link that fails leaves all before it.
//! A dump only reads the program: asking for one never changes the output.

mod disassembly;
mod index;
mod spirt_text;
mod tables;
mod typed_forms;

pub use index::IndexOptions;

use crate::allowed::Allowed;
use crate::diagnostic::{Diagnostic, Errors, Result};
use crate::emit::{Detail, Emitter, Header, Reach};
use crate::ir::Program;
use crate::object::Input;
use crate::object::sources::Sources;
use crate::options::{DumpOptions, LinkOptions};
use crate::output::{Draft, emit_module, safe_stem};
use crate::passes::legalize::Log;
use crate::progress::{self, Progress};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub struct Dumps<'a> {
    link: &'a LinkOptions,
    options: &'a DumpOptions,
    inputs: &'a [Input],
    sources: &'a Sources<'a>,
    /// What the `--disassemble` flags print, by module.
    printed: Mutex<BTreeMap<String, String>>,
    failures: Mutex<Errors>,
}

impl<'a> Dumps<'a> {
    pub fn new(link: &'a LinkOptions, inputs: &'a [Input], sources: &'a Sources) -> Self {
        Self { link, options: &link.dumps, inputs, sources, printed: Mutex::default(), failures: Mutex::default() }
    }

    fn directories(&self) -> impl Iterator<Item = &'a PathBuf> {
        let options = self.options;
        [
            &options.dump_pre_link,
            &options.dump_post_merge,
            &options.dump_pre_inline,
            &options.dump_post_inline,
            &options.dump_post_split,
            &options.dump_post_link,
            &options.dump_spirt_passes,
            &options.dump_spirt,
            &options.specializer_dump_instances,
            &options.specializer_debug,
            &options.print_zombie,
            &options.print_all_zombie,
            &options.dump_disassembly,
            &options.dump_timings,
            &options.dump_dce,
            &options.dump_module_on_panic,
        ]
        .into_iter()
        .flatten()
    }

    fn attempt(&self, path: &Path, result: std::io::Result<()>) {
        if let (Err(error), Ok(mut failures)) = (result, self.failures.lock()) {
            failures.0.push(Diagnostic::unwritable(path, error));
        }
    }

    fn write(&self, directory: &Path, name: &str, bytes: impl AsRef<[u8]>) {
        let path = directory.join(name);
        self.attempt(&path, std::fs::create_dir_all(directory).and_then(|()| std::fs::write(&path, bytes)));
    }

    fn text(&self, directory: &Option<PathBuf>, name: &str, text: impl FnOnce() -> String) {
        if let Some(directory) = directory {
            self.write(directory, name, text());
        }
    }

    /// The detail that SPIR-T dumps show, and the source text that they hold.
    fn spirt_detail(&self) -> (Detail, Option<&'a Sources<'a>>) {
        let detail = if self.options.spirt_strip_custom_debuginfo_from_dumps { Detail::Names } else { Detail::Lines };
        (detail, self.options.spirt_keep_debug_sources_in_dumps.then_some(self.sources))
    }

    /// Writes `NAME.spirt` and `NAME.spirt.html`, or says in them why there is no SPIR-T.
    fn spirt(&self, directory: &Path, name: &str, print: impl FnOnce() -> Result<spirt_text::Printed, Diagnostic>) {
        let printed = progress::catch(print).unwrap_or_else(|_| Err(Diagnostic::new("SPIR-T cannot show this module")));
        let printed = printed.unwrap_or_else(|error| spirt_text::Printed::failure(&error.message));
        self.write(directory, &format!("{name}.spirt"), printed.text);
        self.write(directory, &format!("{name}.spirt.html"), printed.html);
    }

    fn three_forms(&self, directory: &Path, name: &str, words: Result<Vec<u32>, Diagnostic>) {
        if let Ok(words) = &words {
            self.write(directory, &format!("{name}.spv"), bytemuck::cast_slice(words));
        }
        self.spirt(directory, name, || spirt_text::module(&words?, self.link));
    }

    pub fn before_link(&self) {
        let Some(directory) = &self.options.dump_pre_link else { return };
        for (number, input) in self.inputs.iter().enumerate() {
            let name = format!("{number}-{}.spvo", safe_stem(&input.metadata.identity.crate_name));
            self.write(directory, &name, bytemuck::cast_slice(input.words()));
        }
    }

    pub fn after_merge(&self, program: &Program, allowed: &Allowed) {
        self.program(&self.options.dump_post_merge, program, allowed);
        self.text(&self.options.dump_dce, "dce.txt", || tables::dce(self.inputs, program));
        self.text(&self.options.print_zombie, "zombies.txt", || tables::deferred_errors(self.inputs, false));
        self.text(&self.options.print_all_zombie, "all_zombies.txt", || tables::deferred_errors(self.inputs, true));
    }

    /// All that the entry points reach, as one module.
    pub fn program(&self, directory: &Option<PathBuf>, program: &Program, allowed: &Allowed) {
        if let Some(directory) = directory {
            self.three_forms(directory, "module", self.unfinished(program, allowed.header(self.link.target_env)));
        }
    }

    fn unfinished(&self, program: &Program, header: Header) -> Result<Vec<u32>, Diagnostic> {
        let (detail, sources) = self.spirt_detail();
        let reach = Reach::new(program, &program.entry_points, &[], |_| true);
        let mut emitter = Emitter::new(program, &reach, detail);
        emitter.linkable = true;
        emit_module(emitter, program, &header, sources)
    }

    /// The function that was being changed is lost, and stands as a declaration.
    pub fn after_panic(&self, program: &Program) {
        if let Some(directory) = &self.options.dump_module_on_panic {
            let header = Allowed::new(self.link, self.inputs.iter()).header(self.link.target_env);
            let words = progress::catch(|| self.unfinished(program, header))
                .unwrap_or_else(|panic| Err(panic.report(&program.pool)));
            self.three_forms(directory, "module", words);
        }
    }

    pub fn specializer_log(&self) -> Option<Log> {
        (self.options.specializer_dump_instances.is_some() || self.options.specializer_debug.is_some())
            .then(Log::default)
    }

    pub fn specializer(&self, log: Option<Log>) {
        let Some(log) = log else { return };
        self.text(&self.options.specializer_dump_instances, "instances.txt", || log.instances.join("\n") + "\n");
        self.text(&self.options.specializer_debug, "log.txt", || log.steps.join("\n") + "\n");
    }

    pub fn after_split(&self, draft: &Draft) {
        let (detail, sources) = self.spirt_detail();
        if let Some(directory) = &self.options.dump_post_split {
            self.three_forms(directory, draft.name, draft.emit(detail, sources));
        }
        for (directory, every_step) in [(&self.options.dump_spirt_passes, true), (&self.options.dump_spirt, false)] {
            if let Some(directory) = directory {
                self.spirt(directory, draft.name, || {
                    spirt_text::passes(&draft.emit(detail, sources)?, self.link, every_step)
                });
            }
        }
    }

    pub fn after_link(&self, draft: &Draft, words: &[u32]) {
        if let Some(directory) = &self.options.dump_post_link {
            self.write(directory, &format!("{}.spv", draft.name), bytemuck::cast_slice(words));
            // SPIR-T cannot read debug information.
            let plain = self.link.writes_debug_info().then(|| draft.emit(Detail::Lines, Some(self.sources)));
            self.spirt(directory, draft.name, || spirt_text::module(&plain.unwrap_or(Ok(words.to_vec()))?, self.link));
        }
    }

    /// `words` is the module as far as it got: the output, unless that was refused.
    pub fn disassembly(&self, draft: &Draft, words: &[u32]) {
        let Some(text) = disassembly::select(self.options, draft, words) else { return };
        match &self.options.dump_disassembly {
            Some(directory) => self.write(directory, &format!("{}.spvasm", draft.name), text),
            None => drop(self.printed.lock().map(|mut printed| printed.insert(draft.name.into(), text))),
        }
    }

    /// Makes every directory that was asked for. Returns what is to be printed.
    pub fn close(&self, progress: &Progress, error_text: Option<&str>) -> Result<String> {
        self.text(&self.options.dump_timings, "trace.json", || tables::trace(&progress.take_events()));
        for directory in self.directories() {
            self.attempt(directory, std::fs::create_dir_all(directory));
            error_text.inspect(|text| self.write(directory, "error.txt", text));
        }
        self.failures.lock().map(|mut failures| std::mem::take(&mut *failures)).unwrap_or_default().into_result()?;
        Ok(self.printed.lock().map(|printed| printed.values().map(String::as_str).collect()).unwrap_or_default())
    }
}

#[cfg(test)]
#[test]
fn a_panic_leaves_a_dump_of_all_but_the_function_that_was_being_changed() {
    let text = "%main = OpFunction %void None %action\n%entry = OpLabel\n%x = OpFunctionCall %u32 %lost %1_\nOpReturn\n\
        OpFunctionEnd\n%lost = OpFunction %u32 None %unary\n%n = OpFunctionParameter %u32\n%body = OpLabel\n\
        %tripled = OpIMul %u32 %n %3_\nOpReturnValue %tripled\nOpFunctionEnd\n";
    let directory = std::env::temp_dir().join(format!("spirv-ld-panic-{}", std::process::id()));
    let options = &crate::in_memory::options(&[&format!("--dump-module-on-panic={}", directory.display())]);
    let raw = Input::from_bytes("raw", &crate::assemble::assemble(text)).unwrap();
    let inputs = crate::load::Inputs::new(vec![raw], Vec::new(), options).unwrap();
    let mut program = Program::default();
    inputs.load(options, &mut program).unwrap();
    let lost = program.live_functions().into_iter().find(|id| !program.entry_functions().contains(id)).unwrap();
    assert!(progress::catch(|| program.edit(lost, |_, _, _| panic!("a bug"))).is_err());

    Dumps::new(options, &inputs.files, &Sources::new(&[])).after_panic(&program);
    let module = rspirv::dr::load_bytes(std::fs::read(directory.join("module.spv")).unwrap()).unwrap();
    std::fs::remove_dir_all(directory).unwrap();
    let count = |name| module.all_inst_iter().filter(|inst| inst.class.opname == name).count();
    assert_eq!(["Function", "FunctionCall", "IMul"].map(count), [2, 1, 0]);
}
