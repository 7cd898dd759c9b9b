//! Fits other compilers' functions to the entry points that call them.
//!
//! Such a library was compiled as if it were the whole shader. So it has a workgroup size of its own, which would
//! override the entry point's; its own variables for built-ins, of which an entry point may have only one each; and,
//! from glslang, globals whose initialisers went with `main`. Needs a program that nothing was inlined in.

use crate::diagnostic::{Callers, Diagnostic, Result};
use crate::emit::Reach;
use crate::ir::{
    EntryPoint, Function, FunctionId, Global, GlobalId, Inst, Loc, Op, Operand, Pool, Program, operands, sweep,
};
use indexmap::IndexMap;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub fn fit_libraries(program: &mut Program) -> Result<()> {
    if !program.functions.iter().any(is_foreign) {
        return Ok(());
    }
    check_initialised(program)?;
    let reach_of = |entry| Reach::new(program, std::slice::from_ref(entry), &[], |_| true);
    let reaches: Vec<_> = program.entry_points.iter().map(reach_of).collect();
    let sizes = workgroup_sizes(program, &reaches)?;
    share_built_ins(program, &reaches)?;
    substitute(program, sizes);
    Ok(())
}

/// Only Rust's front ends say where a function was written.
fn is_foreign(function: &Function) -> bool {
    function.is_defined() && function.loc == Loc::UNKNOWN
}

fn built_in(pool: &Pool, id: GlobalId) -> Option<BuiltIn> {
    BuiltIn::from_u32(*pool.decoration(pool[id].decorations, Decoration::BuiltIn)?.first()?)
}

fn at_entry(program: &Program, entry: &EntryPoint, error: Diagnostic) -> Diagnostic {
    Callers::new(program, std::slice::from_ref(entry)).locate(
        error,
        entry.function,
        program.functions[entry.function].loc,
    )
}

/// Replaces globals, also inside others.
fn substitute(program: &mut Program, mut new: FxHashMap<GlobalId, GlobalId>) {
    let pool = &mut program.pool;
    for id in (0..pool.count()).map(GlobalId::new) {
        if !new.contains_key(&id) && pool[id].dependencies().any(|part| new.contains_key(&part)) {
            let replace = |id| new.get(&id).copied().unwrap_or(id);
            let args = pool[id].args.iter().map(|&arg| arg.global().map_or(arg, |part| replace(part).into())).collect();
            let changed = Global { ty: replace(pool[id].ty), args, ..pool[id].clone() };
            new.insert(id, pool.derive(id, changed));
        }
    }
    program.replace_globals(|_, id| new.get(&id).copied().unwrap_or(id));
}

/// For each library's `gl_WorkGroupSize`, and the specialisation constants that it is made of, its callers' size.
fn workgroup_sizes(program: &mut Program, reaches: &[Reach]) -> Result<FxHashMap<GlobalId, GlobalId>> {
    let mut sizes = IndexMap::<_, _, FxBuildHasher>::default();
    for (entry, reach) in program.entry_points.iter().zip(reaches) {
        let pool = &program.pool;
        let origin = |id: FunctionId| program.functions[id].origin;
        let is_own = reach.functions.iter().all(|&id| origin(id) == origin(entry.function));
        let is_size =
            |&&id: &&GlobalId| pool[id].op != Op::Variable && built_in(pool, id) == Some(BuiltIn::WorkgroupSize);
        for &constant in reach.globals.iter().filter(is_size).filter(|_| !is_own) {
            let own = entry.modes.iter().find(|(_, args)| args[0] == (ExecutionMode::LocalSize as u32).into());
            let own = own.map(|(_, args)| args[1..].iter().filter_map(|arg| arg.literal()).collect::<Vec<_>>());
            if own.is_none_or(|own| *sizes.entry(constant).or_insert_with(|| own.clone()) != own) {
                let error = Diagnostic::new("a library reads `gl_WorkGroupSize`, and its callers do not have one size");
                let error = error.help("pass the size as an argument, or link each size apart with `entry_points`");
                return Err(at_entry(program, entry, error).into());
            }
        }
    }
    let (pool, mut new) = (&mut program.pool, FxHashMap::default());
    for (constant, size) in sizes {
        let old = pool[constant].clone();
        let scalar = pool.element_type(old.ty).unwrap_or(Pool::U32);
        let parts: Vec<_> = size.iter().filter_map(|&count| pool.integer(scalar, count.into())).collect();
        let is_open = |part: &(&Operand, _)| !pool.is_constant(*part.0);
        new.extend(old.args.iter().zip(&parts).filter(is_open).filter_map(|(old, new)| old.global().zip(new.global())));
        new.insert(constant, pool.add(Op::ConstantComposite, old.ty, parts.into()));
    }
    Ok(new)
}

/// A library's second variable for an input becomes a private one, which each entry point fills from its first.
fn share_built_ins(program: &mut Program, reaches: &[Reach]) -> Result<()> {
    let (mut sources, mut private) = (Vec::new(), FxHashMap::default());
    for (position, reach) in reaches.iter().enumerate() {
        let (pool, mut first) = (&mut program.pool, FxHashMap::default());
        for &variable in &reach.entry_points[0].interface {
            let Some(kind) =
                built_in(pool, variable).filter(|_| pool.storage_class(variable) == Some(StorageClass::Input))
            else {
                continue;
            };
            let source = *first.entry(kind).or_insert(variable);
            sources.push((position, variable, source, kind));
            if source != variable && !program.entry_points[position].interface.contains(&variable) {
                let twin = Global::new(Op::Variable, pool[variable].ty, operands![StorageClass::Private as u32]);
                let twin = Global { identity: pool.new_identity(), ..twin };
                private.entry(variable).or_insert_with(|| pool.derive(variable, twin));
            }
        }
    }
    program.replace_globals(|_, id| private.get(&id).copied().unwrap_or(id));
    for (position, variable, source, kind) in sources {
        let Some(&twin) = private.get(&variable) else { continue };
        let (pool, entry) = (&program.pool, &program.entry_points[position]);
        let [from, to] = [source, variable].map(|id| pool.pointee(pool[id].ty).unwrap_or(Pool::VOID));
        let shape = |ty: GlobalId| {
            let scalar = if pool[ty].op == Op::TypeVector { pool.element_type(ty)? } else { ty };
            Some((pool.integer_type(scalar)?.0, pool.member_count(ty)))
        };
        if from != to && (shape(from).is_none() || shape(from) != shape(to)) {
            let error = Diagnostic::new(format!("this entry point and a library disagree on the type of `{kind:?}`"));
            return Err(at_entry(program, entry, error).into());
        }
        let function = &mut program.functions[entry.function];
        let loc = function.loc;
        let mut add = |op, ty, args| function.insts.push(Inst::new(op, ty, args, loc));
        let loaded = add(Op::Load, from, operands![source]);
        let cast = add(if from == to { Op::CopyObject } else { Op::Bitcast }, to, operands![loaded]);
        let store = add(Op::Store, Pool::VOID, operands![twin, cast]);
        function.declare([loaded, cast, store]);
        sweep(pool, function);
    }
    Ok(())
}

/// Refuses a global without an initialiser if each function that uses it starts by reading it.
fn check_initialised(program: &Program) -> Result<()> {
    let pool = &program.pool;
    let (mut read_first, mut written_first) = (Vec::<(GlobalId, FunctionId, _)>::new(), FxHashSet::default());
    for id in program.live_functions().into_iter().filter(|&id| is_foreign(&program.functions[id])) {
        let function = &program.functions[id];
        let cfg = crate::ir::Cfg::new(function);
        let mut read_in = FxHashMap::default();
        for (block, inst) in
            function.blocks.iter_enumerated().flat_map(|(at, block)| block.insts.iter().map(move |&id| (at, id)))
        {
            let args = function[inst].args.iter().filter(|_| !function[inst].is_access_chain());
            for pointer in args.map(|&arg| function.root_of(arg)) {
                let is_bare =
                    |&id: &GlobalId| pool.storage_class(id) == Some(StorageClass::Private) && pool[id].args.len() == 1;
                let Some(variable) = pointer.global().filter(is_bare) else { continue };
                if function[inst].op == Op::Load {
                    read_in.entry(variable).or_insert(block);
                    read_first.push((variable, id, inst));
                } else if read_in.get(&variable).is_none_or(|&read| !cfg.dominates(read, block)) {
                    written_first.insert(variable);
                }
            }
        }
    }
    let Some(&(variable, function, inst)) = read_first.iter().find(|(variable, ..)| !written_first.contains(variable))
    else {
        return Ok(());
    };
    let name = pool.name(variable).unwrap_or("_");
    let error = Diagnostic::new(format!("a library reads its global `{name}`, which nothing has initialised"));
    let error = error.note("`glslang --no-link` drops the initialisers of globals");
    let error = error.help("make it `const`, or set it in a function that the entry point calls first");
    Err(Callers::new(program, &program.entry_points).locate_inst(error, function, inst).into())
}
