//! Element types, the layouts of derived datatypes, and copies.

pub mod copy;
mod element;
mod layout;
mod reduction;

pub use element::Element;
pub use layout::{Direction, Layout, Series};
pub use reduction::Reduction;
