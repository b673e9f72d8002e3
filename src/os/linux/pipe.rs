//! Pipes, and descriptors that are known only by their number.

use std::io::{self, PipeReader, Write};
use std::os::fd::{BorrowedFd, OwnedFd, RawFd};

use rustix::fs::{FileType, fstat};
use rustix::io::{Errno, ioctl_fionread};
pub use rustix::pipe::PIPE_BUF;

/// A descriptor that something else owns, such as the JVM. Calls fail if it is not open.
pub struct Descriptor(pub RawFd);

impl Descriptor {
    pub fn try_clone(&self) -> io::Result<OwnedFd> {
        self.borrow()?.try_clone_to_owned()
    }

    pub(super) fn borrow(&self) -> io::Result<BorrowedFd<'_>> {
        if self.0 < 0 {
            return Err(Errno::BADF.into());
        }
        // SAFETY: it is not -1, and is lent to one system call, which fails if it is closed.
        Ok(unsafe { BorrowedFd::borrow_raw(self.0) })
    }
}

impl Write for Descriptor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(self.borrow()?, bytes)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The same for both ends of a pipe, in any process. `None` unless `fd` is a pipe.
pub fn inode(fd: RawFd) -> Option<u64> {
    let status = fstat(Descriptor(fd).borrow().ok()?).ok()?;
    (FileType::from_raw_mode(status.st_mode) == FileType::Fifo).then_some(status.st_ino)
}

pub fn unread_bytes(pipe: &PipeReader) -> usize {
    ioctl_fionread(pipe).unwrap_or(0) as usize
}
