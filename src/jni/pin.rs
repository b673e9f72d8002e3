//! The two ways to reach the elements of a Java array: pinning it, and copying a region.

mod gc_locker;

use std::cell::Cell;
use std::ptr::{self, NonNull};

use jni::sys::{JNIEnv, jobject};
use std::sync::OnceLock;

use crate::datatype::{Direction, Element, in_whole_elements};

thread_local! {
    static IS_VIEWING: Cell<bool> = const { Cell::new(false) };
}

/// Runs code of another layer's while an array is pinned.
#[inline(always)]
pub fn while_viewing(access: impl FnOnce()) {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_VIEWING.set(self.0);
        }
    }
    let _restore = Restore(IS_VIEWING.replace(true));
    access();
}

/// If so, a call of Java could wait for a garbage collection that waits for the pin.
pub fn is_viewing() -> bool {
    IS_VIEWING.get()
}

/// A critical region, which ends on drop, also when a panic unwinds.
pub struct Pin {
    env: *mut JNIEnv,
    array: jobject,
    elements: NonNull<std::ffi::c_void>,
}

impl Pin {
    /// # Safety
    /// `env` is the calling thread's and `array` a primitive array. Until the drop the thread
    /// must not block, and may make no JNI call but further pins.
    #[inline(always)]
    pub unsafe fn new(env: *mut JNIEnv, array: jobject) -> Pin {
        // SAFETY: by this function's contract.
        let elements =
            unsafe { ((**env).v1_2.GetPrimitiveArrayCritical)(env, array, ptr::null_mut()) };
        let elements = NonNull::new(elements).expect("the JVM has no memory to pin an array");
        Pin {
            env,
            array,
            elements,
        }
    }

    #[inline(always)]
    pub fn address(&self) -> *mut u8 {
        self.elements.as_ptr().cast()
    }
}

impl Drop for Pin {
    #[inline(always)]
    fn drop(&mut self) {
        let Pin {
            env,
            array,
            elements,
        } = *self;
        // SAFETY: these are the arguments and the result of the matching call.
        unsafe { ((**env).v1_2.ReleasePrimitiveArrayCritical)(env, array, elements.as_ptr(), 0) };
    }
}

/// Under -Xcheck:jni a pin is a copy of the whole array, and its release writes all of it back,
/// over whatever other threads have stored. Two pins of one array then differ in address.
#[inline(always)]
pub fn pinning_copies(env: *mut JNIEnv) -> bool {
    static COPIES: OnceLock<bool> = OnceLock::new();
    // SAFETY: `env` is the calling thread's, and the array is checked before it is pinned.
    *COPIES.get_or_init(|| unsafe {
        // Every pin comes after this question.
        gc_locker::raise_retry_count();
        let array = ((**env).v1_1.NewByteArray)(env, 1);
        assert!(!array.is_null(), "the JVM has no memory for one byte");
        let pins = [Pin::new(env, array), Pin::new(env, array)];
        pins[0].address() != pins[1].address()
    })
}

/// # Safety
/// `env` is the calling thread's, and `array` is a primitive array.
#[cold]
pub unsafe fn element_of(env: *mut JNIEnv, array: jobject) -> Element {
    let classes = [
        (c"[B", Element::Byte),
        (c"[I", Element::Int),
        (c"[D", Element::Double),
        (c"[J", Element::Long),
        (c"[F", Element::Float),
        (c"[C", Element::Char),
        (c"[S", Element::Short),
    ];
    // SAFETY: by this function's contract; every JVM has these classes from its start.
    let found = classes.into_iter().find(|(name, _)| unsafe {
        let jni = &(**env).v1_1;
        let class = (jni.FindClass)(env, name.as_ptr());
        let is_instance = (jni.IsInstanceOf)(env, array, class);
        (jni.DeleteLocalRef)(env, class);
        is_instance
    });
    found.map_or(Element::Boolean, |(_, element)| element)
}

/// # Safety
/// `env` is the calling thread's, `array` holds `stored` elements, and both `part` and as many
/// bytes of the array from `offset` on are valid for this direction.
pub unsafe fn copy_region(
    env: *mut JNIEnv,
    array: jobject,
    stored: Element,
    offset: isize,
    part: *mut [u8],
    direction: Direction,
) {
    // SAFETY: by this function's contract; an element that `part` covers in part is in the array.
    unsafe {
        let copy = |at, part, direction| copy_elements(env, array, stored, at, part, direction);
        in_whole_elements(stored.bytes(), offset as usize, part, direction, copy);
    }
}

/// # Safety
/// As for [`copy_region`], and `part` is whole elements.
unsafe fn copy_elements(
    env: *mut JNIEnv,
    array: jobject,
    stored: Element,
    offset: usize,
    part: *mut [u8],
    direction: Direction,
) {
    let [first, count] = [offset, part.len()].map(|bytes| (bytes / stored.bytes()) as i32);
    macro_rules! by {
        ($get:ident, $set:ident) => {
            // SAFETY: by this function's contract.
            unsafe {
                match direction {
                    Direction::FromArray => {
                        ((**env).v1_1.$get)(env, array, first, count, part.cast())
                    }
                    Direction::ToArray => {
                        ((**env).v1_1.$set)(env, array, first, count, part.cast())
                    }
                }
            }
        };
    }
    match stored {
        Element::Char => by!(GetCharArrayRegion, SetCharArrayRegion),
        Element::Short => by!(GetShortArrayRegion, SetShortArrayRegion),
        Element::Boolean => by!(GetBooleanArrayRegion, SetBooleanArrayRegion),
        Element::Int => by!(GetIntArrayRegion, SetIntArrayRegion),
        Element::Long => by!(GetLongArrayRegion, SetLongArrayRegion),
        Element::Float => by!(GetFloatArrayRegion, SetFloatArrayRegion),
        Element::Double => by!(GetDoubleArrayRegion, SetDoubleArrayRegion),
        Element::Byte | Element::Object | Element::Packed => {
            by!(GetByteArrayRegion, SetByteArrayRegion)
        }
    }
}
