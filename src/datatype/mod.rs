//! Element types, the layouts of derived datatypes, copies, and the built-in operations.

mod basic_type;
mod block_table;
pub mod copy;
mod element;
mod kernel;
mod layout;
mod packing;
mod reduction;
mod series;

pub use basic_type::BasicType;
pub use block_table::BlockTable;
pub use element::Element;
pub use kernel::Kernel;
pub use layout::Layout;
pub use packing::{Packing, STEP_BYTES, Step, in_whole_elements, relay};
pub use reduction::Reduction;
pub use series::{Direction, Series};
