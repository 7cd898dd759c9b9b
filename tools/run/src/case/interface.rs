//! Matches a case's inputs to the entry points' parameters, through the manifest's reflection.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use shader_manifest::{Binding, EntryPoint, Type, read_bytes, read_text};

use super::{Case, Source, has_extension, list};
use crate::gpu::{Contents, Descriptor, DescriptorType, Draw, Format, Merge, Resources, Slot, VertexAttribute};
use crate::picture::Picture;
use crate::values::{Scalar, Values};

/// Where the value of a parameter lives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Descriptor(Slot),
    PushConstants,
    SpecConstant(u32),
    Attribute(u32),
    /// The picture that is drawn.
    Target,
    /// The depth buffer, which is no parameter's.
    Depth,
}

pub(super) const DEPTH_KEY: &str = "out:depth";

/// A case's inputs, as the device takes them.
pub(super) struct Bound {
    pub(super) resources: Resources,
    pub(super) draw: Draw,
    pub(super) merge: Merge,
}

struct Parameter<'a> {
    name: Option<&'a str>,
    /// The other way to refer to it, such as `0:1`.
    number: String,
    place: Place,
    ty: &'a Type,
}

pub(super) struct Interface<'a> {
    entries: &'a [&'a EntryPoint],
    parameters: Vec<Parameter<'a>>,
}

impl<'a> Interface<'a> {
    pub(super) fn new(entries: &'a [&'a EntryPoint]) -> Self {
        let mut parameters = Vec::new();
        let mut add = |name: &'a Option<String>, number, place, ty| {
            parameters.push(Parameter { name: name.as_deref(), number, place, ty });
        };
        for entry in entries {
            for binding in &entry.bindings {
                let number = format!("{}:{}", binding.set, binding.binding);
                add(&binding.name, number, Place::Descriptor(slot(binding, 0)), &binding.ty);
            }
            if let Some(block) = &entry.push_constants {
                add(&block.name, "push_constants".to_owned(), Place::PushConstants, &block.ty);
            }
            for constant in &entry.spec_constants {
                add(&constant.name, format!("spec:{}", constant.id), Place::SpecConstant(constant.id), &constant.ty);
            }
            for input in entry.inputs.iter().filter(|_| entry.stage == "vertex") {
                if let Some(location) = input.location {
                    add(&input.name, format!("in:{location}"), Place::Attribute(location), &input.ty);
                }
            }
            for output in entry.outputs.iter().filter(|output| entry.stage == "fragment" && output.location == Some(0))
            {
                add(&output.name, "out:0".to_owned(), Place::Target, &output.ty);
            }
        }
        Self { entries, parameters }
    }

    /// `key` is a parameter's name or number, with `[INDEX]` after it for an array of descriptors.
    pub(super) fn find(&self, key: &str) -> Result<Place> {
        if key == DEPTH_KEY {
            return Ok(Place::Depth);
        }
        let (name, element) = match key.strip_suffix(']').and_then(|key| key.split_once('[')) {
            Some((name, index)) => (name, index.parse().with_context(|| format!("`{key}` has a bad index"))?),
            None => (key, 0),
        };
        let mut found = self.parameters.iter().filter(|it| it.name == Some(name) || it.number == name);
        let Some(first) = found.next() else {
            let known: std::collections::BTreeSet<_> = self.parameters.iter().map(Parameter::key).collect();
            bail!("the entry points use no `{name}`; they use {}", list(known.into_iter()));
        };
        if let Some(other) = found.find(|other| other.place != first.place) {
            bail!("`{name}` is ambiguous: write `{}` or `{}`", first.number, other.number);
        }
        Ok(match first.place {
            Place::Descriptor(slot) => Place::Descriptor(Slot { element, ..slot }),
            place if element == 0 => place,
            _ => bail!("`{name}` is not an array of descriptors"),
        })
    }

    fn parameter(&self, place: Place) -> Option<&Parameter<'a>> {
        let place = match place {
            Place::Descriptor(slot) => Place::Descriptor(Slot { element: 0, ..slot }),
            other => other,
        };
        self.parameters.iter().find(|parameter| parameter.place == place)
    }

    /// The one scalar type that a parameter is made of, if there is just one.
    pub(super) fn scalar(&self, place: Place) -> Option<Scalar> {
        Scalar::named(if place == Place::Depth { "f32" } else { self.parameter(place)?.ty.only_scalar()? })
    }

    pub(super) fn bind(&self, case: &Case) -> Result<Bound> {
        let mut given = BTreeMap::new();
        for (key, source) in &case.inputs {
            let place = self.find(key)?;
            ensure!(place != Place::Depth, "`{key}` is an output");
            let contents = load(source, self.scalar(place)).with_context(|| format!("input `{key}`"))?;
            ensure!(given.insert(place, contents).is_none(), "`{key}` is given twice");
        }
        // An output needs no input: it starts as zeros, as long as what is expected of it.
        for (key, source) in &case.expected {
            let place @ Place::Descriptor(_) = self.find(key)? else { continue };
            if given.contains_key(&place) {
                continue;
            }
            let blank = if self.parameter(place).is_some_and(|parameter| parameter.ty.kind == "image") {
                Contents::Image(Picture::blank(case.image_size))
            } else {
                let bytes = load(source, self.scalar(place)).and_then(into_bytes);
                let length = bytes.with_context(|| format!("expected `{key}`"))?.len();
                ensure!(length > 0, "`{key}` has no length yet: give it an input, such as \"0*64\"");
                Contents::Buffer(vec![0; length])
            };
            given.insert(place, blank);
        }

        let background = match given.remove(&Place::Target) {
            Some(Contents::Image(picture)) => Some(picture),
            Some(_) => bail!("the picture to draw over must be a PNG file"),
            None => None,
        };

        let (mut resources, mut attributes) = (Resources::default(), Vec::new());
        let mut bound = BTreeMap::new();
        for binding in self.entries.iter().flat_map(|entry| &entry.bindings) {
            match bound.insert(slot(binding, 0), &binding.kind) {
                None => self.bind_descriptors(binding, &mut given, &mut resources.descriptors)?,
                Some(kind) => {
                    ensure!(*kind == binding.kind, "binding {}:{} has two kinds", binding.set, binding.binding)
                }
            }
        }
        for parameter in &self.parameters {
            let required = matches!(parameter.place, Place::PushConstants | Place::Attribute(_));
            ensure!(!required || given.contains_key(&parameter.place), "`{}` needs an input", parameter.key());
        }
        for (place, contents) in given {
            let parameter = self.parameter(place).context("an input has no parameter")?;
            let key = parameter.key();
            let data = into_bytes(contents).with_context(|| format!("input `{key}`"))?;
            match place {
                Place::PushConstants => {
                    let sizes = self.entries.iter().filter_map(|entry| entry.push_constants.as_ref()?.size);
                    let size = sizes.max().unwrap_or(0) as usize;
                    ensure!(data.len() >= size, "`{key}` takes {size} bytes, not {}", data.len());
                    resources.push_constants = data;
                }
                Place::SpecConstant(id) => {
                    let size =
                        if parameter.ty.only_scalar().is_some_and(|scalar| scalar.ends_with("64")) { 8 } else { 4 };
                    ensure!(data.len() == size, "`{key}` takes {size} bytes, not {}", data.len());
                    resources.spec_constants.push((id, data));
                }
                Place::Attribute(location) => {
                    let (format, stride) = vertex_format(parameter.ty)
                        .with_context(|| format!("`{key}` is not a scalar or a vector of 32 bits"))?;
                    let size = stride as usize * case.vertex_count as usize;
                    ensure!(
                        data.len() == size,
                        "`{key}` takes {size} bytes for its `vertex_count`, not {}",
                        data.len()
                    );
                    attributes.push(VertexAttribute { location, format, stride, data });
                }
                Place::Descriptor(slot) => bail!("`{key}` has no element {}", slot.element),
                Place::Target | Place::Depth => {}
            }
        }
        let Case { image_size: size, vertex_count, workgroups, depth_test, blend, .. } = *case;
        Ok(Bound {
            resources,
            draw: Draw { size, vertex_count, attributes, workgroups },
            merge: Merge { background, depth_test, blend },
        })
    }

    fn bind_descriptors(
        &self,
        binding: &Binding,
        given: &mut BTreeMap<Place, Contents>,
        descriptors: &mut Vec<Descriptor>,
    ) -> Result<()> {
        let key = self.parameter(Place::Descriptor(slot(binding, 0))).map_or("", Parameter::key);
        let kind = match binding.kind.as_str() {
            "storage_buffer" => DescriptorType::STORAGE_BUFFER,
            "uniform_buffer" => DescriptorType::UNIFORM_BUFFER,
            "storage_image" => DescriptorType::STORAGE_IMAGE,
            "sampled_image" => DescriptorType::SAMPLED_IMAGE,
            "combined_image_sampler" => DescriptorType::COMBINED_IMAGE_SAMPLER,
            "sampler" => DescriptorType::SAMPLER,
            kind => bail!("`{key}` is of kind {kind}, which cannot be bound here"),
        };
        let is_image = binding.ty.kind == "image";
        ensure!(!is_image || binding.ty.is_rgba8_picture(), "`{key}` is not a 2D, rgba8 image of floats");
        for element in 0..binding.count.unwrap_or(u32::MAX) {
            let slot = slot(binding, element);
            let contents = match given.remove(&Place::Descriptor(slot)) {
                None if binding.count.is_none() && element > 0 => break,
                None if kind == DescriptorType::SAMPLER => Contents::Sampler,
                None if binding.count == Some(1) => bail!("`{key}` needs an input"),
                None => bail!("`{key}[{element}]` needs an input"),
                Some(_) if kind == DescriptorType::SAMPLER => bail!("`{key}` is a sampler, which takes no input"),
                Some(Contents::Buffer(_)) if is_image => bail!("`{key}` is an image, which takes a PNG file"),
                Some(image) if is_image => image,
                Some(buffer) => Contents::Buffer(into_bytes(buffer).with_context(|| format!("input `{key}`"))?),
            };
            descriptors.push(Descriptor { slot, kind, contents });
        }
        Ok(())
    }
}

impl Parameter<'_> {
    fn key(&self) -> &str {
        self.name.unwrap_or(&self.number)
    }
}

fn slot(binding: &Binding, element: u32) -> Slot {
    Slot { set: binding.set, binding: binding.binding, element }
}

fn load(source: &Source, scalar: Option<Scalar>) -> Result<Contents> {
    match source {
        Source::File { file, .. } if has_extension(file, "png") => Ok(Contents::Image(Picture::read(file)?)),
        _ => Ok(Contents::Buffer(load_values(source, scalar)?.to_bytes())),
    }
}

pub(super) fn load_values(source: &Source, scalar: Option<Scalar>) -> Result<Values> {
    match source {
        Source::Text(text) => Values::parse(text, scalar),
        Source::File { file, .. } if has_extension(file, "bin") => {
            Ok(Values::from_bytes(&read_bytes(file)?, scalar.unwrap_or(Scalar::U32)))
        }
        Source::File { file, .. } => {
            Values::parse(&read_text(file)?, scalar).with_context(|| file.display().to_string())
        }
    }
}

fn into_bytes(contents: Contents) -> Result<Vec<u8>> {
    match contents {
        Contents::Buffer(bytes) => Ok(bytes),
        _ => bail!("it takes numbers, not a picture"),
    }
}

fn vertex_format(ty: &Type) -> Option<(Format, u32)> {
    let formats = match ty.scalar.as_deref()? {
        "f32" => [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32_SFLOAT, Format::R32G32B32A32_SFLOAT],
        "u32" => [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32_UINT, Format::R32G32B32A32_UINT],
        "i32" => [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32_SINT, Format::R32G32B32A32_SINT],
        _ => return None,
    };
    let length = if ty.kind == "scalar" { 1 } else { ty.length? };
    Some((*formats.get(length.checked_sub(1)? as usize)?, 4 * length))
}
