//! Links each of `core`'s tests by itself, runs it on lavapipe, and compares the outcome with `not_passing.txt`.
//!
//! `run [PREFIX...]`, with `LINK_COMMAND` naming a file that has the command, a word to a line.

mod device;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use device::Device;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OP_ENTRY_POINT: u32 = 15;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, module] = &arguments[..]
        && flag == device::FLAG
    {
        return device::serve(module.as_ref()).map(|()| ExitCode::SUCCESS);
    }
    let listed = read_list(include_str!("not_passing.txt"))?;
    let link = fs::read_to_string(env::var("LINK_COMMAND")?)?;
    let link: Vec<_> = link.lines().collect();
    let object = link.iter().find(|word| word.ends_with(".spvo") && !word.starts_with('-'));
    let mut names = entry_points(&read_words(object.ok_or("the link has no object")?.as_ref())?);
    names.retain(|name| arguments.is_empty() || arguments.iter().any(|prefix| name.starts_with(prefix)));
    let scratch = env::var_os("TEST_TMPDIR").map_or_else(env::temp_dir, PathBuf::from);
    let module = scratch.join(format!("coretests-{}.spv", std::process::id()));

    let mut device = Device::start(&module)?;
    let (mut counts, mut surprises) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for name in names {
        eprint!("{name} ... ");
        let outcome = build(&link, &name, &module).and_then(|()| device.run(&name));
        eprintln!("{}", outcome.as_ref().map_or_else(ToString::to_string, |()| "ok".into()));
        let heading = match (outcome, listed.get(&*name)) {
            // Whether the driver is in time depends on the machine.
            (Ok(()), None | Some((_, device::NO_ANSWER))) => "pass",
            (Err(error), Some(&(reason, symptom))) if error.to_string().contains(symptom) => reason,
            (outcome, _) => {
                surprises.push(format!("{name}: {}", outcome.map_or_else(|it| it.to_string(), |()| "passes".into())));
                "differ from not_passing.txt"
            }
        };
        *counts.entry(heading).or_default() += 1;
    }
    fs::remove_file(module).ok();
    surprises.iter().for_each(|surprise| println!("{surprise}"));
    counts.iter().for_each(|(heading, count)| println!("{count:5} {heading}"));
    Ok(if surprises.is_empty() && !counts.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// For each test, its reason and a part of the message that it fails with.
fn read_list(text: &str) -> Result<BTreeMap<&str, (&str, &str)>> {
    let (mut listed, mut heading) = (BTreeMap::new(), None);
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[') {
            Some(rest) => heading = Some(rest.split_once("] ").ok_or("a heading is `[REASON] MESSAGE`")?),
            None => _ = listed.insert(line, heading.ok_or("a test comes before any heading")?),
        }
    }
    Ok(listed)
}

fn read_words(path: &Path) -> Result<Vec<u32>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn entry_points(module: &[u32]) -> Vec<String> {
    let (mut rest, mut names) = (module.get(5..).unwrap_or_default(), Vec::new());
    while let Some(&first) = rest.first()
        && let Some(instruction @ [_, ..]) = rest.split_off(..first as usize >> 16)
    {
        if first & 0xffff == OP_ENTRY_POINT {
            let bytes = instruction[3..].iter().flat_map(|word| word.to_le_bytes());
            names.push(bytes.take_while(|&byte| byte != 0).map(char::from).collect());
        }
    }
    names
}

fn build(link: &[&str], name: &str, module: &Path) -> Result<()> {
    let output =
        Command::new(link[0]).args(&link[1..]).args(["--entry-point", name, "--output"]).arg(module).output()?;
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let mut errors: Vec<_> = errors.lines().filter_map(|line| line.strip_prefix("error: ")).collect();
    errors.sort_unstable();
    errors.dedup();
    Err(format!("does not link ({}): {}", output.status, errors.join("; ")).into())
}
