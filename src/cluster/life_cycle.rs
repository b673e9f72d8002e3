//! The steps of a rank in a cluster job, from before `main` to its exit.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use uuid::Uuid;

use super::bootstrap::{Placement, bootstrap};
use super::keepalive::{self, Keepalive};
use crate::job::{self, Member, PeerInfo, RankHandle};
use crate::os::exit::{exit_now, on_exit};
use crate::os::mutex::lock;
use crate::os::stderr::print;
use crate::sysv::SegmentId;
use crate::transport::{Error, Library, LibraryLoan, Links};

/// In place of a rank's UUID: its process is exiting.
const EXITING: Uuid = Uuid::nil();

/// Empty unless a cluster's launcher has started this process.
static CLUSTER: OnceLock<Cluster> = OnceLock::new();

struct Cluster {
    rank: usize,
    placement: Placement,
    host_timeout: Option<Duration>,
    /// None while a cycle has the library, and for good after a cycle that ended badly.
    idle: Mutex<Option<(Library, Keepalive)>>,
}

/// Meets all ranks, and moves `handle` to the board of its host. A rank that is silent for
/// `host_timeout` counts as lost.
pub fn join(handle: RankHandle, shim: &Path, host_timeout: Option<Duration>) -> Result<(), Error> {
    let (own, rank) = handle.board_and_rank()?;
    let (library, placement) = bootstrap(shim, &own, rank)?;
    let (hosts, size) = (&placement.hosts, own.size());
    let is_remote = |other: &usize| hosts[*other] != hosts[rank];
    let next = Some((rank + 1) % size).filter(is_remote);
    let is_pinged = is_remote(&((rank + size - 1) % size));
    let keepalive = Keepalive::new(placement.board.clone(), next, host_timeout);
    handle.set_board(placement.board.clone())?;
    let idle = Mutex::new(Some((library, keepalive)));
    let cluster = CLUSTER.get_or_init(|| Cluster {
        rank,
        placement,
        host_timeout,
        idle,
    });
    if is_pinged {
        thread::spawn(|| cluster.keep_answering());
    }
    on_exit(leave);
    Ok(())
}

/// [`Member::exchange`], with the ranks on other hosts too if there are any.
pub fn exchange(member: &Member, inbox: SegmentId) -> Result<Vec<PeerInfo>, Error> {
    if let Some(cluster) = CLUSTER.get() {
        cluster.exchange_uuids(member)?;
    }
    Ok(member.exchange(inbox)?)
}

/// Adds the ranks on other hosts to `links`, which have the MPI library until they are dropped.
pub fn connect(links: &mut Links, member: &Arc<Member>) -> Result<(), Error> {
    let Some(cluster) = CLUSTER.get().filter(|_| member.hosts().is_some()) else {
        return Ok(());
    };
    let (library, mut keepalive) = lock(&cluster.idle).take().ok_or_else(in_use)?;
    let loan = LibraryLoan::new(library, move |library| {
        keepalive.resume();
        *lock(&cluster.idle) = Some((library, keepalive));
    });
    links.connect(member.clone(), loan, cluster.host_timeout);
    Ok(())
}

/// It runs after Java's shutdown hooks, which may still call `MPI.Finalize`.
fn leave(status: i32) {
    if let Some(cluster) = CLUSTER.get()
        && cluster.placement.board.may_exit(cluster.rank, status)
        // After any other error the launcher reports that the MPI library was not finalized.
        && let Err(error @ Error::Silent { .. }) = cluster.finalize(status)
    {
        print(&format!("sysvdev: rank {}: at exit, {error}", cluster.rank));
        // An exit hook has no other way to change the status.
        exit_now(status.max(1));
    }
}

impl Cluster {
    /// Waits until every rank is in `MPI.Init`, and tells `member` the UUIDs of the remote ones.
    fn exchange_uuids(&self, member: &Member) -> Result<(), Error> {
        let mut idle = lock(&self.idle);
        let (library, keepalive) = idle.as_mut().ok_or_else(in_use)?;
        keepalive.await_all(library)?;
        let uuids = library.allgather(member.uuid().into_bytes())?;
        let uuids: Vec<Uuid> = uuids.into_iter().map(Uuid::from_bytes).collect();
        if let Some(lost) = uuids.iter().position(|uuid| *uuid == EXITING) {
            let (rank, why) = (member.rank(), "exited without calling MPI.Init".into());
            return Err(job::Error::Lost { rank, lost, why }.into());
        }
        member.hear_init(&uuids);
        Ok(())
    }

    /// Waits until every rank is exiting, and finalizes the MPI library. A process that exits
    /// without this fails the job.
    fn finalize(&self, status: i32) -> Result<(), Error> {
        let (mut library, mut keepalive) = lock(&self.idle).take().ok_or_else(in_use)?;
        let exiting = EXITING.into_bytes();
        loop {
            keepalive.await_all(&mut library)?;
            if library.allgather(exiting)?.iter().all(|it| *it == exiting) {
                library.finalize(status);
                return Ok(());
            }
        }
    }

    /// Answers pings while the program works outside a cycle. A failure of the library ends that,
    /// and shows again in the next `MPI.Init`, or at exit.
    fn keep_answering(&self) {
        let answer = || match lock(&self.idle).as_mut() {
            Some((library, keepalive)) => keepalive.answer(library),
            None => Ok(()),
        };
        while answer().is_ok() {
            thread::sleep(keepalive::INTERVAL);
        }
    }
}

fn in_use() -> Error {
    Error::Cluster("an earlier MPI.Init has had no successful MPI.Finalize".into())
}
