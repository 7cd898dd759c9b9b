//! Functions, inlined calls and lexical blocks.
//!
//! No instruction records its block. Each variable says in which range of the source it is visible, those ranges
//! nest, and an instruction lies in the innermost one that has its location.

use super::{Debug, Writer};
use crate::emit::Reach;
use crate::ir::{FunctionId, Loc, Location, Program, SourceRange, Text, Variable};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A line and a column.
type Position = (u32, u32);

/// What the front end says of a variable.
#[derive(Deserialize)]
pub struct Description {
    pub name: String,
    /// From 1, or 0 if it is none.
    pub argument: u32,
    pub line: u32,
    pub column: u32,
    /// Where it is visible, if not in the whole function.
    visible: Option<(Position, Position)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope {
    pub id: u32,
    pub inlined_at: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub scope: Scope,
    pub file: Text,
    pub range: SourceRange,
}

/// A `DebugFunction` may have one definition, so a function of the module is not the same as its inlined copies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Defined(FunctionId),
    Inlined { name: Text, file: Text },
}

/// What is known of a function before it is declared.
#[derive(Default)]
struct Outline {
    /// Its name's place, or for an inlined one without variables, that of its earliest code.
    start: Option<(Position, Text)>,
    /// Outer ones first.
    blocks: BTreeSet<(Position, Reverse<Position>)>,
}

struct Tree {
    function: u32,
    /// Each block's start and end, its id, and the position of the block around it.
    blocks: Vec<(Position, Position, u32, Option<usize>)>,
}

pub struct Scopes<'a> {
    program: &'a Program,
    reach: &'a Reach,
    current: FunctionId,
    outlines: FxHashMap<Key, Outline>,
    trees: FxHashMap<Key, Tree>,
    /// For a block the scope around it, and for a `DebugInlinedAt` that of the call.
    parents: FxHashMap<u32, u32>,
    calls: FxHashMap<u32, Scope>,
    /// For the current function.
    inlined_at: FxHashMap<(Scope, SourceRange), u32>,
    places: FxHashMap<Loc, Option<Place>>,
}

impl Description {
    pub fn of(program: &Program, variable: Variable) -> Option<Self> {
        serde_json::from_str(&program.pool[variable.description]).ok()
    }
}

impl<'a> Scopes<'a> {
    pub fn new(program: &'a Program, reach: &'a Reach) -> Self {
        let (trees, parents, calls, inlined_at, places) = Default::default();
        let (current, mut outlines) = (FunctionId::new(0), FxHashMap::<_, Outline>::default());
        let mut scopes =
            Self { program, reach, current, outlines: Default::default(), trees, parents, calls, inlined_at, places };
        for &id in &reach.functions {
            scopes.current = id;
            let function = &program.functions[id];
            let variables = function.variables.all();
            let locations =
                function.body().map(|inst| function[inst].loc).chain(variables.iter().map(|it| it.function));
            for loc in locations.collect::<rustc_hash::FxHashSet<_>>() {
                for (key, file, range) in scopes.frames(loc) {
                    let (start, own) =
                        (&mut outlines.entry(key).or_default().start, ((range.line, range.column), file));
                    *start = Some(start.map_or(own, |start| start.min(own)));
                }
            }
            for variable in variables {
                if let Some(&(key, ..)) = scopes.frames(variable.function).last()
                    && let Some((start, end)) = Description::of(program, variable).and_then(|it| it.visible)
                {
                    outlines.entry(key).or_default().blocks.insert((start, Reverse(end)));
                }
            }
            if let Some((file, range)) = program.pool.innermost(function.loc) {
                outlines.entry(Key::Defined(id)).or_default().start = Some(((range.line, range.column), file));
            }
        }
        Self { outlines, ..scopes }
    }

    /// Each function and the place in it, outermost first.
    fn frames(&self, loc: Loc) -> Vec<(Key, Text, SourceRange)> {
        let (pool, function) = (&self.program.pool, &self.program.functions[self.current]);
        let (mut frames, mut pending) = (Vec::new(), vec![(None, loc)]);
        while let Some((name, loc)) = pending.pop() {
            match pool[loc] {
                // An entry point's stub is one frame with the Rust function that it calls.
                Location::Inlined { inner, call, .. }
                    if name.is_none() && function.name.is_none() && call == function.loc =>
                {
                    pending.push((None, inner))
                }
                Location::Inlined { inner, callee, call, .. } => pending.extend([(Some(callee), inner), (name, call)]),
                Location::Source(file, range) => frames.push((
                    name.map_or(Key::Defined(self.current), |name| Key::Inlined { name, file }),
                    file,
                    range,
                )),
                Location::Unknown => return Vec::new(),
            }
        }
        frames
    }

    /// Starts on a function, and returns its `DebugFunction`.
    pub fn enter(&mut self, out: &mut Writer, id: FunctionId) -> u32 {
        self.current = id;
        self.inlined_at.clear();
        self.places.clear();
        self.tree(out, Key::Defined(id)).function
    }

    pub fn outermost(&self) -> Scope {
        Scope { id: self.trees[&Key::Defined(self.current)].function, inlined_at: None }
    }

    fn tree(&mut self, out: &mut Writer, key: Key) -> &Tree {
        if !self.trees.contains_key(&key) {
            let tree = self.declare(out, key);
            self.trees.insert(key, tree);
        }
        &self.trees[&key]
    }

    fn declare(&mut self, out: &mut Writer, key: Key) -> Tree {
        const IS_DEFINITION: u32 = 8;
        let is_entry = |entry: &&crate::ir::EntryPoint| key == Key::Defined(entry.function);
        let name = match (key, self.reach.entry_points.iter().find(is_entry)) {
            (_, Some(entry)) => &entry.name,
            (Key::Defined(id), _) => self.program.name_of(id),
            (Key::Inlined { name, .. }, _) => &self.program.pool[name],
        };
        let Outline { start, blocks } = self.outlines.remove(&key).unwrap_or_default();
        let file = start.map(|start| start.1);
        let [source, line, column] = out.position(file, start.map_or((0, 0), |start| start.0));
        let (name, unit) = (out.string(name), out.file(file).unit);
        let [no_flags, void, flags] = [out.word(0), out.void(), out.word(IS_DEFINITION)];
        let ty = out.share(Debug::DebugTypeFunction, &[no_flags, void]);
        let function = out.declare(Debug::DebugFunction, &[name, ty, source, line, column, unit, name, flags, line]);
        if self.reach.entry_points.iter().any(|entry| is_entry(&entry)) {
            let [compiler, arguments] = ["spirv-ld", ""].map(|text| out.string(text));
            out.declare(Debug::DebugEntryPoint, &[function, unit, compiler, arguments]);
        }
        let mut tree = Tree { function, blocks: Vec::new() };
        for (start, Reverse(end)) in blocks {
            let around = tree.around(start, end);
            let (parent, position) = (tree.id(around), out.position(file, start));
            let id = out.declare(Debug::DebugLexicalBlock, &[&position[..], &[parent]].concat());
            self.parents.insert(id, parent);
            tree.blocks.push((start, end, id, around));
        }
        tree
    }

    /// With `visible`, in the block that has all of that range, and not just the location.
    fn find(&mut self, out: &mut Writer, loc: Loc, visible: Option<(Position, Position)>) -> Option<Place> {
        let (frames, mut place) = (self.frames(loc), None::<Place>);
        for (depth, &(key, file, range)) in (1..).zip(&frames) {
            let inlined_at = place.map(|call| {
                *self.inlined_at.entry((call.scope, call.range)).or_insert_with(|| {
                    let operands = [out.word(call.range.line), call.scope.id].into_iter().chain(call.scope.inlined_at);
                    let id = out.declare(Debug::DebugInlinedAt, &Vec::from_iter(operands));
                    self.calls.insert(id, call.scope);
                    id
                })
            });
            let own = (range.line, range.column);
            let (start, end) = visible.filter(|_| depth == frames.len()).unwrap_or((own, own));
            let tree = self.tree(out, key);
            place = Some(Place { scope: Scope { id: tree.id(tree.around(start, end)), inlined_at }, file, range });
        }
        place
    }

    pub fn place(&mut self, out: &mut Writer, loc: Loc) -> Option<Place> {
        if !self.places.contains_key(&loc) {
            let place = self.find(out, loc, None);
            self.places.insert(loc, place);
        }
        self.places[&loc]
    }

    pub fn place_of(&mut self, out: &mut Writer, variable: Variable, description: &Description) -> Option<Place> {
        self.find(out, variable.function, Some(description.visible.unwrap_or_default()))
    }

    /// A scope and all around it, through inlined calls too.
    pub fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |scope| match self.parents.get(&scope.id) {
            Some(&id) => Some(Scope { id, ..*scope }),
            None => Some(self.calls[&scope.inlined_at?]),
        })
    }
}

impl Tree {
    /// The innermost block that has a range.
    fn around(&self, start: Position, end: Position) -> Option<usize> {
        let latest = self.blocks.partition_point(|block| block.0 <= start).checked_sub(1);
        std::iter::successors(latest, |&at| self.blocks[at].3).find(|&at| end <= self.blocks[at].1)
    }

    fn id(&self, block: Option<usize>) -> u32 {
        block.map_or(self.function, |at| self.blocks[at].2)
    }
}
