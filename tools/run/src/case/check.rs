//! Compares one result with what is expected of it, or makes it the expected one.

use std::path::Path;

use anyhow::{Result, bail};
use shader_manifest::write_file;

use super::interface::load_values;
use super::{Case, Mode, Source, has_extension};
use crate::gpu::Contents;
use crate::picture::Picture;
use crate::values::{Scalar, Values};

pub(super) struct Outcome<'a> {
    pub(super) key: &'a str,
    pub(super) actual: Contents,
    pub(super) scalar: Option<Scalar>,
}

impl Outcome<'_> {
    /// Returns the failure, if there is one.
    pub(super) fn settle(
        &self,
        expected: &Source,
        case: &Case,
        mode: &Mode,
        report: &mut dyn FnMut(&str),
    ) -> Result<Option<String>> {
        let failure = match (self.compare(expected, case, mode), mode, expected) {
            (Ok(None), ..) => return Ok(None),
            // A file that cannot be read yet, such as an empty PNG, is one to write.
            (_, Mode::Update(root), Source::File { file, generated: false }) => {
                self.update(expected, &root.join(file))?;
                report(&format!("updated {}", file.display()));
                return Ok(None);
            }
            (Ok(Some(failure)), Mode::Update(_), _) => format!("{failure}\n  only a source file can be updated"),
            (Ok(Some(failure)), ..) => failure,
            (Err(error), ..) => format!("{error:#}"),
        };
        Ok(Some(format!("`{}`: {failure}", self.key)))
    }

    fn compare(&self, expected: &Source, case: &Case, mode: &Mode) -> Result<Option<String>> {
        let (actual, file) = match (&self.actual, expected) {
            (Contents::Buffer(actual), _) => {
                return Ok(load_values(expected, self.scalar)?.compare(actual, case.tolerance));
            }
            (Contents::Image(actual), Source::File { file, .. }) => (actual, file),
            (Contents::Image(_), _) => bail!("a picture is compared with a PNG file"),
            (Contents::Sampler, _) => bail!("a sampler has no contents"),
        };
        let Some(mut mismatch) = Picture::read(file)?.compare(actual, case.tolerance, case.differing_pixels) else {
            return Ok(None);
        };
        if let Mode::Check(directory) = mode {
            let stem = self.key.replace(|c: char| !c.is_alphanumeric(), "_");
            for (kind, picture) in [("actual", Some(actual)), ("difference", mismatch.difference.as_ref())] {
                let Some(picture) = picture else { continue };
                let path = directory.join(format!("{stem}.{kind}.png"));
                picture.write(&path)?;
                mismatch.report += &format!("\n  wrote {}", path.display());
            }
        }
        Ok(Some(mismatch.report))
    }

    fn update(&self, expected: &Source, path: &Path) -> Result<()> {
        match &self.actual {
            Contents::Image(picture) if has_extension(path, "png") => picture.write(path),
            Contents::Buffer(bytes) if has_extension(path, "bin") => write_file(path, bytes),
            Contents::Buffer(bytes) if !has_extension(path, "png") => {
                let old = load_values(expected, self.scalar).unwrap_or_else(|_| Values::from_bytes(&[], Scalar::U8));
                write_file(path, old.updated(bytes, self.scalar.unwrap_or(Scalar::U32)))
            }
            _ => bail!("{} is the wrong kind of file for it", path.display()),
        }
    }
}
