//! The MPI library, lent to the network for one Init..Finalize cycle.

use std::ops::{Deref, DerefMut};

use super::library::Library;

/// Dropping it returns the library to its owner, but only after [`Self::mark_drained`]. Otherwise
/// packets of this cycle may be left in the library, and a later cycle would take them for its own.
pub struct LibraryLoan {
    /// None only while it is dropped.
    held: Option<(Library, GiveBack)>,
    is_drained: bool,
}

type GiveBack = Box<dyn FnOnce(Library) + Send>;

impl LibraryLoan {
    pub fn new(library: Library, give_back: impl FnOnce(Library) + Send + 'static) -> LibraryLoan {
        LibraryLoan {
            held: Some((library, Box::new(give_back))),
            is_drained: false,
        }
    }

    /// Says that every packet of the cycle has been sent and received.
    pub(super) fn mark_drained(&mut self) {
        self.is_drained = true;
    }
}

impl Deref for LibraryLoan {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.held.as_ref().expect("only drop takes it").0
    }
}

impl DerefMut for LibraryLoan {
    fn deref_mut(&mut self) -> &mut Library {
        &mut self.held.as_mut().expect("only drop takes it").0
    }
}

impl Drop for LibraryLoan {
    fn drop(&mut self) {
        if let Some((library, give_back)) = self.held.take().filter(|_| self.is_drained) {
            give_back(library);
        }
    }
}
