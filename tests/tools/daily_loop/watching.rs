//! Edits the example's shader under `shader-watch`, while the example host runs.

use crate::page::blocks;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use support::{assert_mentions, path_from_env, read, read_text};

/// Enough to build the tools from nothing on a busy machine.
const PATIENCE: Duration = Duration::from_secs(1200);

const TERRAIN: &str = "shaders/terrain.rs";

const PACKAGE: &str = "
shader_binary(name = 'terrain', srcs = glob(['*.rs']), deps = STD + ['//scenery', '@rules_rust_gpu//toolchain:glam'])
shader_write_back(name = 'update', binary = 'terrain', directory = 'spirv')";

/// A program that goes on until it is dropped.
struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// What it prints, up to a line that `is_last`.
    #[track_caller]
    fn read_until(&self, is_last: impl Fn(&str) -> bool) -> String {
        let mut text = String::new();
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("nothing more came after:\n{text}") };
            text += &format!("{line}\n");
            if is_last(&line) {
                return text;
            }
        }
    }

    /// The watcher's messages from one build.
    #[track_caller]
    fn next_build(&self, outcome: &str) -> String {
        let messages = self.read_until(|line| line.contains("s. Watching "));
        assert!(messages.lines().last().unwrap().starts_with(outcome), "{messages}");
        messages
    }

    /// The host's next map.
    #[track_caller]
    fn next_map(&self) -> Vec<f32> {
        let start = self.read_until(|line| line.split(' ').all(|word| word.parse::<f32>().is_ok()));
        let text = start + &self.read_until(str::is_empty);
        let rows =
            text.lines().filter_map(|line| line.split(' ').map(|word| word.parse().ok()).collect::<Option<Vec<f32>>>());
        let heights: Vec<_> = rows.flatten().collect();
        assert_eq!(heights.len(), 320, "{text}");
        heights
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[track_caller]
fn assert_raised(heights: &[f32], first: &[f32], by: f32) {
    assert!(heights.iter().zip(first).all(|(height, first)| (height - first - by).abs() < 1e-3), "{heights:?}");
}

#[test]
fn a_save_reaches_the_running_host() {
    let workspace = crate::workspace();
    let example = |name: &str| read(workspace.rules.join("examples/shaders").join(name));
    workspace.write("scenery/scenery.rs", example("scenery.rs"));
    workspace.set_package(
        "scenery",
        "shader_library(name = 'scenery', srcs = ['scenery.rs'], deps = STD, visibility = ['//visibility:public'])",
    );
    workspace.write(TERRAIN, example("terrain.rs"));
    workspace.set_package("shaders", PACKAGE);

    let (mut host, driver) = (Command::new("examples/host/host"), path_from_env("LAVAPIPE_JSON"));
    host.arg("--watch").arg(workspace.root.join("shaders/spirv/terrain.json"));
    host.env("VK_DRIVER_FILES", &driver).env("LD_LIBRARY_PATH", driver.with_file_name("lib"));
    let host = Running::start(host);
    host.read_until(|line| line.starts_with("waiting for another shader") && line.contains("terrain.json"));

    // Each program on the way replaces the one before, so the child is the watcher itself.
    let mut watcher = workspace.command("bash");
    watcher.args(["-c", &format!("exec {}", blocks(&read_text("docs/watching.md"))[0].text)]);
    let watcher = Running::start(watcher);
    watcher.next_build("Done");
    let first = host.next_map();

    // An error leaves the last good files. The mended shader has another binding and workgroup size as well.
    let copies =
        || ["spv", "json"].map(|extension| read(workspace.root.join(format!("shaders/spirv/terrain.{extension}"))));
    let good = copies();
    let source = read_text(workspace.root.join(TERRAIN)).replace("binding = 1", "binding = 3").replace("8, 8", "4, 2");
    workspace.write(TERRAIN, source.replace("= scenery::", "= sea::LEVEL + scenery::") + "mod sea;\n");
    assert_mentions(&watcher.next_build("FAILED"), &["file not found for module `sea`"]);
    assert_eq!(copies(), good);
    workspace.write("shaders/sea.rs", "pub const LEVEL: f32 = 10.0;\n");
    watcher.next_build("Done");
    assert_raised(&host.next_map(), &first, 10.0);

    // The new file is watched from now on.
    workspace.replace("shaders/sea.rs", "10.0", "20.0");
    watcher.next_build("Done");
    assert_raised(&host.next_map(), &first, 20.0);

    // The host outlives a shader that does not fit its buffers.
    workspace.replace(TERRAIN, "uniform,", "storage_buffer,");
    watcher.next_build("Done");
    host.read_until(|line| line.starts_with("waiting for another shader: Validation Error"));
    workspace.replace(
        TERRAIN,
        "storage_buffer, descriptor_set = 0, binding = 0",
        "uniform, descriptor_set = 0, binding = 0",
    );
    watcher.next_build("Done");
    assert_raised(&host.next_map(), &first, 20.0);
}
