//! Decodes types, constants and global variables into the pool.

use super::{Loader, notes};
use crate::binary::{self, Malformed, Words, grammar};
use crate::ir::{Decoration, Decorations, Global, GlobalId, Op, Operand, Operands, Pool, Text, operands};
use crate::limits;
use rspirv::spirv::{self, StorageClass};

/// Marks the slot of a global whose parts are being decoded.
const UNDER_WAY: Operand = Operand::Literal(0);

/// What names and decorations say of one id.
#[derive(Default)]
pub(super) struct Annotations {
    pub name: Option<Text>,
    pub decorations: Vec<Decoration>,
}

impl Loader<'_> {
    pub(super) fn global(&mut self, id: u32) -> Result<GlobalId, Malformed> {
        self.nested_global(id, 0)
    }

    fn nested_global(&mut self, id: u32, depth: u8) -> Result<GlobalId, Malformed> {
        match self.slots[self.at].get(id) {
            Some(Operand::Global(global)) => return Ok(global),
            Some(UNDER_WAY) => return Ok(self.recursive_type()),
            Some(_) => return Err(format!("id {id} is not a type, constant or variable")),
            None => {}
        }
        let too_deep = || format!("a type or constant passes the nesting limit of {}", limits::NESTING);
        if depth == limits::NESTING {
            return Err(too_deep());
        }
        self.slots[self.at].set(id, UNDER_WAY)?;
        let global = match self.input().definition(id)? {
            Some(offset) => self.decode_global(id, self.input().instruction(offset)?, depth)?,
            None => {
                let set = self.input().front(Op::ExtInstImport).find(|inst| inst.operand(0) == Ok(id));
                let name = set.ok_or_else(|| format!("id {id} is not defined"))?.string_at(1)?;
                self.program.pool.textual(Op::ExtInstImport, name)
            }
        };
        self.nesting.resize(self.program.pool.count(), 0);
        let deepest = self.program.pool[global].dependencies().map(|part| self.nesting[part]).max().unwrap_or(0);
        self.nesting[global] = deepest.checked_add(1).ok_or_else(too_deep)?;
        self.slots[self.at].set(id, global.into())?;
        Ok(global)
    }

    /// Stands in where a type mentions itself.
    fn recursive_type(&mut self) -> GlobalId {
        let pool = &mut self.program.pool;
        let decorations = pool.decorations(vec![Decoration::deferred_error("recursive types are not supported")]);
        pool.intern(Global { decorations, ..Global::new(Op::TypeStruct, Pool::VOID, operands![]) })
    }

    fn decode_global(&mut self, id: u32, inst: Words, depth: u8) -> Result<GlobalId, Malformed> {
        let shape = grammar::lookup(inst.opcode())?;
        let op = shape.grammar.opcode;
        if op == Op::String {
            return Ok(self.program.pool.textual(op, inst.string_at(1)?));
        }
        if op == Op::ConstantFunctionPointerINTEL {
            return self.function_address(inst.operand(2)?, depth);
        }
        if !(op.is_type() || op.is_constant() || matches!(op, Op::Variable | Op::Undef)) {
            return Err(format!("Op{} stands where a type, constant or variable belongs", shape.grammar.opname));
        }
        let ty = if shape.has_type { self.nested_global(inst.operand(0)?, depth + 1)? } else { Pool::VOID };
        let mut args = Operands::new();
        shape.classify(inst.operands_from(shape.prefix()), false, |kind, word| {
            args.push(if grammar::is_id(kind) { self.nested_global(word, depth + 1)?.into() } else { word.into() });
            Ok(())
        })?;
        let mut global = Global::new(op, ty, args);
        let mut annotations = self.annotations(id)?;
        match op {
            Op::TypePointer if self.settings.keep_storage_classes => {}
            Op::TypePointer if global.args[0] != (StorageClass::PhysicalStorageBuffer as u32).into() => {
                global.args[0] = (StorageClass::Generic as u32).into();
            }
            Op::Variable => self.identify_variable(id, &mut global, &mut annotations)?,
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                if let Some(fixed) = self.fix_spec_constant(ty, &annotations.decorations) {
                    return Ok(fixed);
                }
            }
            _ => {}
        }
        let pool = &mut self.program.pool;
        global.decorations = pool.decorations(annotations.decorations);
        let global = pool.intern(global);
        // Names of scalars and the like would differ with the crates that happen to be linked.
        if let (
            Some(name),
            Op::TypeStruct | Op::Variable | Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse,
        ) = (annotations.name, op)
        {
            pool.suggest_name(global, name);
        }
        Ok(global)
    }

    fn function_address(&mut self, id: u32, depth: u8) -> Result<GlobalId, Malformed> {
        let header = self.input().definition(id)?.map(|offset| self.input().instruction(offset)).transpose()?;
        let header = header.filter(|inst| inst.is(Op::Function)).ok_or_else(|| format!("id {id} is not a function"))?;
        let signature = self.nested_global(header.operand(3)?, depth + 1)?;
        let function = self.function(id)?;
        Ok(self.program.pool.function_address(function, signature))
    }

    /// Equal variables are shared if they stand for a Rust constant, or for one binding under one
    /// name, which lets entry points share specialised functions. All others stay apart.
    fn identify_variable(
        &mut self,
        id: u32,
        variable: &mut Global,
        annotations: &mut Annotations,
    ) -> Result<(), Malformed> {
        let list = &mut annotations.decorations;
        let class = variable.args[0].literal().and_then(StorageClass::from_u32);
        if class.is_none() || !self.program.pool.is_pointer(variable.ty) {
            return Err(format!("variable {id} has no storage class or no pointer type"));
        }
        let initialised = class == Some(StorageClass::Private) && variable.args.len() == 2;
        let input = self.input();
        if initialised && !input.is_object() && input.metadata.front_end.is_some() {
            // Only `asm!` can make a variable that looks the same and is written.
            let written = self.written.entry(self.at).or_insert_with(|| {
                let stores = binary::instructions(input.raw_body(), 0).filter(|(_, inst)| inst.is(Op::Store));
                let targets = stores.filter_map(|(_, store)| store.operand(0).ok());
                targets.filter(|&target| matches!(input.definition(target), Ok(Some(_)))).collect()
            });
            // An initialiser from `asm!` is declared in a function, and was hoisted to after its variable.
            let own = input.definition(id)?.ok_or("a variable is not defined")?;
            let is_from_asm = input.definition(input.instruction(own)?.operand(3)?)? > Some(own);
            if !written.contains(&id) && !is_from_asm {
                list.push(Decoration::new(spirv::Decoration::NonWritable));
            }
        }
        let argument = |kind| list.iter().filter_map(Decoration::parts).find(|part| part.0 == kind).map(|part| part.1);
        variable.identity = match annotations.name {
            _ if initialised && argument(spirv::Decoration::NonWritable).is_some() => 0,
            Some(name) if argument(spirv::Decoration::Binding).is_some() => u32::MAX - name.raw(),
            _ => self.program.pool.new_identity(),
        };
        // Vulkan wants these marked, and the front end has no attribute for that.
        let per_patch = [spirv::BuiltIn::TessLevelOuter, spirv::BuiltIn::TessLevelInner];
        if per_patch.iter().any(|&built_in| argument(spirv::Decoration::BuiltIn) == Some(&[built_in as u32])) {
            list.push(Decoration::new(spirv::Decoration::Patch));
        }
        Ok(())
    }

    fn fix_spec_constant(&mut self, ty: GlobalId, decorations: &[Decoration]) -> Option<GlobalId> {
        let (_, args) =
            decorations.iter().filter_map(Decoration::parts).find(|part| part.0 == spirv::Decoration::SpecId)?;
        let spec_id = *args.first()?;
        let value = *self.settings.spec_constants.get(&spec_id)?;
        let pool = &mut self.program.pool;
        let width = pool[ty].args.first().and_then(|width| width.literal()).unwrap_or(64).clamp(1, 64);
        let is_negative =
            pool.integer_type(ty).is_some_and(|(_, signed)| signed) && Pool::sign_extend(value, width) as u64 == value;
        if value.checked_shr(width).is_some_and(|high| high != 0) && !is_negative {
            self.misfit = Some((spec_id, width));
        }
        let fixed = match pool[ty].op {
            Op::TypeBool => Pool::boolean(value != 0),
            Op::TypeFloat if width > 32 => {
                pool.add(Op::Constant, ty, operands![value as u32, (value >> 32) as u32]).into()
            }
            Op::TypeFloat => pool.add(Op::Constant, ty, operands![value as u32]).into(),
            _ => pool.integer(ty, value)?,
        };
        self.fixed_spec_constants.insert(spec_id);
        fixed.global()
    }

    pub(super) fn annotations(&mut self, id: u32) -> Result<Annotations, Malformed> {
        let mut annotations = Annotations::default();
        for (_, inst) in self.input().annotations(id, id)? {
            if inst.is(Op::Name) {
                let name = inst.string_at(1)?;
                if annotations.name.is_none_or(|other| name < &self.program.pool[other]) {
                    annotations.name = Some(self.program.pool.text(name));
                }
            } else {
                annotations.decorations.extend(self.decoration(inst)?);
            }
        }
        Ok(annotations)
    }

    /// `None` for what the pool does not keep as a decoration.
    pub(super) fn decoration(&self, inst: Words) -> Result<Option<Decoration>, Malformed> {
        let op = grammar::lookup(inst.opcode())?.grammar.opcode;
        let mut decoration = Decoration { op, words: inst.operands_from(1).into(), note: None };
        decoration.note = notes::decode(&decoration);
        match (decoration.op, decoration.parts()) {
            (Op::Name, _) | (_, Some((spirv::Decoration::LinkageAttributes, _))) => Ok(None),
            (_, Some((spirv::Decoration::NonUniform, _))) if self.settings.drop_non_uniform => Ok(None),
            (Op::MemberName, _) => inst.string_at(2).map(|_| Some(decoration)),
            (_, Some(_)) => Ok(Some(decoration)),
            (op, None) => Err(format!("an Op{op:?} is malformed or not supported")),
        }
    }

    pub(super) fn decorations(&mut self, id: u32) -> Result<Decorations, Malformed> {
        let list = self.annotations(id)?.decorations;
        Ok(self.program.pool.decorations(list))
    }
}
