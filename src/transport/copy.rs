//! Copies into and out of shared memory, and hints for the cache.

/// Copies between slices of one length.
#[inline(always)]
pub fn copy(to: &mut [u8], from: &[u8]) {
    to.copy_from_slice(from);
}

/// Starts fetching a value's cache lines for reading.
#[inline(always)]
pub(super) fn fetch_lines<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in lines(value) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch changes nothing and cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// Starts taking a value's cache lines from other cores, for writing.
#[inline(always)]
pub(super) fn claim_lines<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in lines(value) {
        // SAFETY: as above; processors without this instruction treat it as a no-op.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) line, options(nostack, preserves_flags))
        };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn lines<T: ?Sized>(value: &T) -> impl Iterator<Item = *const u8> {
    let start = std::ptr::from_ref(value).cast::<u8>();
    (0..size_of_val(value).div_ceil(64)).map(move |line| start.wrapping_add(64 * line))
}
