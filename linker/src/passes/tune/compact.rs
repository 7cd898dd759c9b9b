//! Puts back together what Rust spells part by part: arithmetic on the lanes of vectors, and copies of a struct with
//! a few fields changed. That only makes the module smaller. Folding would undo it, so it comes after the last.

use crate::ir::{Builder, Function, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, operands, sweep};
use rustc_hash::FxHashMap;

/// How many instructions the lanes of one operation may lie apart.
const WINDOW: usize = 64;

/// An operand of one lane's operation.
#[derive(Clone, PartialEq)]
enum Source {
    /// That lane of a vector: a composite, and the path to the vector in it.
    Lane(Operands),
    Scalar(Operand),
}

/// The parts of composites that the present block has taken out already.
type Taken = FxHashMap<Operands, Operand>;

pub fn compact(pool: &mut Pool, function: &mut Function) {
    for block in function.blocks.indices() {
        let insts = std::mem::take(&mut function[block].insts);
        let (mut builder, mut taken) = (Builder::new(pool, function, block), Taken::default());
        for (position, &id) in insts.iter().enumerate() {
            builder.loc = builder.function[id].loc;
            builder.function.resolve_args(id);
            match builder.function[id].op {
                Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate => {
                    join_lanes(&mut builder, &mut taken, &insts[position..insts.len().min(position + WINDOW)])
                }
                Op::CompositeConstruct => start_from_original(&mut builder, &mut taken, id),
                _ => None,
            };
            builder.place(id);
        }
    }
    sweep(pool, function);
}

/// The composite and the path that give the whole of which `value` is the member at `index`.
fn whole_of(function: &Function, value: Operand, index: u32) -> Option<Operands> {
    let (&last, path) = function.defined_by(function.resolve(value), Op::CompositeExtract)?.args.split_last()?;
    (last == index.into()).then(|| path.into())
}

fn type_at(builder: &Builder, path: &[Operand]) -> Option<GlobalId> {
    path[1..].iter().try_fold(builder.type_of(path[0]), |ty, index| builder.pool.member_type(ty, index.literal()?))
}

fn take(builder: &mut Builder, taken: &mut Taken, path: Operands, ty: GlobalId) -> Operand {
    match path[..] {
        [whole] => whole,
        _ => *taken.entry(path.clone()).or_insert_with(|| builder.value(Op::CompositeExtract, ty, path)),
    }
}

/// Makes one operation of the first instruction, if that is for lane 0, and its likes for the other lanes.
fn join_lanes(builder: &mut Builder, taken: &mut Taken, insts: &[InstId]) -> Option<()> {
    let (first, function) =
        (builder.function.defined_by(insts[0].into(), builder.function[insts[0]].op)?.clone(), &*builder.function);
    let vector_in = |arg| whole_of(function, arg, 0).and_then(|path| type_at(builder, &path));
    let ty = first.args.iter().filter_map(|&arg| vector_in(arg)).find(|&ty| builder.pool[ty].op == Op::TypeVector)?;
    let source = |&arg: &Operand| match whole_of(function, arg, 0).filter(|_| vector_in(arg) == Some(ty)) {
        Some(path) => Source::Lane(path),
        None => Source::Scalar(arg),
    };
    let sources: Vec<_> = first.args.iter().map(source).collect();
    let is_for = |lane, inst: &Inst| {
        inst.is_plain(first.op)
            && sources.iter().zip(&inst.args).all(|(source, &arg)| match source {
                Source::Lane(path) => whole_of(function, arg, lane).as_ref() == Some(path),
                Source::Scalar(scalar) => function.resolve(arg) == *scalar,
            })
    };
    let find = |lane| insts.iter().copied().find(|&id| is_for(lane, &function[id]));
    let lanes: Vec<_> = (0..builder.pool.member_count(ty)?).map(find).collect::<Option<_>>()?;

    let mut operand = |builder: &mut Builder, source: &Source| match source {
        Source::Lane(path) => take(builder, taken, path.clone(), ty),
        &Source::Scalar(scalar) => builder.value(Op::CompositeConstruct, ty, lanes.iter().map(|_| scalar).collect()),
    };
    let (op, args) = match (first.op, &sources[..]) {
        (Op::FMul, [vector, Source::Scalar(scalar)] | [Source::Scalar(scalar), vector]) => {
            (Op::VectorTimesScalar, operands![operand(builder, vector), *scalar])
        }
        (op, _) => (op, sources.iter().map(|source| operand(builder, source)).collect()),
    };
    let joined = builder.value(op, ty, args);
    for (lane, id) in (0_u32..).zip(lanes) {
        builder.function[id].change(Op::CompositeExtract, operands![joined, lane]);
    }
    Some(())
}

/// Where most members come from one value of the same type, inserts the others into that.
fn start_from_original(builder: &mut Builder, taken: &mut Taken, id: InstId) -> Option<()> {
    let Inst { ty, args, .. } = builder.function.defined_by(id.into(), Op::CompositeConstruct)?.clone();
    (builder.pool.member_count(ty)? as usize == args.len()).then_some(())?;
    let origins: Vec<_> = (0..).zip(&args).map(|(index, &member)| whole_of(builder.function, member, index)).collect();
    let mut candidates = origins.iter().flatten().take(4).filter(|path| type_at(builder, path) == Some(ty));
    let others = |path: &Operands| origins.iter().filter(|origin| origin.as_ref() != Some(path)).count();
    let path = candidates.find(|path| 2 * others(path) < args.len())?.clone();
    let mut value = take(builder, taken, path.clone(), ty);
    for (index, (&member, origin)) in (0_u32..).zip(args.iter().zip(origins)) {
        if origin.as_ref() != Some(&path) {
            value = builder.value(Op::CompositeInsert, ty, operands![member, value, index]);
        }
    }
    builder.function.replace(id, value);
    Some(())
}
