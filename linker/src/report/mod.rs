//! The subcommands that answer questions about objects.

pub mod html;
mod inspect;
mod size;
mod treemap;
mod why;

pub use inspect::Inspect;
pub use size::Size;
pub use why::Why;

fn without_generic_arguments(path: &str) -> &str {
    path.rsplit_once("::<").filter(|_| path.ends_with('>')).map_or(path, |(plain, _)| plain)
}

/// Names on the left and numbers on the right, aligned, in Markdown.
pub fn table(headings: &[&str], rows: impl Iterator<Item = (String, Vec<usize>)>) -> String {
    /// One very long name should not push every number off the screen.
    const MAX_PADDED: usize = 80;
    let cells = |(name, numbers): (String, Vec<usize>)| {
        [name].into_iter().chain(numbers.iter().map(usize::to_string)).collect()
    };
    let mut rows: Vec<Vec<String>> =
        [headings.iter().map(|&heading| heading.into()).collect()].into_iter().chain(rows.map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_PADDED);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let rule = |(column, width): (usize, &usize)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" };
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let line = |row: &Vec<String>| {
        let numbers = row.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |"));
        format!("| {:<1$} |{2}\n", row[0], widths[0], numbers.collect::<String>())
    };
    rows.iter().map(line).collect()
}
