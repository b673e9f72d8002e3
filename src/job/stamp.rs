//! Time stamps in a rank's output, by which the launcher puts the ranks' lines in order.
//!
//! A write to one of the launcher's pipes ends with a stamp, which the launcher takes out again.
//! The time is read during the write, so whatever the write has caused, such as the output of a
//! rank that then gets a message, has a later stamp.
//!
//! ```text
//! text | magic (8 bytes) | the pipe's inode (8) | nanoseconds (8)
//! ```

use std::collections::BTreeSet;
use std::env;
use std::io::{self, Write};
use std::os::fd::RawFd;
use std::sync::{LazyLock, Mutex};

use crate::os::clock::monotonic_nanos;
use crate::os::mutex::lock;
use crate::os::pipe::{self, Descriptor, PIPE_BUF};

/// Lists the inodes of the pipes that take stamps, with commas.
pub const PIPES_VARIABLE: &str = "SYSVDEV_PIPES";

/// No text holds it. The inode keeps a binary file that does from being taken for a stamp.
const MAGIC: [u8; 8] = *b"\xf5\xc0sysv\xfe\xc1";
const STAMP_BYTES: usize = 24;
const BLOCK_BEGINS: u64 = u64::MAX;

static PIPES: LazyLock<Mutex<BTreeSet<u64>>> = LazyLock::new(|| {
    let list = env::var(PIPES_VARIABLE).unwrap_or_default();
    Mutex::new(list.split(',').filter_map(|it| it.parse().ok()).collect())
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    /// When the text before it was written.
    Time(u64),
    /// The text up to the next stamp must stay in one piece.
    BlockBegins,
}

impl Stamp {
    pub fn encode(self, inode: u64) -> [u8; STAMP_BYTES] {
        let value = match self {
            Stamp::Time(nanos) => nanos,
            Stamp::BlockBegins => BLOCK_BEGINS,
        };
        let mut bytes = [0; STAMP_BYTES];
        bytes.copy_from_slice([MAGIC, inode.to_le_bytes(), value.to_le_bytes()].as_flattened());
        bytes
    }

    /// The text before the first stamp, the stamp, and what follows it.
    pub fn split(bytes: &[u8], inode: u64) -> Option<(&[u8], Stamp, &[u8])> {
        let head = &Stamp::BlockBegins.encode(inode)[..STAMP_BYTES - 8];
        let is_stamp = |it: &[u8]| it[0] == MAGIC[0] && it.starts_with(head);
        let (text, rest) = bytes.split_at(bytes.windows(STAMP_BYTES).position(is_stamp)?);
        let (value, rest) = rest[head.len()..].split_first_chunk()?;
        let stamp = match u64::from_le_bytes(*value) {
            BLOCK_BEGINS => Stamp::BlockBegins,
            nanos => Stamp::Time(nanos),
        };
        Some((text, stamp, rest))
    }
}

/// Has this process stamp its own writes to a pipe, as the launcher does that is rank 0 too.
pub fn accept_stamps(inode: u64) {
    lock(&PIPES).insert(inode);
}

/// Writes all of `text`, with a stamp if `fd` leads to a launcher. No other rank's lines come
/// between those of a block.
pub fn write_stamped(fd: RawFd, text: &[u8], is_block: bool) -> io::Result<()> {
    let mut sink = Descriptor(fd);
    // Native code may redirect the descriptor at any time, and a file must get no stamp.
    let Some(inode) = pipe::inode(fd).filter(|inode| lock(&PIPES).contains(inode)) else {
        return sink.write_all(text);
    };
    // The kernel keeps only a write of up to PIPE_BUF bytes in one piece.
    let (bulk, tail) = text.split_at(text.len().saturating_sub(PIPE_BUF - STAMP_BYTES));
    if is_block && !bulk.is_empty() {
        sink.write_all(&Stamp::BlockBegins.encode(inode))?;
    }
    sink.write_all(bulk)?;
    sink.write_all(&[tail, &Stamp::Time(monotonic_nanos()).encode(inode)].concat())
}
