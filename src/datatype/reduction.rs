//! The names of the built-in operations.

use crate::protocol::{coded_enum, reduction};

coded_enum! {
    /// How a reduction combines two elements.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Reduction {
        Max = reduction::MAX,
        Min = reduction::MIN,
        Sum = reduction::SUM,
        Prod = reduction::PROD,
        Land = reduction::LAND,
        Band = reduction::BAND,
        Lor = reduction::LOR,
        Bor = reduction::BOR,
        Lxor = reduction::LXOR,
        Bxor = reduction::BXOR,
        MaxLoc = reduction::MAXLOC,
        MinLoc = reduction::MINLOC,
    }
}
