//! Text in columns.

use std::iter::once;

/// The first `numbers` columns are aligned right, and the others left. One without any value is
/// left out. A control character, as in the name of a phase, shows as a space.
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
        cells.join("  ").trim_end().replace(char::is_control, " ")
    };
    Vec::from_iter(once(title.to_owned()).chain(lines().map(line))).join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cell_stays_on_its_line() {
        let rows = [["7", "a\nb\tc", "x"].map(str::to_owned).to_vec()];
        let text = super::grid("Title", &["n", "name", "at"], 1, &rows);
        assert_eq!(text, "Title\nn  name   at\n7  a b c  x");
    }
}
