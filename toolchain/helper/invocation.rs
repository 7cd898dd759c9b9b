//! The helper's command line, and the command that it wraps.

use crate::Result;
use std::process::{Command, Output};

/// An absolute name for the action's root that is the same on every machine. Paths under it may reach
/// outputs, through `env!` for one.
pub const STABLE_ROOT: &str = "/proc/self/cwd";

pub struct Invocation {
    options: Vec<(String, String)>,
    command: Vec<String>,
}

impl Invocation {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let options = arguments
            .by_ref()
            .take_while(|argument| argument != "--")
            .map(|argument| match argument.strip_prefix("--").and_then(|option| option.split_once('=')) {
                Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
                None => Err(format!("`{argument}` is not of the form --OPTION=VALUE").into()),
            })
            .collect::<Result<_>>()?;
        Ok(Self { options, command: arguments.collect() })
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |option| option.0 == name).map(|option| option.1.as_str())
    }

    pub fn optional(&self, name: &'static str) -> Option<&str> {
        self.all(name).last()
    }

    pub fn required(&self, name: &'static str) -> Result<&str> {
        self.optional(name).ok_or_else(|| format!("--{name} is missing").into())
    }

    pub fn has_command(&self) -> bool {
        !self.command.is_empty()
    }

    /// The wrapped command. It sees the `--env` options and nothing else, with `root` for [`STABLE_ROOT`].
    pub fn command(&self, root: &str) -> Result<Command> {
        let (program, arguments) = self.command.split_first().ok_or("the command is missing")?;
        let mut command = Command::new(format!("{root}/{program}"));
        command.args(arguments).env_clear().envs(std::env::var_os("TMPDIR").map(|directory| ("TMPDIR", directory)));
        for (name, value) in self.all("env").filter_map(|variable| variable.split_once('=')) {
            command.env(name, value.replace(STABLE_ROOT, root));
        }
        Ok(command)
    }
}

pub fn real_root() -> Result<String> {
    Ok(std::env::current_dir()?.to_str().ok_or("the action's directory is not UTF-8")?.to_owned())
}

pub fn capture(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()).into())
}

/// What a command printed, with the signal that killed it, if one did.
pub fn messages(output: &Output) -> String {
    let mut text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    if output.status.code().is_none() {
        text += &format!("error: the process ended with {}\n", output.status);
    }
    text
}
