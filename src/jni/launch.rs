//! The native methods of package `sysvdev.launch`.

use jni::sys::{JNIEnv, jclass, jint, jobject, jobjectArray, jstring, jvalue};

use super::boundary::guard;
use super::job::read_string;
use crate::launch::starter::{Starter, typed_words};
use crate::launch::sysvrun;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_launch_Starter_sysvrun(
    env: *mut JNIEnv,
    _: jclass,
    jar: jstring,
    java_home: jstring,
    words: jobjectArray,
) -> jint {
    guard(env, || {
        let starter = Starter {
            jar: read_string(env, jar).into(),
            java_home: read_string(env, java_home).into(),
        };
        starter.take_over();
        Ok(sysvrun(typed_words(read_strings(env, words))))
    })
}

/// What the program throws stays pending.
#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_launch_Program_callUnexported(
    env: *mut JNIEnv,
    _: jclass,
    class: jclass,
    constructor: jobject,
    main: jobject,
    arguments: jobjectArray,
) {
    guard(env, || {
        let arguments = [jvalue { l: arguments }];
        // SAFETY: `env` is the calling thread's. `main` is a method of `class` that takes a
        // String[] or nothing. It is static unless there is a constructor, which takes nothing.
        unsafe {
            let jni = &(**env).v1_2;
            let main = (jni.FromReflectedMethod)(env, main);
            if constructor.is_null() {
                (jni.CallStaticVoidMethodA)(env, class, main, arguments.as_ptr());
                return Ok(());
            }
            let constructor = (jni.FromReflectedMethod)(env, constructor);
            let instance = (jni.NewObjectA)(env, class, constructor, arguments.as_ptr());
            if !(jni.ExceptionCheck)(env) {
                (jni.CallVoidMethodA)(env, instance, main, arguments.as_ptr());
            }
        }
        Ok(())
    })
}

/// Null reads as empty.
fn read_strings(env: *mut JNIEnv, array: jobjectArray) -> Vec<String> {
    if array.is_null() {
        return Vec::new();
    }
    // SAFETY: `env` is the calling thread's, `array` is a String[], and each index is within it.
    unsafe {
        let jni = &(**env).v1_2;
        let read = |index| {
            let element = (jni.GetObjectArrayElement)(env, array, index);
            let text = read_string(env, element);
            (jni.DeleteLocalRef)(env, element);
            text
        };
        (0..(jni.GetArrayLength)(env, array)).map(read).collect()
    }
}
