//! Removes phis and selects of pointers.
//!
//! Each such choice can only be one of a few shapes: a root and a path. So it is replaced by a tag
//! that numbers the shape and by the array indices, all plain integers. With one shape the pointer
//! is rebuilt on the spot. With more, each use becomes a switch on the tag, with a copy per shape.
//! That would part invocations which have to stay together. So a sample is taken from every shape before the
//! switch, and a call that leads to a convergent operation gets every shape and the tag.
//!
//! A choice that starts from a loaded pointer stays. Resolving the others may free that pointer's
//! variable for promotion, so the caller simplifies and tries again.

use super::place::{MAX_DERIVATIONS, Path, Place, as_u32, is_push_constant, is_root};
use super::rederive;
use crate::ir::{Builder, Function, FunctionId, Inst, InstId, Op, Operand, Operands, Pool, Traits, operands, rewrite};
use crate::limits;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

const MAX_STEPS: usize = 64;

type Shape = (Operand, Path);

#[derive(Default)]
struct Choice {
    /// `None` where the operand is undefined.
    sources: Vec<Option<Place>>,
    shapes: IndexSet<Shape, FxBuildHasher>,
    unresolvable: bool,
    /// The tag, then the indices from the last to the first, which longer paths only shift.
    parts: Vec<InstId>,
}

type Choices = IndexMap<InstId, Choice, FxBuildHasher>;

/// From a callee, the position of a parameter and a number of shapes, the variant that takes the tag and those shapes there.
/// `None` where the call may be copied instead.
pub type Variants<'a> = &'a mut dyn FnMut(FunctionId, usize, usize) -> Option<FunctionId>;

/// Returns whether anything changed.
pub fn resolve_choices(pool: &mut Pool, function: &mut Function, variants: Variants) -> bool {
    let expanded = expand_indexing_of_pointers(pool, function);
    let mut choices = find_choices(pool, function);
    find_shapes(pool, function, &mut choices);
    choices.retain(|_, choice| !choice.unresolvable);
    if choices.is_empty() {
        return expanded;
    }
    make_parts(pool, function, &mut choices);
    rebuild_single_shapes(pool, function, &mut choices);
    rewrite(pool, function, |builder, id| {
        spread_arguments(builder, id, &choices, variants);
        switch_on_shape(builder, id, &choices);
    });
    function.order_blocks();
    true
}

/// Turns a run-time index into an array that holds pointers into a choice among its elements.
fn expand_indexing_of_pointers(pool: &mut Pool, function: &mut Function) -> bool {
    let find = |pool: &Pool, function: &Function, id: InstId| {
        let chain = Some(&function[id]).filter(|inst| inst.is_access_chain())?;
        let mut ty = pool.pointee(function.type_of(pool, chain.args[0])).filter(|&ty| pool.has(ty, Traits::POINTER))?;
        for (position, &index) in chain.args.iter().enumerate().skip(1) {
            match pool.index_value(index) {
                Some(member) => ty = pool.member_type(ty, member).filter(|&ty| pool.has(ty, Traits::POINTER))?,
                None => {
                    return Some((
                        position,
                        pool.member_count(ty).filter(|&count| (1..=limits::SHAPES as u32).contains(&count))?,
                    ));
                }
            }
        }
        None
    };
    if !function.body().any(|id| find(pool, function, id).is_some()) {
        return false;
    }
    rewrite(pool, function, |builder, id| {
        if let Some((position, count)) = find(builder.pool, builder.function, id) {
            let chain = builder.function[id].clone();
            let index = as_u32(builder, chain.args[position]);
            let mut chosen = builder.pool.undefined(chain.ty);
            for element in 0..count {
                let mut fixed = chain.clone();
                fixed.args[position] = builder.pool.index(element);
                let is_it = builder.value(Op::IEqual, Pool::BOOL, operands![index, fixed.args[position]]);
                let fixed = builder.push(fixed);
                chosen = builder.value(Op::Select, chain.ty, operands![is_it, fixed, chosen]);
            }
            builder.function.replace(id, chosen);
        }
        builder.place(id);
    });
    true
}

fn find_choices(pool: &Pool, function: &Function) -> Choices {
    let may_be_pushed = std::cell::LazyCell::new(|| {
        function.insts.iter().flat_map(|inst| &inst.args).any(|&arg| is_push_constant(pool, arg))
    });
    let choice = |id: InstId| {
        let inst = Some(&function[id]).filter(|inst| pool.is_pointer(inst.ty))?;
        let operands: Vec<_> = match inst.op {
            Op::Phi => inst.incoming().map(|(value, _)| value).collect(),
            Op::Select => inst.args[1..].to_vec(),
            _ => return None,
        };
        let mut choice = Choice::default();
        for operand in operands {
            let place = Place::within(pool, function, operand, *may_be_pushed);
            choice.unresolvable |= place.is_none();
            choice.sources.push(place.filter(|place| !pool.is_undefined(place.base)));
        }
        Some((id, choice))
    };
    function.body().filter_map(choice).collect()
}

fn find_shapes(pool: &Pool, function: &Function, choices: &mut Choices) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for position in 0..choices.len() {
            let mut unresolvable = choices[position].unresolvable;
            let mut shapes = Vec::new();
            for place in choices[position].sources.iter().flatten() {
                match place.base.local().and_then(|base| choices.get(&base)) {
                    Some(base) => {
                        unresolvable |= base.unresolvable;
                        shapes.extend(base.shapes.iter().map(|(root, path)| (*root, path.then(&place.path))));
                    }
                    None if is_root(pool, function, place.base) => shapes.push((place.base, place.path.clone())),
                    None => unresolvable = true,
                }
            }
            unresolvable |= choices[position].shapes.len() > limits::SHAPES
                || shapes.iter().any(|shape| shape.1.steps.len() > MAX_STEPS);
            let choice = &mut choices[position];
            changed |= std::mem::replace(&mut choice.unresolvable, unresolvable) != unresolvable;
            for shape in shapes.into_iter().filter(|_| !unresolvable) {
                changed |= choice.shapes.insert(shape);
            }
        }
    }
}

/// Gives each choice integer phis or selects of its own kind for its tag and indices.
fn make_parts(pool: &mut Pool, function: &mut Function, choices: &mut Choices) {
    for (&id, choice) in choices.iter_mut() {
        let count = 1 + choice.shapes.iter().map(|(_, path)| path.elements()).max().unwrap_or(0);
        let part = Inst::new(function[id].op, Pool::U32, function[id].args.clone(), function[id].loc);
        choice.parts = (0..count).map(|_| function.insts.push(part.clone())).collect();
    }
    let fill = |builder: &mut Builder, choice: &Choice, source: usize, position: usize| {
        let mut values = choice.sources[source]
            .iter()
            .flat_map(|place| parts_of(builder, place, choice, choices))
            .collect::<Vec<_>>();
        values.resize(choice.parts.len(), builder.pool.undefined(Pool::U32));
        choice.parts.iter().zip(values).for_each(|(&part, value)| builder.function[part].args[position] = value);
    };
    // A phi's operands are computed at the ends of its predecessors.
    let mut at_ends = FxHashMap::<_, Vec<_>>::default();
    for (&id, choice) in choices.iter().filter(|(id, _)| function[**id].op == Op::Phi) {
        for (source, (_, from)) in function[id].incoming().enumerate() {
            at_ends.entry(function.terminator_id(from)).or_default().push((choice, source));
        }
    }
    rewrite(pool, function, |builder, id| {
        at_ends.get(&id).into_iter().flatten().for_each(|&(choice, source)| fill(builder, choice, source, 2 * source));
        if let Some(choice) = choices.get(&id) {
            if builder.function[id].op == Op::Select {
                (0..2).for_each(|source| fill(builder, choice, source, 1 + source));
            }
            choice.parts.iter().for_each(|&part| builder.place(part));
        }
        builder.place(id);
    });
}

/// The tag and indices that `place` brings to `choice`.
fn parts_of(builder: &mut Builder, place: &Place, choice: &Choice, choices: &Choices) -> Vec<Operand> {
    let tag_of = |pool: &mut Pool, shape: Shape| pool.index(choice.shapes.get_index_of(&shape).unwrap_or(0) as u32);
    let indices: Vec<_> = place.indices.iter().rev().map(|&index| as_u32(builder, index)).collect();
    let Some(base) = place.base.local().and_then(|base| choices.get(&base)) else {
        return [vec![tag_of(builder.pool, (place.base, place.path.clone()))], indices].concat();
    };
    let mut tag = builder.pool.undefined(Pool::U32);
    for (number, (root, path)) in (0..).zip(&base.shapes) {
        let (old, new) = (builder.pool.index(number), tag_of(builder.pool, (*root, path.then(&place.path))));
        let is_it = builder.value(Op::IEqual, Pool::BOOL, operands![base.parts[0], old]);
        tag = builder.value(Op::Select, Pool::U32, operands![is_it, new, tag]);
    }
    [tag].into_iter().chain(indices).chain(base.parts[1..].iter().map(|&part| part.into())).collect()
}

fn rebuild(builder: &mut Builder, choice: &Choice, (root, path): &Shape) -> Inst {
    let indices: Vec<_> = choice.parts[1..=path.elements()].iter().rev().map(|&part| part.into()).collect();
    let root_type = builder.type_of(*root);
    path.chain(builder.pool, *root, root_type, &indices, builder.loc)
}

fn rebuild_single_shapes(pool: &mut Pool, function: &mut Function, choices: &mut Choices) {
    let mut after_phis = Vec::new();
    rewrite(pool, function, |builder, id| {
        let is_phi = builder.function[id].op == Op::Phi;
        if !is_phi {
            after_phis.drain(..).for_each(|pointer| builder.place(pointer));
        }
        let Some(choice) = choices.get(&id).filter(|choice| choice.shapes.len() <= 1) else { return builder.place(id) };
        match choice.shapes.first() {
            Some(shape) => builder.function[id] = rebuild(builder, choice, shape),
            None => {
                let undefined = builder.pool.undefined(builder.function[id].ty);
                builder.function.replace(id, undefined);
            }
        }
        if is_phi { after_phis.push(id) } else { builder.place(id) }
    });
    choices.retain(|_, choice| choice.shapes.len() > 1);
}

/// The choice that `value` is or is derived from.
fn choice_behind(builder: &Builder, value: Operand, choices: &Choices, depth: u8) -> Option<InstId> {
    let id = value.local()?;
    if choices.contains_key(&id) {
        return Some(id);
    }
    let inst =
        Some(&builder.function[id]).filter(|inst| depth < MAX_DERIVATIONS && inst.is_derivation(builder.pool))?;
    inst.args.iter().find_map(|&arg| choice_behind(builder, arg, choices, depth + 1))
}

/// `value` as it would be if `chosen` were `pointer`.
fn with_shape(builder: &mut Builder, value: Operand, chosen: InstId, pointer: &Inst) -> Operand {
    rederive(builder, value, &mut |builder, value| {
        (value == chosen.into()).then(|| builder.push(pointer.clone()).into())
    })
}

fn spread_arguments(builder: &mut Builder, call: InstId, choices: &Choices, variants: Variants) {
    // Last first, so that the positions of the others stay.
    for position in (1..builder.function[call].args.len()).rev() {
        let Some(callee) = builder.function[call].callee() else { return };
        let argument = builder.function[call].args[position];
        let Some(chosen) = choice_behind(builder, argument, choices, 0) else { continue };
        let choice = &choices[&chosen];
        let Some(variant) = variants(callee, position - 1, choice.shapes.len()) else { return };
        let pointer = |shape| {
            let pointer = rebuild(builder, choice, shape);
            with_shape(builder, argument, chosen, &pointer)
        };
        let pointers: Vec<_> = choice.shapes.iter().map(pointer).collect();
        let args = &mut builder.function[call].args;
        (args[0], args[position]) = (variant.into(), choice.parts[0].into());
        args.insert_from_slice(position + 1, &pointers);
    }
}

/// The user of a choice, for one shape and in no block yet. `regardless` says that it runs for the others too.
fn copy_for_shape(
    builder: &mut Builder,
    user: &Inst,
    (chosen, choice): (InstId, &Choice),
    number: usize,
    regardless: bool,
) -> InstId {
    let mut pointer = rebuild(builder, choice, &choice.shapes[number]);
    // Another shape's indices could be out of range.
    for index in pointer.args.iter_mut().skip(1).filter(|index| regardless && index.local().is_some()) {
        let [tag, zero] = [number as u32, 0].map(|value| builder.pool.index(value));
        let is_it = builder.value(Op::IEqual, Pool::BOOL, operands![choice.parts[0], tag]);
        *index = builder.value(Op::Select, Pool::U32, operands![is_it, *index, zero]);
    }
    let mut copy = user.clone();
    copy.args.iter_mut().for_each(|arg| *arg = with_shape(builder, *arg, chosen, &pointer));
    builder.function.insts.push(copy)
}

/// Recurses once for each chosen operand of a sample: its image and its sampler.
fn switch_on_shape(builder: &mut Builder, id: InstId, choices: &Choices) {
    let user = builder.function[id].clone();
    let is_use = !user.is_derivation(builder.pool)
        && !matches!(user.op, Op::Phi | Op::Select)
        && !rspirv::grammar::reflect::is_block_terminator(user.op);
    let chosen = user.args.iter().filter(|_| is_use).find_map(|&arg| choice_behind(builder, arg, choices, 0));
    let Some(chosen) = chosen else { return builder.place(id) };
    let choice = &choices[&chosen];

    let mut samples = Vec::new();
    if user.only_reads_neighbours(builder.pool) {
        for number in 0..choice.shapes.len() {
            samples.push(copy_for_shape(builder, &user, (chosen, choice), number, true));
            switch_on_shape(builder, samples[number], choices);
        }
    }
    let cases: Vec<_> = choice.shapes.iter().map(|_| builder.new_block()).collect();
    let join = builder.new_block();
    let numbered = (1_u32..).zip(&cases[1..]).flat_map(|(number, &case)| operands![number, case]);
    builder.statement(Op::Switch, operands![choice.parts[0], cases[0]].into_iter().chain(numbered).collect());
    let mut results = Operands::new();
    for (number, &case) in cases.iter().enumerate() {
        builder.block = case;
        let result = samples.get(number).copied().unwrap_or_else(|| {
            let copy = copy_for_shape(builder, &user, (chosen, choice), number, false);
            builder.place(copy);
            // Another operand may be a choice too.
            builder.visit_later(case);
            copy
        });
        results.extend(operands![result, case]);
        builder.branch(join);
    }
    builder.block = join;
    if user.ty != Pool::VOID {
        builder.function[id] = Inst::new(Op::Phi, user.ty, results, user.loc);
        builder.place(id);
    }
}
