//! The results, as Markdown tables or as JSON.

use support::serde_json::{Map, Value};

use crate::rows::{Goal, Row};

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Megabytes,
    Bytes,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Seconds if value < 1e-3 => format!("{:.1} µs", value * 1e6),
            Self::Seconds if value < 1.0 => format!("{:.1} ms", value * 1e3),
            Self::Seconds => format!("{value:.2} s"),
            Self::Megabytes => format!("{:.1} MB", value / 1e6),
            Self::Bytes => format!("{value} B"),
        }
    }
}

pub struct Comparison {
    /// The ratio's numerator and denominator.
    pub values: [f64; 2],
    pub unit: Unit,
    pub rounds: usize,
}

impl Comparison {
    pub fn ratio(&self) -> f64 {
        self.values[0] / self.values[1]
    }

    /// Three cells: both values and their ratio.
    pub fn cells(&self) -> String {
        let [above, below] = self.values.map(|value| self.unit.show(value));
        format!("{above:>11} | {below:>11} | {:>6.2}", self.ratio())
    }
}

pub fn line(row: &Row, comparison: &Comparison) -> String {
    let verdict = if row.goal.is_met_by(comparison.ratio()) { "met" } else { "missed" };
    let goal = match row.goal {
        Goal::AtLeast(goal) => format!("≥ {goal}, {verdict}"),
        Goal::AtMost(goal) => format!("≤ {goal}, {verdict}"),
        Goal::None => String::new(),
    };
    format!("| {:<19} | {} | {goal:<14} | {:>6} |", row.name, comparison.cells(), comparison.rounds)
}

/// A table for each kind of goal.
pub fn tables(results: &[(&Row, Comparison)]) -> String {
    let mut tables =
        [("reference", "ours"), ("as shipped", "newer tools"), ("large", "small")].map(|(above, below)| {
            let header = format!("| {:<19} | {above:>11} | {below:>11} |  ratio | goal           | rounds |", "row");
            vec![
                header,
                "| ------------------- | ----------: | ----------: | -----: | -------------- | -----: |".into(),
            ]
        });
    for (row, comparison) in results {
        let table = match row.goal {
            Goal::AtLeast(_) => 0,
            Goal::None => 1,
            Goal::AtMost(_) => 2,
        };
        tables[table].push(line(row, comparison));
    }
    tables.iter().filter(|lines| lines.len() > 2).map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
}

pub fn json(results: &[(&Row, Comparison)]) -> Value {
    let rounded = |comparison: &Comparison| Value::from((comparison.ratio() * 1e3).round() / 1e3);
    results.iter().map(|(row, comparison)| (row.name.to_owned(), rounded(comparison))).collect::<Map<_, _>>().into()
}
