//! A failed call, with its arguments, its errno and what to do about it.

use std::{fmt, io};

#[derive(Clone, Debug)]
pub struct Error {
    call: String,
    errno: i32,
    hint: String,
    at_limit: bool,
}

impl Error {
    pub(crate) fn new(call: String, errno: i32, hint: impl Into<String>) -> Error {
        Error {
            call,
            errno,
            hint: hint.into(),
            at_limit: false,
        }
    }

    pub(super) fn at_limit(call: String, errno: i32, remedy: String) -> Error {
        Error {
            at_limit: true,
            ..Error::new(call, errno, remedy)
        }
    }

    /// The failure of a call that names an existing segment.
    pub(super) fn on_segment(call: String, errno: i32) -> Error {
        let hint = match errno {
            libc::EINVAL | libc::EIDRM => "no segment has this id; `ipcs -m` lists them",
            libc::EACCES => "the segment's mode does not allow this user that access",
            libc::EPERM => "only the segment's owner or creator may do this",
            libc::ENOMEM => "the address space is full; see `ulimit -v` and vm.max_map_count",
            _ => "",
        };
        Error::new(call, errno, hint)
    }

    pub fn errno(&self) -> i32 {
        self.errno
    }

    /// Whether a kernel setting refused a new segment, so that a smaller one may succeed.
    pub fn is_limit(&self) -> bool {
        self.at_limit
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.errno {
            libc::EACCES => "EACCES",
            libc::EEXIST => "EEXIST",
            libc::EIDRM => "EIDRM",
            libc::EINVAL => "EINVAL",
            libc::ENFILE => "ENFILE",
            libc::ENOENT => "ENOENT",
            libc::ENOMEM => "ENOMEM",
            libc::ENOSPC => "ENOSPC",
            libc::ENOSYS => "ENOSYS",
            libc::EPERM => "EPERM",
            _ => "an error",
        };
        write!(
            f,
            "{} failed with {name} (errno {}): ",
            self.call, self.errno
        )?;
        match self.hint.as_str() {
            "" => io::Error::from_raw_os_error(self.errno).fmt(f),
            hint => f.write_str(hint),
        }
    }
}

impl std::error::Error for Error {}

pub(super) fn last_errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or(0)
}
