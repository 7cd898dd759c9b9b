//! A two-level treemap as one HTML page without scripts.

use super::html::{self, escape};

pub struct Group {
    pub name: String,
    /// Names and sizes, largest first.
    pub items: Vec<(String, usize)>,
}

impl Group {
    pub fn total(&self) -> usize {
        self.items.iter().map(|item| item.1).sum()
    }
}

/// Left, top, width and height.
type Rectangle = [f64; 4];

/// The map is this many times as wide as it is high.
const ASPECT: f64 = 1.8;

/// Halves the sizes by weight and the rectangle across its longer side, which keeps tiles squarish.
fn tile(sizes: &[usize], [left, top, width, height]: Rectangle) -> Vec<Rectangle> {
    if sizes.len() < 2 {
        return sizes.iter().map(|_| [left, top, width, height]).collect();
    }
    let total: usize = sizes.iter().sum();
    let (mut count, mut first) = (1, sizes[0]);
    while count + 1 < sizes.len() && 2 * first + sizes[count] < total {
        first += sizes[count];
        count += 1;
    }
    let share = first as f64 / total as f64;
    let halves = match width >= height {
        true => [[left, top, width * share, height], [left + width * share, top, width * (1.0 - share), height]],
        false => [[left, top, width, height * share], [left, top + height * share, width, height * (1.0 - share)]],
    };
    [tile(&sizes[..count], halves[0]), tile(&sizes[count..], halves[1])].concat()
}

/// A tile has little room, and its tooltip has the whole path.
fn last_segment(path: &str) -> &str {
    let plain = super::without_generic_arguments(path);
    plain.rsplit("::").next().unwrap_or(plain)
}

pub fn page(title: &str, groups: &[Group]) -> String {
    let (mut legend, mut tiles) = (String::new(), String::new());
    let totals: Vec<_> = groups.iter().map(Group::total).collect();
    for (number, (group, area)) in groups.iter().zip(tile(&totals, [0.0, 0.0, 100.0 * ASPECT, 100.0])).enumerate() {
        let colour = format!("background:hsl({} 60% 78%)", (210 + 137 * number) % 360);
        legend += &format!("<span style=\"{colour}\">{}: {} bytes</span>\n", escape(&group.name), group.total());
        let sizes: Vec<_> = group.items.iter().map(|item| item.1).collect();
        for ((name, bytes), [left, top, width, height]) in group.items.iter().zip(tile(&sizes, area)) {
            let (label, name, left, width) = (escape(last_segment(name)), escape(name), left / ASPECT, width / ASPECT);
            tiles += &format!(
                "<div style=\"left:{left:.3}%;top:{top:.3}%;width:{width:.3}%;height:{height:.3}%;{colour}\" \
                 title=\"{name}: {bytes} bytes\"><b>{bytes}</b> {label}</div>\n"
            );
        }
    }
    let style = format!(
        "span{{color:#000;padding:.2em .5em;white-space:nowrap;line-height:2}}\
         main{{position:relative;aspect-ratio:{ASPECT}}}\
         div{{position:absolute;box-sizing:border-box;border:1px solid #fff;color:#000;font-size:11px;\
         overflow:hidden;overflow-wrap:anywhere}}"
    );
    html::page(title, &style, &format!("<p>{legend}</p>\n<main>\n{tiles}</main>\n"))
}
