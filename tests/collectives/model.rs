//! The calls to try, and what a sequential program makes of each.

use std::fmt;
use std::sync::LazyLock;

use sysvdev::collective::{Operation, Overlap};
use sysvdev::datatype::Reduction;
use sysvdev::endpoint::Call;

pub const WORD: usize = size_of::<f64>();
pub const PIECE: usize = 32 << 10;
const POOL_BYTES: usize = 1 << 20;

/// Operands are cut from these doubles. Their magnitudes differ, so that the bits of a sum depend
/// on the order of its additions.
static POOL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut random = Random(1);
    let mut next =
        || (random.below(1 << 50) as f64 - 5e14) / (1u64 << random.below(12)) as f64 / 3.0;
    Vec::from_iter((0..POOL_BYTES / WORD).flat_map(|_| next().to_ne_bytes()))
});

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % end as u64) as usize
    }

    fn operand(&mut self, bytes: usize) -> &'static [u8] {
        &POOL[self.below((POOL_BYTES - bytes) / WORD) * WORD..][..bytes]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub call: Call,
    /// The length of every block, or if they are uneven of the longest.
    pub bytes: usize,
    pub is_uneven: bool,
    pub operator: Operator,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Sum,
    /// [`mix`], on items of this many bytes.
    Function(usize),
    Concatenation,
}

/// It neither commutes nor associates, so its result shows the order and the grouping.
pub fn mix(earlier: &[u8], later: &[u8]) -> Vec<u8> {
    zip_doubles(earlier, later, |a, b| a / 3.0 - b)
}

fn zip_doubles(earlier: &[u8], later: &[u8], function: fn(f64, f64) -> f64) -> Vec<u8> {
    let (mut result, later) = (earlier.to_vec(), later.as_chunks().0);
    for (a, b) in result.as_chunks_mut().0.iter_mut().zip(later) {
        *a = function(f64::from_ne_bytes(*a), f64::from_ne_bytes(*b)).to_ne_bytes();
    }
    result
}

/// Every call, with lengths on both sides of each threshold of the algorithms.
pub fn shapes(size: usize) -> Vec<Shape> {
    use Call::*;
    use Operator::*;
    let shape = |call, bytes, is_uneven, operator| Shape {
        call,
        bytes,
        is_uneven,
        operator,
    };
    let around = |bytes| [bytes, bytes + WORD];
    let exchange_piece = ((512 << 10) / size.next_power_of_two()).clamp(PIECE, 4 * PIECE);
    let mut shapes = vec![shape(Barrier, 0, false, Sum); 2];
    for call in [
        Bcast,
        Gather,
        Scatter,
        Allgather,
        Alltoall,
        Reduce,
        Allreduce,
        ReduceScatter,
        Scan,
        Exscan,
    ] {
        // A ring's slot holds 32 bytes.
        let mut lengths = [around(0), around(32), around(PIECE)].concat();
        match call {
            Allgather | Alltoall if exchange_piece > PIECE => {
                lengths.extend(around(exchange_piece))
            }
            Allreduce if size == 2 => lengths.extend(around(exchange_piece)),
            // Each member's share takes a second round.
            Reduce | Allreduce if size <= 6 => lengths.push(size * PIECE + WORD),
            Bcast => lengths.push(5 * PIECE + WORD),
            _ => {}
        }
        if call == Allreduce {
            lengths.extend(around(1024));
        }
        // Short blocks travel together.
        match call {
            Allgather => lengths.extend(around((PIECE - WORD) / size / WORD * WORD)),
            Alltoall => lengths.extend(around(256)),
            _ => {}
        }
        let is_affordable = |bytes: &usize| call != ReduceScatter || size * bytes < 6 * PIECE;
        let lengths = lengths.into_iter().filter(is_affordable);
        shapes.extend(lengths.map(|bytes| shape(call, bytes, false, Sum)));
        if matches!(
            call,
            Gather | Scatter | Allgather | Alltoall | ReduceScatter
        ) {
            let longest = if call.reduces() {
                PIECE
            } else {
                exchange_piece
            } + WORD;
            shapes.extend([40, longest].map(|bytes| shape(call, bytes, true, Sum)));
        }
        if call.reduces() {
            let (item, long_item) = (3 * WORD, PIECE + WORD);
            shapes.extend([0, 2 * item].map(|bytes| shape(call, bytes, false, Function(item))));
            if call != ReduceScatter || size <= 4 {
                shapes.push(shape(
                    call,
                    PIECE.next_multiple_of(item),
                    false,
                    Function(item),
                ));
                shapes.push(shape(call, 2 * long_item, false, Function(long_item)));
            }
        }
        if matches!(call, Reduce | Allreduce | Scan | Exscan) {
            shapes.extend([0, 40, 5 * PIECE].map(|bytes| shape(call, bytes, true, Concatenation)));
        }
    }
    shapes
}

/// One call of all members.
pub struct Case {
    pub shape: Shape,
    pub root: usize,
    pub is_in_place: bool,
    /// Whether the buffers can be viewed where they lie, as a derived datatype's cannot.
    pub is_plain: bool,
    /// A member that gives the call up before it begins.
    pub quitter: Option<usize>,
    /// By member, the blocks that it sends.
    pub operands: Vec<Vec<&'static [u8]>>,
    /// The results of a reduction: by member for the scans and Reduce_scatter, and otherwise one.
    results: Vec<Vec<u8>>,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Case {
            shape,
            root,
            is_in_place,
            is_plain,
            quitter,
            ..
        } = self;
        write!(
            f,
            "{shape:?}, root {root}, in place {is_in_place}, plain {is_plain}, quitter {quitter:?}"
        )
    }
}

impl Case {
    /// `hosts` lists the members on each host, in the order of their first members.
    pub fn new(shape: Shape, hosts: &[Vec<usize>], random: &mut Random) -> Case {
        let size = hosts.iter().map(Vec::len).sum();
        let root = [0, size - 1, random.below(size), random.below(size)][random.below(4)];
        let lengths = |random: &mut Random| {
            let longest = random.below(size);
            let length = |block| match random.below(3) {
                _ if !shape.is_uneven || block == longest => shape.bytes,
                0 => 0,
                _ => random.below(shape.bytes.min(2048) / WORD + 1) * WORD,
            };
            Vec::from_iter((0..size).map(length))
        };
        let common = lengths(random);
        let operands = |member| {
            let lengths = match shape.call {
                Call::Alltoall => lengths(random),
                Call::ReduceScatter => common.clone(),
                Call::Scatter if member == root => common.clone(),
                Call::Scatter => vec![0],
                _ => vec![common[member]],
            };
            Vec::from_iter(lengths.into_iter().map(|bytes| random.operand(bytes)))
        };
        let operands = Vec::from_iter((0..size).map(operands));
        Case {
            results: reduce(shape, &operands, hosts),
            shape,
            root,
            is_in_place: random.below(3) == 0,
            is_plain: random.below(3) != 0,
            quitter: None,
            operands,
        }
    }

    pub fn operation(&self, overlap: Overlap) -> Operation {
        let call = self.shape.call;
        let root = if call.has_root() { self.root } else { 0 };
        Operation {
            is_even: !self.shape.is_uneven,
            overlap,
            ..Operation::of(call, root, Reduction::Sum)
        }
    }

    /// The blocks that a member must receive; None if its buffer must stay as it is.
    pub fn expected(&self, member: usize) -> Option<Vec<&[u8]>> {
        let column = |block: usize| Vec::from_iter(self.operands.iter().map(|it| it[block]));
        let is_root = member == self.root;
        match self.shape.call {
            Call::Barrier => None,
            Call::Bcast => (!is_root).then(|| vec![self.operands[self.root][0]]),
            Call::Gather => is_root.then(|| column(0)),
            Call::Scatter => Some(vec![self.operands[self.root][member]]),
            Call::Allgather => Some(column(0)),
            Call::Alltoall => Some(column(member)),
            Call::Reduce => is_root.then(|| vec![&self.results[0][..]]),
            Call::Allreduce => Some(vec![&self.results[0]]),
            Call::ReduceScatter | Call::Scan => Some(vec![&self.results[member]]),
            Call::Exscan => Some(vec![&self.results[member.checked_sub(1)?]]),
            Call::NeighborAllgather | Call::NeighborAlltoall => unreachable!("no team has peers"),
        }
    }

    pub fn has_hierarchy(&self) -> bool {
        matches!(
            self.shape.call,
            Call::Barrier | Call::Bcast | Call::Reduce | Call::Allreduce | Call::Allgather
        )
    }

    /// Whether a member cannot have its result without another.
    pub fn needs(&self, member: usize, other: usize) -> bool {
        match self.shape.call {
            Call::Bcast | Call::Scatter => other == self.root,
            Call::Gather | Call::Reduce => member == self.root,
            Call::Scan | Call::Exscan => other < member,
            _ => true,
        }
    }
}

/// Splits the values at the largest power of two below their count, and so on.
fn in_pairs(values: &[Vec<u8>], combine: &impl Fn(&[u8], &[u8]) -> Vec<u8>) -> Vec<u8> {
    if let [only] = values {
        return only.clone();
    }
    let (earlier, later) = values.split_at(values.len().next_power_of_two() / 2);
    combine(&in_pairs(earlier, combine), &in_pairs(later, combine))
}

/// Reduce and Allreduce fold each host first, if that keeps the order that the operator needs.
fn reduce(shape: Shape, operands: &[Vec<&[u8]>], hosts: &[Vec<usize>]) -> Vec<Vec<u8>> {
    let combine = |earlier: &[u8], later: &[u8]| match shape.operator {
        Operator::Sum => zip_doubles(earlier, later, |a, b| a + b),
        Operator::Function(_) => mix(earlier, later),
        Operator::Concatenation => [earlier, later].concat(),
    };
    let all = Vec::from_iter(0..operands.len());
    let fold = |members: &[usize], block: usize| {
        let values = members.iter().map(|it| operands[*it][block].to_vec());
        in_pairs(&Vec::from_iter(values), &combine)
    };
    match shape.call {
        Call::Reduce | Call::Allreduce
            if shape.operator == Operator::Sum || hosts.concat() == all =>
        {
            let partials = Vec::from_iter(hosts.iter().map(|it| fold(it, 0)));
            vec![in_pairs(&partials, &combine)]
        }
        Call::Reduce | Call::Allreduce => vec![fold(&all, 0)],
        Call::ReduceScatter => all.iter().map(|block| fold(&all, *block)).collect(),
        Call::Scan | Call::Exscan => {
            let mut results = vec![operands[0][0].to_vec()];
            for (earlier, blocks) in operands[1..].iter().enumerate() {
                results.push(combine(&results[earlier], blocks[0]));
            }
            results
        }
        _ => Vec::new(),
    }
}
