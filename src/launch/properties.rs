//! The system properties that tell a JVM its job and its rank.

use crate::job::Board;

/// What tells a JVM which job it belongs to. `sysvdev.engine.RankHandle` reads them.
pub fn job_properties(board: &Board) -> [String; 2] {
    [
        format!("-Dsysvdev.board={}", board.id().0),
        format!("-Dsysvdev.np={}", board.size()),
    ]
}

pub fn rank_property(rank: usize) -> String {
    format!("-Dsysvdev.rank={rank}")
}
