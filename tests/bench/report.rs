//! The results, as Markdown tables or as JSON.

use support::serde_json::{Map, Value};

use crate::measure::median;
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
            Self::Bytes => format!("{value:.0} B"),
        }
    }
}

#[derive(Clone)]
pub struct Comparison {
    unit: Unit,
    /// The ratio's numerator and denominator, in each round.
    rounds: Vec<[f64; 2]>,
    /// What this is the mean of, if anything.
    kernels: Vec<Kernel>,
}

#[derive(Clone)]
pub struct Kernel {
    pub name: &'static str,
    /// Kernels that share this also get a mean of their own.
    pub set: &'static str,
    pub comparison: Comparison,
}

impl Comparison {
    /// Takes a value for each round, of the numerator and of the denominator.
    pub fn new(unit: Unit, [above, below]: [Vec<f64>; 2]) -> Self {
        Self { unit, rounds: above.into_iter().zip(below).map(Into::into).collect(), kernels: Vec::new() }
    }

    /// For what is measured once.
    pub fn once(unit: Unit, values: [f64; 2]) -> Self {
        Self::new(unit, values.map(|value| vec![value]))
    }

    /// The geometric mean, round by round.
    pub fn mean(kernels: Vec<Kernel>) -> Self {
        let mean = |round: usize, side: usize| {
            let sum: f64 = kernels.iter().map(|kernel| kernel.comparison.rounds[round][side].ln()).sum();
            (sum / kernels.len() as f64).exp()
        };
        let first = &kernels[0].comparison;
        let rounds = (0..first.rounds.len()).map(|round| [mean(round, 0), mean(round, 1)]).collect();
        Self { unit: first.unit, rounds, kernels }
    }

    fn medians(&self) -> [f64; 2] {
        [0, 1].map(|side| median(self.rounds.iter().map(|round| round[side])))
    }

    pub fn ratio(&self) -> f64 {
        let [above, below] = self.medians();
        above / below
    }

    pub fn kernel_ratios(&self) -> impl Iterator<Item = f64> {
        self.kernels.iter().map(|kernel| kernel.comparison.ratio())
    }

    /// Both medians, their ratio, and the lowest and highest ratio of a round.
    fn cells(&self) -> String {
        let [above, below] = self.medians().map(|value| self.unit.show(value));
        let mut ratios: Vec<_> = self.rounds.iter().map(|[above, below]| above / below).collect();
        ratios.sort_by(f64::total_cmp);
        let spread = match ratios[..] {
            [lowest, .., highest] => format!("{} to {}", show_ratio(lowest), show_ratio(highest)),
            _ => String::new(),
        };
        format!("{above:>11} | {below:>11} | {:>5} | {spread:>12}", show_ratio(self.ratio()))
    }
}

fn show_ratio(ratio: f64) -> String {
    let decimals = if ratio < 10.0 { 2 } else { 1 };
    format!("{ratio:.decimals$}")
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

pub fn line(row: &Row, comparison: &Comparison) -> String {
    let verdict = verdict(row.goal.is_met_by(comparison));
    let goal = match row.goal {
        Goal::AtLeast(goal) => format!("≥ {}, {verdict}", show_ratio(goal)),
        Goal::AtMost(goal) => format!("≤ {}, {verdict}", show_ratio(goal)),
        Goal::Kernels { mean, each } => format!("≥ {} and each ≥ {}, {verdict}", show_ratio(mean), show_ratio(each)),
        Goal::None => String::new(),
    };
    format!("| {:<24} | {} | {:>6} | {goal} |", format!("`{}`", row.name), comparison.cells(), comparison.rounds.len())
}

fn header(subject: &str, [above, below]: [&str; 2]) -> String {
    format!("| {subject:<24} | {above:>11} | {below:>11} | ratio | {:>12} |", "spread")
}

const RULE: &str = "| ------------------------ | ----------: | ----------: | ----: | -----------: |";

/// Each of a row's kernels, and the mean of each set of them.
pub fn kernel_table(row: &Row, comparison: &Comparison) -> Option<String> {
    let Goal::Kernels { each, .. } = row.goal else { return None };
    let mut lines = vec![header(&format!("`{}`", row.name), row.sides) + " goal |", format!("{RULE} ---- |")];
    for set in comparison.kernels.chunk_by(|one, next| one.set == next.set) {
        for Kernel { name, comparison, .. } in set {
            let name = format!("`{}`", name.rsplit("::").next().unwrap());
            lines.push(format!("| {name:<24} | {} | {} |", comparison.cells(), verdict(comparison.ratio() >= each)));
        }
        lines.push(format!("| {:<24} | {} | |", format!("mean, {}", set[0].set), Comparison::mean(set.into()).cells()));
    }
    Some(lines.join("\n"))
}

/// A table for each pair of sides, and then those of the kernels.
pub fn tables(results: &[(&Row, Comparison)]) -> String {
    let mut tables: Vec<([&str; 2], String)> = Vec::new();
    for (row, comparison) in results {
        let index = tables.iter().position(|(sides, _)| *sides == row.sides).unwrap_or_else(|| {
            tables.push((row.sides, format!("{} rounds | goal |\n{RULE} -----: | ---- |", header("row", row.sides))));
            tables.len() - 1
        });
        tables[index].1 += &format!("\n{}", line(row, comparison));
    }
    let kernels = results.iter().filter_map(|(row, comparison)| kernel_table(row, comparison));
    tables.into_iter().map(|(_, table)| table).chain(kernels).collect::<Vec<_>>().join("\n\n")
}

pub fn json(results: &[(&Row, Comparison)]) -> Value {
    let rounded = |comparison: &Comparison| Value::from((comparison.ratio() * 1e3).round() / 1e3);
    results.iter().map(|(row, comparison)| (row.name.to_owned(), rounded(comparison))).collect::<Map<_, _>>().into()
}
