//! This process's part in a job that `mpirun` or the like has started.
//!
//! All ranks meet over the network at the start, in each `MPI.Init`, and when they exit.

use std::ops::{Deref, DerefMut};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io, iter, thread};

use uuid::Uuid;

use super::cpus::Cpus;
use super::library::Library;
use super::lookout::{self, Keepalive};
use super::network::Network;
use crate::job::{Board, Member, lock};
use crate::sysv::SegmentId;
use crate::transport::Error;

/// In place of a rank's UUID: its process is exiting.
const EXITING: Uuid = Uuid::nil();

/// The kernel's limit on a host's name.
const NAME_BYTES: usize = 64;

/// Empty while a cycle has the library, and for good after a cycle that ended badly.
type Home = Arc<Mutex<Option<(Library, Keepalive)>>>;

pub struct Cluster {
    home: Home,
    /// How many more CPUs this host's ranks have together than this one, which may be bound.
    pub further_cpus: usize,
}

impl Cluster {
    /// Starts the MPI library and finds the ranks that can share segments with this one. Each has
    /// a board from its own launcher; this gives that of the first, which serves them all.
    /// A rank that is silent for `host_timeout` counts as lost.
    pub fn join(
        shim: &Path,
        own: &Board,
        rank: usize,
        host_timeout: Option<Duration>,
    ) -> Result<(Cluster, Arc<Board>), Error> {
        let mut library = Library::start(shim)?;
        if (library.rank, library.size) != (rank, own.size()) {
            return Err(Error::Cluster(format!(
                "this is rank {rank} of {}, but the MPI library takes it for rank {} of {}; \
                 build {} with the mpicc that belongs to this launcher, and give srun the \
                 right --mpi option",
                own.size(),
                library.rank,
                library.size,
                shim.display()
            )));
        }
        let unknown = |error| Error::Cluster(format!("cannot tell which host this is: {error}"));
        let keys = library.allgather(host_key().map_err(unknown)?.into_bytes())?;
        let first_of = |key| keys.iter().position(|it| it == key).unwrap_or(rank);
        let hosts: Vec<usize> = keys.iter().map(first_of).collect();
        let boards = library.allgather(own.id().0.to_le_bytes())?;
        let board = Board::attach(SegmentId(i32::from_le_bytes(boards[hosts[rank]])))?;
        let own_cpus = Cpus::of(0);
        let all_cpus = library.allgather(own_cpus.0)?.into_iter().zip(&hosts);
        let local_cpus =
            all_cpus.filter_map(|(it, host)| (*host == hosts[rank]).then_some(Cpus(it)));
        let further_cpus = local_cpus.fold(own_cpus, Cpus::union).count() - own_cpus.count();
        let mut own_name = [0; NAME_BYTES];
        iter::zip(&mut own_name, host_name().bytes()).for_each(|(to, byte)| *to = byte);
        let names = library.allgather(own_name)?;
        if hosts[rank] == rank {
            let text = |name: &[_; _]| String::from_utf8_lossy(name).replace('\0', "");
            board.name_hosts(names.iter().map(text));
        }
        let size = hosts.len();
        let is_remote = |other: &usize| hosts[*other] != hosts[rank];
        let next = Some((rank + 1) % size).filter(is_remote);
        let is_questioned = is_remote(&((rank + size - 1) % size));
        board.place(hosts);
        own.move_to(&board);
        let lookout = Keepalive::new(board.clone(), next, host_timeout);
        let home = Arc::new(Mutex::new(Some((library, lookout))));
        if is_questioned {
            keep_answering(home.clone());
        }
        Ok((Cluster { home, further_cpus }, board))
    }

    /// Waits until every rank is in `MPI.Init`, and tells `member` the UUIDs of the remote ones.
    pub fn introduce(&self, member: &Member) -> Result<(), Error> {
        let mut home = lock(&self.home);
        let (library, lookout) = home.as_mut().ok_or_else(in_use)?;
        lookout.await_all(library)?;
        let uuids = library.allgather(member.uuid().into_bytes())?;
        let uuids: Vec<Uuid> = uuids.into_iter().map(Uuid::from_bytes).collect();
        if let Some(lost) = uuids.iter().position(|uuid| *uuid == EXITING) {
            let (rank, why) = (member.rank(), "exited without calling MPI.Init".into());
            return Err(crate::job::Error::Lost { rank, lost, why }.into());
        }
        member.hear_init(&uuids);
        Ok(())
    }

    /// The way to the other hosts for `member`'s cycle; None if there are none.
    pub fn network(&self, member: &Arc<Member>) -> Result<Option<Network>, Error> {
        if member.hosts().is_none() {
            return Ok(None);
        }
        let loan = Loan {
            held: Some(lock(&self.home).take().ok_or_else(in_use)?),
            home: self.home.clone(),
            is_drained: false,
        };
        Ok(Some(Network::new(loan, member.clone())))
    }

    /// Waits until every rank is exiting, and finalizes the MPI library. A process that exits
    /// without this fails the job.
    pub fn leave(&self, status: i32) -> Result<(), Error> {
        let (mut library, mut lookout) = lock(&self.home).take().ok_or_else(in_use)?;
        let exiting = EXITING.into_bytes();
        loop {
            lookout.await_all(&mut library)?;
            if library.allgather(exiting)?.iter().all(|it| *it == exiting) {
                library.finalize(status);
                return Ok(());
            }
        }
    }
}

/// Answers for this rank while its program works outside a cycle. A failure of the library ends
/// that, and shows again at the next meeting.
fn keep_answering(home: Home) {
    let look = move || match lock(&home).as_mut() {
        Some((library, lookout)) if lookout.is_on_duty => lookout.answer(library),
        _ => Ok(()),
    };
    thread::spawn(move || {
        while look().is_ok() {
            thread::sleep(lookout::INTERVAL);
        }
    });
}

fn in_use() -> Error {
    Error::Cluster("an earlier MPI.Init has had no successful MPI.Finalize".into())
}

/// The same for two processes exactly when they can attach each other's segments.
fn host_key() -> io::Result<Uuid> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
    let namespace = fs::metadata("/proc/self/ns/ipc")?.ino();
    // SAFETY: the call takes no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    let key = format!("{boot} {namespace} {user}");
    Ok(Uuid::new_v5(&Uuid::nil(), key.as_bytes()))
}

pub fn host_name() -> String {
    let name = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    name.trim().to_owned()
}

/// The library, for one cycle. It goes home only if that cycle has left nothing in it.
pub(super) struct Loan {
    held: Option<(Library, Keepalive)>,
    home: Home,
    pub is_drained: bool,
}

impl Loan {
    pub fn host_timeout(&self) -> Option<Duration> {
        self.held.as_ref()?.1.host_timeout
    }
}

impl Deref for Loan {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.held.as_ref().expect("only drop takes it").0
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut Library {
        &mut self.held.as_mut().expect("only drop takes it").0
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((library, mut lookout)) = self.held.take().filter(|_| self.is_drained) {
            lookout.is_on_duty = true;
            *lock(&self.home) = Some((library, lookout));
        }
    }
}
