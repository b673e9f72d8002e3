//! Keeps pins from causing a false `OutOfMemoryError`.
//!
//! Before JDK 25, an allocation that needs a collection waits while any array is pinned, and gives
//! up after `GCLockerRetryAllocationCount` retries, 2 by default, however much garbage there is.
//! A JVM that is already running cannot be given that option, and no API sets it. So it is set
//! through the tables in which HotSpot describes its own structures to debuggers.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::os::library::{self, Library};

/// Finite, so that a heap that really is full still ends in an error while pins go on.
const RETRIES: usize = 1000;

/// The bits of `JVMFlag::_flags` that say who set the flag. They are 0 if nobody did.
const ORIGIN_MASK: i32 = 0xF;
/// `JVMFlag::_type` of a `uintx`, which is a `usize`.
const TYPE_UINTX: i32 = 4;

/// Does nothing if the user has set the count, or if the JVM has none.
pub fn raise_retry_count() {
    if let Some(count) = HotSpot::running().and_then(|it| it.unset(c"GCLockerRetryAllocationCount"))
    {
        count.store(RETRIES, Ordering::Relaxed);
    }
}

/// The library of this process's JVM. Only HotSpot's has the symbols that are looked up in it.
struct HotSpot(Library);

impl HotSpot {
    fn running() -> Option<HotSpot> {
        library::jvm().map(HotSpot)
    }

    /// The variable behind a `uintx` flag that is still at its default.
    fn unset(&self, name: &CStr) -> Option<&'static AtomicUsize> {
        let [name_at, type_at, flags_at, address_at] =
            [c"_name", c"_type", c"_flags", c"_addr"].map(|field| self.offset(field));
        // SAFETY: these are the types that jvmFlag.hpp gives the fields, at the places that the JVM
        // states. The array ends with an unnamed flag. The variable is an aligned, writable static
        // of a library that is never unloaded, and the JVM only reads it once it has started.
        unsafe {
            let first = read(self.static_address(c"flags")?, 0);
            let flag = find(first, self.flag_bytes()?, &[(name_at?, name)])?;
            let is_unset = read::<i32>(flag, flags_at?) & ORIGIN_MASK == 0;
            let address = read(flag, address_at?);
            (is_unset && read::<i32>(flag, type_at?) == TYPE_UINTX)
                .then(|| AtomicUsize::from_ptr(address))
        }
    }

    /// The size of a `JVMFlag`, which is larger in a debug build.
    fn flag_bytes(&self) -> Option<usize> {
        let first = self.variable("gHotSpotVMTypes")?;
        let stride = self.number("gHotSpotVMTypeEntryArrayStride")?;
        let name_at = self.number("gHotSpotVMTypeEntryTypeNameOffset")?;
        let size_at = self.number("gHotSpotVMTypeEntrySizeOffset")?;
        // SAFETY: the JVM states this layout, and its table ends with an unnamed entry.
        unsafe {
            let entry = find(first, stride, &[(name_at, c"JVMFlag")])?;
            Some(read::<u64>(entry, size_at) as usize)
        }
    }

    fn offset(&self, field: &CStr) -> Option<usize> {
        let offset_at = self.number("gHotSpotVMStructEntryOffsetOffset")?;
        // SAFETY: the JVM states that an entry has the offset there.
        Some(unsafe { read::<u64>(self.field(field)?, offset_at) } as usize)
    }

    fn static_address(&self, field: &CStr) -> Option<*const u8> {
        let address_at = self.number("gHotSpotVMStructEntryAddressOffset")?;
        // SAFETY: the JVM states that an entry has the address there.
        Some(unsafe { read(self.field(field)?, address_at) })
    }

    /// The entry that describes a field of `JVMFlag`.
    fn field(&self, name: &CStr) -> Option<*const u8> {
        let first = self.variable("gHotSpotVMStructs")?;
        let stride = self.number("gHotSpotVMStructEntryArrayStride")?;
        let type_at = self.number("gHotSpotVMStructEntryTypeNameOffset")?;
        let name_at = self.number("gHotSpotVMStructEntryFieldNameOffset")?;
        // SAFETY: the JVM states this layout, and its table ends with an unnamed entry.
        unsafe { find(first, stride, &[(type_at, c"JVMFlag"), (name_at, name)]) }
    }

    fn number(&self, symbol: &str) -> Option<usize> {
        self.variable(symbol).map(<*const u8>::addr)
    }

    fn variable(&self, symbol: &str) -> Option<*const u8> {
        // SAFETY: each symbol that this file names is a pointer or a 64-bit number.
        unsafe { Some(**self.0.get::<*const *const u8>(symbol).ok()?) }
    }
}

/// The first entry of a table that has each of these names at its offset.
///
/// # Safety
/// Entries lie `stride` bytes apart from `first` on, and have a C string at each offset, up to a
/// last one that has null at the first offset.
unsafe fn find(first: *const u8, stride: usize, names: &[(usize, &CStr)]) -> Option<*const u8> {
    // SAFETY: by this function's contract.
    unsafe {
        let has = |entry, (at, name): &(usize, &CStr)| CStr::from_ptr(read(entry, *at)) == *name;
        (0..)
            .map(|index| first.add(index * stride))
            .take_while(|entry| !read::<*const c_char>(*entry, names[0].0).is_null())
            .find(|entry| names.iter().all(|name| has(*entry, name)))
    }
}

/// # Safety
/// A `T` lies `offset` bytes into `entry`.
unsafe fn read<T>(entry: *const u8, offset: usize) -> T {
    // SAFETY: by this function's contract.
    unsafe { entry.add(offset).cast::<T>().read() }
}
