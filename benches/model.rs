//! Prints what the collectives would cost on many cores, by a model. It times nothing.

#[path = "../tests/collectives/simulation.rs"]
mod simulation;

use simulation::{Machine, simulate};
use sysvdev::endpoint::Call;

fn main() {
    println!(
        "| Call | Ranks | Longest chain, µs | flat | Busiest rank, µs | flat | Its messages | flat |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let calls = [
        (Call::Barrier, 0),
        (Call::Bcast, 8),
        (Call::Allreduce, 8),
        (Call::Allreduce, 8192),
    ];
    for (call, bytes) in calls {
        for ranks in [64, 256, 1024] {
            let [tree, flat] =
                [false, true].map(|it| simulate(Machine::server(ranks, it), call, bytes));
            println!(
                "| {call:?}, {bytes} bytes | {ranks} | {:.1} | {:.1} | {:.1} | {:.1} | {} | {} |",
                tree.chain_micros,
                flat.chain_micros,
                tree.busiest_micros,
                flat.busiest_micros,
                tree.most_messages,
                flat.most_messages,
            );
        }
    }
}
