//! The calls of macOS, and of Linux where it stands in for it.

use std::ffi::CStr;
use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::{io, mem};

pub use libloading::os::unix::Library;

/// The clock that `System.nanoTime` reads.
#[inline]
pub fn monotonic_nanos() -> u64 {
    #[cfg(target_os = "macos")]
    return nanos(libc::CLOCK_UPTIME_RAW);
    #[cfg(not(target_os = "macos"))]
    return nanos(libc::CLOCK_MONOTONIC);
}

pub fn own_cpu_nanos() -> u64 {
    nanos(libc::CLOCK_PROCESS_CPUTIME_ID)
}

#[inline]
fn nanos(clock: libc::clockid_t) -> u64 {
    // SAFETY: zeros are a valid time, and the call writes one.
    let time = unsafe {
        let mut time = mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[inline(always)]
pub fn current_thread() -> usize {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::pthread_self() as usize }
}

/// The total and the available bytes.
pub fn memory() -> Option<(usize, usize)> {
    // SAFETY: sysconf takes no pointers.
    let number = |name| usize::try_from(unsafe { libc::sysconf(name) }).ok();
    let total = number(libc::_SC_PHYS_PAGES)? * number(libc::_SC_PAGESIZE)?;
    Some((total, total / 100 * available_percent().unwrap_or(100)))
}

#[cfg(target_os = "macos")]
fn available_percent() -> Option<usize> {
    let (mut percent, mut bytes) = (0u32, size_of::<u32>());
    let (name, out) = (c"kern.memorystatus_level", (&raw mut percent).cast());
    // SAFETY: the call writes at most `bytes` to `out`, and is given no new value.
    let code = unsafe { libc::sysctlbyname(name.as_ptr(), out, &mut bytes, 0 as _, 0) };
    (code == 0).then_some(percent.min(100) as usize)
}

#[cfg(not(target_os = "macos"))]
fn available_percent() -> Option<usize> {
    None
}

pub fn host_name() -> String {
    let mut name = [0u8; 257];
    // SAFETY: the call writes no more than it is told, which spares the last zero.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The `java` command makes the JVM's symbols global.
pub fn jvm() -> Option<Library> {
    Some(Library::this())
}

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Ends the process without running any further exit hook or destructor.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it takes no pointers.
    unsafe { libc::_exit(status) }
}

/// Takes Ctrl-C and its like from the JVM. An ignored signal stays ignored.
pub fn die_on_termination() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: neither action runs code of ours.
        unsafe {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// A parent that ignores SIGCHLD passes that on, and the kernel would then discard every status.
pub fn keep_statuses() {
    // SAFETY: the default action runs no code of ours.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Runs `java` to its end.
pub fn run(mut java: Command) -> io::Result<ExitStatus> {
    java.status()
}

pub fn killing_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}
