//! A `sysvdev.engine.Operands`, through which a reduction calls a function of the program's.

use jni::sys::{JNIEnv, jobject};

use super::boundary::Throw;
use super::buffer::{Buffer, Description};
use super::jvm::{GlobalRef, current_env};
use super::upcalls::Upcalls;
use crate::collective::Function;
use crate::endpoint::{Error, Fault, RecvBuffer, SendBuffer};

pub struct JavaFunction {
    /// An argument of the native call, unless it is retained.
    operands: jobject,
    _global: Option<GlobalRef>,
    earlier: Buffer,
    later: Buffer,
    item_bytes: usize,
    /// Whether it runs in calls of any thread, which must not get its exception.
    is_for_task: bool,
}

impl JavaFunction {
    /// # Safety
    /// As for [`Buffer::new`]. `earlier` describes one array of `operands`, and `later` is the other.
    pub unsafe fn new(
        env: *mut JNIEnv,
        operands: jobject,
        (earlier, later): (Description, jobject),
        item_bytes: usize,
    ) -> Result<JavaFunction, Throw> {
        let later = Description {
            base: later,
            ..earlier
        };
        // SAFETY: by this function's contract.
        let (earlier, later) = unsafe { (Buffer::new(env, earlier)?, Buffer::new(env, later)?) };
        Ok(JavaFunction {
            operands,
            _global: None,
            earlier,
            later,
            item_bytes,
            is_for_task: false,
        })
    }

    /// The same beyond this call.
    pub fn retain(self, is_for_task: bool) -> JavaFunction {
        // SAFETY: the `env` is this thread's, and the object is still an argument.
        let global = unsafe { GlobalRef::new(current_env(), self.operands) };
        JavaFunction {
            operands: global.get(),
            _global: Some(global),
            earlier: self.earlier.retain().0,
            later: self.later.retain().0,
            is_for_task,
            ..self
        }
    }
}

impl Function for JavaFunction {
    fn item_bytes(&self) -> usize {
        self.item_bytes
    }

    fn load(&mut self, earlier: &[u8], later: &[u8]) {
        self.earlier.write(0, earlier);
        self.later.write(0, later);
    }

    fn apply(&mut self, result: &mut [u8]) -> Result<(), Error> {
        let items = (result.len() / self.item_bytes) as i32;
        // SAFETY: the object is an argument or is retained.
        if let Err(text) = unsafe { Upcalls::get().apply(self.operands, items) } {
            if self.is_for_task {
                let env = current_env();
                // SAFETY: the `env` is this thread's.
                unsafe { ((**env).v1_1.ExceptionClear)(env) };
            }
            return Err(Fault::Callback(text).into());
        }
        self.later.read(0, result);
        Ok(())
    }
}
