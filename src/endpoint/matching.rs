//! The two queues of MPI matching: receives without a message, and messages without a receive.
//!
//! Most programs match near the front, so each queue is first a short scan. When a scan fails
//! on a long queue, the entries move to an ordered index, where a match takes logarithmic time.

use std::collections::{BTreeMap, VecDeque};

use super::message::{Envelope, Pattern};

const SCANNED: usize = 64;
const TURN_BITS: u32 = 49;
const TURN_MASK: u128 = (1 << TURN_BITS) - 1;

/// Which fields a pattern leaves open: bit 0 the source, bit 1 the tag.
type Class = usize;
const CLASSES: usize = 4;

/// An entry's place in the order of its queue.
pub(super) type Turn = u64;

fn class(pattern: &Pattern) -> Class {
    usize::from(pattern.source.is_none()) | usize::from(pattern.tag.is_none()) << 1
}

/// The pattern of this class that matches all that the narrow one does.
fn widen(narrow: &Pattern, class: Class) -> Pattern {
    Pattern {
        source: narrow.source.filter(|_| class & 1 == 0),
        tag: narrow.tag.filter(|_| class & 2 == 0),
        context: narrow.context,
    }
}

/// Sorts by pattern, then by turn. A rank takes 12 bits.
fn key(pattern: &Pattern, turn: Turn) -> u128 {
    let mut key = class(pattern) as u128;
    key = key << 1 | u128::from(pattern.context.collective);
    key = key << 32 | u128::from(pattern.context.id as u32);
    key = key << 12 | pattern.source.unwrap_or(0) as u128;
    key = key << 32 | u128::from(pattern.tag.unwrap_or(0) as u32);
    key << TURN_BITS | u128::from(turn)
}

#[derive(Clone, Copy)]
struct Entry {
    pattern: Pattern,
    turn: Turn,
    id: u32,
}

/// What both queues share. Every indexed entry is older than every recent one.
#[derive(Default)]
struct Queue {
    recent: VecDeque<Entry>,
    index: BTreeMap<u128, u32>,
    turns: Turn,
}

impl Queue {
    #[inline(always)]
    fn push(&mut self, pattern: Pattern, id: u32) -> Turn {
        let turn = self.turns;
        self.turns += 1;
        self.recent.push_back(Entry { pattern, turn, id });
        turn
    }

    fn oldest_indexed(&self, pattern: &Pattern) -> Option<(Turn, u32)> {
        let first = key(pattern, 0);
        let (found, id) = self.index.range(first..).next()?;
        (found & !TURN_MASK == first).then_some(((found & TURN_MASK) as Turn, *id))
    }

    #[inline(always)]
    fn scan(&self, matches: impl Fn(&Pattern) -> bool) -> Option<usize> {
        (self.recent.iter().take(SCANNED)).position(|entry| matches(&entry.pattern))
    }

    fn remove_recent(&mut self, turn: Turn) -> bool {
        let position = self.recent.binary_search_by_key(&turn, |entry| entry.turn);
        position.is_ok_and(|position| self.recent.remove(position).is_some())
    }
}

/// Receives in the order in which they were posted.
#[derive(Default)]
pub(super) struct Posted {
    queue: Queue,
    indexed: [usize; CLASSES],
}

impl Posted {
    #[inline(always)]
    pub fn push(&mut self, pattern: Pattern, id: u32) -> Turn {
        self.queue.push(pattern, id)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.queue.recent.len() + self.queue.index.len()
    }

    /// Whether this receive is the earliest of all, as far as one look can tell.
    #[inline(always)]
    pub fn is_first(&self, id: u32) -> bool {
        self.queue.index.is_empty() && self.queue.recent.front().is_some_and(|it| it.id == id)
    }

    #[inline(always)]
    pub fn remove_first(&mut self) {
        self.queue.recent.pop_front();
    }

    /// Removes the earliest receive that matches.
    #[inline(always)]
    pub fn take(&mut self, envelope: &Envelope) -> Option<u32> {
        if self.queue.index.is_empty() && self.queue.recent.front()?.pattern.matches(envelope) {
            return self.queue.recent.pop_front().map(|entry| entry.id);
        }
        self.search(envelope)
    }

    #[inline(never)]
    fn search(&mut self, envelope: &Envelope) -> Option<u32> {
        let Entry { pattern, turn, id } = self.find(&Pattern::of(envelope))?;
        self.remove(&pattern, turn);
        Some(id)
    }

    /// Whether a receive here could take a message that `wanted` matches.
    #[inline(always)]
    pub fn competes_with(&mut self, wanted: &Pattern) -> bool {
        self.len() > 0 && (class(wanted) != 0 || self.find(&{ *wanted }).is_some())
    }

    /// The earliest receive that matches all that a pattern without wildcards does.
    fn find(&mut self, exact: &Pattern) -> Option<Entry> {
        if let Some(entry) = self.find_indexed(exact) {
            return Some(entry);
        }
        if let Some(position) = self.queue.scan(|it| widen(exact, class(it)) == *it) {
            return Some(self.queue.recent[position]);
        }
        if self.queue.recent.len() <= SCANNED {
            return None;
        }
        for entry in self.queue.recent.drain(..) {
            (self.queue.index).insert(key(&entry.pattern, entry.turn), entry.id);
            self.indexed[class(&entry.pattern)] += 1;
        }
        self.find_indexed(exact)
    }

    fn find_indexed(&self, exact: &Pattern) -> Option<Entry> {
        let oldest = |pattern| {
            let (turn, id) = self.queue.oldest_indexed(&pattern)?;
            Some(Entry { pattern, turn, id })
        };
        (0..CLASSES)
            .filter(|class| self.indexed[*class] > 0)
            .filter_map(|class| oldest(widen(exact, class)))
            .min_by_key(|entry| entry.turn)
    }

    pub fn remove(&mut self, pattern: &Pattern, turn: Turn) {
        if self.queue.index.remove(&key(pattern, turn)).is_some() {
            self.indexed[class(pattern)] -= 1;
        } else {
            self.queue.remove_recent(turn);
        }
    }
}

/// Patterns whose threads want to hear of a message, and do not take it.
#[derive(Default)]
pub(super) struct Watches {
    posted: Posted,
    ids: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Watch {
    pub id: u32,
    pattern: Pattern,
    turn: Turn,
}

impl Watches {
    pub fn add(&mut self, pattern: Pattern) -> Watch {
        self.ids = self.ids.wrapping_add(1);
        let (id, turn) = (self.ids, self.posted.push(pattern, self.ids));
        Watch { id, pattern, turn }
    }

    /// Removes a watch that matches, and gives its id.
    pub fn take(&mut self, envelope: &Envelope) -> Option<u32> {
        self.posted.take(envelope)
    }

    /// It may have been taken already.
    pub fn remove(&mut self, watch: Watch) {
        self.posted.remove(&watch.pattern, watch.turn);
    }
}

/// Messages in the order in which they were taken in.
#[derive(Default)]
pub(super) struct Unexpected {
    queue: Queue,
    /// A message is indexed under each class that receives have used, and no other.
    classes: [bool; CLASSES],
}

impl Unexpected {
    pub fn push(&mut self, envelope: &Envelope, id: u32) -> Turn {
        self.queue.push(Pattern::of(envelope), id)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.queue.recent.is_empty() && self.queue.index.is_empty()
    }

    /// The ids of the messages, in no order and some perhaps twice.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        let recent = self.queue.recent.iter().map(|entry| entry.id);
        self.queue.index.values().copied().chain(recent)
    }

    /// The earliest message that matches. `envelope_of` looks an entry's id up.
    #[inline(always)]
    pub fn find(&mut self, wanted: &Pattern, envelope_of: impl Fn(u32) -> Envelope) -> Option<u32> {
        if self.is_empty() {
            return None;
        }
        self.search(&{ *wanted }, &envelope_of)
    }

    fn search(&mut self, wanted: &Pattern, envelope_of: &dyn Fn(u32) -> Envelope) -> Option<u32> {
        let class = class(wanted);
        if !self.queue.index.is_empty() {
            self.index_class(class, envelope_of);
            if let Some((_, id)) = self.queue.oldest_indexed(wanted) {
                return Some(id);
            }
        }
        if let Some(position) = self.queue.scan(|exact| widen(exact, class) == *wanted) {
            return Some(self.queue.recent[position].id);
        }
        if self.queue.recent.len() <= SCANNED {
            return None;
        }
        self.classes[class] = true;
        for entry in self.queue.recent.drain(..) {
            for class in (0..CLASSES).filter(|class| self.classes[*class]) {
                (self.queue.index).insert(key(&widen(&entry.pattern, class), entry.turn), entry.id);
            }
        }
        self.queue.oldest_indexed(wanted).map(|(_, id)| id)
    }

    fn index_class(&mut self, class: Class, envelope_of: &dyn Fn(u32) -> Envelope) {
        if !std::mem::replace(&mut self.classes[class], true) {
            let rekey = |(old, id): (&u128, &u32)| {
                let pattern = widen(&Pattern::of(&envelope_of(*id)), class);
                (key(&pattern, (old & TURN_MASK) as Turn), *id)
            };
            let added: Vec<_> = self.queue.index.iter().map(rekey).collect();
            self.queue.index.extend(added);
        }
    }

    /// Gives a message another envelope. It keeps its turn.
    pub fn replace(&mut self, old: &Envelope, new: &Envelope, turn: Turn, id: u32) {
        let Queue { recent, index, .. } = &mut self.queue;
        if let Ok(position) = recent.binary_search_by_key(&turn, |entry| entry.turn) {
            recent[position].pattern = Pattern::of(new);
            return;
        }
        for class in (0..CLASSES).filter(|class| self.classes[*class]) {
            index.remove(&key(&widen(&Pattern::of(old), class), turn));
            index.insert(key(&widen(&Pattern::of(new), class), turn), id);
        }
    }

    pub fn remove(&mut self, envelope: &Envelope, turn: Turn) {
        if self.queue.remove_recent(turn) {
            return;
        }
        for class in (0..CLASSES).filter(|class| self.classes[*class]) {
            (self.queue.index).remove(&key(&widen(&Pattern::of(envelope), class), turn));
        }
        if self.queue.index.is_empty() {
            self.classes = [false; CLASSES];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::endpoint::message::Context;

    #[derive(Clone, Debug)]
    enum Event {
        Arrive(Envelope),
        Receive(Pattern),
        Cancel(prop::sample::Index),
    }

    fn event(arrivals: u32) -> impl Strategy<Value = Event> {
        let context =
            || (-1..1, any::<bool>()).prop_map(|(id, collective)| Context { id, collective });
        let source = || prop::sample::select(vec![0, 1, 1023]);
        let tag = || prop::sample::select(vec![i32::MIN, -1, 0, 1, i32::MAX]);
        let open = (
            prop::option::weighted(0.8, source()),
            prop::option::weighted(0.8, tag()),
        );
        prop_oneof![
            arrivals => (source(), tag(), context()).prop_map(|(source, tag, context)| {
                Event::Arrive(Envelope { source, tag, context, ..Envelope::default() })
            }),
            10 => (open, context()).prop_map(|((source, tag), context)| {
                Event::Receive(Pattern { source, tag, context })
            }),
            1 => any::<prop::sample::Index>().prop_map(Event::Cancel),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        /// The model is the standard's wording: two lists, each searched from the front.
        #[test]
        fn matches_like_two_plain_lists(
            events in (3..30u32).prop_flat_map(|arrivals| prop::collection::vec(event(arrivals), 0..600))
        ) {
            let (mut posted, mut unexpected) = (Posted::default(), Unexpected::default());
            let mut receives: Vec<(Pattern, Turn, u32)> = vec![];
            let mut messages: Vec<(Envelope, Turn, u32)> = vec![];
            for (id, event) in (0..).zip(events) {
                match event {
                    Event::Arrive(envelope) => {
                        let wanted = receives.iter().position(|it| it.0.matches(&envelope));
                        let wanted = wanted.map(|position| receives.remove(position).2);
                        prop_assert_eq!(posted.take(&envelope), wanted);
                        if wanted.is_none() {
                            messages.push((envelope, unexpected.push(&envelope, id), id));
                        }
                    }
                    Event::Receive(pattern) => {
                        let envelope_of = |id| messages.iter().find(|it| it.2 == id).unwrap().0;
                        let found = unexpected.find(&pattern, envelope_of);
                        let wanted = messages.iter().position(|it| pattern.matches(&it.0));
                        let wanted = wanted.map(|position| messages.remove(position));
                        prop_assert_eq!(found, wanted.map(|it| it.2));
                        match wanted {
                            Some((envelope, turn, _)) => unexpected.remove(&envelope, turn),
                            None => receives.push((pattern, posted.push(pattern, id), id)),
                        }
                    }
                    Event::Cancel(index) if !receives.is_empty() => {
                        let (pattern, turn, _) = receives.remove(index.index(receives.len()));
                        posted.remove(&pattern, turn);
                    }
                    Event::Cancel(_) => {}
                }
                prop_assert_eq!(posted.len(), receives.len());
                prop_assert_eq!(unexpected.is_empty(), messages.is_empty());
            }
        }
    }
}
