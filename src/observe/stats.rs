//! The tables of `--stats`.

use std::iter::once;

use super::batch::Batch;

/// Each rank's time, then the bytes between ranks. A rank that left no record shows dashes.
pub fn table(batches: impl Iterator<Item = Batch>, ranks: usize) -> String {
    let mut totals: Vec<Option<Batch>> = (0..ranks).map(|_| None).collect();
    for batch in batches.filter(|batch| batch.rank < ranks) {
        let total = totals[batch.rank].get_or_insert_default();
        total.elapsed += batch.elapsed;
        total.waiting += batch.waiting;
        total.calls += batch.calls;
        total.messages += batch.messages;
        total.bytes.resize(ranks, 0);
        for (sum, bytes) in total.bytes.iter_mut().zip(batch.bytes) {
            *sum += bytes;
        }
    }
    let headings = [
        "computing (s)",
        "waiting (s)",
        "waiting",
        "calls",
        "messages sent",
    ];
    let times = grid(
        "rank",
        headings.map(String::from).into(),
        &totals,
        |total| {
            let waiting = total.waiting.min(total.elapsed);
            let seconds = |nanos: u64| format!("{:.3}", nanos as f64 / 1e9);
            vec![
                seconds(total.elapsed - waiting),
                seconds(waiting),
                format!(
                    "{:.0}%",
                    waiting as f64 * 100.0 / total.elapsed.max(1) as f64
                ),
                total.calls.to_string(),
                total.messages.to_string(),
            ]
        },
    );
    let destinations = (0..ranks).map(|rank| format!("to {rank}")).collect();
    let bytes = grid("from", destinations, &totals, |total| {
        total.bytes.iter().map(u64::to_string).collect()
    });
    format!("Time from MPI.Init to MPI.Finalize\n{times}\n\nBytes sent\n{bytes}")
}

/// A row per rank, in right-aligned columns.
fn grid(
    corner: &str,
    headings: Vec<String>,
    totals: &[Option<Batch>],
    cells: impl Fn(&Batch) -> Vec<String>,
) -> String {
    let dashes = vec!["-".to_owned(); headings.len()];
    let row = |label: String, cells: Vec<String>| once(label).chain(cells).collect::<Vec<_>>();
    let body = (totals.iter().enumerate()).map(|(rank, total)| {
        row(
            rank.to_string(),
            total.as_ref().map_or(dashes.clone(), &cells),
        )
    });
    let rows: Vec<_> = once(row(corner.to_owned(), headings)).chain(body).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=dashes.len()).map(widest).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        let cells: Vec<_> = cells.map(|(it, width)| format!("{it:>width$}")).collect();
        cells.join("  ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
