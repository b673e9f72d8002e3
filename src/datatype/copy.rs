//! Copies into and out of shared memory, and hints for the cache.

/// Up to here `memcpy` moves vectors, which gain from lines fetched ahead. Beyond, it uses a string
/// instruction that takes longer to start, and that writes whole lines without reading them.
const VECTOR_BYTES: usize = 2048;
/// Copies of up to this length are made with vectors.
pub const SHORT_BYTES: usize = 2 * VECTOR_BYTES;
const BEYOND_CACHE: usize = 8 << 20;
#[cfg(target_arch = "x86_64")]
const LINES_AHEAD: usize = 32;

/// Copies between slices of one length.
#[inline(always)]
pub fn copy(to: &mut [u8], from: &[u8]) {
    match from.len() {
        0 => {}
        4..8 => copy_ends::<4>(to, from),
        8..=16 => copy_ends::<8>(to, from),
        17..=32 => copy_ends::<16>(to, from),
        1..4 | 33..=VECTOR_BYTES => to.copy_from_slice(from),
        _ => copy_long(to, from, false),
    }
}

/// How a copy writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stores {
    #[default]
    Cached,
    /// Straight to memory, where the processor can.
    Streaming,
}

impl Stores {
    #[inline(always)]
    pub fn copy(self, to: &mut [u8], from: &[u8]) {
        #[cfg(target_arch = "x86_64")]
        if self == Stores::Streaming && is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been seen to have AVX2.
            return unsafe { stream(to, from) };
        }
        copy(to, from);
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn stream(to: &mut [u8], from: &[u8]) {
    use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
    assert!(to.len() == from.len());
    // SAFETY: any bytes are a vector.
    let (head, vectors, tail) = unsafe { to.align_to_mut::<__m256i>() };
    head.copy_from_slice(&from[..head.len()]);
    tail.copy_from_slice(&from[from.len() - tail.len()..]);
    for (to, from) in vectors
        .iter_mut()
        .zip(from[head.len()..].as_chunks::<32>().0)
    {
        // SAFETY: both are 32 bytes, the destination is aligned, and the fence below follows.
        unsafe { _mm256_stream_si256(to, _mm256_loadu_si256(from.as_ptr().cast())) };
    }
    _mm_sfence();
}

/// As [`copy`], into a buffer of `total` bytes that is being filled from start to end.
#[inline(always)]
pub fn copy_into(to: &mut [u8], from: &[u8], total: usize) {
    match from.len() {
        ..=VECTOR_BYTES => copy(to, from),
        _ => copy_long(to, from, total >= BEYOND_CACHE),
    }
}

/// `memcpy` is quickest but in two cases. It fetches no lines ahead of a cold destination, and
/// on some AMD processors it crawls when the destination lies just above the source modulo the
/// page size, as a large Java array does above a chunk.
fn copy_long(to: &mut [u8], from: &[u8], is_cold: bool) {
    if from.len() <= SHORT_BYTES {
        to[..VECTOR_BYTES].copy_from_slice(&from[..VECTOR_BYTES]);
        return to[VECTOR_BYTES..].copy_from_slice(&from[VECTOR_BYTES..]);
    }
    let distance = to.as_ptr().addr().wrapping_sub(from.as_ptr().addr()) % 4096;
    let wants_loop = is_cold || (1..32).contains(&distance);
    #[cfg(target_arch = "x86_64")]
    if wants_loop && is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been seen to have AVX2.
        return unsafe { copy_lines(to, from) };
    }
    let _ = wants_loop;
    to.copy_from_slice(from);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn copy_lines(to: &mut [u8], from: &[u8]) {
    let head = to.as_ptr().align_offset(64);
    to[..head].copy_from_slice(&from[..head]);
    let (to_lines, to_rest) = to[head..].as_chunks_mut::<64>();
    let (from_lines, from_rest) = from[head..].as_chunks::<64>();
    for (line, to) in to_lines.iter_mut().enumerate() {
        claim_line(to.as_ptr().wrapping_add(64 * LINES_AHEAD));
        // Beyond the source's end lie lines that its writer may be filling.
        if let Some(ahead) = from_lines.get(line + LINES_AHEAD) {
            fetch_lines(ahead);
        }
        *to = from_lines[line];
    }
    to_rest.copy_from_slice(from_rest);
}

/// Two moves that may overlap, which cost less than the call of `memcpy`.
#[inline(always)]
fn copy_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
    assert!(to.len() == from.len());
    let last = from.len() - N;
    to[..N].copy_from_slice(&from[..N]);
    to[last..].copy_from_slice(&from[last..last + N]);
}

/// Starts fetching a value's cache lines for reading.
#[inline(always)]
pub fn fetch_lines<T: ?Sized>(value: &T) {
    lines(value).for_each(fetch_line);
}

/// Starts taking a value's cache lines from other cores, for writing.
#[inline(always)]
pub fn claim_lines<T: ?Sized>(value: &T) {
    lines(value).for_each(claim_line);
}

#[inline(always)]
fn lines<T: ?Sized>(value: &T) -> impl Iterator<Item = *const u8> {
    let start = std::ptr::from_ref(value).cast::<u8>();
    (0..size_of_val(value).div_ceil(64)).map(move |line| start.wrapping_add(64 * line))
}

#[inline(always)]
fn fetch_line(_line: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing and cannot fault.
    unsafe {
        std::arch::asm!("prefetcht0 [{}]", in(reg) _line, options(readonly, nostack, preserves_flags));
    }
}

#[inline(always)]
fn claim_line(_line: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as above; processors without this instruction treat it as a no-op.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) _line, options(readonly, nostack, preserves_flags));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_copying_moves_exactly_its_bytes() {
        let from = Vec::from_iter((0..5000).map(|n| (n % 251) as u8 + 1));
        for len in (0..70).chain([
            VECTOR_BYTES,
            VECTOR_BYTES + 1,
            SHORT_BYTES,
            SHORT_BYTES + 1,
            4999,
        ]) {
            for (start, total) in (0..65).flat_map(|start| [(start, len), (start, BEYOND_CACHE)]) {
                let mut to = vec![0; start + len + 64];
                copy_into(&mut to[start..start + len], &from[1..=len], total);
                assert_eq!(to, [&vec![0; start], &from[1..=len], &[0; 64]].concat());
                let mut streamed = vec![0; to.len()];
                Stores::Streaming.copy(&mut streamed[start..start + len], &from[1..=len]);
                assert_eq!(streamed, to);
            }
        }
    }
}
