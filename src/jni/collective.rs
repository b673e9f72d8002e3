//! The native methods of `sysvdev.Team` and `sysvdev.Region`.

use std::ptr;

use jni::sys::{
    JNIEnv, jbyteArray, jclass, jint, jintArray, jlong, jlongArray, jobject, jstring, jvalue,
};

use super::arrays::{bytes, ints, longs, new_bytes};
use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description};
use super::caller::JavaCaller;
use super::job::read_string;
use crate::collective::{self, Blocks, Call, Operation, Reduction, Snapshot};
use crate::endpoint::{Element, Error, Fault, Seat, Sink, Source};

/// As in `Team`, above the call and the reduction.
const SAME_BUFFER: jint = 1 << 8;
const COPY_BYTES: usize = 32 << 10;

/// A `sysvdev.Region`.
struct Region {
    /// Its start and length are those of the first of the even blocks.
    buffer: Buffer,
    count: usize,
    /// Each uneven block's start and length.
    table: Vec<i64>,
}

impl Region {
    /// # Safety
    /// As for [`Buffer::new`], and `table` is the region's.
    #[inline(always)]
    unsafe fn new(env: *mut JNIEnv, description: Description, table: jlongArray) -> Region {
        Region {
            // SAFETY: by this function's contract.
            buffer: unsafe { Buffer::new(env, description) },
            count: (description.form >> 8) as usize,
            table: if table.is_null() {
                Vec::new()
            } else {
                // SAFETY: as above.
                unsafe { longs(env, table) }
            },
        }
    }

    /// Where a block starts, after checking that it holds `end` bytes.
    #[inline(always)]
    fn start(&self, block: usize, end: usize) -> isize {
        assert!(block < self.count && end <= self.bytes(block));
        match self.table.get(2 * block) {
            Some(start) => *start as isize,
            None => self.buffer.start + self.buffer.distance(block * self.buffer.bytes),
        }
    }
}

impl Blocks for Region {
    fn element(&self) -> Element {
        self.buffer.element
    }

    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn bytes(&self, block: usize) -> usize {
        (self.table.get(2 * block + 1)).map_or(self.buffer.bytes, |bytes| *bytes as usize)
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        (self.buffer).read_block(self.start(block, at + into.len()), at, into);
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        (self.buffer).write_block(self.start(block, at + from.len()), at, from);
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_register(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    name: jstring,
    context: jint,
    ranks: jintArray,
    contexts: jintArray,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        // SAFETY: Java passes two arrays.
        let (ranks, contexts) = unsafe { (ints(env, ranks), ints(env, contexts)) };
        let seat = |(rank, context)| Seat {
            rank: rank as usize,
            context,
        };
        let seats = ranks.into_iter().zip(contexts).map(seat).collect();
        Ok((caller.enter()?).register(context, read_string(env, name), seats)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_release(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || Ok(caller.enter()?.release(context)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_synchronize(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
) {
    let caller = JavaCaller::new(env, object, handle);
    guard(env, || {
        Ok(collective::barrier(&mut caller.enter()?, context)?)
    })
}

fn call_of(operation: jint) -> Call {
    Call::from_code(operation as u8 & 15).expect("Java passes a call's ordinal")
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_collective(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
    operation: jint,
    root: jint,
    from: jobject,
    from_start: jlong,
    from_bytes: jlong,
    from_form: jint,
    from_plan: jlongArray,
    from_table: jlongArray,
    to: jobject,
    to_start: jlong,
    to_bytes: jlong,
    to_form: jint,
    to_plan: jlongArray,
    to_table: jlongArray,
) {
    let caller = JavaCaller::new(env, object, handle);
    let from = Description::new(from, from_start, from_bytes, from_form, from_plan);
    let to = Description::new(to, to_start, to_bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions and the tables.
        let (send, mut receive) = unsafe {
            (
                Region::new(env, from, from_table),
                Region::new(env, to, to_table),
            )
        };
        let overlap = operation & SAME_BUFFER != 0 && send.buffer.may_overlap(&receive.buffer);
        let snapshot = overlap.then(|| Snapshot::of(&send)).transpose()?;
        let send = snapshot.as_ref().map_or(&send as &dyn Blocks, |it| it);
        let operation = Operation {
            call: call_of(operation),
            root: root as usize,
            reduction: Reduction::from_code(operation as u8 >> 4).expect("Java passes an ordinal"),
        };
        Ok(collective::run(
            &mut caller.enter()?,
            context,
            operation,
            send,
            &mut receive,
        )?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Team_combine(
    env: *mut JNIEnv,
    _: jclass,
    object: jobject,
    handle: jlong,
    context: jint,
    call: jint,
    root: jint,
    value: jbyteArray,
    combiner: jobject,
) -> jbyteArray {
    let caller = JavaCaller::new(env, object, handle);
    let mut function = |earlier: &[u8], later: &[u8]| {
        // SAFETY: `Team.Combiner.apply` takes two byte arrays and returns a third.
        let combined = caller.in_frame(|| unsafe {
            let arguments =
                [new_bytes(env, earlier)?, new_bytes(env, later)?].map(|l| jvalue { l });
            Ok(bytes(
                env,
                caller.call(combiner, (c"apply", c"([B[B)[B"), &arguments)?,
            ))
        });
        // The pending exception stands; this error only goes to the other members.
        combined.map_err(|_: Throw| Error::from(Fault::Callback))
    };
    guard(env, || {
        // SAFETY: Java passes an array.
        let value = unsafe { bytes(env, value) };
        let (call, root) = (call_of(call), root as usize);
        let result = collective::combine(
            &mut caller.enter()?,
            context,
            call,
            root,
            value,
            &mut function,
        )?;
        // SAFETY: `env` is this thread's.
        result.map_or(Ok(ptr::null_mut()), |it| unsafe { new_bytes(env, &it) })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_Region_copy(
    env: *mut JNIEnv,
    _: jclass,
    from: jobject,
    from_start: jlong,
    from_form: jint,
    from_plan: jlongArray,
    to: jobject,
    to_start: jlong,
    to_form: jint,
    to_plan: jlongArray,
    bytes: jlong,
) {
    let from = Description::new(from, from_start, bytes, from_form, from_plan);
    let to = Description::new(to, to_start, bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions, and both hold `bytes`.
        let (from, mut to) = unsafe { (Buffer::new(env, from), Buffer::new(env, to)) };
        let mut scratch = vec![0; from.bytes.min(COPY_BYTES)];
        for at in (0..from.bytes).step_by(COPY_BYTES) {
            let part = &mut scratch[..COPY_BYTES.min(from.bytes - at)];
            from.read(at, part);
            to.write(at, part);
        }
        Ok(())
    })
}
