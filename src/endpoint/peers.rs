//! The members with which one member exchanges blocks, where those are not all: its neighbours in a
//! topology, or the other group of an intercommunicator.

/// A member, and the block of this member's buffer that goes to it or comes from it.
#[derive(Clone, Copy)]
pub struct Edge {
    pub member: usize,
    pub block: usize,
}

/// Several edges between two members match in order.
pub struct Peers {
    pub sources: Vec<Edge>,
    pub destinations: Vec<Edge>,
    /// The send and the receive block of each edge that leads back to this member.
    pub loops: Vec<(usize, usize)>,
    /// Whether no destination is there twice.
    pub are_distinct: bool,
}

impl Peers {
    /// Both lists have an entry for each block, which is None for a missing neighbour. In a grid,
    /// what goes to the lower neighbour comes from its upper one, even if both are the same member.
    pub fn new(
        own: usize,
        sources: &[Option<usize>],
        destinations: &[Option<usize>],
        is_grid: bool,
    ) -> Peers {
        let edges = |members: &[Option<usize>], swap: usize| -> (Vec<Edge>, Vec<Edge>) {
            let edge = |block: usize| members.get(block)?.map(|member| Edge { member, block });
            let all = (0..members.len()).filter_map(|nth| edge(nth ^ swap));
            all.partition(|edge| edge.member == own)
        };
        let (loop_ends, sources) = edges(sources, usize::from(is_grid));
        let (loop_starts, destinations) = edges(destinations, 0);
        let mut members = Vec::from_iter(destinations.iter().map(|it| it.member));
        members.sort_unstable();
        let loops = loop_starts.iter().zip(loop_ends);
        Peers {
            sources,
            destinations,
            loops: loops.map(|(from, to)| (from.block, to.block)).collect(),
            are_distinct: members.windows(2).all(|it| it[0] != it[1]),
        }
    }
}
