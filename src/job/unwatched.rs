//! What takes the place of `watch.rs` where all ranks are threads, whose ends Java records.

use std::{io, process};

use super::board::Board;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Process(pub u64);

impl Process {
    pub fn current() -> Process {
        Process(process::id().into())
    }

    pub fn pid(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Default)]
pub(super) struct Watch;

impl Watch {
    pub fn check(&mut self, _: &Board) -> io::Result<()> {
        Ok(())
    }
}
