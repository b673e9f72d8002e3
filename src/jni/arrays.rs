//! Whole copies of small Java values. In each function `env` must be the calling thread's, and the
//! object a live one of the type named.

use jni::sys::{JNIEnv, jbyteArray, jintArray, jlongArray};

use super::boundary::Throw;

macro_rules! reader {
    ($name:ident, $object:ty, $element:ty, $length:ident, $region:ident) => {
        pub unsafe fn $name(env: *mut JNIEnv, object: $object) -> Vec<$element> {
            // SAFETY: by this module's contract; the region is exactly the object's length.
            unsafe {
                let length = ((**env).v1_2.$length)(env, object);
                let mut values = vec![0; length as usize];
                ((**env).v1_2.$region)(env, object, 0, length, values.as_mut_ptr().cast());
                values
            }
        }
    };
}

reader!(bytes, jbyteArray, u8, GetArrayLength, GetByteArrayRegion);
reader!(ints, jintArray, i32, GetArrayLength, GetIntArrayRegion);
reader!(longs, jlongArray, i64, GetArrayLength, GetLongArrayRegion);

pub unsafe fn new_bytes(env: *mut JNIEnv, bytes: &[u8]) -> Result<jbyteArray, Throw> {
    let length = i32::try_from(bytes.len()).map_err(|_| {
        let message = format!(
            "{} bytes do not fit a Java array; send less at once",
            bytes.len()
        );
        Throw::new(c"sysvdev/engine/MessagingException", message)
    })?;
    // SAFETY: by this module's contract; the region is exactly the new array.
    unsafe {
        let array = ((**env).v1_1.NewByteArray)(env, length);
        if array.is_null() {
            return Err(Throw::Pending);
        }
        ((**env).v1_1.SetByteArrayRegion)(env, array, 0, length, bytes.as_ptr().cast());
        Ok(array)
    }
}
