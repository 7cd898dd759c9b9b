//! The objects of one link: which there are, whether they fit together, and which entry points they give.

use super::roots::choose_entry_points;
use super::{Loader, Offer, Settings};
use crate::allowed::Allowed;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Program;
use crate::object::Input;
use crate::options::{LinkOptions, ModuleOutput};
use rspirv::spirv::Capability;
use rustc_hash::FxHashSet;
use std::path::PathBuf;

#[derive(Default)]
pub struct Inputs {
    /// In the order of their crates' ids, so that the order of arguments has no effect.
    pub files: Vec<Input>,
    /// By file: whether it is a root, or rustc loaded it for one. Others give no entry points.
    is_loaded: Vec<bool>,
}

impl Inputs {
    pub fn open(options: &LinkOptions) -> Result<Self> {
        let open = |path: &PathBuf| match Input::open(path)? {
            object if object.is_object() => Ok(object),
            _ => Err(Diagnostic::unreadable(
                path,
                "it is SPIR-V, but no object, or a corrupted one; `spirv-ld object` makes one of a raw module",
            )),
        };
        let mut seen = FxHashSet::default();
        let [roots, libraries] = [&options.roots, &options.library]
            .map(|paths| paths.iter().filter(|&path| seen.insert(path)).map(open).collect::<Result<_, _>>());
        Self::new(roots?, libraries?, options)
    }

    pub fn new(roots: Vec<Input>, libraries: Vec<Input>, options: &LinkOptions) -> Result<Self> {
        let loaded: FxHashSet<_> = roots.iter().flat_map(|root| root.metadata.identity.loaded_crates.clone()).collect();
        let libraries =
            libraries.into_iter().map(|library| (loaded.contains(&library.metadata.identity.crate_id), library));
        let mut files: Vec<_> = roots.into_iter().map(|root| (true, root)).chain(libraries).collect();
        files.sort_by(|(_, a), (_, b)| {
            (&a.metadata.identity.crate_id, a.words()).cmp(&(&b.metadata.identity.crate_id, b.words()))
        });
        let (is_loaded, files) = files.into_iter().unzip();
        let inputs = Self { files, is_loaded };
        inputs.check_compatible(options.target_env.name)?;
        Ok(inputs)
    }

    fn check_compatible(&self, target: &str) -> Result<(), Diagnostic> {
        let mut first_from_rust = None;
        for input in &self.files {
            let built_for = &input.metadata.identity.target_env;
            if input.is_object() && built_for != target {
                let cause = format!("it was built for `{built_for}`, and this link is for `{target}`");
                return Err(Diagnostic::unreadable(&input.path, cause));
            }
            if let Some(front_end) = &input.metadata.front_end {
                let (other, expected) = *first_from_rust.get_or_insert((input, front_end));
                if front_end != expected {
                    let cause =
                        format!("it comes from front end {front_end}, and `{}` from {expected}", other.path.display());
                    return Err(Diagnostic::unreadable(&input.path, cause));
                }
            }
        }
        Ok(())
    }

    /// Decodes all that the chosen entry points reach. Returns what the output may use: whatever the
    /// options allow, and whatever a crate was compiled with.
    pub fn load(&self, options: &LinkOptions, program: &mut Program) -> Result<Allowed> {
        let loaded = || self.files.iter().enumerate().filter(|&(index, _)| self.is_loaded[index]);
        let allowed = Allowed::new(options, loaded().map(|(_, input)| input));
        let settings = Settings {
            resolve_imports: true,
            keep_storage_classes: false,
            drop_non_uniform: !allowed.has(Capability::ShaderNonUniform),
            keep_variables: options.writes_debug_info(),
            spec_constants: options.spec_constant.iter().copied().collect(),
            last_resort: self.is_loaded.iter().map(|is_loaded| !is_loaded).collect(),
        };
        let mut loader = Loader::new(&self.files, settings, program);
        let mut offers = Vec::new();
        for (index, _) in loaded() {
            offers.extend(loader.offers(index)?);
        }
        choose_entry_points(&mut offers, &options.entry_point)?;
        if options.module_output == ModuleOutput::Single {
            self.check_distinct(&offers)?;
        }
        loader.add_entry_points(&offers)?;
        loader.run()?;
        if let Some((id, width)) = loader.misfit {
            let message =
                format!("the specialisation constant with the id {id} has {width} bits, and its value needs more");
            return Err(Diagnostic::new(message).into());
        }
        match options.spec_constant.iter().find(|(id, _)| !loader.fixed_spec_constants.contains(id)) {
            Some((id, _)) => {
                Err(Diagnostic::new(format!("no linked entry point uses a specialisation constant with the id {id}"))
                    .into())
            }
            None => Ok(allowed),
        }
    }

    fn check_distinct(&self, offers: &[Offer]) -> Result<(), Diagnostic> {
        let Some([a, b]) = offers.array_windows().find(|[a, b]| (a.name, a.model) == (b.name, b.model)) else {
            return Ok(());
        };
        let error = Diagnostic::new(format!("the entry point `{}` is defined more than once for one stage", a.name));
        let error = error.note(format!(
            "it is defined in {} and in {}",
            self.files[a.input].describe(),
            self.files[b.input].describe()
        ));
        Err(error.help("rename one, or link them apart with `multimodule = True`"))
    }
}
