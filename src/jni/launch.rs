//! The native methods of package `sysvdev.launch`.

use jni::objects::{JClass, JObjectArray, JString};
use jni::sys::{JNIEnv, jclass, jint, jobject, jobjectArray, jvalue};
use jni::{Env, EnvUnowned};

use super::boundary::{Throw, guard, with_env};
use super::values::read_string;
use crate::launch::starter::{Starter, typed_words};
use crate::launch::sysvrun;

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_launch_Starter_sysvrun(
    env: EnvUnowned,
    _: JClass,
    jar: JString,
    java_home: JString,
    words: JObjectArray<JString>,
) -> jint {
    with_env(env, |env| {
        let starter = Starter {
            jar: read_string(env, &jar)?.into(),
            java_home: read_string(env, &java_home)?.into(),
        };
        starter.take_over();
        Ok(sysvrun(typed_words(read_strings(env, &words)?)))
    })
}

/// What the program throws stays pending. The safe API cannot call a reflected method.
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
fn read_strings(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<String>, Throw> {
    let length = if array.is_null() { 0 } else { array.len(env)? };
    let read = |index| {
        env.with_local_frame(1, |env| {
            let word = array.get_element(env, index)?;
            read_string(env, &word)
        })
    };
    (0..length).map(read).collect()
}
