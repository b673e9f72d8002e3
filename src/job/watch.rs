//! Learning from the kernel that another rank's process has ended, when no launcher tells.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io, process};

use super::{Board, Ending};

/// A pid, with the low bits of its start time to tell it from a later owner of that pid.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Process(pub u64);

impl Process {
    pub fn current() -> Process {
        static FIRST: LazyLock<Option<Process>> = LazyLock::new(|| Process::find(process::id()));
        // A forked child inherits the static.
        let known = FIRST.filter(|first| first.pid() == process::id());
        let found = known.or_else(|| Process::find(process::id()));
        found.unwrap_or(Process(process::id().into()))
    }

    pub fn pid(self) -> u32 {
        self.0 as u32
    }

    fn find(pid: u32) -> Option<Process> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The start time is field 22 in proc(5); field 2, the name, ends at the last bracket.
        let stat = String::from_utf8_lossy(&stat);
        let field = stat.rsplit_once(')')?.1.split_whitespace().nth(19)?;
        Some(Process(field.parse::<u64>().ok()? << 32 | u64::from(pid)))
    }

    /// `None` if the process is gone.
    fn open(self) -> io::Result<Option<OwnedFd>> {
        // SAFETY: the call takes no pointers.
        let fd = unsafe { libc::syscall(libc::SYS_pidfd_open, self.pid(), 0) };
        if fd < 0 {
            let error = io::Error::last_os_error();
            return match error.raw_os_error() {
                Some(libc::ESRCH | libc::ENOENT | libc::EINVAL) => Ok(None),
                _ => Err(error),
            };
        }
        // SAFETY: the kernel has just given this descriptor to nobody else.
        let fd = unsafe { OwnedFd::from_raw_fd(fd as i32) };
        let is_another = Process::find(self.pid()).is_some_and(|found| found != self);
        Ok((!is_another).then_some(fd))
    }
}

/// The pidfds of the ranks that have arrived, by rank.
#[derive(Default)]
pub(super) struct Watch(Vec<Option<OwnedFd>>);

impl Watch {
    /// Marks on the board every rank whose process has ended. It fails if one cannot be watched.
    pub fn check(&mut self, board: &Board) -> io::Result<()> {
        if board.is_supervised() {
            return Ok(());
        }
        let opened = self.open_arrivals(board);
        let watch = |pidfd: &Option<OwnedFd>| libc::pollfd {
            fd: pidfd.as_ref().map_or(-1, AsRawFd::as_raw_fd),
            events: libc::POLLIN,
            revents: 0,
        };
        let mut polled: Vec<_> = self.0.iter().map(watch).collect();
        // SAFETY: the pointer and the length are those of `polled`.
        unsafe { libc::poll(polled.as_mut_ptr(), polled.len() as libc::nfds_t, 0) };
        for (rank, result) in polled.iter().enumerate() {
            if result.revents & libc::POLLIN != 0 {
                board.end(rank, &Ending::Vanished);
                self.0[rank] = None;
            }
        }
        opened
    }

    fn open_arrivals(&mut self, board: &Board) -> io::Result<()> {
        self.0.resize_with(board.size(), || None);
        for (rank, (seat, pidfd)) in board.seats().iter().zip(&mut self.0).enumerate() {
            let process = Process(seat.process.load(SeqCst));
            if pidfd.is_none() && process.0 != 0 && !board.has_ended(rank) {
                *pidfd = process.open()?;
                if pidfd.is_none() {
                    board.end(rank, &Ending::Vanished);
                }
            }
        }
        Ok(())
    }
}
