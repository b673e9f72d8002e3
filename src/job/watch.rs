//! Learning from the kernel that another rank's process has ended, when no launcher tells.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, io, iter, process};

use super::{Board, ExitReason};

/// A number in a process's `stat` file. Fields are numbered as in proc(5), and this is 4 or more.
pub fn stat_field(pid: u32, field: usize) -> Option<u64> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // Field 2, the name, ends at the last bracket.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.nth(field - 3)?.parse().ok()
}

/// A process's parent, that one's parent, and so on.
pub fn ancestors(pid: u32) -> impl Iterator<Item = u32> {
    const PARENT_FIELD: usize = 4;
    let parent = |pid: &u32| stat_field(*pid, PARENT_FIELD)?.try_into().ok();
    iter::successors(parent(&pid), parent).take_while(|pid| *pid != 0)
}

/// Empty if the process has ended.
pub fn command_line(pid: u32) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let words = String::from_utf8_lossy(&bytes);
    words.split_terminator('\0').map(String::from).collect()
}

/// A descriptor that becomes readable when the process ends.
pub fn open_pidfd(pid: u32) -> io::Result<OwnedFd> {
    // SAFETY: the call takes no pointers.
    match unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) } {
        // SAFETY: the kernel has just given this descriptor to nobody else.
        fd @ 0.. => Ok(unsafe { OwnedFd::from_raw_fd(fd as i32) }),
        _ => Err(io::Error::last_os_error()),
    }
}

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
        const START_TIME_FIELD: usize = 22;
        let start_time = stat_field(pid, START_TIME_FIELD)?;
        Some(Process(start_time << 32 | u64::from(pid)))
    }

    /// `None` if the process is gone.
    fn open(self) -> io::Result<Option<OwnedFd>> {
        let fd = match open_pidfd(self.pid()) {
            Ok(fd) => fd,
            Err(error) => {
                return match error.raw_os_error() {
                    Some(libc::ESRCH | libc::ENOENT | libc::EINVAL) => Ok(None),
                    _ => Err(error),
                };
            }
        };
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
                board.end(rank, &ExitReason::Vanished);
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
                    board.end(rank, &ExitReason::Vanished);
                }
            }
        }
        Ok(())
    }
}
