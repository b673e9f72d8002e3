//! Finding the shim, the small library through which ranks call the site's MPI.

use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::launch::installation::library_folder;
use crate::launch::options::Options;

/// Also refuses what a cluster job cannot do.
pub fn find_shim(options: &Options) -> Result<PathBuf> {
    ensure!(
        !options.multicore,
        "-dev multicore is not supported in a cluster job"
    );
    let folder = library_folder()?;
    let shim = (options.shim.clone()).unwrap_or_else(|| folder.join("libsysvdev-mpi.so"));
    ensure!(
        shim.is_file(),
        "a cluster job needs the MPI shim {}; build it once with {}",
        shim.display(),
        folder.join("shim/build.sh").display()
    );
    path::absolute(shim).context("cannot tell where the shim is")
}
