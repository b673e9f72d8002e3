//! How ranks started by hand find their board, with no key that a kill could leave behind.

mod origin;
mod search;

pub use search::discover;
