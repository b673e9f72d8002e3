//! A `sysvdev.engine.Rows`: the rows of a matrix, which Java copies at this library's request.

use std::ptr;

use jni::sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};
use smallvec::SmallVec;

use super::boundary::guard;
use super::pin::{copy_region, is_viewing};
use super::upcalls::Upcalls;
use crate::datatype::{Direction, Element, Series, Step, in_whole_elements};
use crate::protocol::{
    COPY_ADDRESS, COPY_BYTES, COPY_OFFSET, COPY_REPEAT, COPY_STRIDE, COPY_WORDS,
};

/// The most series that one call of Java copies.
const BATCH: usize = 64;

type Entry = [i64; COPY_WORDS as usize];

fn entry(series: Series, start: isize, part: *mut u8) -> Entry {
    let mut words = Entry::default();
    words[COPY_OFFSET as usize] = (start + series.offset) as i64;
    words[COPY_STRIDE as usize] = series.stride as i64;
    words[COPY_ADDRESS as usize] = (part.expose_provenance() + series.done) as i64;
    words[COPY_BYTES as usize] = series.len as i64;
    words[COPY_REPEAT as usize] = series.count as i64;
    words
}

/// Carries a step out on rows whose elements have `width` bytes.
///
/// # Safety
/// `env` is the calling thread's, `rows` is a live `Rows`, and the step lies in a block of it that
/// Java has checked, whose first item is at `start`.
pub unsafe fn carry_out(env: *mut JNIEnv, rows: jobject, width: usize, start: isize, step: Step) {
    assert!(!is_viewing(), "a matrix is copied while an array is pinned");
    let (part, direction) = step.part();
    let copy = |entries: &[Entry], direction| {
        let is_written = matches!(direction, Direction::ToArray);
        // SAFETY: by this function's contract, and each entry's memory is a step's or an element's.
        unsafe { Upcalls::get().copy_rows(env, rows, entries.as_flattened(), is_written) }
    };
    let mut batch = SmallVec::<[Entry; BATCH]>::new();
    step.each_series(|series| {
        let numbers = ((start + series.offset) | series.stride) as usize | series.len;
        if numbers & (width - 1) == 0 {
            batch.push(entry(series, start, part));
            if batch.len() == BATCH {
                copy(&batch, direction);
                batch.clear();
            }
            return;
        }
        for (offset, done) in series.blocks() {
            let block = ptr::slice_from_raw_parts_mut(part.wrapping_add(done), series.len);
            let whole = |at: usize, part: *mut [u8], direction| {
                let series = Series::single(at as isize, 0, part.len());
                copy(&[entry(series, 0, part.cast())], direction);
            };
            // SAFETY: the block is part of the step.
            unsafe { in_whole_elements(width, (start + offset) as usize, block, direction, whole) };
        }
    });
    if !batch.is_empty() {
        copy(&batch, direction);
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Rows_copyBooleans(
    env: *mut JNIEnv,
    _: jclass,
    row: jobject,
    from: jint,
    count: jint,
    address: jlong,
    is_written: jboolean,
) {
    let first = ptr::with_exposed_provenance_mut(address as usize);
    let part = ptr::slice_from_raw_parts_mut(first, count as usize);
    let direction = match is_written {
        true => Direction::ToArray,
        false => Direction::FromArray,
    };
    guard(env, || {
        // SAFETY: the memory is part of an entry of `carry_out`, and JNI checks the row's bounds.
        unsafe { copy_region(env, row, Element::Boolean, from as isize, part, direction) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeViews_wrap(
    env: *mut JNIEnv,
    _: jclass,
    address: jlong,
    bytes: jint,
) -> jobject {
    let first = ptr::with_exposed_provenance_mut(address as usize);
    guard(env, || {
        // SAFETY: Java touches only the bytes that an entry of `carry_out` names.
        Ok(unsafe { ((**env).v1_4.NewDirectByteBuffer)(env, first, bytes.into()) })
    })
}
