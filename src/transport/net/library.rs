//! The native MPI library, reached through `shim/shim.c`.

use std::collections::VecDeque;
use std::ffi::{CStr, c_int};
use std::mem::{self, ManuallyDrop};
use std::path::Path;
use std::sync::Once;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};
use std::{env, ptr};

use super::backoff::poll_interval;
use super::packet::Packet;
use crate::os::exit::exit_now;
#[cfg(not(portable))]
use crate::os::{
    fault_handlers::FaultHandlers,
    library::{self, load_global},
};
use crate::transport::error::Error;

const SHIM_VERSION: c_int = 1;
const LAUNCHER_TIME: Duration = Duration::from_secs(3);
const QUIET_TIME: Duration = Duration::from_millis(50);
const FINALIZE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
struct Shim {
    init: unsafe extern "C" fn(&mut c_int, &mut c_int, &mut c_int) -> c_int,
    finalize: unsafe extern "C" fn() -> c_int,
    allgather: unsafe extern "C" fn(*const u8, *mut u8, c_int, &mut u64) -> c_int,
    send: unsafe extern "C" fn(*const u8, c_int, c_int, &mut u64) -> c_int,
    probe: unsafe extern "C" fn(&mut c_int, &mut c_int) -> c_int,
    receive: unsafe extern "C" fn(*mut u8, c_int, &mut u64) -> c_int,
    test: unsafe extern "C" fn(&mut u64, &mut c_int) -> c_int,
    explain: unsafe extern "C" fn(c_int, *mut u8, c_int) -> c_int,
}

impl Shim {
    /// The library is global, since its plug-ins need its symbols, and is never closed.
    #[cfg(not(portable))]
    fn open(path: &Path) -> Result<Shim, Error> {
        let unusable = |error: library::Error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::Cluster(format!("cannot load the MPI shim: {cause}; build it again"))
        };
        // SAFETY: the file is our shim, and once its version is right these are its signatures.
        unsafe {
            let file = ManuallyDrop::new(load_global(path).map_err(unusable)?);
            let version = file.get::<extern "C" fn() -> c_int>("sysvdev_shim_version");
            if version.map_err(unusable)?() != SHIM_VERSION {
                let path = path.display();
                let why = format!("{path} is the shim of another release; build it again");
                return Err(Error::Cluster(why));
            }
            Ok(Shim {
                init: *file.get("sysvdev_init").map_err(unusable)?,
                finalize: *file.get("sysvdev_finalize").map_err(unusable)?,
                allgather: *file.get("sysvdev_allgather").map_err(unusable)?,
                send: *file.get("sysvdev_send").map_err(unusable)?,
                probe: *file.get("sysvdev_probe").map_err(unusable)?,
                receive: *file.get("sysvdev_receive").map_err(unusable)?,
                test: *file.get("sysvdev_test").map_err(unusable)?,
                explain: *file.get("sysvdev_explain").map_err(unusable)?,
            })
        }
    }

    /// Opens and initialises the library, and gives this process's rank and the job's size.
    #[cfg(not(portable))]
    fn start(path: &Path) -> Result<(Shim, usize, usize), Error> {
        // A JVM needs its own for null checks and safepoints; some MPI libraries replace them.
        let handlers = FaultHandlers::save();
        let shim = Shim::open(path)?;
        let (mut rank, mut size, mut is_serialized) = (0, 0, 0);
        // SAFETY: the arguments are valid out-parameters.
        let code = unsafe { (shim.init)(&mut rank, &mut size, &mut is_serialized) };
        handlers.restore();
        shim.check(code)?;
        if is_serialized == 0 {
            let why = "the MPI library lacks MPI_THREAD_SERIALIZED; use one built for threads";
            return Err(Error::Cluster(why.into()));
        }
        Ok((shim, rank as usize, size as usize))
    }

    #[cfg(portable)]
    fn start(_: &Path) -> Result<(Shim, usize, usize), Error> {
        Err(Error::Cluster(crate::os::needs_linux("a cluster job")))
    }

    #[inline]
    fn check(&self, code: c_int) -> Result<(), Error> {
        if code == 0 {
            return Ok(());
        }
        // The usual cause is a dead rank, whose launcher is about to name it and end this one.
        static FIRST_FAILURE: Once = Once::new();
        FIRST_FAILURE.call_once(|| thread::sleep(LAUNCHER_TIME));
        let mut text = [0; 1024];
        // SAFETY: the shim writes a C string of at most this length.
        unsafe { (self.explain)(code, text.as_mut_ptr(), text.len() as c_int) };
        let text = CStr::from_bytes_until_nul(&text).unwrap_or_default();
        Err(Error::Cluster(format!(
            "the MPI library failed between hosts: {}; check the other hosts and the network",
            text.to_string_lossy()
        )))
    }
}

/// A packet that the library is sending or receiving. If dropped too early, it leaks the packet.
pub(super) struct Transfer {
    request: u64,
    packet: Option<Packet>,
}

impl Drop for Transfer {
    fn drop(&mut self) {
        mem::forget(self.packet.take());
    }
}

/// The right to call the library. There is one in a process, so calls never overlap.
pub struct Library {
    shim: Shim,
    pub rank: usize,
    pub size: usize,
    /// MPI wants to be finalized by the thread that initialised it, which waits for this request.
    finalize_request: Sender<()>,
    finalized: Receiver<()>,
}

impl Library {
    pub fn start(path: &Path) -> Result<Library, Error> {
        let ((report, started), (finalize_request, end)) = (mpsc::channel(), mpsc::channel());
        let path = path.to_owned();
        let (done, finalized) = mpsc::channel();
        thread::spawn(move || {
            let outcome = Shim::start(&path);
            let shim = outcome.as_ref().map(|it| it.0).ok();
            if let (Some(shim), Ok(()), Ok(())) = (shim, report.send(outcome), end.recv()) {
                // SAFETY: `finalize` has consumed the right to make any other call.
                unsafe { (shim.finalize)() };
                let _ = done.send(());
            }
        });
        let (shim, rank, size) = started.recv().expect("the thread always reports")?;
        Ok(Library {
            shim,
            rank,
            size,
            finalize_request,
            finalized,
        })
    }

    /// Call it when all ranks are exiting, and this one with `status`.
    ///
    /// MPICH 4.0 over UCX can hang here, in a C program too: a rank that has flushed its own
    /// connections stops answering the others' flushes. The pause makes that rare, since a rank
    /// then asks before it answers. Should it still happen, the process exits without the library,
    /// and `sysvrun` tells the launcher that all is well.
    pub fn finalize(self, status: i32) {
        // MPICH talks to its launcher, Hydra or srun, through this descriptor.
        let may_hang = env::var_os("PMI_FD").is_some();
        if may_hang {
            thread::sleep(QUIET_TIME);
        }
        let _ = self.finalize_request.send(());
        if may_hang && self.finalized.recv_timeout(FINALIZE_TIME).is_err() {
            // The others must give up too before they see this one's connections close.
            thread::sleep(FINALIZE_TIME / 4);
            // Destructors must not run beside the library's thread.
            exit_now(status);
        }
        let _ = self.finalized.recv();
    }

    /// Gives every rank's value, in order.
    pub fn allgather<const N: usize>(&mut self, own: [u8; N]) -> Result<Vec<[u8; N]>, Error> {
        self.allgather_with(own, |_| Ok(()))
    }

    /// Waits for every rank, and keeps calling `meanwhile`.
    pub fn barrier(
        &mut self,
        meanwhile: impl FnMut(&mut Library) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.allgather_with([0], meanwhile).map(drop)
    }

    /// Polls `is_done`, with sleeps that grow so that a long wait uses little CPU.
    pub fn idle_until(
        &mut self,
        mut is_done: impl FnMut(&mut Library) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let began = Instant::now();
        while !is_done(self)? {
            thread::sleep(poll_interval(began.elapsed()));
        }
        Ok(())
    }

    fn allgather_with<const N: usize>(
        &mut self,
        own: [u8; N],
        mut meanwhile: impl FnMut(&mut Library) -> Result<(), Error>,
    ) -> Result<Vec<[u8; N]>, Error> {
        // The last entry is the one sent. After an error the library may still use them all.
        let mut all = ManuallyDrop::new(vec![own; self.size + 1]);
        let (start, mut request) = (all.as_mut_ptr().cast::<u8>(), 0);
        // SAFETY: there is room for each rank's N bytes, and then this rank's own.
        self.shim.check(unsafe {
            (self.shim.allgather)(start.add(self.size * N), start, N as c_int, &mut request)
        })?;
        self.idle_until(|library| meanwhile(library).and_then(|()| library.test(&mut request)))?;
        all.pop();
        Ok(ManuallyDrop::into_inner(all))
    }

    pub(super) fn send(&mut self, to: usize, packet: Packet) -> Result<Transfer, Error> {
        let (bytes, mut transfer) = Transfer::of(packet);
        // SAFETY: the transfer keeps the bytes alive and unchanged until the request is done.
        self.shim.check(unsafe {
            let length = bytes.len() as c_int;
            (self.shim.send)(bytes.cast(), length, to as c_int, &mut transfer.request)
        })?;
        Ok(transfer)
    }

    /// Starts to receive the next packet from any rank, into what `make` gives for its length.
    pub(super) fn receive(
        &mut self,
        make: impl FnOnce(usize) -> Result<Packet, Error>,
    ) -> Result<Option<(usize, Transfer)>, Error> {
        let (mut from, mut length) = (0, 0);
        // SAFETY: the arguments are valid out-parameters.
        (self.shim).check(unsafe { (self.shim.probe)(&mut from, &mut length) })?;
        let Ok(from) = usize::try_from(from) else {
            return Ok(None);
        };
        let (bytes, mut transfer) = Transfer::of(make(length as usize)?);
        // SAFETY: the transfer keeps the bytes alive and unread until the request is done.
        self.shim.check(unsafe {
            (self.shim.receive)(bytes.cast(), bytes.len() as c_int, &mut transfer.request)
        })?;
        Ok(Some((from, transfer)))
    }

    /// Gives the packet back, once, when the library is done with it.
    pub(super) fn finish(&mut self, transfer: &mut Transfer) -> Result<Option<Packet>, Error> {
        let is_done = transfer.packet.is_some() && self.test(&mut transfer.request)?;
        Ok(transfer.packet.take_if(|_| is_done))
    }

    /// Keeps packets in the order in which their transfers began.
    pub(super) fn finish_first(
        &mut self,
        queue: &mut VecDeque<Transfer>,
    ) -> Result<Option<Packet>, Error> {
        let packet = queue.front_mut().map_or(Ok(None), |it| self.finish(it))?;
        Ok(packet.inspect(|_| drop(queue.pop_front())))
    }

    fn test(&mut self, request: &mut u64) -> Result<bool, Error> {
        let mut is_done = 0;
        // SAFETY: the request is one that the library has started and not yet completed.
        (self.shim).check(unsafe { (self.shim.test)(request, &mut is_done) })?;
        Ok(is_done != 0)
    }
}

impl Transfer {
    fn of(mut packet: Packet) -> (*mut [u8], Transfer) {
        let bytes = ptr::from_mut(packet.bytes_mut());
        let packet = Some(packet);
        (bytes, Transfer { request: 0, packet })
    }
}
