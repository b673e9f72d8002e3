//! Whole copies of Java's strings and small arrays.

use jni::Env;
use jni::objects::TypeArray;
use jni::objects::{JPrimitiveArray, JString};
use jni::sys::{JNIEnv, jbyteArray, jlongArray};

use super::boundary::Throw;

/// Null reads as empty.
pub fn read_string(env: &Env, text: &JString) -> Result<String, Throw> {
    match text.is_null() {
        true => Ok(String::new()),
        false => Ok(text.try_to_string(env)?),
    }
}

pub fn read_array<T: TypeArray + Default>(
    env: &Env,
    array: &JPrimitiveArray<T>,
) -> Result<Vec<T>, Throw> {
    let mut values = vec![T::default(); array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

/// [`read_array`] for the message path.
///
/// # Safety
/// `env` is the calling thread's, and `array` is a live `long[]`.
pub unsafe fn longs(env: *mut JNIEnv, array: jlongArray) -> Vec<i64> {
    // SAFETY: by this function's contract; the region is exactly the array.
    unsafe {
        let length = ((**env).v1_2.GetArrayLength)(env, array);
        let mut values = vec![0; length as usize];
        ((**env).v1_2.GetLongArrayRegion)(env, array, 0, length, values.as_mut_ptr());
        values
    }
}

/// Makes a `byte[]` on the message path.
///
/// # Safety
/// `env` is the calling thread's.
pub unsafe fn new_bytes(env: *mut JNIEnv, bytes: &[u8]) -> Result<jbyteArray, Throw> {
    let length = i32::try_from(bytes.len()).map_err(|_| {
        let message = format!(
            "{} bytes do not fit a Java array; send less at once",
            bytes.len()
        );
        Throw::messaging(message)
    })?;
    // SAFETY: by this function's contract; the region is exactly the new array.
    unsafe {
        let array = ((**env).v1_1.NewByteArray)(env, length);
        if array.is_null() {
            return Err(Throw::Pending);
        }
        ((**env).v1_1.SetByteArrayRegion)(env, array, 0, length, bytes.as_ptr().cast());
        Ok(array)
    }
}
