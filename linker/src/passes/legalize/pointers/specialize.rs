//! Gives each function a copy for each kind of place that its pointer arguments point into.
//!
//! A copy for a buffer names that buffer itself, and takes only the array indices as arguments. A
//! copy for a caller's variable takes the whole variable. So every call is legal without inlining,
//! and the code grows with the number of buffers, not with the number of calls.
//!
//! Needs `inline_for_legality`. Works callers first, from the entry points.

use super::choices::resolve_choices;
use super::place::{Path, Place, Step, as_u32, is_root};
use super::spread::Spreader;
use crate::diagnostic::Result;
use crate::ir::{
    Builder, Function, FunctionId, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, Program, operands, rewrite,
    sweep,
};
use crate::passes::Growth;
use crate::passes::simplify::simplify;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Each round frees one more level of pointers to pointers.
const MAX_ROUNDS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Root {
    /// A global variable, or the undefined pointer of a path that never runs.
    Global(GlobalId),
    /// The caller's variables are numbered, so that two arguments can share one.
    Variable { number: usize, ty: GlobalId },
}

/// For each parameter, what it points into if it is a pointer.
type Bindings = Vec<Option<(Root, Path)>>;

/// What the dumps show of this pass.
#[derive(Default)]
pub struct Log {
    pub instances: Vec<String>,
    pub steps: Vec<String>,
}

struct Specializer<'a> {
    instances: FxHashMap<(FunctionId, Bindings), FunctionId>,
    /// Each function to go through, and for a copy what it is a copy of.
    worklist: VecDeque<(FunctionId, FunctionId, Bindings)>,
    next_id: FunctionId,
    log: Option<&'a mut Log>,
}

pub fn specialize(program: &mut Program, growth: &mut Growth, log: Option<&mut Log>) -> Result<()> {
    let mut specializer = Specializer {
        instances: FxHashMap::default(),
        worklist: VecDeque::new(),
        next_id: program.functions.next_idx(),
        log,
    };
    let mut spreader = Spreader::new(program);
    for entry in program.entry_functions() {
        specializer.instance(entry, Bindings::new());
    }
    while let Some((id, template, bindings)) = specializer.worklist.pop_front() {
        program.functions.resize_with(specializer.next_id.index(), Function::default);
        program.edit(id, |pool, function, functions| {
            if id != template {
                growth.add(functions[template].insts.len(), functions[template].display_name(pool))?;
                crate::ir::enter_function(functions[template].name);
                *function = instantiate(pool, &functions[template], &bindings);
            }
            for _ in 0..MAX_ROUNDS {
                let before = function.insts.len();
                if !resolve_choices(pool, function, &mut |of, at, shapes| {
                    spreader.variant(of, at, shapes, functions.next_idx())
                }) {
                    break;
                }
                growth.add(function.insts.len() - before, function.display_name(pool))?;
                simplify(pool, function);
            }
            Ok::<_, crate::diagnostic::Errors>(())
        })?;
        spreader.make(program);
        specializer.next_id = program.functions.next_idx();
        program.edit(id, |pool, function, functions| specializer.redirect_calls(pool, function, functions, &bindings));
    }
    Ok(())
}

impl Specializer<'_> {
    fn instance(&mut self, template: FunctionId, bindings: Bindings) -> FunctionId {
        *self.instances.entry((template, bindings)).or_insert_with_key(|(_, bindings)| {
            let mut id = template;
            if bindings.iter().any(Option::is_some) {
                id = self.next_id;
                self.next_id += 1;
            }
            self.worklist.push_back((id, template, bindings.clone()));
            id
        })
    }

    fn redirect_calls(
        &mut self,
        pool: &mut Pool,
        function: &mut Function,
        functions: &IndexVec<FunctionId, Function>,
        own: &Bindings,
    ) {
        if let Some(log) = &mut self.log {
            log.instances.push(describe(pool, function, own));
            log.steps.push(format!("in {}:", describe(pool, function, own)));
        }
        if function.calls().next().is_none() {
            return;
        }
        rewrite(pool, function, |builder, id| {
            // A call with a pointer that is still not legal stays as it is, and is reported later.
            if let Some(callee) = builder.function[id].callee()
                && let Some((bindings, args)) = bind(builder, id, &functions[callee])
            {
                if let Some(log) = &mut self.log {
                    let state = if self.instances.contains_key(&(callee, bindings.clone())) { "known" } else { "new" };
                    log.steps
                        .push(format!("    calls {} [{state}]", describe(builder.pool, &functions[callee], &bindings)));
                }
                builder.function[id].args = [self.instance(callee, bindings).into()].into_iter().chain(args).collect();
            }
            builder.place(id);
        });
        sweep(pool, function);
    }
}

/// What a call's pointers point into, and the arguments that the copy for that takes.
fn bind(builder: &mut Builder, call: InstId, callee: &Function) -> Option<(Bindings, Operands)> {
    let (mut bindings, mut args, mut variables) = (Bindings::new(), Operands::new(), Vec::new());
    for (position, &param) in callee.params.iter().enumerate() {
        let arg = builder.function[call].args[1 + position];
        if !builder.pool.is_pointer(callee[param].ty) {
            bindings.push(None);
            args.push(arg);
            continue;
        }
        let Place { base, mut path, indices } = Place::of(builder.pool, builder.function, arg)?;
        path.steps.iter_mut().filter(|step| matches!(step, Step::Uniform(_))).for_each(|step| *step = Step::Element);
        (is_root(builder.pool, builder.function, base) || builder.pool.is_undefined(base)).then_some(())?;
        let root = base.global().map(Root::Global).unwrap_or_else(|| {
            let number = variables.iter().position(|&known| known == base).unwrap_or_else(|| {
                variables.push(base);
                args.push(base);
                variables.len() - 1
            });
            Root::Variable { number, ty: builder.type_of(base) }
        });
        args.extend(indices.into_iter().map(|index| as_u32(builder, index)));
        bindings.push(Some((root, path)));
    }
    Some((bindings, args))
}

/// Its parameters are in the order in which [`bind`] lists the arguments.
fn instantiate(pool: &mut Pool, template: &Function, bindings: &Bindings) -> Function {
    let mut function = Function { symbol: None, params: Vec::new(), ..template.clone() };
    let (mut variables, mut pointers) = (Vec::new(), Vec::new());
    for (&param, binding) in template.params.iter().zip(bindings) {
        let Some((root, path)) = binding else {
            function.params.push(param);
            continue;
        };
        let mut new_param = |ty| {
            let id = function.insts.push(Inst::new(Op::FunctionParameter, ty, operands![], template.loc));
            function.params.push(id);
            Operand::Local(id)
        };
        let (root, ty) = match *root {
            Root::Global(id) => (id.into(), pool[id].ty),
            Root::Variable { number, ty } => {
                variables.extend((number == variables.len()).then(|| new_param(ty)));
                (variables[number], ty)
            }
        };
        let indices: Vec<_> = (0..path.elements()).map(|_| new_param(Pool::U32)).collect();
        function[param] = path.chain(pool, root, ty, &indices, template.loc);
        pointers.push(param);
    }
    function[Function::ENTRY].insts.splice(0..0, pointers);
    // Only paths into memory change, so there is more to fold only if one is not empty or is constant.
    let is_plain_variable =
        |(root, path): &(Root, Path)| matches!(root, Root::Variable { .. }) && path.steps.is_empty();
    if bindings.iter().flatten().all(is_plain_variable) {
        sweep(pool, &mut function)
    } else {
        simplify(pool, &mut function)
    }
    function
}

fn describe(pool: &Pool, function: &Function, bindings: &Bindings) -> String {
    let binding = |binding: &Option<(Root, Path)>| {
        let Some((root, path)) = binding else { return "_".to_string() };
        let root = match *root {
            Root::Global(id) => match pool.storage_class(id) {
                Some(class) => format!("{class:?} {}", pool.name(id).unwrap_or("constant")),
                None => "undefined".into(),
            },
            Root::Variable { number, .. } => format!("Function variable{number}"),
        };
        let step = |step: &Step| if let Step::Member(index) = step { format!(".{index}") } else { "[_]".into() };
        format!("&{root}{}", path.steps.iter().map(step).collect::<String>())
    };
    format!("{}({})", function.display_name(pool), bindings.iter().map(binding).collect::<Vec<_>>().join(", "))
}
