//! An entry point is a stub that declares a variable for each parameter, and calls the Rust function with them.

use super::attributes::{self, Attribute, Entry};
use super::interface_rules::{Parameter, Problem};
use crate::body::{Builder, Convention};
use crate::context::{Context, Layout, Unsupported};
use crate::module::{Id, Kind, Type, Value, push, string_words};
use crate::types::Flavor;
use rspirv::spirv::{Decoration, ExecutionModel, Op, StorageClass};
use rustc_data_structures::fx::FxHashMap;
use rustc_hir::PatKind;
use rustc_middle::ty::Instance;

struct Stub<'a, 'tcx> {
    builder: Builder<'a, 'tcx>,
    stage: ExecutionModel,
    interface: Vec<Id>,
    next_locations: FxHashMap<StorageClass, u32>,
    /// Outputs that the function sees in another type: the variable, its type, and the stand-in with its own.
    copied_outputs: Vec<(Value, Type, Value, Type)>,
}

pub fn declare<'tcx>(cx: &mut Context<'tcx>, instance: Instance<'tcx>, entry: &Entry) {
    let (tcx, item) = (cx.tcx, instance.def_id().expect_local());
    let span = tcx.def_ident_span(item).unwrap_or_else(|| tcx.def_span(item));
    let signature = cx.signature(instance.ty(tcx, cx.typing_env()));
    if !signature.output().is_unit() {
        tcx.dcx().span_err(span, format!("an entry point must return `()`, not `{}`", signature.output()));
        return;
    }
    let (id, void) = (cx.module.new_id(), cx.module.void());
    let mut stub = Stub {
        builder: Builder::new(cx),
        stage: entry.stage,
        interface: Vec::new(),
        next_locations: FxHashMap::default(),
        copied_outputs: Vec::new(),
    };
    let mut arguments = Vec::new();
    for (source, &ty) in tcx.hir_body_owned_by(item).params.iter().zip(signature.inputs()) {
        stub.builder.locate(source.span);
        // As it is written, with the `r#` of a keyword.
        let name = if let PatKind::Binding(_, _, name, _) = source.pat.kind {
            Some(rustc_span::Symbol::intern(&name.to_string()))
        } else {
            None
        };
        let parameter =
            Parameter::new(stub.builder.cx, ty, source.ty_span, name, attributes::of_node(tcx, source.hir_id));
        match parameter.and_then(|parameter| stub.argument(&parameter)) {
            Ok(argument) => arguments.push(argument),
            Err(Problem(at, message)) => _ = tcx.dcx().span_err(at.unwrap_or(source.ty_span), message),
        }
    }
    let Stub { mut builder, interface, copied_outputs, .. } = stub;
    builder.locate(span);
    let called = builder.cx.function(instance).and_then(|function| {
        let words = Convention::of(signature.abi).pass(&mut builder, &arguments)?;
        Ok(builder.call(function, void, &words))
    });
    if let Err(Unsupported(reason)) = called {
        tcx.dcx().span_err(span, reason);
    }
    for (variable, declared, stand_in, carried) in copied_outputs {
        let value = builder.load(stand_in, carried);
        let value = builder.convert(value, declared);
        builder.store(variable, value);
    }
    builder.terminate(Op::Return, &[]);
    builder.finish(id, void, 0);

    let name = entry.name.map_or_else(|| instance.to_string(), |name| name.to_string());
    push(&mut cx.module.entry_points, Op::EntryPoint, &[&[entry.stage as u32, id], &string_words(&name), &interface]);
    for (mode, operands) in &entry.modes {
        push(&mut cx.module.execution_modes, Op::ExecutionMode, &[&[id, *mode as u32], operands]);
    }
}

impl<'tcx> Stub<'_, 'tcx> {
    fn argument(&mut self, parameter: &Parameter<'tcx>) -> Result<(Value, Layout<'tcx>), Problem> {
        let carried = self.builder.cx.carrier(parameter.layout)?;
        if let Some((id, default)) = parameter.spec_constant()? {
            return Ok((self.spec_constant(parameter, id, default, carried), parameter.layout));
        }
        let class = parameter.storage_class(self.builder.cx)?;
        let (cx, contents) = (&mut *self.builder.cx, parameter.contents);
        let declared = match cx.type_of(contents, Flavor::Declared)? {
            _ if contents.is_zst() => cx.module.ty(Kind::Struct { members: [].into(), name: None }),
            declared => declared,
        };
        parameter.check(cx, self.stage, class, declared)?;
        let is_buffer =
            matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant);
        let has_block = cx.module.holds(declared, &|kind| matches!(kind, Kind::Block(_)));
        let has_matrix = cx.module.holds(declared, &|kind| matches!(kind, Kind::Matrix(..)));
        // In memory a matrix is its columns, which spares it a layout of its own.
        let is_memory = is_buffer || class == StorageClass::Workgroup;
        let declared = if has_matrix && is_memory { cx.carrier(contents)? } else { declared };
        let holds = if is_buffer && !has_block { cx.module.ty(Kind::Block(declared)) } else { declared };
        let variable = cx.module.variable(holds, class, None);
        self.interface.push(variable.id);
        self.decorate(parameter, variable.id, class, declared)?;

        let builder = &mut self.builder;
        if contents.is_zst() && !parameter.is_reference {
            return Ok((builder.cx.module.nothing(), parameter.layout));
        }
        if !parameter.is_reference {
            let value = builder.load(variable, declared);
            return Ok((builder.convert(value, carried), parameter.layout));
        }
        let mut pointer = variable;
        if has_matrix && class == StorageClass::Output {
            let columns = builder.cx.carrier(contents)?;
            pointer = builder.variable(columns);
            self.copied_outputs.push((variable, declared, pointer, columns));
        }
        let address = builder.field(pointer, 0);
        if contents.is_sized() {
            return Ok((address, parameter.layout));
        }
        let length = builder.array_length(address, holds);
        Ok((builder.construct(carried, &[address, length]), parameter.layout))
    }

    fn spec_constant(&mut self, parameter: &Parameter<'tcx>, first_id: u32, default: u32, ty: Type) -> Value {
        let module = &mut self.builder.cx.module;
        let (word, count) = (module.unsigned(32), module.members(ty).len().max(1));
        let constant = |id| {
            let constant = module.global(Op::SpecConstant, word, &[default]);
            module.decorate(constant.id, Decoration::SpecId, &[id]);
            constant
        };
        let constants: Vec<_> = (first_id..=u32::MAX).take(count).map(constant).collect();
        if ty != word {
            return self.builder.construct(ty, &constants);
        }
        parameter.name.iter().for_each(|name| module.name(constants[0].id, name.as_str()));
        constants[0]
    }

    fn decorate(&mut self, parameter: &Parameter<'tcx>, id: Id, class: StorageClass, ty: Type) -> Result<(), Problem> {
        let module = &mut self.builder.cx.module;
        parameter.name.iter().for_each(|name| module.name(id, name.as_str()));
        if class == StorageClass::StorageBuffer && !parameter.is_writable {
            module.decorate(id, Decoration::NonWritable, &[]);
        }
        let (mut has_place, mut location) = (false, None);
        for (_, attribute) in &parameter.attributes {
            match *attribute {
                Attribute::Decoration(Decoration::Location, number) => location = number,
                Attribute::Decoration(decoration, number) => {
                    has_place |= number.is_some();
                    module.decorate(id, decoration, number.as_slice());
                }
                _ => {}
            }
        }
        let is_numbered = matches!(class, StorageClass::Input | StorageClass::Output | StorageClass::UniformConstant);
        if location.is_some() || is_numbered && !has_place {
            let next = self.next_locations.entry(class).or_insert(0);
            *next = location.unwrap_or(*next);
            module.decorate(id, Decoration::Location, &[*next]);
            *next = next.saturating_add(parameter.location_count(module, self.stage, class, ty)?);
        }
        Ok(())
    }
}
