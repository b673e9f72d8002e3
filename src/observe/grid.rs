//! Text in columns.

use std::iter::once;

/// The first `numbers` columns are aligned right, and the others left. One without any value is
/// left out.
pub(super) fn grid(
    title: &str,
    headings: &[impl AsRef<str>],
    numbers: usize,
    rows: &[Vec<String>],
) -> String {
    let headings: Vec<String> = headings.iter().map(|it| it.as_ref().into()).collect();
    let lines = || once(&headings).chain(rows);
    let width = |column: usize| lines().map(|row| row[column].chars().count()).max();
    let columns: Vec<(usize, usize)> = (0..headings.len())
        .filter(|column| rows.iter().any(|row| !row[*column].is_empty()))
        .map(|column| (column, width(column).unwrap_or(0)))
        .collect();
    let line = |row: &Vec<String>| {
        let cell = |&(column, width): &(usize, usize)| match column < numbers {
            true => format!("{:>width$}", row[column]),
            false => format!("{:width$}", row[column]),
        };
        let cells = Vec::from_iter(columns.iter().map(cell));
        cells.join("  ").trim_end().to_owned()
    };
    Vec::from_iter(once(title.to_owned()).chain(lines().map(line))).join("\n")
}
