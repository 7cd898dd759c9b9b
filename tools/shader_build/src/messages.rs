//! Picks what a user needs to see out of Bazel's messages.

use std::process::ExitStatus;

const CHATTER: [&str; 9] = [
    "INFO: ",
    "Analyzing: ",
    "Computing main repo mapping",
    "Loading: ",
    "Starting local Bazel server",
    "Use --sandbox_debug",
    "Use --verbose_failures",
    "ERROR: Build did NOT complete",
    "WARNING: Build option",
];

const BAZELS_OWN: [&str; 4] = ["INFO: ", "WARNING: ", "DEBUG: ", "ERROR: "];

/// From a command that failed.
pub(crate) fn errors(messages: &str, status: ExitStatus) -> String {
    let lines = messages.lines().filter(|line| !CHATTER.iter().any(|start| line.starts_with(start)));
    let text = lines.collect::<Vec<_>>().join("\n");
    if text.trim().is_empty() { format!("Bazel failed, with {status}") } else { text.trim().to_owned() }
}

/// What the compilers printed in a build that succeeded.
pub(crate) fn warnings(messages: &str) -> Vec<&str> {
    let mut in_action = false;
    let printed_by_action = |line: &&str| {
        let is_own = BAZELS_OWN.iter().any(|start| line.starts_with(start));
        if is_own {
            in_action = line.starts_with("INFO: From ");
        }
        in_action && !is_own
    };
    messages.lines().filter(printed_by_action).collect()
}

/// The files in lines such as `ERROR: /home/me/BUILD:3:14: syntax error`.
pub(crate) fn blamed_files(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter_map(|line| {
        let place = line.strip_prefix("ERROR: ")?.split_once(": ")?.0;
        let (rest, column) = place.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        [line, column].iter().all(|number| number.parse::<u32>().is_ok()).then_some(file)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_what_actions_print() {
        let messages =
            "Starting\nWARNING: a flag\nINFO: From Compiling sky:\nwarning: unused\n --> sky.rs\nINFO: Done\nbye";
        assert_eq!(warnings(messages), ["warning: unused", " --> sky.rs"]);
    }

    #[test]
    fn only_a_place_blames_a_file() {
        let messages = "ERROR: /my dir/BUILD:3:14: syntax error: no\nERROR: //a:b:c: no\nERROR: no such package: x";
        assert_eq!(blamed_files(messages).collect::<Vec<_>>(), ["/my dir/BUILD"]);
    }
}
