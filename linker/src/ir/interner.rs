//! A numbering of distinct items, which several threads can extend at once.
//!
//! Each thread has a replica, so reading takes no lock. They share the items that were there before. A new one goes
//! through a log, which gives it the same number in all of them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::hash::Hash;
use std::ops::Index;
use std::sync::{Arc, Mutex};

type Items<Item, Note> = IndexMap<Item, Note, FxBuildHasher>;

/// `Note` is what follows from an item, and is worked out only once.
#[derive(Clone)]
pub(super) struct Interner<Item, Note = ()> {
    own: Items<Item, Note>,
    /// The number of the first of `own`.
    first: usize,
    shared: Option<Arc<Shared<Item, Note>>>,
}

struct Shared<Item, Note> {
    earlier: Items<Item, Note>,
    log: Mutex<Vec<(Item, Note)>>,
}

impl<Item: Clone + Eq + Hash, Note: Copy> Interner<Item, Note> {
    pub fn new(items: impl IntoIterator<Item = (Item, Note)>) -> Self {
        Self { own: items.into_iter().collect(), first: 0, shared: None }
    }

    /// A replica may miss what another has added.
    pub fn find<Key: Eq + Hash + ?Sized>(&self, item: &Key) -> Option<usize>
    where
        Item: Borrow<Key>,
    {
        let earlier = self.shared.as_ref().and_then(|shared| shared.earlier.get_index_of(item));
        earlier.or_else(|| Some(self.first + self.own.get_index_of(item)?))
    }

    pub fn intern(&mut self, item: Item, note: Note) -> usize {
        let Some(shared) = &self.shared else { return self.own.insert_full(item, note).0 };
        if let Some(number) = self.find(&item) {
            return number;
        }
        let mut log = shared.log.lock().unwrap();
        self.own.extend(log[self.own.len()..].iter().cloned());
        let (position, present) = self.own.insert_full(item.clone(), note);
        log.extend(present.is_none().then_some((item, note)));
        self.first + position
    }

    pub fn entry(&self, number: usize) -> (&Item, Note) {
        let found = match number.checked_sub(self.first) {
            Some(position) => self.own.get_index(position),
            None => self.shared.as_ref().and_then(|shared| shared.earlier.get_index(number)),
        };
        found.map(|(item, &note)| (item, note)).expect("the number comes from this interner")
    }

    pub fn count(&self) -> usize {
        self.first + self.own.len()
    }
}

impl<Item: Clone + Eq + Hash, Note: Copy> Index<usize> for Interner<Item, Note> {
    type Output = Item;

    fn index(&self, number: usize) -> &Item {
        self.entry(number).0
    }
}

/// What an interner does whatever its items are.
pub(super) trait Replicated {
    /// From now on, clones are replicas.
    fn share(&mut self);
    /// Learns what the other replicas have added.
    fn catch_up(&mut self);
    /// Takes all that was added, once the other replicas are gone.
    fn unshare(&mut self);
}

impl<Item: Clone + Eq + Hash, Note: Copy> Replicated for Interner<Item, Note> {
    fn share(&mut self) {
        self.first = self.own.len();
        self.shared = Some(Arc::new(Shared { earlier: std::mem::take(&mut self.own), log: Mutex::default() }));
    }

    fn catch_up(&mut self) {
        if let Some(shared) = &self.shared {
            self.own.extend(shared.log.lock().unwrap()[self.own.len()..].iter().cloned());
        }
    }

    fn unshare(&mut self) {
        let Shared { earlier, log } = self.shared.take().and_then(Arc::into_inner).expect("no replica is left");
        (self.own, self.first) = (earlier, 0);
        self.own.extend(log.into_inner().unwrap());
    }
}

#[cfg(test)]
#[test]
fn replicas_agree_on_every_number() {
    let mut left = Interner::new([("old", ())]);
    left.share();
    let mut right = left.clone();
    let numbers = [left.intern("a", ()), right.intern("b", ()), right.intern("a", ()), left.intern("old", ())];
    assert_eq!(numbers, [1, 2, 1, 0]);
    assert_eq!((left.find("b"), right.find("b")), (None, Some(2)));
    drop(right);
    left.unshare();
    assert_eq!(Vec::from_iter((0..left.count()).map(|number| left[number])), ["old", "a", "b"]);
}
