//! The interner for everything that lives outside functions.

use super::interner::{Interner, Replicated};
use super::{Decoration, Decorations, FunctionId, GlobalId, Location, Op, Operand, Operands, Text, operands};
use rustc_hash::FxHashMap;
use std::ops::{BitOr, Index};
use std::sync::Arc;

/// A type, constant, global variable, string or instruction set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub op: Op,
    /// [`Pool::VOID`] where the opcode has no result type.
    pub ty: GlobalId,
    /// For a string or an instruction set, one literal: its [`Text`].
    pub args: Operands,
    pub decorations: Decorations,
    /// Keeps apart what looks alike, such as two variables. Zero for everything that may be shared.
    pub identity: u32,
}

impl Global {
    pub fn new(op: Op, ty: GlobalId, args: Operands) -> Self {
        Self { op, ty, args, decorations: Decorations::NONE, identity: 0 }
    }

    /// The globals that must be declared before this one.
    pub fn dependencies(&self) -> impl Iterator<Item = GlobalId> + '_ {
        let ty = (!self.op.is_type() && !matches!(self.op, Op::String | Op::ExtInstImport)).then_some(self.ty);
        ty.into_iter().chain(self.args.iter().filter_map(|arg| arg.global()))
    }
}

/// What a global is or holds, at any depth and behind pointers too.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits(u16);

impl Traits {
    pub const NONE: Self = Self(0);
    pub const POINTER: Self = Self(1);
    /// An image, sampler or acceleration structure: a value that memory cannot hold.
    pub const HANDLE: Self = Self(2);
    pub const INT8: Self = Self(4);
    pub const INT16: Self = Self(8);
    pub const DEFERRED_ERROR: Self = Self(16);
    pub const LAYOUT: Self = Self(32);
    pub const FLOAT16: Self = Self(64);
    /// An untyped pointer.
    pub const ADDRESS: Self = Self(128);
    /// The address of a function.
    pub const FUNCTION: Self = Self(256);
    pub const INT64: Self = Self(512);
    pub const INT128: Self = Self(1024);
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone)]
pub struct Pool {
    globals: Interner<Global, Traits>,
    texts: Interner<Box<str>>,
    pub(super) decorations: Interner<Box<[Decoration]>, Traits>,
    pub(super) locations: Interner<Location>,
    pub(super) registry: Arc<Registry>,
    /// Some entry point asks for it, so arithmetic on floats is left to the device.
    pub may_round_to_zero: bool,
}

/// What replicas can only read.
#[derive(Default)]
pub(super) struct Registry {
    names: FxHashMap<GlobalId, Text>,
    identities: u32,
    /// The type of each function whose address was made.
    pub signatures: FxHashMap<FunctionId, GlobalId>,
}

impl Default for Pool {
    fn default() -> Self {
        let mut pool = Self {
            globals: Interner::new([]),
            texts: Interner::new([]),
            decorations: Interner::new([(Box::default(), Traits::NONE)]),
            locations: Interner::new([(Location::Unknown, ())]),
            registry: Arc::default(),
            may_round_to_zero: false,
        };
        pool.add(Op::TypeVoid, Self::VOID, operands![]);
        pool.add(Op::TypeBool, Self::VOID, operands![]);
        pool.add(Op::TypeInt, Self::VOID, operands![32, 0]);
        pool.add(Op::ConstantFalse, Self::BOOL, operands![]);
        pool.add(Op::ConstantTrue, Self::BOOL, operands![]);
        pool
    }
}

impl Pool {
    pub const VOID: GlobalId = GlobalId::from_raw_unchecked(0);
    pub const BOOL: GlobalId = GlobalId::from_raw_unchecked(1);
    pub const U32: GlobalId = GlobalId::from_raw_unchecked(2);
    pub const FALSE: GlobalId = GlobalId::from_raw_unchecked(3);
    pub const TRUE: GlobalId = GlobalId::from_raw_unchecked(4);

    pub fn intern(&mut self, global: Global) -> GlobalId {
        GlobalId::new(self.globals.find(&global).unwrap_or_else(|| {
            let own = match (global.op, global.args.first()) {
                (Op::TypePointer, _) => Traits::POINTER,
                (Op::TypeUntypedPointerKHR, _) => Traits::ADDRESS,
                (Op::ConstantFunctionPointerINTEL, _) => Traits::FUNCTION,
                (Op::TypeImage | Op::TypeSampler | Op::TypeAccelerationStructureKHR, _) => Traits::HANDLE,
                (Op::TypeInt, Some(Operand::Literal(8))) => Traits::INT8,
                (Op::TypeInt, Some(Operand::Literal(16))) => Traits::INT16,
                (Op::TypeInt, Some(Operand::Literal(64))) => Traits::INT64,
                (Op::TypeInt, Some(Operand::Literal(128))) => Traits::INT128,
                (Op::TypeFloat, Some(Operand::Literal(16))) => Traits::FLOAT16,
                _ => Traits::NONE,
            } | self.traits_of(global.decorations);
            let traits = global.dependencies().fold(own, |traits, part| traits | self.globals.entry(part.index()).1);
            self.globals.intern(global, traits)
        }))
    }

    pub fn add(&mut self, op: Op, ty: GlobalId, args: Operands) -> GlobalId {
        self.intern(Global::new(op, ty, args))
    }

    /// Interns a changed copy of `original`, under the same name.
    pub fn derive(&mut self, original: GlobalId, changed: Global) -> GlobalId {
        let id = self.intern(changed);
        if let Some(&name) = self.registry.names.get(&original) {
            self.suggest_name(id, name);
        }
        id
    }

    pub fn new_identity(&mut self) -> u32 {
        self.registry_mut().identities += 1;
        self.registry.identities
    }

    pub fn count(&self) -> usize {
        self.globals.count()
    }

    pub fn has(&self, id: GlobalId, any_of: Traits) -> bool {
        self.globals.entry(id.index()).1.0 & any_of.0 != 0
    }

    pub fn decorations_have(&self, decorations: Decorations, any_of: Traits) -> bool {
        self.traits_of(decorations).0 & any_of.0 != 0
    }

    pub fn name(&self, id: GlobalId) -> Option<&str> {
        self.registry.names.get(&id).map(|&name| &self[name])
    }

    /// Of several names for one global the least wins, whichever came first.
    pub fn suggest_name(&mut self, id: GlobalId, name: Text) {
        if self.name(id).is_none_or(|current| &self[name] < current) {
            self.registry_mut().names.insert(id, name);
        }
    }

    pub fn text(&mut self, text: &str) -> Text {
        Text::new(self.texts.find(text).unwrap_or_else(|| self.texts.intern(text.into(), ())))
    }

    /// An `OpString` or an `OpExtInstImport`.
    pub fn textual(&mut self, op: Op, text: &str) -> GlobalId {
        let text = self.text(text);
        self.add(op, Self::VOID, operands![text.raw()])
    }

    pub fn text_of(&self, operand: Operand) -> Option<&str> {
        let global = &self[operand.global()?];
        matches!(global.op, Op::String | Op::ExtInstImport).then_some(())?;
        Some(&self[Text::from_raw(global.args[0].literal()?)])
    }

    pub(super) fn registry_mut(&mut self) -> &mut Registry {
        Arc::get_mut(&mut self.registry).expect("a pass that runs in parallel makes no names, variables or addresses")
    }

    pub(super) fn interners(&mut self) -> [&mut dyn Replicated; 4] {
        [&mut self.globals, &mut self.texts, &mut self.decorations, &mut self.locations]
    }
}

impl Index<GlobalId> for Pool {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl Index<Text> for Pool {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        &self.texts[text.index()]
    }
}
