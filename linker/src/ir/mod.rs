//! The program that passes work on.
//!
//! Types, constants and global variables are interned in one [`Pool`], so equal ones from different
//! crates are one [`GlobalId`]. Instructions keep SPIR-V's opcodes and operand order, but live in
//! flat arrays per [`Function`] and refer to one another by index.

mod address;
mod bits;
mod builder;
mod cfg;
mod constants;
mod convergence;
mod current;
mod decorations;
mod effects;
mod function;
mod function_address;
mod interner;
mod layout;
mod location;
mod loops;
mod parallel;
mod pool;
mod sweep;
mod types;
mod variables;
mod verify;
mod verify_types;

pub use address::{ADDRESS_BYTES, Step};
pub use builder::{Builder, rewrite};
pub use cfg::{Cfg, Predecessors, is_loop_header};
pub use convergence::{Anchor, Convergent};
pub use current::{current_function, enter_function};
pub use decorations::{Decoration, Decorations, Note};
pub use effects::Effect;
pub use function::{Block, Function, Inst, Merge};
pub use layout::Member;
pub use location::{Loc, Location, SourceRange};
pub use loops::Loops;
pub use parallel::Wait;
pub use pool::{Global, Pool, Traits};
pub use rspirv::spirv::Op;
pub use sweep::sweep;
pub use variables::{Binding, Held, Resident, Variable, Variables};
pub use verify::verify;
pub use verify_types::verify_types;

use index_vec::{IndexVec, define_index_type, index_vec};
use rspirv::spirv::ExecutionModel;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::collections::VecDeque;

define_index_type! { pub struct GlobalId = u32; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! { pub struct InstId = u32; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! { pub struct BlockId = u32; DISABLE_MAX_INDEX_CHECK = true; }
define_index_type! { pub struct FunctionId = u32; }
define_index_type! { pub struct Text = u32; }

/// One word of an instruction, after its result type and result id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Local(InstId),
    Global(GlobalId),
    Block(BlockId),
    Function(FunctionId),
    Literal(u32),
}

pub type Operands = SmallVec<[Operand; 3]>;

macro_rules! operand_kinds {
    ($($variant:ident $accessor:ident $inner:ty),*) => {$(
        impl Operand {
            pub fn $accessor(self) -> Option<$inner> {
                if let Self::$variant(inner) = self { Some(inner) } else { None }
            }
        }

        impl From<$inner> for Operand {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}

operand_kinds!(
    Local local InstId, Global global GlobalId, Block block BlockId, Function function FunctionId, Literal literal u32
);

/// Builds [`Operands`] from ids of any kind and literals.
macro_rules! operands {
    ($($operand:expr),* $(,)?) => {
        $crate::ir::Operands::from_slice(&[$($crate::ir::Operand::from($operand)),*])
    };
}
pub(crate) use operands;

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub model: ExecutionModel,
    pub function: FunctionId,
    /// The variables that the source declares, used or not.
    pub interface: Vec<GlobalId>,
    pub modes: Vec<(Op, Operands)>,
}

impl EntryPoint {
    /// As `#[spirv(...)]` spells it.
    pub fn stage(&self) -> &'static str {
        match self.model {
            ExecutionModel::Vertex => "vertex",
            ExecutionModel::TessellationControl => "tessellation_control",
            ExecutionModel::TessellationEvaluation => "tessellation_evaluation",
            ExecutionModel::Geometry => "geometry",
            ExecutionModel::Fragment => "fragment",
            ExecutionModel::GLCompute => "compute",
            ExecutionModel::Kernel => "kernel",
            ExecutionModel::TaskNV => "task_nv",
            ExecutionModel::MeshNV => "mesh_nv",
            ExecutionModel::TaskEXT => "task_ext",
            ExecutionModel::MeshEXT => "mesh_ext",
            ExecutionModel::RayGenerationKHR => "ray_generation",
            ExecutionModel::IntersectionKHR => "intersection",
            ExecutionModel::AnyHitKHR => "any_hit",
            ExecutionModel::ClosestHitKHR => "closest_hit",
            ExecutionModel::MissKHR => "miss",
            ExecutionModel::CallableKHR => "callable",
        }
    }
}

#[derive(Default)]
pub struct Program {
    pub pool: Pool,
    pub functions: IndexVec<FunctionId, Function>,
    pub entry_points: Vec<EntryPoint>,
    /// How many may change its functions at once. With 0 or 1, the caller's does it all.
    pub threads: usize,
}

impl Program {
    pub fn entry_functions(&self) -> Vec<FunctionId> {
        self.entry_points.iter().map(|entry| entry.function).collect()
    }

    /// What `roots` reach, each function after all that it calls (but for calls that close a cycle).
    /// A function whose address is taken counts as reached, since it may yet be called.
    pub fn callees_first(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let mut order = Vec::new();
        let (mut seen, mut seen_globals) = (FxHashSet::default(), FxHashSet::default());
        let mut roots = VecDeque::from_iter(roots.iter().copied());
        let mut stack = Vec::new();
        while let Some(root) = roots.pop_front() {
            if seen.insert(root) {
                stack.push((root, self.functions[root].calls()));
            }
            while let Some((caller, calls)) = stack.last_mut() {
                match calls.next() {
                    Some((_, callee)) if seen.insert(callee) => stack.push((callee, self.functions[callee].calls())),
                    Some(_) => {}
                    None => {
                        roots.extend(self.pool.functions_in(self.functions[*caller].globals(), &mut seen_globals));
                        order.push(*caller);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    /// What the entry points reach, callees first.
    pub fn live_functions(&self) -> Vec<FunctionId> {
        self.callees_first(&self.entry_functions())
    }

    pub fn count_calls(&self, callers: &[FunctionId]) -> IndexVec<FunctionId, u32> {
        let mut counts = index_vec![0; self.functions.len()];
        for &caller in callers {
            self.functions[caller].calls().for_each(|(_, callee)| counts[callee] += 1);
        }
        counts
    }

    /// Lends one function out for change while the others stay readable.
    pub fn edit<T>(
        &mut self,
        id: FunctionId,
        change: impl FnOnce(&mut Pool, &mut Function, &IndexVec<FunctionId, Function>) -> T,
    ) -> T {
        let mut function = std::mem::take(&mut self.functions[id]);
        enter_function(function.name);
        let result = change(&mut self.pool, &mut function, &self.functions);
        enter_function(None);
        self.functions[id] = function;
        result
    }

    /// Changes each live function that has a body.
    pub fn edit_live(&mut self, mut change: impl FnMut(&mut Pool, &mut Function)) {
        for id in self.live_functions() {
            if self.functions[id].is_defined() {
                self.edit(id, |pool, function, _| change(pool, function));
            }
        }
    }

    /// Replaces every global that live code or an interface mentions, as an operand or as a type.
    pub fn replace_globals(&mut self, mut replace: impl FnMut(&mut Pool, GlobalId) -> GlobalId) {
        for id in self.live_functions() {
            let function = &mut self.functions[id];
            function.result = replace(&mut self.pool, function.result);
            for inst in &mut function.insts {
                inst.ty = replace(&mut self.pool, inst.ty);
                for arg in &mut inst.args {
                    if let Operand::Global(global) = arg {
                        *global = replace(&mut self.pool, *global);
                    }
                }
            }
        }
        for variable in self.entry_points.iter_mut().flat_map(|entry| &mut entry.interface) {
            *variable = replace(&mut self.pool, *variable);
        }
    }

    pub fn name_of(&self, id: FunctionId) -> &str {
        self.functions[id].display_name(&self.pool)
    }
}
