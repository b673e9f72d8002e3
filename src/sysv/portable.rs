//! Segments where all ranks are threads: this process's own memory, which they attach by id.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, Weak};

use memmap2::{MmapMut, MmapRaw};

use super::error::Error;
use super::id::SegmentId;
use crate::os::memory::Memory;
use crate::os::mutex::lock;

struct Table {
    last_id: i32,
    mappings: BTreeMap<i32, Weak<Mapping>>,
}

static TABLE: Mutex<Table> = Mutex::new(Table {
    last_id: 0,
    mappings: BTreeMap::new(),
});

#[derive(Debug)]
struct Mapping {
    id: SegmentId,
    memory: MmapRaw,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        lock(&TABLE).mappings.remove(&self.id.0);
    }
}

/// All attachments of one segment have the same address.
#[derive(Debug)]
pub struct Segment(Arc<Mapping>);

impl Segment {
    /// Creates a zeroed segment that is freed with its last attachment.
    pub fn create(bytes: usize) -> Result<Segment, Error> {
        let call = || format!("creating a segment of {bytes} bytes");
        if bytes == 0 {
            let hint = "a new segment needs at least one byte";
            return Err(Error::new(call(), libc::EINVAL, hint));
        }
        // macOS would promise any amount, and kill the process that used it.
        let total = Memory::read().total;
        let mapped = match bytes > total {
            true => Err(format!("this machine has {total} bytes of memory")),
            false => MmapMut::map_anon(bytes).map_err(|it| format!("{it}; free some memory")),
        };
        let memory = (mapped.map_err(|hint| Error::at_limit(call(), libc::ENOMEM, hint))?).into();
        let mut table = lock(&TABLE);
        let mut ids = (table.last_id..i32::MAX).chain(0..table.last_id).skip(1);
        let free = ids.find(|id| !table.mappings.contains_key(id));
        let id = SegmentId(free.expect("there are fewer mappings than ids"));
        let mapping = Arc::new(Mapping { id, memory });
        table.last_id = id.0;
        table.mappings.insert(id.0, Arc::downgrade(&mapping));
        Ok(Segment(mapping))
    }

    pub fn attach(id: SegmentId) -> Result<Segment, Error> {
        let found = lock(&TABLE).mappings.get(&id.0).and_then(Weak::upgrade);
        found.map(Segment).ok_or_else(|| {
            let hint = "this process has no such segment, and only Linux shares them with others";
            Error::new(format!("attaching segment {id}"), libc::EINVAL, hint)
        })
    }

    pub fn id(&self) -> SegmentId {
        self.0.id
    }

    /// The size in bytes, which is never 0.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.0.memory.len()
    }

    pub fn is_writable(&self) -> bool {
        true
    }

    /// The first byte, aligned to a page. Other threads may write the memory at any time.
    #[inline]
    pub fn base(&self) -> NonNull<u8> {
        NonNull::new(self.0.memory.as_mut_ptr()).expect("nothing is mapped at address 0")
    }

    /// Does nothing, since the other attachments use these addresses. The drop frees the memory.
    pub fn retire(&self) {}
}

/// Only the machine's memory limits these segments.
pub struct Limits;

impl Limits {
    pub fn read() -> Result<Limits, Error> {
        Ok(Limits)
    }

    pub fn fair_share(&self, _count: u64) -> u64 {
        u64::MAX
    }
}

/// These segments end with their process.
pub fn reclaim_orphans() {}
