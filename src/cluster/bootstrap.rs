//! The start of a cluster job, before `main`: each rank learns which others share its host.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use uuid::Uuid;

use crate::job::Board;
use crate::os::host::{NAME_BYTES, host_name, ipc_domain};
use crate::sysv::SegmentId;
use crate::transport::{Error, Library};

pub(super) struct Placement {
    /// Each rank has a board from its own launcher. That of a host's first rank serves them all.
    pub board: Arc<Board>,
    /// Each rank's host, named by its lowest rank.
    pub hosts: Vec<usize>,
}

/// Starts the MPI library, finds the ranks that can share segments with this one, and moves this
/// rank's launcher from the board `own` to the host's.
pub(super) fn bootstrap(
    shim: &Path,
    own: &Board,
    rank: usize,
) -> Result<(Library, Placement), Error> {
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
    let key = Uuid::new_v5(&Uuid::nil(), ipc_domain().map_err(unknown)?.as_bytes());
    let keys = library.allgather(key.into_bytes())?;
    let first_of = |key| keys.iter().position(|it| it == key).unwrap_or(rank);
    let hosts: Vec<usize> = keys.iter().map(first_of).collect();
    let boards = library.allgather(own.id().0.to_le_bytes())?;
    let board = Board::attach(SegmentId(i32::from_le_bytes(boards[hosts[rank]])))?;
    let mut own_name = [0; NAME_BYTES];
    iter::zip(&mut own_name, host_name().bytes()).for_each(|(to, byte)| *to = byte);
    let names = library.allgather(own_name)?;
    if hosts[rank] == rank {
        let text = |name: &[_; _]| String::from_utf8_lossy(name).replace('\0', "");
        board.name_hosts(names.iter().map(text));
    }
    board.place(hosts.clone());
    own.move_to(&board);
    Ok((library, Placement { board, hosts }))
}
