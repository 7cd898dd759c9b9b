//! Promotes variables that are only loaded and stored whole to SSA values.
//!
//! Phis go on the iterated dominance frontiers of the stores, for variables that some block reads
//! before writing. One walk of the dominator tree then gives each load the latest store. Leaves
//! copies and dead phis to `sweep`. Keeps the control flow, structured or not, as it is.

use crate::ir::{
    Binding, BlockId, Cfg, Function, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, Resident, Traits,
    is_loop_header,
};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

struct Variable {
    id: InstId,
    ty: GlobalId,
    stored_in: SmallVec<[BlockId; 2]>,
    crosses_blocks: bool,
    /// The values stored on the way down the dominator tree. Entries of finished subtrees linger.
    values: SmallVec<[(BlockId, Operand); 2]>,
    /// The source's variables that it holds.
    residents: Vec<Resident>,
}

impl Variable {
    fn bind(&self, pool: &Pool, value: Operand) -> Vec<Binding> {
        self.residents.iter().flat_map(|it| it.variable.bind(pool, it.offset, self.ty, value)).collect()
    }

    /// What it holds in `block`, if that is known without more phis.
    fn peek(&self, cfg: &Cfg, block: BlockId) -> Option<Operand> {
        let &(home, value) = self.values.iter().rfind(|&&(home, _)| cfg.dominates(home, block))?;
        (self.crosses_blocks || home == block).then_some(value)
    }
}

type Numbers = IndexVec<InstId, Option<u32>>;

pub fn promote(pool: &mut Pool, function: &mut Function) {
    promote_within(pool, function, &FxHashSet::default(), |_| usize::MAX);
}

/// No trip of a loop reads what an earlier one stored in the `fleeting` variables. The control flow may
/// not show that, and the loop would then carry them around.
///
/// A variable stays one if its phis would be much larger than its stores. Structured code has a join for each
/// construct that a value leaves, so many values that leave many would grow with the square.
pub fn promote_fleeting(pool: &mut Pool, function: &mut Function, fleeting: &FxHashSet<InstId>) {
    promote_within(pool, function, fleeting, |stores| 24 + 8 * stores);
}

/// `budget` gives the values that a variable's phis may have in all, from the number of blocks that store it.
fn promote_within(pool: &mut Pool, function: &mut Function, fleeting: &FxHashSet<InstId>, budget: fn(usize) -> usize) {
    let (mut variables, mut numbers) = find_variables(pool, function);
    if variables.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let phis = place_phis(pool, function, &cfg, &variables, &mut numbers, budget);
    for &resident in &function.variables.residents {
        numbers[resident.memory].into_iter().for_each(|number| variables[number as usize].residents.push(resident));
    }
    let latest = |pool: &mut Pool, variable: &mut Variable, block| {
        while variable.values.last().is_some_and(|&(home, _)| !cfg.dominates(home, block)) {
            variable.values.pop();
        }
        variable.values.last().map_or_else(|| pool.undefined(variable.ty), |&(_, value)| value)
    };
    let set = |variable: &mut Variable, block, value| match variable.values.last_mut() {
        Some(last) if last.0 == block => last.1 = value,
        _ => variable.values.push((block, value)),
    };

    for &block in &cfg.preorder {
        for &(number, phi) in &phis[block] {
            let variable = &mut variables[number];
            let is_stale = is_loop_header(&cfg.predecessors, block) && fleeting.contains(&variable.id);
            function.variables.prepend(function[block].insts[0], variable.bind(pool, phi.into()));
            set(variable, block, if is_stale { pool.undefined(variable.ty) } else { phi.into() });
        }
        for position in 0..function[block].insts.len() {
            let id = function[block].insts[position];
            function.variables.load(pool, id, |memory| variables[numbers[memory]? as usize].peek(&cfg, block));
            let Some(number) = accessed(function, &numbers, id) else { continue };
            if function[id].op == Op::Load {
                let value = latest(pool, &mut variables[number], block);
                function.replace(id, value);
            } else {
                set(&mut variables[number], block, function[id].args[1]);
                function.variables.append(id, variables[number].bind(pool, function[id].args[1]));
                function.remove(id);
            }
        }
        for target in function.terminator(block).targets().collect::<SmallVec<[_; 4]>>() {
            for &(number, phi) in &phis[target] {
                if function[phi].args.last() != Some(&block.into()) {
                    function[phi].args.extend([latest(pool, &mut variables[number], block), block.into()]);
                }
            }
        }
    }
    for (block, phis) in phis.iter_enumerated().filter(|(_, phis)| !phis.is_empty()) {
        function[block].insts.splice(0..0, phis.iter().map(|&(_, phi)| phi));
    }
    variables
        .iter()
        .filter(|variable| numbers[variable.id].is_some())
        .for_each(|variable| function.remove(variable.id));
}

fn accessed(function: &Function, numbers: &Numbers, id: InstId) -> Option<usize> {
    function[id].is_simple_access().then_some(())?;
    Some(numbers[function[id].args[0].local()?]? as usize)
}

fn find_variables(pool: &Pool, function: &mut Function) -> (Vec<Variable>, Numbers) {
    let mut escapes: IndexVec<InstId, bool> = index_vec![false; function.insts.len()];
    for id in function.body().collect::<Vec<_>>() {
        function.resolve_args(id);
        let inst = &function[id];
        if !inst.is_plain(Op::CopyObject) {
            let escaping = inst.args[usize::from(inst.is_simple_access())..].iter().filter_map(|arg| arg.local());
            escaping.for_each(|used| escapes[used] = true);
        }
    }
    let mut variables = Vec::new();
    let mut numbers: Numbers = index_vec![None; function.insts.len()];
    for &id in function[Function::ENTRY].insts.iter().filter(|&&id| function[id].is_plain(Op::Variable) && !escapes[id])
    {
        if let Some(ty) = pool.pointee(function[id].ty) {
            numbers[id] = Some(variables.len() as u32);
            variables.push(Variable {
                id,
                ty,
                stored_in: SmallVec::new(),
                crosses_blocks: false,
                values: SmallVec::new(),
                residents: Vec::new(),
            });
        }
    }
    if variables.is_empty() || function.blocks.len() == 1 {
        return (variables, numbers);
    }
    for (home, block) in function.blocks.iter_enumerated() {
        for &id in &block.insts {
            let Some(variable) = accessed(function, &numbers, id).map(|number| &mut variables[number]) else {
                continue;
            };
            match (function[id].op, variable.stored_in.last() == Some(&home)) {
                (_, true) => {}
                (Op::Load, false) => variable.crosses_blocks = true,
                (_, false) => variable.stored_in.push(home),
            }
        }
    }
    (variables, numbers)
}

/// For each block, its new phis, still without operands, and the numbers of their variables.
/// A variable that is over its budget loses its number.
fn place_phis(
    pool: &mut Pool,
    function: &mut Function,
    cfg: &Cfg,
    variables: &[Variable],
    numbers: &mut Numbers,
    budget: fn(usize) -> usize,
) -> IndexVec<BlockId, Vec<(usize, InstId)>> {
    let mut frontiers: IndexVec<BlockId, SmallVec<[BlockId; 4]>> = index_vec![SmallVec::new(); function.blocks.len()];
    for (join, predecessors) in cfg.predecessors.iter_enumerated().filter(|(_, from)| from.len() > 1) {
        for mut block in predecessors.iter().copied() {
            while block != cfg.dominator[join] && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = cfg.dominator[block];
            }
        }
    }
    let mut phis: IndexVec<BlockId, Vec<(usize, InstId)>> = index_vec![Vec::new(); function.blocks.len()];
    let (mut worklist, mut joins) = (Vec::new(), Vec::new());
    let mut last_seen: IndexVec<BlockId, usize> = index_vec![usize::MAX; function.blocks.len()];
    for (number, variable) in variables.iter().enumerate().filter(|(_, variable)| variable.crosses_blocks) {
        // A variable may not have the layout of a buffer.
        let may_stay = !pool.has(variable.ty, Traits::LAYOUT);
        let (mut cost, budget) = (0, if may_stay { budget(variable.stored_in.len()) } else { usize::MAX });
        worklist.extend_from_slice(&variable.stored_in);
        while let Some(block) = worklist.pop() {
            for &join in &frontiers[block] {
                if cost <= budget && std::mem::replace(&mut last_seen[join], number) != number {
                    cost += cfg.predecessors[join].len();
                    joins.push(join);
                    worklist.push(join);
                }
            }
        }
        if cost > budget {
            numbers[variable.id] = None;
            function[variable.id].ty = pool.pointer(StorageClass::Function, variable.ty);
            joins.clear();
        }
        for join in joins.drain(..) {
            let loc = function[function[join].insts[0]].loc;
            phis[join].push((number, function.insts.push(Inst::new(Op::Phi, variable.ty, Operands::new(), loc))));
        }
    }
    phis
}
