//! The static methods of `sysvdev.engine.Upcalls`, through which the engine calls Java.

use std::panic::resume_unwind;

use jni::ids::JStaticMethodID;
use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::refs::Global;
use jni::signature::{MethodSignature, Primitive, ReturnType};
use jni::strings::JNIStr;
use jni::sys::{JNIEnv, jlong, jobject, jvalue};
use jni::{Env, JValue, JValueOwned, jni_sig, jni_str};
use once_cell::sync::OnceCell;

use super::boundary::Throw;
use super::jvm::{GlobalRef, aside, current_env, describe_pending, in_local_frame};
use super::values::{new_bytes, read_string};
use crate::protocol::COPY_WORDS;

const OBJECT: ReturnType = ReturnType::Object;
const VOID: ReturnType = ReturnType::Primitive(Primitive::Void);

pub struct Upcalls {
    class: Global<JClass<'static>>,
    describe_call: JStaticMethodID,
    current_thread: JStaticMethodID,
    thread_id: JStaticMethodID,
    is_interrupted: JStaticMethodID,
    park: JStaticMethodID,
    unpark: JStaticMethodID,
    complete: JStaticMethodID,
    apply: JStaticMethodID,
    copy_rows: JStaticMethodID,
    are_alike: JStaticMethodID,
    combine: JStaticMethodID,
    finish_combining: JStaticMethodID,
}

/// A `java.lang.Thread`.
pub struct JavaThread(GlobalRef);

static UPCALLS: OnceCell<Upcalls> = OnceCell::new();

impl Upcalls {
    /// Call this from a native method, before the first endpoint opens.
    pub fn look_up(env: &mut Env) -> Result<(), Throw> {
        let look_up = || {
            let class = env.find_class(jni_str!("sysvdev/engine/Upcalls"))?;
            let class = env.new_global_ref(class)?;
            let mut method = |name: &JNIStr, signature: MethodSignature| {
                env.get_static_method_id(&class, name, signature)
            };
            Ok(Upcalls {
                describe_call: method(
                    jni_str!("describeCall"),
                    jni_sig!("(Ljava/lang/Object;)Ljava/lang/String;"),
                )?,
                current_thread: method(
                    jni_str!("currentThread"),
                    jni_sig!("()Ljava/lang/Thread;"),
                )?,
                thread_id: method(jni_str!("threadId"), jni_sig!("()J"))?,
                is_interrupted: method(jni_str!("isInterrupted"), jni_sig!("()Z"))?,
                park: method(jni_str!("park"), jni_sig!("(J)V"))?,
                unpark: method(jni_str!("unpark"), jni_sig!("(Ljava/lang/Thread;)V"))?,
                complete: method(jni_str!("complete"), jni_sig!("(Ljava/lang/Object;JJJ[B)V"))?,
                apply: method(jni_str!("apply"), jni_sig!("(Ljava/lang/Object;I)V"))?,
                copy_rows: method(jni_str!("copyRows"), jni_sig!("(Ljava/lang/Object;JIZ)V"))?,
                are_alike: method(
                    jni_str!("areAlike"),
                    jni_sig!("(Ljava/lang/Object;Ljava/lang/Object;)Z"),
                )?,
                combine: method(jni_str!("combine"), jni_sig!("(Ljava/lang/Object;[B[B)[B"))?,
                finish_combining: method(
                    jni_str!("finishCombining"),
                    jni_sig!("(Ljava/lang/Object;[B)V"),
                )?,
                class,
            })
        };
        UPCALLS.get_or_try_init(look_up).map(drop)
    }

    /// For a native method that needs no endpoint.
    pub fn look_up_once() -> Result<(), Throw> {
        match UPCALLS.get() {
            Some(_) => Ok(()),
            None => in_local_frame(Upcalls::look_up),
        }
    }

    pub fn get() -> &'static Upcalls {
        UPCALLS.get().expect("an endpoint has been opened")
    }

    /// # Safety
    /// `endpoint` is a live reference.
    pub unsafe fn describe_call(&self, env: &mut Env, endpoint: jobject) -> Result<String, Throw> {
        // SAFETY: the method takes any object, and gives a string.
        let text = unsafe {
            let text = self.call(env, self.describe_call, OBJECT, &[jvalue { l: endpoint }])?;
            JString::from_raw(env, text.l()?.into_raw())
        };
        read_string(env, &text)
    }

    pub fn current_thread(&self, env: &mut Env) -> Result<JavaThread, Throw> {
        // SAFETY: the method takes nothing, and gives a thread.
        let thread = unsafe { self.call(env, self.current_thread, OBJECT, &[]) }?.l()?;
        Ok(JavaThread(GlobalRef::of(env, &thread)))
    }

    pub fn thread_id(&self, env: &mut Env) -> Result<jlong, Throw> {
        let long = ReturnType::Primitive(Primitive::Long);
        // SAFETY: the method takes nothing, and gives a long.
        Ok(unsafe { self.call(env, self.thread_id, long, &[]) }?.j()?)
    }

    pub fn is_interrupted(&self, env: &mut Env) -> Result<bool, Throw> {
        let boolean = ReturnType::Primitive(Primitive::Boolean);
        // SAFETY: the method takes nothing, and gives a boolean.
        Ok(unsafe { self.call(env, self.is_interrupted, boolean, &[]) }?.z()?)
    }

    pub fn park(&self, env: &mut Env, nanos: jlong) -> Result<(), Throw> {
        // SAFETY: the method takes a long.
        unsafe { self.call(env, self.park, VOID, &[jvalue { j: nanos }]) }.map(drop)
    }

    pub fn unpark(&self, env: &mut Env, thread: &JavaThread) -> Result<(), Throw> {
        // SAFETY: the method takes a thread.
        unsafe { self.call(env, self.unpark, VOID, &[jvalue { l: thread.0.get() }]) }.map(drop)
    }

    /// Fills an `Envelope` in with its summary, bytes and immediate, and a payload that was kept.
    pub fn complete(
        &self,
        env: &mut Env,
        envelope: &GlobalRef,
        words: [u64; 3],
        payload: Option<&[u8]>,
    ) -> Result<(), Throw> {
        let [summary, bytes, immediate] = words.map(|word| jvalue { j: word as jlong });
        let payload = match payload {
            Some(payload) => byte_array(env, payload)?,
            None => JValue::Object(&JObject::null()).as_jni(),
        };
        let arguments = [
            jvalue { l: envelope.get() },
            summary,
            bytes,
            immediate,
            payload,
        ];
        // SAFETY: the method takes any object, three longs and a byte[].
        unsafe { self.call(env, self.complete, VOID, &arguments) }.map(drop)
    }

    /// Runs the function of an `Operands`. What that throws stays pending, and gives its text.
    ///
    /// # Safety
    /// `operands` is a live reference.
    pub unsafe fn apply(&self, operands: jobject, items: i32) -> Result<(), String> {
        let (env, arguments) = (current_env(), [jvalue { l: operands }, jvalue { i: items }]);
        let (class, method) = (self.class.as_raw(), self.apply.into_raw());
        // SAFETY: the `env` is this thread's, and the method takes any object and an int.
        let has_thrown = unsafe {
            ((**env).v1_1.CallStaticVoidMethodA)(env, class, method, arguments.as_ptr());
            ((**env).v1_2.ExceptionCheck)(env)
        };
        if has_thrown {
            Err(describe_pending())
        } else {
            Ok(())
        }
    }

    /// Carries out a table of copies. Only a JVM that is out of stack or memory fails to.
    ///
    /// # Safety
    /// `env` is the calling thread's, `rows` is a live reference, and the memory that the table
    /// names is valid.
    pub unsafe fn copy_rows(
        &self,
        env: *mut JNIEnv,
        rows: jobject,
        table: &[i64],
        is_written: bool,
    ) {
        let arguments = [
            jvalue { l: rows },
            jvalue {
                j: table.as_ptr().expose_provenance() as jlong,
            },
            jvalue {
                i: table.len() as i32 / COPY_WORDS,
            },
            jvalue { z: is_written },
        ];
        let (class, method) = (self.class.as_raw(), self.copy_rows.into_raw());
        // SAFETY: by this function's contract, and the method takes these arguments.
        let has_failed = unsafe {
            let jni = &(**env).v1_2;
            if (jni.ExceptionCheck)(env) {
                // A call that is failing still moves other calls' messages.
                aside(|env| self.call(env, self.copy_rows, VOID, &arguments).map(drop)).is_none()
            } else {
                (jni.CallStaticVoidMethodA)(env, class, method, arguments.as_ptr());
                (jni.ExceptionCheck)(env)
            }
        };
        if has_failed {
            // The JVM's error is pending and says why, so nothing is printed as in a panic.
            resume_unwind(Box::new("the JVM could not copy the rows of a matrix"));
        }
    }

    /// Whether each offset names the same byte in two `Rows`.
    ///
    /// # Safety
    /// Both are live references.
    pub unsafe fn are_alike(&self, rows: jobject, others: jobject) -> bool {
        let boolean = ReturnType::Primitive(Primitive::Boolean);
        let arguments = [jvalue { l: rows }, jvalue { l: others }];
        // SAFETY: the method takes any two objects, and gives a boolean.
        aside(|env| Ok(unsafe { self.call(env, self.are_alike, boolean, &arguments) }?.z()?))
            .unwrap_or(false)
    }

    pub fn combine(
        &self,
        env: &mut Env,
        combiner: &GlobalRef,
        earlier: &[u8],
        later: &[u8],
    ) -> Result<Vec<u8>, Throw> {
        let arguments = [
            jvalue { l: combiner.get() },
            byte_array(env, earlier)?,
            byte_array(env, later)?,
        ];
        // SAFETY: the method takes any object and two byte[], and gives a byte[].
        let result = unsafe {
            let result = self.call(env, self.combine, OBJECT, &arguments)?;
            JByteArray::from_raw(env, result.l()?.into_raw())
        };
        Ok(env.convert_byte_array(&result)?)
    }

    pub fn finish_combining(
        &self,
        env: &mut Env,
        combiner: &GlobalRef,
        result: &[u8],
    ) -> Result<(), Throw> {
        let arguments = [jvalue { l: combiner.get() }, byte_array(env, result)?];
        // SAFETY: the method takes any object and a byte[].
        unsafe { self.call(env, self.finish_combining, VOID, &arguments) }.map(drop)
    }

    /// # Safety
    /// `method` is one of this class, and has this result and these arguments.
    unsafe fn call<'local>(
        &self,
        env: &mut Env<'local>,
        method: JStaticMethodID,
        result: ReturnType,
        arguments: &[jvalue],
    ) -> Result<JValueOwned<'local>, Throw> {
        // SAFETY: by this function's contract.
        Ok(unsafe { env.call_static_method_unchecked(&self.class, method, result, arguments) }?)
    }
}

fn byte_array(env: &mut Env, bytes: &[u8]) -> Result<jvalue, Throw> {
    // SAFETY: an `Env` is the calling thread's.
    let array = unsafe { new_bytes(env.get_raw(), bytes) }?;
    Ok(jvalue { l: array })
}
