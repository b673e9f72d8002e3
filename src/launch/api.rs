//! The two Java APIs. Each has a jar with a package `mpi` of its own.

use anyhow::{Result, bail};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Api {
    #[default]
    Mpj,
    OpenMpi,
}

impl Api {
    pub fn named(name: &str) -> Result<Api> {
        match name {
            "mpj" => Ok(Api::Mpj),
            "openmpi" => Ok(Api::OpenMpi),
            _ => bail!("--api takes mpj or openmpi, not {name:?}"),
        }
    }

    pub fn jar(self) -> &'static str {
        match self {
            Api::Mpj => "sysvdev.jar",
            Api::OpenMpi => "sysvdev-openmpi.jar",
        }
    }

    pub fn other(self) -> Api {
        match self {
            Api::Mpj => Api::OpenMpi,
            Api::OpenMpi => Api::Mpj,
        }
    }

    /// What to tell a user whose program is written for this API.
    pub fn advice(self) -> &'static str {
        match self {
            Api::Mpj => "is written for MPJ Express's API; run it with --api mpj",
            Api::OpenMpi => "is written for Open MPI's Java API; run it with --api openmpi",
        }
    }
}
