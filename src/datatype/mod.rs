//! Element types, the layouts of derived datatypes, and copies.

mod block_table;
pub mod copy;
mod element;
mod layout;
mod packing;
mod reduction;

pub use block_table::BlockTable;
pub use element::Element;
pub use layout::{Direction, Layout, Series};
pub use packing::{Packing, STEP_BYTES, Step, relay};
pub use reduction::Reduction;
