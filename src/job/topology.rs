//! Where a job's ranks run, and the trees that follow their hosts, NUMA nodes and caches.

/// The most members that one passes a message to in one step of a tree, plus one.
const RADIX: usize = 4;

/// Only the ranks of a host know its nodes and caches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// Named by its lowest rank.
    pub host: usize,
    pub node: u32,
    /// The last-level cache, named by its lowest CPU.
    pub cache: u32,
}

pub struct Topology {
    /// By rank.
    pub locations: Vec<Location>,
    /// Whether this host's ranks outnumber their CPUs. They all give the same answer.
    pub is_oversubscribed: bool,
}

/// One member's neighbours in a tree.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub parent: Option<usize>,
    /// The farthest come first, since the most members wait behind them.
    pub children: Vec<usize>,
}

impl Tree {
    /// Each host, node and cache is entered by one edge. If the tree `is_flat`, the member at which
    /// it enters this host is the parent of all others there, so none waits for a third's time slice.
    pub fn new(locations: &[Location], root: usize, own: usize, is_flat: bool) -> Tree {
        let domain = |level: usize, member: usize| {
            let Location { host, node, cache } = locations[member];
            match level {
                0 => host,
                1 if !is_flat => node as usize,
                2 if !is_flat => cache as usize,
                _ => member,
            }
        };
        let mut tree = Tree::default();
        let mut group = Vec::from_iter(0..locations.len());
        for level in 0..4 {
            let mut leaders = group.clone();
            leaders.sort_by_key(|it| (domain(level, *it), *it != root, *it));
            leaders.dedup_by_key(|it| domain(level, *it));
            leaders.sort_by_key(|it| (*it != root, *it));
            let is_star = is_flat && level > 0;
            tree.link(&leaders, own, if is_star { leaders.len() } else { RADIX });
            group.retain(|it| domain(level, *it) == domain(level, own));
        }
        tree
    }

    /// Adds the edges of a k-nomial tree among some members, if `own` is one of them.
    fn link(&mut self, members: &[usize], own: usize, radix: usize) {
        let Some(position) = members.iter().position(|it| *it == own) else {
            return;
        };
        let (mut children, mut stride) = (Vec::new(), 1);
        while stride < members.len() {
            let digit = position / stride % radix;
            if digit != 0 {
                self.parent = Some(members[position - digit * stride]);
                break;
            }
            children.extend((1..radix).filter_map(|nth| members.get(position + nth * stride)));
            stride *= radix;
        }
        self.children.extend(children.iter().rev());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn the_members_agree_on_one_tree_that_enters_each_domain_once(
            places in prop::collection::vec((0..6usize, 0..2u32, 0..3u32), 1..40),
            root in any::<prop::sample::Index>(),
            flat_hosts in any::<[bool; 6]>(),
        ) {
            let root = root.index(places.len());
            let tree_of = |own: usize| {
                let here = places[own].0;
                let seen = places.iter().map(|&(host, node, cache)| match host == here {
                    true => Location { host, node, cache },
                    false => Location { host, ..Location::default() },
                });
                Tree::new(&Vec::from_iter(seen), root, own, flat_hosts[here])
            };
            prop_assert_eq!(tree_of(root).parent, None);
            let (mut reached, mut next, mut entered) = (vec![root], 0, vec![]);
            while let Some(&parent) = reached.get(next) {
                for child in tree_of(parent).children {
                    prop_assert!(tree_of(child).parent == Some(parent) && !reached.contains(&child));
                    reached.push(child);
                    let [from, to] = [parent, child].map(|it| match places[it] {
                        (host, ..) if flat_hosts[host] => (host, 0, 0),
                        place => place,
                    });
                    prop_assert!(from == to || !entered.contains(&to));
                    entered.push(to);
                }
                next += 1;
            }
            prop_assert_eq!(reached.len(), places.len());
        }
    }
}
