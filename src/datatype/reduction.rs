//! The names of the built-in operations.

/// In the order of Java's `sysvdev.engine.Reduction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Max,
    Min,
    Sum,
    Prod,
    Land,
    Band,
    Lor,
    Bor,
    Lxor,
    Bxor,
    MaxLoc,
    MinLoc,
}

impl Reduction {
    pub fn from_code(code: u8) -> Option<Reduction> {
        use Reduction::*;
        const ALL: &[Reduction] = &[
            Max, Min, Sum, Prod, Land, Band, Lor, Bor, Lxor, Bxor, MaxLoc, MinLoc,
        ];
        ALL.get(usize::from(code)).copied()
    }
}
