//! Calls: direct, through a function pointer or a vtable, and of destructors.

use super::place::{Home, Place};
use super::{Body, Convention, Typed, ids};
use crate::context::{Layout, Result, unsupported};
use crate::module::{Id, Value};
use rspirv::spirv::Op;
use rustc_abi::ExternAbi;
use rustc_hir::def_id::DefId;
use rustc_middle::mir::{self, Operand};
use rustc_middle::ty::{self, Instance, InstanceKind, Ty};
use rustc_span::{Spanned, sym};

enum Callee {
    Direct(Id),
    Address(Value),
    /// The slot in the vtable of the first argument.
    Virtual(usize),
}

impl<'tcx> Body<'_, 'tcx> {
    pub fn resolve(&self, function: Ty<'tcx>) -> Option<Instance<'tcx>> {
        let ty::FnDef(item, arguments) = *function.kind() else { return None };
        Some(Instance::expect_resolve(self.tcx, self.builder.cx.typing_env(), item, arguments, self.builder.span()))
    }

    pub(super) fn call(
        &mut self,
        function: &Operand<'tcx>,
        operands: &[Spanned<Operand<'tcx>>],
        result: Layout<'tcx>,
    ) -> Result<Value> {
        let ty = self.monomorphize(function.ty(self.mir, self.tcx));
        let abi = ty.fn_sig(self.tcx).abi();
        let mut arguments = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            match operand.node.place() {
                // Only a method of a trait object takes `self` without a size, and gets its address.
                Some(path) if position == 0 && self.layout_of(path.ty(self.mir, self.tcx).ty)?.is_unsized() => {
                    let place = self.place(path.as_ref())?;
                    arguments.push(self.pointer_to(place)?);
                }
                _ => arguments.push(self.operand(&operand.node)?),
            }
        }
        if let (ExternAbi::RustCall, Some(&(tuple, layout))) = (abi, arguments.last()) {
            arguments.pop();
            for index in 0..layout.fields.count() {
                let field = self.field(Place { layout, home: Home::Value(tuple) }, index)?;
                arguments.push((self.load(field)?, field.layout));
            }
        }
        if let Some(value) = self.step_of_range(ty, &arguments, result)? {
            return Ok(value);
        }
        let callee = match self.resolve(ty) {
            None => Callee::Address(self.operand(function)?.0),
            Some(instance) => match instance.def {
                InstanceKind::DropGlue(_, None) => return Ok(self.builder.cx.module.nothing()),
                InstanceKind::Virtual(_, slot) => Callee::Virtual(slot),
                InstanceKind::Intrinsic(item) => match self.intrinsic(instance, &arguments, result)? {
                    Some(value) => return Ok(value),
                    None => Callee::Direct(self.builder.cx.function(Instance::new_raw(item, instance.args))?),
                },
                InstanceKind::Item(item) if self.is_allocator(item) => return self.call_allocator(item),
                _ => match self.library_function(instance, &arguments, result)? {
                    Some(value) => return Ok(value),
                    None => Callee::Direct(self.builder.cx.function(instance)?),
                },
            },
        };
        self.invoke(callee, Convention::of(abi), &arguments, result)
    }

    fn is_allocator(&self, item: DefId) -> bool {
        self.tcx.is_foreign_item(item)
            && self.tcx.crate_name(item.krate) == sym::alloc
            && self.tcx.item_name(item).as_str().starts_with("__rust_")
    }

    /// Nothing is ever allocated, so a value that might own memory, such as a `Cow`, has none to free.
    fn call_allocator(&mut self, item: DefId) -> Result<Value> {
        match self.tcx.item_name(item).as_str() {
            "__rust_dealloc" => Ok(self.builder.cx.module.nothing()),
            _ => unsupported("a shader cannot allocate\nhelp: use an array, or a collection of the crate `heapless`"),
        }
    }

    fn pointer_to(&mut self, place: Place<'tcx>) -> Result<Typed<'tcx>> {
        let layout = self.builder.cx.layout_of(Ty::new_mut_ptr(self.tcx, place.layout.ty))?;
        let (address, metadata) = (self.address(place)?, self.in_memory(place)?.metadata);
        Ok((self.join_pointer(address, metadata, layout)?, layout))
    }

    fn invoke(
        &mut self,
        callee: Callee,
        convention: Convention,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Value> {
        let mut passed = convention.pass(&mut self.builder, arguments)?;
        let (ty, carried) = (self.builder.cx.type_of(result, convention.flavor())?, self.builder.cx.carrier(result)?);
        let address = match callee {
            Callee::Direct(function) => {
                let value = self.builder.call(function, ty, &passed);
                return Ok(self.builder.convert(value, carried));
            }
            Callee::Address(address) => address,
            Callee::Virtual(_) if passed.len() < 2 => return unsupported("this receiver is not supported"),
            Callee::Virtual(slot) => self.vtable_entry(passed.remove(1), 4 * slot as u32, true),
        };
        let value = self.builder.value(Op::FunctionPointerCallINTEL, ty, &[&[address.id], &ids(&passed)[..]].concat());
        Ok(self.builder.convert(value, carried))
    }

    pub(super) fn drop_place(&mut self, path: mir::Place<'tcx>) -> Result<()> {
        let ty = self.monomorphize(path.ty(self.mir, self.tcx).ty);
        let instance = Instance::resolve_drop_in_place(self.tcx, ty);
        if let InstanceKind::DropGlue(_, None) = instance.def {
            return Ok(());
        }
        let place = self.place(path.as_ref())?;
        let (pointer, unit) = (self.pointer_to(place)?, self.builder.cx.layout_of(self.tcx.types.unit)?);
        let (address, Some(vtable), true) = (self.address(place)?, self.in_memory(place)?.metadata, ty.is_trait())
        else {
            let function = self.builder.cx.function(instance)?;
            return self.invoke(Callee::Direct(function), Convention::Rust, &[pointer], unit).map(drop);
        };
        let (destructor, void) = (self.vtable_entry(vtable, 0, true), self.builder.cx.module.void());
        let exists = self.builder.compare_with(Op::PtrNotEqual, destructor, 0);
        let call = |builder: &mut super::Builder| {
            _ = builder.value(Op::FunctionPointerCallINTEL, void, &[destructor.id, address.id])
        };
        self.builder.either(exists, call, |_| ());
        Ok(())
    }
}
