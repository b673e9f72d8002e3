//! How the members' data comes together on the first member, in rank order.

/// The members whose data one member joins, in order.
#[derive(Clone, Copy)]
pub(super) struct Sources {
    first: usize,
    pub count: usize,
    /// Each after the first then stands for as many members as all before it together.
    pub is_binomial: bool,
}

impl Sources {
    #[inline(always)]
    pub fn in_a_row(first: usize, count: usize) -> Sources {
        Sources {
            first,
            count,
            is_binomial: false,
        }
    }

    /// With `nth` at the count, it is the first member that the sources do not stand for.
    #[inline(always)]
    pub fn member(&self, nth: usize) -> usize {
        self.first + if self.is_binomial { 1 << nth >> 1 } else { nth }
    }

    #[inline(always)]
    pub fn is_at(&self, nth: usize, member: usize) -> bool {
        nth < self.count && self.member(nth) == member
    }
}

/// One member's place on the way to the first member.
#[derive(Clone, Copy)]
pub(super) struct Funnel {
    /// The member itself, and then its children.
    pub sources: Sources,
    pub parent: Option<usize>,
}

impl Funnel {
    /// A binomial tree. If it `is_flat`, all report to the first member instead.
    pub fn new(rank: usize, size: usize, is_flat: bool) -> Funnel {
        if is_flat {
            return Funnel {
                sources: Sources::in_a_row(rank, if rank == 0 { size } else { 1 }),
                parent: (rank > 0).then_some(0),
            };
        }
        let levels = (size - rank).next_power_of_two().ilog2();
        Funnel {
            sources: Sources {
                first: rank,
                count: 1 + levels.min(rank.trailing_zeros()) as usize,
                is_binomial: true,
            },
            parent: (rank > 0).then(|| rank & (rank - 1)),
        }
    }
}
