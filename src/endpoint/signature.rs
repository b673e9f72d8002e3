//! What the members of a collective must agree on, packed into a message's immediate.
//!
//! ```text
//! bits 0-35 bytes in the block, 36-39 element or basic type, 40-43 reduction, 44-47 call,
//!      48-57 root, 58 the call is between two groups, 59 it has a basic type,
//!      60 blocks travel together, 61 the call is non-blocking,
//!      62 the cause of a failure is a dead rank, 63 the sender has given the call up
//! ```

use std::fmt;

use crate::datatype::{BasicType, Element, Reduction};
use crate::job::MAX_RANKS;
use crate::protocol::{self, coded_enum, collective};

coded_enum! {
    /// Which collective a member has called.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Call {
        Bcast = collective::BCAST,
        Gather = collective::GATHER,
        Scatter = collective::SCATTER,
        Allgather = collective::ALLGATHER,
        Alltoall = collective::ALLTOALL,
        Reduce = collective::REDUCE,
        Allreduce = collective::ALLREDUCE,
        ReduceScatter = collective::REDUCE_SCATTER,
        Scan = collective::SCAN,
        Exscan = collective::EXSCAN,
        NeighborAllgather = collective::NEIGHBOR_ALLGATHER,
        NeighborAlltoall = collective::NEIGHBOR_ALLTOALL,
        // Java has a method of its own for it.
        Barrier = collective::NEIGHBOR_ALLTOALL + 1,
    }
}

impl Call {
    pub fn reduces(self) -> bool {
        matches!(
            self,
            Call::Reduce | Call::Allreduce | Call::ReduceScatter | Call::Scan | Call::Exscan
        )
    }

    pub fn is_among_neighbours(self) -> bool {
        matches!(self, Call::NeighborAllgather | Call::NeighborAlltoall)
    }

    pub fn has_root(self) -> bool {
        matches!(
            self,
            Call::Bcast | Call::Gather | Call::Scatter | Call::Reduce
        )
    }

    /// How many blocks a member's send and receive buffers need.
    pub fn blocks(self, is_root: bool, size: usize) -> (usize, usize) {
        match self {
            Call::Gather if is_root => (1, size),
            Call::Scatter if is_root => (size, 1),
            Call::Allgather => (1, size),
            Call::Alltoall => (size, size),
            Call::ReduceScatter => (size, 1),
            _ => (1, 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(pub u64);

const DATA_BITS: u32 = 40;
const LENGTH_BITS: u32 = protocol::LENGTH_BITS as u32;
/// In place of a built-in reduction.
const OTHER: u64 = 15;
const LAST_ROOT: usize = 0x3ff;
const _: () = assert!(MAX_RANKS <= LAST_ROOT + 1);
const ACROSS: u64 = 1 << 58;
const BASIC: u64 = 1 << 59;
const COMBINED: u64 = 1 << 60;
const NON_BLOCKING: u64 = 1 << 61;
const LOSS: u64 = 1 << 62;
const FAILURE: u64 = 1 << 63;

impl Signature {
    #[inline(always)]
    pub const fn of(call: Call, root: usize, reduction: Option<Reduction>) -> Signature {
        let reduction = match reduction {
            Some(reduction) => reduction as u64,
            None => OTHER,
        };
        let root = if root < LAST_ROOT { root } else { LAST_ROOT } as u64;
        Signature(root << 48 | (call as u64) << 44 | reduction << DATA_BITS)
    }

    /// The same call on an intercommunicator, or without waiting, or both.
    #[inline(always)]
    pub const fn in_mode(self, is_across: bool, is_non_blocking: bool) -> Signature {
        Signature(self.0 | (ACROSS * is_across as u64) | (NON_BLOCKING * is_non_blocking as u64))
    }

    /// The same reduction of untyped bytes. It must carry nothing yet.
    #[inline(always)]
    pub fn on(self, basic: Option<BasicType>) -> Signature {
        Signature(self.0 | basic.map_or(0, |it| BASIC | (it as u64) << LENGTH_BITS))
    }

    /// The same call with a block of data. Empty blocks of all elements are alike.
    #[inline(always)]
    pub fn carrying(self, element: Element, bytes: usize) -> Signature {
        let element = match self.0 & BASIC {
            0 if bytes == 0 => 0,
            0 => element as u64,
            _ => self.nibble(LENGTH_BITS).into(),
        };
        Signature(self.0 >> DATA_BITS << DATA_BITS | element << LENGTH_BITS | bytes as u64)
    }

    /// Whether it is the same call as another, but with a longer block.
    pub fn exceeds(self, other: Signature) -> bool {
        self.0 >> DATA_BITS == other.0 >> DATA_BITS && self.bytes() > other.bytes()
    }

    fn bytes(self) -> usize {
        self.0 as usize & ((1 << LENGTH_BITS) - 1)
    }

    pub fn is_non_blocking(self) -> bool {
        self.0 & NON_BLOCKING != 0
    }

    /// The same call by an algorithm whose messages hold several blocks. Members choose that by
    /// their own counts, so they must be seen to agree. An Allgather then carries its total length.
    pub fn combined(self) -> Signature {
        Signature(self.0 | COMBINED)
    }

    /// That of a message which says why its sender has given the call up.
    pub fn of_failure(is_loss: bool) -> Signature {
        Signature(FAILURE | if is_loss { LOSS } else { 0 })
    }

    pub fn is_failure(self) -> bool {
        self.0 & FAILURE != 0
    }

    pub fn is_loss(self) -> bool {
        self.0 & LOSS != 0
    }

    pub fn root(self) -> usize {
        (self.0 >> 48) as usize & LAST_ROOT
    }

    fn nibble(self, shift: u32) -> u8 {
        (self.0 >> shift) as u8 & 15
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(call) = Call::from_code(self.nibble(44)) else {
            return f.write_str("an unknown collective");
        };
        if self.is_non_blocking() {
            f.write_str("a non-blocking ")?;
        }
        match call {
            Call::ReduceScatter => f.write_str("Reduce_scatter")?,
            Call::NeighborAllgather => f.write_str("Neighbor_allgather")?,
            Call::NeighborAlltoall => f.write_str("Neighbor_alltoall")?,
            _ => write!(f, "{call:?}")?,
        }
        if call.has_root() {
            write!(f, " with root {}", self.root())?;
            if self.0 & ACROSS != 0 {
                f.write_str(" (counting both groups)")?;
            }
        }
        match Reduction::from_code(self.nibble(DATA_BITS)) {
            Some(reduction) => write!(f, " by {}", constant(reduction))?,
            None if call.reduces() => f.write_str(" by a function")?,
            None => {}
        }
        let (bytes, code) = (self.bytes(), self.nibble(LENGTH_BITS));
        if let Some(basic) = BasicType::from_code(code).filter(|_| self.0 & BASIC != 0) {
            return write!(f, " of {} {}", bytes / basic.bytes(), basic_constant(basic));
        }
        match Element::from_code(code) {
            Some(Element::Object) => write!(f, " of {bytes} bytes of MPI.OBJECT")?,
            // Every datatype of Open MPI's API travels as bytes.
            Some(Element::Byte) if bytes > 0 => write!(f, " of {bytes} bytes")?,
            Some(element) if bytes > 0 => {
                write!(f, " of {} {}", bytes / element.bytes(), constant(element))?
            }
            _ => {}
        }
        match call {
            _ if self.0 & COMBINED == 0 => Ok(()),
            Call::Allgather => f.write_str(" in all"),
            _ => f.write_str(" for every rank alike"),
        }
    }
}

/// How a Java program spells an element or a reduction.
pub fn constant(value: impl fmt::Debug) -> String {
    format!("MPI.{value:?}").to_uppercase()
}

/// The same for a basic type.
pub fn basic_constant(basic: BasicType) -> String {
    let name = format!("{basic:?}").replace("Unsigned", "");
    let words = name.replace("Int", "_Int").replace("Complex", "_Complex");
    format!("MPI.{}", words.trim_start_matches('_').to_uppercase())
}
