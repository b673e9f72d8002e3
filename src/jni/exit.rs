//! The native methods of `sysvdev.engine.JvmExit`.
//!
//! Java has no public way to run after the program's shutdown hooks, or to learn the exit status.
//! `java.lang` has both for its own use, and JNI does not check access.

use std::ffi::CStr;

use jni::sys::{JNIEnv, jclass, jint, jlong, jmethodID, jobject, jvalue};

use super::boundary::{Throw, guard};

/// The last of `java.lang.Shutdown`'s slots. The program's hooks all run in slot 1.
const LAST_SLOT: jint = 9;

const LIVE_FRAME: &CStr = c"java/lang/LiveStackFrame";

#[derive(Clone, Copy)]
enum Kind {
    Static,
    Instance,
}

fn check(env: *mut JNIEnv) -> Result<(), Throw> {
    // SAFETY: `env` is the calling thread's.
    match unsafe { ((**env).v1_2.ExceptionCheck)(env) } {
        true => Err(Throw::Pending),
        false => Ok(()),
    }
}

fn method(
    env: *mut JNIEnv,
    kind: Kind,
    [class, name, signature]: [&CStr; 3],
) -> Result<(jclass, jmethodID), Throw> {
    // SAFETY: `env` is the calling thread's, and the class is used only if it was found.
    unsafe {
        let jni = &(**env).v1_2;
        let class = (jni.FindClass)(env, class.as_ptr());
        check(env)?;
        let find = match kind {
            Kind::Static => jni.GetStaticMethodID,
            Kind::Instance => jni.GetMethodID,
        };
        let method = find(env, class, name.as_ptr(), signature.as_ptr());
        check(env).map(|()| (class, method))
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_runLast(env: *mut JNIEnv, _: jclass, hook: jobject) {
    guard(env, || {
        let names = [c"java/lang/Shutdown", c"add", c"(IZLjava/lang/Runnable;)V"];
        let (class, add) = method(env, Kind::Static, names)?;
        // True allows a first Init from one of the program's hooks.
        let arguments = [
            jvalue { i: LAST_SLOT },
            jvalue { z: true },
            jvalue { l: hook },
        ];
        // SAFETY: the arguments are those of the signature.
        unsafe { ((**env).v1_2.CallStaticVoidMethodA)(env, class, add, arguments.as_ptr()) };
        check(env)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_walkerOfLocals(
    env: *mut JNIEnv,
    _: jclass,
) -> jobject {
    guard(env, || {
        let names = [LIVE_FRAME, c"getStackWalker", c"()Ljava/lang/StackWalker;"];
        let (class, get) = method(env, Kind::Static, names)?;
        // SAFETY: the method takes no arguments.
        Ok(unsafe { ((**env).v1_2.CallStaticObjectMethodA)(env, class, get, [].as_ptr()) })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_firstSlot(
    env: *mut JNIEnv,
    _: jclass,
    frame: jobject,
) -> jlong {
    guard(env, || {
        let names = [LIVE_FRAME, c"getLocals", c"()[Ljava/lang/Object;"];
        let (_, get_locals) = method(env, Kind::Instance, names)?;
        let slot_class = c"java/lang/LiveStackFrame$PrimitiveSlot";
        let (slot_class, value) = method(env, Kind::Instance, [slot_class, c"longValue", c"()J"])?;
        // SAFETY: the frame is from the walker of locals, so it is a live one. The methods take
        // no arguments, and the slot's class is checked.
        unsafe {
            let jni = &(**env).v1_2;
            let locals = (jni.CallObjectMethodA)(env, frame, get_locals, [].as_ptr());
            check(env)?;
            let slot = (jni.GetObjectArrayElement)(env, locals, 0);
            check(env)?;
            if slot.is_null() || !(jni.IsInstanceOf)(env, slot, slot_class) {
                let class = c"java/lang/IllegalStateException";
                return Err(Throw::new(class, "the frame's first local is no number"));
            }
            Ok((jni.CallLongMethodA)(env, slot, value, [].as_ptr()))
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_JvmExit_dieOnSignals(_: *mut JNIEnv, _: jclass) {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: neither disposition is a handler.
        unsafe {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}
