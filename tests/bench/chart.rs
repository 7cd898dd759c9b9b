//! An SVG bar chart of the ratios to the reference, on a logarithmic scale, with their goals.

use support::serde_json::Value;

use crate::rows::{AGAINST_REFERENCE, Goal, ROWS};

const WIDTH: usize = 760;
const TOP: usize = 64;
const ROW_HEIGHT: usize = 26;
const TICKS: [f64; 9] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];
const MET: &str = "#2a78b5";
const MISSED: &str = "#d9822b";

fn x_of(ratio: f64) -> f64 {
    215.0 + ratio.clamp(TICKS[0], TICKS[TICKS.len() - 1]).log2() * 64.0
}

fn text(x: f64, y: usize, anchor: &str, content: &str) -> String {
    format!("<text x='{x:.0}' y='{y}' text-anchor='{anchor}'>{content}</text>\n")
}

fn rectangle(x: f64, y: usize, width: f64, height: usize, colour: &str) -> String {
    format!("<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{height}' fill='{colour}'/>\n")
}

/// `ratios` is what `--json` printed.
pub fn draw(ratios: &Value) -> String {
    let bars: Vec<_> = (ROWS.iter().filter(|row| row.sides == AGAINST_REFERENCE))
        .filter_map(|row| match row.goal {
            Goal::AtLeast(goal) | Goal::Kernels { mean: goal, .. } => {
                Some((row.name, ratios[row.name].as_f64()?, goal))
            }
            _ => None,
        })
        .collect();
    let bottom = TOP + bars.len() * ROW_HEIGHT;
    let height = bottom + 30;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' height='{height}' \
         font-family='sans-serif' font-size='13' fill='#222'>\n"
    );
    svg += &rectangle(0.0, 0, WIDTH as f64, height, "#fff");
    svg += "<text x='16' y='26' font-size='16' font-weight='bold'>rust-gpu's cost divided by ours: longer is better</text>\n";
    for (x, width, colour, name) in
        [(16.0, 12.0, MET, "met"), (80.0, 12.0, MISSED, "missed"), (166.0, 2.0, "#222", "goal")]
    {
        svg += &(rectangle(x, 38, width, 12, colour) + &text(x + width + 6.0, 49, "start", name));
    }
    for tick in TICKS {
        svg += &rectangle(x_of(tick) - 0.5, TOP, 1.0, bottom - TOP, if tick == 1.0 { "#888" } else { "#e4e4e4" });
        svg += &text(x_of(tick), bottom + 18, "middle", &format!("{tick}×"));
    }
    for (index, (name, ratio, goal)) in bars.into_iter().enumerate() {
        let (y, left, right) = (TOP + index * ROW_HEIGHT, x_of(ratio.min(1.0)), x_of(ratio.max(1.0)));
        svg += &text(140.0, y + 17, "end", name);
        svg += &rectangle(left, y + 5, right - left, 16, if ratio >= goal { MET } else { MISSED });
        svg += &rectangle(x_of(goal) - 1.0, y + 2, 2.0, 22, "#222");
        let decimals = if ratio < 10.0 { 2 } else { 1 };
        svg += &text(right.max(x_of(goal)) + 7.0, y + 17, "start", &format!("{ratio:.decimals$}×"));
    }
    svg + "</svg>"
}
