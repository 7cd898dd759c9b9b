//! Sums up the panics among what a shader printed.
//!
//! A panic prints its place and message, and then each function that it leaves prints its own frames. Invocations
//! interleave, so the pieces are joined by the invocation that the validation layer names after each.

use std::collections::{BTreeMap, HashMap};

const SHOWN_PANICS: usize = 10;

// The words of the linker's `debug-printf` strategy.
const START: &str = "[Rust ";
const FRAMES: [&str; 2] = ["      in ", "      called by "];
const LAST_FRAME: &str = "      in entry point ";

// The validation layer's.
const INVOCATION: &str = "\nStage = ";
const OVERFLOW: &str = "Debug Printf message was truncated";

struct Panic<'a> {
    /// Such as `panicked at sky.rs:8:5`.
    place: &'a str,
    invocation: &'a str,
    lines: Vec<&'a str>,
}

impl Panic<'_> {
    fn is_whole(&self) -> bool {
        self.lines.last().is_some_and(|line| line.starts_with(LAST_FRAME))
    }

    /// The frames, without the entry point's inputs.
    fn route(&self) -> Vec<&str> {
        let frames = self.lines.iter().filter(|line| is_frame(line));
        frames
            .map(|line| if line.starts_with(LAST_FRAME) { line.split_once('(').map_or(*line, |it| it.0) } else { line })
            .collect()
    }

    /// Orders invocations row by row, whichever of them ran first.
    fn rank(&self) -> Vec<u64> {
        self.invocation.rsplit(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
    }
}

fn is_frame(line: &str) -> bool {
    FRAMES.iter().any(|start| line.starts_with(start))
}

fn gather(printed: &[String]) -> Vec<Panic<'_>> {
    let mut panics = Vec::new();
    let mut unfinished = HashMap::new();
    for message in printed {
        let (text, details) = message.rsplit_once(INVOCATION).unwrap_or((message, ""));
        let invocation = details.lines().next().unwrap_or_default();
        let mut lines = text.trim_matches('\n').lines().peekable();
        if let Some(place) = lines.peek().and_then(|line| line.strip_prefix(START)?.strip_suffix(']')) {
            lines.next();
            unfinished.insert(invocation, panics.len());
            let invocation = invocation.split_once(". ").map_or(invocation, |(_stage, rest)| rest.trim());
            panics.push(Panic { place, invocation, lines: Vec::new() });
        }
        if let Some(&index) = unfinished.get(invocation) {
            panics[index].lines.extend(lines);
            if panics[index].is_whole() {
                unfinished.remove(invocation);
            }
        }
    }
    panics
}

/// One paragraph for each way to a panic, with the first invocation that took it.
pub(super) fn describe(printed: &[String]) -> String {
    let overflowed = printed.iter().any(|message| message.contains(OVERFLOW));
    let panics = gather(printed);
    let any_whole = panics.iter().any(Panic::is_whole);
    let mut routes = BTreeMap::<_, Vec<_>>::new();
    for panic in panics.iter().filter(|panic| panic.is_whole() || !(overflowed && any_whole)) {
        routes.entry((panic.place, panic.route())).or_default().push(panic);
    }

    let mut report = Vec::new();
    for alike in routes.values().take(SHOWN_PANICS) {
        let Some(first) = alike.iter().min_by_key(|panic| panic.rank()) else { continue };
        report.push(match alike.len() {
            1 => format!("The shader {}:", first.place),
            count => format!("The shader {}, in {count} invocations. The first:", first.place),
        });
        report.extend(first.lines.iter().map(|line| format!("  {}", line.trim_start())));
        report.extend((!first.invocation.is_empty()).then(|| format!("  with {}", first.invocation)));
    }
    if routes.len() > SHOWN_PANICS {
        report.push(format!("It panicked in {} more places.", routes.len() - SHOWN_PANICS));
    }
    if overflowed {
        report.push("The log filled up, so later panics are missing. Run fewer invocations to see those.".to_owned());
    } else if routes.is_empty() {
        report.push("The shader did not panic.".to_owned());
    }
    report.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(x: u32, text: &str) -> String {
        format!("{text}\nStage = Compute.  Global invocation ID (x, y, z) = ({x}, 0, 0)\nCommand buffer (0x1)\n")
    }

    fn start(x: u32) -> String {
        message(x, &format!("\n[Rust panicked at a.rs:1:2]\n no {x}\n      in f at a.rs:1:2\n"))
    }

    fn end(x: u32, line: u32) -> String {
        message(x, &format!("      called by main at a.rs:{line}:1\n      in entry point main(id: {x})\n"))
    }

    #[test]
    fn interleaved_invocations_keep_their_own_frames() {
        let printed = [message(9, "hello"), start(10), start(3), start(9), end(9, 7), end(10, 7), end(3, 8)];
        let expected = "\
The shader panicked at a.rs:1:2, in 2 invocations. The first:
  no 9
  in f at a.rs:1:2
  called by main at a.rs:7:1
  in entry point main(id: 9)
  with Global invocation ID (x, y, z) = (9, 0, 0)
The shader panicked at a.rs:1:2:
  no 3
  in f at a.rs:1:2
  called by main at a.rs:8:1
  in entry point main(id: 3)
  with Global invocation ID (x, y, z) = (3, 0, 0)";
        assert_eq!(describe(&printed), expected);
    }

    #[test]
    fn a_full_log_is_no_proof_that_nothing_panicked() {
        assert_eq!(describe(&[message(0, "hello")]), "The shader did not panic.");
        assert!(describe(&[message(0, "hello"), OVERFLOW.to_owned()]).starts_with("The log filled up"));
    }
}
