//! The native methods that the portable back end can only refuse.
//!
//! Each leaves out the parameters that it does not use, as the C calling conventions allow.

use jni::EnvUnowned;
use jni::objects::JLongArray;
use jni::sys::{jint, jlong};

use super::boundary::{Throw, with_env};
use crate::launch::need_of_task;
use crate::os::needs_linux;

fn refuse<T: Default>(env: EnvUnowned, call: &str) -> T {
    let class = c"java/lang/UnsupportedOperationException";
    with_env(env, |_| Err(Throw::new(class, needs_linux(call))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmget(env: EnvUnowned) -> jint {
    refuse(env, "SysV.shmget")
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmat(env: EnvUnowned) -> jlong {
    refuse(env, "SysV.shmat")
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_SysV_shmctl<'local>(env: EnvUnowned<'local>) -> JLongArray<'local> {
    refuse(env, "SysV.shmctl")
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_discover(env: EnvUnowned) -> jlong {
    let refusal = needs_linux("starting each rank by hand, and not with -Dsysvdev.np=N,");
    with_env(env, |_| Err(Throw::messaging(refusal)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_joinCluster(env: EnvUnowned) {
    with_env(env, |_| Err(Throw::messaging(needs_linux("a cluster job"))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_RankHandle_joinTask(env: EnvUnowned) -> jlong {
    with_env(env, |_| match need_of_task() {
        Some(what) => Err(Throw::messaging(needs_linux(what))),
        None => Ok(-1),
    })
}
