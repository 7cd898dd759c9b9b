//! What a module needs: from the grammar, and from the rules that the specifications give in prose.

use crate::allowed::capabilities_for_integer;
use crate::binary::grammar;
use crate::emit::{Origin, Reach};
use crate::ir::{Decoration, Decorations, Function, GlobalId, Inst, Op, Operand, Pool, Program, Traits};
use indexmap::IndexMap;
use rspirv::dr;
use rspirv::grammar::OperandKind;
use rspirv::spirv::{
    self, BuiltIn, Capability as C, Dim, ExecutionModel as Model, GlslStd450Op, GroupOperation, MemoryModel,
    StorageClass,
};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Any one of the capabilities will do, and any one of the extensions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Need {
    pub capabilities: Vec<C>,
    pub extensions: Vec<&'static str>,
    /// Declared if it is allowed, and otherwise left for the validator to insist on.
    pub optional: bool,
}

/// Each need, with its first cause: a description, and where that stands.
pub type Needs = IndexMap<Need, (String, Origin), FxBuildHasher>;

struct Finder<'a> {
    pool: &'a Pool,
    memory_model: MemoryModel,
    needs: Needs,
    origin: Origin,
    stages: Vec<Model>,
    seen_ops: FxHashSet<Op>,
    seen_enumerants: FxHashSet<(OperandKind, u32)>,
}

pub fn find_needs(program: &Program, reach: &Reach, memory_model: MemoryModel) -> Needs {
    let (needs, seen_ops, seen_enumerants) = Default::default();
    let stages = reach.entry_points.iter().map(|entry| entry.model).collect();
    let mut finder = Finder {
        pool: &program.pool,
        memory_model,
        needs,
        origin: Origin::EntryPoint(0),
        stages,
        seen_ops,
        seen_enumerants,
    };
    finder.require("a shader", &[C::Shader]);
    if memory_model == MemoryModel::Vulkan {
        finder.require("the memory model", &[C::VulkanMemoryModel]);
    }
    for (index, entry) in reach.entry_points.iter().enumerate() {
        finder.origin = Origin::EntryPoint(index);
        finder.enumerant(OperandKind::ExecutionModel, entry.model as u32);
        let modes = entry.modes.iter().filter_map(|(_, args)| args[0].literal());
        modes.for_each(|mode| finder.enumerant(OperandKind::ExecutionMode, mode));
        let is_point_size = |decoration: &Decoration| {
            decoration.parts() == Some((spirv::Decoration::BuiltIn, &[BuiltIn::PointSize as u32]))
        };
        if entry.interface.iter().any(|&id| program.pool[program.pool[id].decorations].iter().any(is_point_size)) {
            match entry.model {
                Model::Geometry => finder.wish(&[C::GeometryPointSize]),
                Model::TessellationControl | Model::TessellationEvaluation => finder.wish(&[C::TessellationPointSize]),
                _ => {}
            }
        }
    }
    for &id in &reach.functions {
        let function = &program.functions[id];
        for inst in function.body() {
            finder.origin = Origin::Inst(id, inst);
            finder.inst(function, &function[inst]);
        }
    }
    for &id in &reach.globals {
        finder.origin = Origin::Global(id);
        finder.global(id);
    }
    finder.needs
}

impl Finder<'_> {
    fn add(&mut self, what: impl FnOnce() -> String, capabilities: &[C], extensions: &[&'static str], optional: bool) {
        if !capabilities.is_empty() || !extensions.is_empty() {
            let mut capabilities = capabilities.to_vec();
            // Where any will do, the first is the one to declare or to ask for.
            let is_vendors = |capability: &C| format!("{capability:?}").ends_with("NV");
            capabilities.sort_by_key(|capability| (!self.comes_with_stage(*capability), is_vendors(capability)));
            let need = Need { capabilities, extensions: extensions.into(), optional };
            self.needs.entry(need).or_insert_with(|| (what(), self.origin));
        }
    }

    fn comes_with_stage(&self, capability: C) -> bool {
        let brings = |&stage: &Model| dr::Operand::ExecutionModel(stage).required_capabilities().contains(&capability);
        self.stages.iter().any(brings)
    }

    fn require(&mut self, what: &str, capabilities: &[C]) {
        self.add(|| what.into(), capabilities, &[], false);
    }

    fn wish(&mut self, capabilities: &[C]) {
        capabilities.iter().for_each(|&capability| self.add(String::new, &[capability], &[], true));
    }

    fn opcode(&mut self, op: Op, args: &[Operand]) {
        let shape = grammar::shape(op);
        if self.seen_ops.insert(op) {
            self.add(|| format!("`Op{op:?}`"), shape.grammar.capabilities, shape.grammar.extensions, false);
        }
        // No opcode before the barriers takes a scope.
        let only_values = || op < Op::ControlBarrier && args.iter().all(|arg| arg.literal().is_none());
        if matches!(op, Op::CompositeExtract | Op::Switch | Op::ExtInst | Op::Phi | Op::Branch) || only_values() {
            return;
        }
        let words: Vec<_> = args.iter().map(|arg| arg.literal().unwrap_or(0)).collect();
        let mut args = args.iter();
        let _ = shape.classify(&words, false, |kind, word| {
            match (kind, args.next().and_then(|&arg| self.pool.index_value(arg))) {
                (OperandKind::IdScope, Some(scope)) => self.enumerant(OperandKind::Scope, scope),
                _ => self.enumerant(kind, word),
            }
            Ok(())
        });
    }

    fn enumerant(&mut self, kind: OperandKind, word: u32) {
        let operand = match kind {
            OperandKind::ImageOperands | OperandKind::MemoryAccess if word.count_ones() > 1 => {
                return (0..u32::BITS).for_each(|bit| self.enumerant(kind, word & 1 << bit));
            }
            OperandKind::ImageOperands => {
                Some(dr::Operand::ImageOperands(spirv::ImageOperands::from_bits_truncate(word)))
            }
            OperandKind::MemoryAccess => Some(dr::Operand::MemoryAccess(spirv::MemoryAccess::from_bits_truncate(word))),
            OperandKind::ExecutionModel => spirv::ExecutionModel::from_u32(word).map(dr::Operand::ExecutionModel),
            OperandKind::ExecutionMode => spirv::ExecutionMode::from_u32(word).map(dr::Operand::ExecutionMode),
            OperandKind::StorageClass => StorageClass::from_u32(word).map(dr::Operand::StorageClass),
            OperandKind::Dim => Dim::from_u32(word).map(dr::Operand::Dim),
            OperandKind::ImageFormat => spirv::ImageFormat::from_u32(word).map(dr::Operand::ImageFormat),
            OperandKind::Decoration => spirv::Decoration::from_u32(word).map(dr::Operand::Decoration),
            OperandKind::BuiltIn => BuiltIn::from_u32(word).map(dr::Operand::BuiltIn),
            OperandKind::Scope => spirv::Scope::from_u32(word).map(dr::Operand::Scope),
            OperandKind::GroupOperation => spirv::GroupOperation::from_u32(word).map(dr::Operand::GroupOperation),
            _ => None,
        };
        let Some(operand) = operand.filter(|_| self.seen_enumerants.insert((kind, word))) else { return };
        let optional = match operand {
            // Only there with `--no-infer-storage-classes`, or as a note of the front end.
            dr::Operand::StorageClass(StorageClass::Generic)
            | dr::Operand::Decoration(spirv::Decoration::UserTypeGOOGLE) => return,
            dr::Operand::Scope(spirv::Scope::Device) if self.memory_model == MemoryModel::Vulkan => {
                return self.require("the device scope", &[C::VulkanMemoryModelDeviceScope]);
            }
            dr::Operand::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance) => true,
            _ => false,
        };
        self.add(
            || format!("`{operand:?}`"),
            &operand.required_capabilities(),
            &operand.required_extensions(),
            optional,
        );
    }

    fn decorations(&mut self, decorations: Decorations) {
        let pool = self.pool;
        for (kind, args) in pool[decorations].iter().filter_map(|decoration| decoration.parts()) {
            self.enumerant(OperandKind::Decoration, kind as u32);
            if let (spirv::Decoration::BuiltIn, &[built_in]) = (kind, args) {
                self.enumerant(OperandKind::BuiltIn, built_in);
            }
        }
    }

    fn inst(&mut self, function: &Function, inst: &Inst) {
        let pool = self.pool;
        self.decorations(inst.decorations);
        let accessed = || function.type_of(pool, inst.args[0]);
        match inst.op {
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                let suffix = if inst.op == Op::AtomicFAddEXT { "AddEXT" } else { "MinMaxEXT" };
                let width = pool[inst.ty].args.first().and_then(|width| width.literal());
                let capability = width.and_then(|width| format!("AtomicFloat{width}{suffix}").parse().ok());
                self.require("this atomic operation", capability.as_slice());
            }
            op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => {
                if let Some((64, _)) = pool.pointee(accessed()).and_then(|ty| pool.integer_type(ty)) {
                    self.require("a 64-bit atomic operation", &[C::Int64Atomics]);
                }
            }
            op if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
                // The grammar would settle for the capability of a clustered operation.
                if inst.args[1].literal() <= Some(GroupOperation::ExclusiveScan as u32) {
                    self.wish(&[C::GroupNonUniformArithmetic]);
                }
            }
            Op::AccessChain | Op::InBoundsAccessChain
                if inst.args.get(1).is_some_and(|&index| !pool.is_constant(index)) =>
            {
                let is_marked = pool.decoration(inst.decorations, spirv::Decoration::NonUniform).is_some();
                if let Some(indexing) = indexing(pool, accessed()) {
                    self.wish(&indexing[..1 + usize::from(is_marked)]);
                }
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => {
                let image = &pool[accessed()].args;
                let has_no_format = image.get(6) == Some(&(spirv::ImageFormat::Unknown as u32).into());
                if has_no_format && image[1] != (Dim::DimSubpassData as u32).into() {
                    let is_write = inst.op == Op::ImageWrite;
                    self.wish(&[if is_write {
                        C::StorageImageWriteWithoutFormat
                    } else {
                        C::StorageImageReadWithoutFormat
                    }]);
                }
            }
            Op::ExtInst => {
                use GlslStd450Op::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
                if let Some(InterpolateAtCentroid | InterpolateAtOffset | InterpolateAtSample) =
                    inst.glsl_function(pool)
                {
                    self.require("interpolation", &[C::InterpolationFunction]);
                } else if pool.text_of(inst.args[0]).is_some_and(|set| set.starts_with("NonSemantic.")) {
                    self.add(
                        || "a non-semantic instruction, such as `debug_printf!`,".into(),
                        &[],
                        &["SPV_KHR_non_semantic_info"],
                        false,
                    );
                }
            }
            _ => {}
        }
        let only_moves =
            matches!(inst.op, Op::Load | Op::Store | Op::UConvert | Op::SConvert | Op::FConvert | Op::ArrayLength);
        if !only_moves && !inst.is_derivation(pool) {
            self.computes_with(inst.ty);
            let values = inst.args.iter().map(|&arg| function.type_of(pool, arg)).filter(|&ty| !pool.is_pointer(ty));
            values.for_each(|ty| self.computes_with(ty));
        }
        self.opcode(inst.op, &inst.args);
    }

    /// The capabilities for narrow numbers in buffers allow no more than moving and converting them.
    fn computes_with(&mut self, ty: GlobalId) {
        for (narrow, capability) in [(Traits::INT8, C::Int8), (Traits::INT16, C::Int16), (Traits::FLOAT16, C::Float16)]
        {
            if self.pool.has(ty, narrow) {
                self.wish(&[capability]);
            }
        }
    }

    fn global(&mut self, id: GlobalId) {
        let pool = self.pool;
        let global = &pool[id];
        if pool.text_of(id.into()).is_some() {
            return;
        }
        self.opcode(global.op, &global.args);
        self.decorations(global.decorations);
        let literal = |index: usize| global.args.get(index).and_then(|arg| arg.literal()).unwrap_or(0);
        match global.op {
            Op::TypeInt => self.require(&format!("a {}-bit integer", literal(0)), capabilities_for_integer(literal(0))),
            Op::TypeFloat if literal(0) == 64 => self.require("a 64-bit float", &[C::Float64]),
            Op::TypeFloat if literal(0) == 16 => {
                self.require("a 16-bit float", &[&[C::Float16], &capabilities_for_integer(16)[1..]].concat())
            }
            Op::TypeImage => self.image(Dim::from_u32(literal(1)), literal(3) == 1, literal(4) == 1, literal(5) == 2),
            Op::Variable => self.variable(id),
            op if op.is_constant() || op == Op::Undef => self.computes_with(global.ty),
            _ => {}
        }
    }

    fn image(&mut self, dim: Option<Dim>, arrayed: bool, multisampled: bool, storage: bool) {
        match (dim, storage) {
            (Some(Dim::Dim1D), true) => self.wish(&[C::Image1D]),
            (Some(Dim::DimRect), true) => self.wish(&[C::ImageRect]),
            (Some(Dim::DimBuffer), true) => self.wish(&[C::ImageBuffer]),
            (Some(Dim::DimCube), true) if arrayed => self.wish(&[C::ImageCubeArray]),
            (Some(Dim::DimCube), false) if arrayed => self.wish(&[C::SampledCubeArray]),
            _ => {}
        }
        if multisampled && storage && dim != Some(Dim::DimSubpassData) {
            self.wish(&[C::StorageImageMultisample, C::ImageMSArray][..1 + usize::from(arrayed)]);
        }
    }

    fn variable(&mut self, id: GlobalId) {
        let pool = self.pool;
        let (Some(class), Some(ty)) = (pool.storage_class(id), pool.pointee(pool[id].ty)) else { return };
        let narrow_access = match class {
            StorageClass::StorageBuffer => [Some(C::StorageBuffer8BitAccess), Some(C::StorageBuffer16BitAccess)],
            StorageClass::Uniform => {
                [Some(C::UniformAndStorageBuffer8BitAccess), Some(C::UniformAndStorageBuffer16BitAccess)]
            }
            StorageClass::PushConstant => [Some(C::StoragePushConstant8), Some(C::StoragePushConstant16)],
            StorageClass::Input | StorageClass::Output => [None, Some(C::StorageInputOutput16)],
            StorageClass::Private | StorageClass::Workgroup => return self.computes_with(ty),
            _ => [None; 2],
        };
        for (narrow, access) in [Traits::INT8, Traits::INT16 | Traits::FLOAT16].into_iter().zip(narrow_access) {
            self.wish(access.filter(|_| pool.has(ty, narrow)).as_slice());
        }

        if pool[ty].op == Op::TypeRuntimeArray && pool.holds_descriptors(ty) {
            self.require("an unsized array of descriptors", &[C::RuntimeDescriptorArray]);
        }
    }
}

/// For a pointer to an array of descriptors, what a uniform index at run time needs, and what any other does.
fn indexing(pool: &Pool, pointer: GlobalId) -> Option<[C; 2]> {
    let class = pool.storage_class(pointer)?;
    let element = pool.element_type(pool.pointee(pointer).filter(|&ty| pool.holds_descriptors(ty))?)?;
    let image = if pool[element].op == Op::TypeImage { &pool[element].args[..] } else { &[] };
    let dim = image.get(1).and_then(|dim| Dim::from_u32(dim.literal()?));
    Some(match (class, dim, image.get(5) == Some(&2.into())) {
        (StorageClass::StorageBuffer, ..) => {
            [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing]
        }
        (StorageClass::Uniform, ..) => [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing],
        (_, Some(Dim::DimSubpassData), _) => {
            [C::InputAttachmentArrayDynamicIndexing, C::InputAttachmentArrayNonUniformIndexing]
        }
        (_, Some(Dim::DimBuffer), true) => {
            [C::StorageTexelBufferArrayDynamicIndexing, C::StorageTexelBufferArrayNonUniformIndexing]
        }
        (_, Some(Dim::DimBuffer), false) => {
            [C::UniformTexelBufferArrayDynamicIndexing, C::UniformTexelBufferArrayNonUniformIndexing]
        }
        (_, _, true) => [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing],
        (StorageClass::UniformConstant, ..) => {
            [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing]
        }
        _ => return None,
    })
}
