//! Element types, the layouts of derived datatypes, and copies.

mod block_table;
pub mod copy;
mod element;
mod layout;
mod packing;
mod reduction;
mod series;

pub use block_table::BlockTable;
pub use element::Element;
pub use layout::Layout;
pub use packing::{Packing, STEP_BYTES, Step, relay};
pub use reduction::Reduction;
pub use series::{Direction, Series};
