//! The calls of Windows.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::process::{self, Command, ExitStatus};
use std::sync::LazyLock;
use std::{io, iter};

pub use libloading::os::windows::Library;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Console::{CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::SystemInformation::{
    ComputerNameDnsHostname, GetComputerNameExW, GlobalMemoryStatusEx, MEMORYSTATUSEX,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThreadId, GetProcessTimes, TerminateProcess,
};

/// The clock that `System.nanoTime` reads.
#[inline]
pub fn monotonic_nanos() -> u64 {
    static TICKS_PER_SECOND: LazyLock<u64> = LazyLock::new(|| read(QueryPerformanceFrequency));
    let (ticks, rate) = (read(QueryPerformanceCounter), *TICKS_PER_SECOND);
    ticks / rate * 1_000_000_000 + ticks % rate * 1_000_000_000 / rate
}

#[inline]
fn read(query: unsafe extern "system" fn(*mut i64) -> i32) -> u64 {
    let mut value = 0;
    // SAFETY: both queries write one number, and cannot fail since Windows XP.
    unsafe { query(&mut value) };
    value as u64
}

pub fn own_cpu_nanos() -> u64 {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the four pointers are valid out-parameters.
    unsafe {
        let process = GetCurrentProcess();
        GetProcessTimes(process, &mut start, &mut end, &mut kernel, &mut user)
    };
    let ticks = |it: FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
    100 * (ticks(kernel) + ticks(user))
}

#[inline(always)]
pub fn current_thread() -> usize {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { GetCurrentThreadId() as usize }
}

/// The total and the available bytes.
pub fn memory() -> Option<(usize, usize)> {
    let mut status = MEMORYSTATUSEX {
        dwLength: size_of::<MEMORYSTATUSEX>() as u32,
        ..Default::default()
    };
    // SAFETY: the structure states its own length.
    let is_read = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    is_read.then_some((status.ullTotalPhys as usize, status.ullAvailPhys as usize))
}

pub fn host_name() -> String {
    let mut name = [0; 256];
    let mut length = name.len() as u32;
    // SAFETY: the call writes at most `length` characters.
    match unsafe { GetComputerNameExW(ComputerNameDnsHostname, name.as_mut_ptr(), &mut length) } {
        0 => "localhost".into(),
        _ => String::from_utf16_lossy(&name[..length as usize]),
    }
}

pub fn jvm() -> Option<Library> {
    Library::open_already_loaded("jvm.dll").ok()
}

pub fn duplicate(stream: impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Ends the process without running any further exit hook or destructor.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it takes no pointers.
    unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    process::abort()
}

/// Takes Ctrl-C from the JVM, since the latest handler is asked first.
pub fn die_on_termination() {
    extern "system" fn handle(event: u32) -> i32 {
        match event {
            // The JVM's own status for it.
            CTRL_C_EVENT => exit_now(130),
            _ => 0,
        }
    }
    // SAFETY: the JVM keeps this library loaded.
    unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
}

/// Windows keeps them anyway.
pub fn keep_statuses() {}

/// Runs `java` to its end. Every word is quoted, since `java.exe` takes a bare `*` or `?` for a
/// pattern of file names.
pub fn run(java: Command) -> io::Result<ExitStatus> {
    let mut quoted = Command::new(java.get_program());
    for word in java.get_args() {
        quoted.raw_arg(quote(word));
    }
    for (name, value) in java.get_envs() {
        match value {
            Some(value) => quoted.env(name, value),
            None => quoted.env_remove(name),
        };
    }
    if let Some(folder) = java.get_current_dir() {
        quoted.current_dir(folder);
    }
    quoted.status()
}

/// A backslash is special only in a row that ends at a quotation mark.
fn quote(word: &OsStr) -> OsString {
    const MARK: u16 = b'"' as u16;
    const BACKSLASH: u16 = b'\\' as u16;
    let (mut quoted, mut row) = (vec![MARK], 0);
    for unit in word.encode_wide() {
        if unit == MARK {
            quoted.extend(iter::repeat_n(BACKSLASH, row + 1));
        }
        row = if unit == BACKSLASH { row + 1 } else { 0 };
        quoted.push(unit);
    }
    quoted.extend(iter::repeat_n(BACKSLASH, row).chain([MARK]));
    OsString::from_wide(&quoted)
}

pub fn killing_signal(_: ExitStatus) -> Option<i32> {
    None
}
