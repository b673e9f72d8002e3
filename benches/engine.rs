//! The engine alone, between two processes, beside Open MPI in alternating rounds.
//!
//! Run it with `cargo bench` on an idle machine that has Open MPI's `mpicc` and `mpirun`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::env;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use common::Bytes;
use sysvdev::datatype::Element;
use sysvdev::endpoint::{Capacity, Endpoint, Message, NativeThread, Pattern, Settings};
use sysvdev::job::Board;
use sysvdev::sysv::SegmentId;

const SIZES: [usize; 5] = [8, 1 << 10, 64 << 10, 1 << 20, 16 << 20];
const ROUNDS: usize = 5;
const BATCHES: usize = 7;
const BATCH: Duration = Duration::from_millis(10);
const BOARD: &str = "SYSVDEV_BENCH_BOARD";

struct Player {
    endpoint: Endpoint,
    rank: usize,
}

impl Player {
    fn send(&self, payload: &[u8]) {
        let message = Message::of_bytes(1 - self.rank, 0, 0, payload.len());
        (self
            .endpoint
            .enter(&NativeThread)
            .and_then(|mut it| it.send(&message, payload)))
        .unwrap();
    }

    fn receive(&self, buffer: &mut Bytes, bytes: usize) {
        let pattern = Pattern {
            source: Some(1 - self.rank),
            tag: Some(0),
            ..Pattern::default()
        };
        let capacity = Capacity {
            element: Element::Byte,
            bytes,
        };
        let mut guard = self.endpoint.enter(&NativeThread).unwrap();
        guard
            .receive(&pattern, capacity, buffer, false, |_, _| ())
            .unwrap();
    }

    /// Rank 0's time for some round trips, on both ranks.
    fn batch(&self, payload: &[u8], buffer: &mut Bytes, trips: u32) -> Duration {
        let start = Instant::now();
        for _ in 0..trips {
            if self.rank == 0 {
                self.send(payload);
            }
            self.receive(buffer, payload.len());
            if self.rank == 1 {
                self.send(payload);
            }
        }
        let mut nanos = (start.elapsed().as_nanos() as u64).to_ne_bytes();
        if self.rank == 0 {
            self.send(&nanos);
        } else {
            let mut theirs = Bytes::new(8);
            self.receive(&mut theirs, 8);
            nanos.copy_from_slice(&theirs.0.lock().unwrap());
        }
        Duration::from_nanos(u64::from_ne_bytes(nanos))
    }

    /// The one-way time in microseconds.
    fn measure(&self, bytes: usize) -> f64 {
        let payload = Vec::from_iter((0..bytes).map(|n| (n % 251) as u8));
        let mut buffer = Bytes::new(bytes);
        let mut trips = 1;
        self.batch(&payload, &mut buffer, 3);
        while self.batch(&payload, &mut buffer, trips) < BATCH {
            trips *= 2;
        }
        let times = (0..BATCHES).map(|_| self.batch(&payload, &mut buffer, trips).as_secs_f64());
        let time = median(times.collect());
        assert!(
            *buffer.0.lock().unwrap() == payload,
            "wrong data at {bytes} bytes"
        );
        time * 1e6 / f64::from(2 * trips)
    }
}

fn play(board: Arc<Board>, rank: usize) -> Vec<f64> {
    let (endpoint, _) = common::open(
        board,
        rank,
        usize::MAX,
        Settings::new(None, 128 << 10, 2, 2),
    );
    let player = Player { endpoint, rank };
    let times = SIZES.map(|bytes| player.measure(bytes));
    player
        .endpoint
        .enter(&NativeThread)
        .unwrap()
        .finalize()
        .unwrap();
    times.to_vec()
}

fn ours() -> Vec<f64> {
    let board = Board::create(2).unwrap();
    let mut partner = Command::new(env::current_exe().unwrap());
    let mut partner = partner.env(BOARD, board.id().to_string()).spawn().unwrap();
    let times = play(board, 0);
    assert!(partner.wait().unwrap().success());
    times
}

fn output(command: &mut Command) -> String {
    let output =
        (command.output()).unwrap_or_else(|error| panic!("{command:?}: {error}; install Open MPI"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn open_mpi(program: &str) -> Vec<f64> {
    let mut mpirun = Command::new("mpirun.openmpi");
    mpirun.args("--allow-run-as-root -np 2 --mca pml ob1 --mca btl self,vader".split(' '));
    let report = output(
        mpirun
            .arg(program)
            .args(SIZES.map(|bytes| format!("pingpong/{bytes}"))),
    );
    Vec::from_iter(
        report
            .lines()
            .map(|line| line.split(' ').next_back().unwrap().parse().unwrap()),
    )
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    if let Ok(id) = env::var(BOARD) {
        play(Board::attach(SegmentId(id.parse().unwrap())).unwrap(), 1);
        return;
    }
    let source = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/java/bench/src/main/c/workloads.c"
    );
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/workloads");
    output(Command::new("mpicc.openmpi").args(["-O2", source, "-o", program]));
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| [ours(), open_mpi(program)]));
    println!(
        "{:>10} {:>12} {:>12} {:>6}",
        "bytes", "engine µs", "Open MPI µs", "ratio"
    );
    for (row, bytes) in SIZES.iter().enumerate() {
        let [ours, theirs] =
            [0, 1].map(|side| median(rounds.iter().map(|it| it[side][row]).collect()));
        println!(
            "{bytes:>10} {ours:>12.3} {theirs:>12.3} {:>6.2}",
            ours / theirs
        );
    }
}
