//! Runs the modules in a second process, so that a test on which the driver hangs or crashes hides no other.

use std::env;
use std::io::{BufRead, BufReader, Write, stdin};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use shader_run::gpu::{
    Contents, Descriptor, DescriptorType, Gpu, Options, Resources, Session, Shader, ShaderStageFlags, Slot,
};

use crate::{Result, read_words};

pub const FLAG: &str = "--serve";
pub const NO_ANSWER: &str = "the driver gives no answer";
const OUT: Slot = Slot { set: 0, binding: 0, element: 0 };
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Device {
    module: PathBuf,
    process: Child,
    answers: Receiver<String>,
}

impl Device {
    pub fn start(module: &Path) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(FLAG).arg(module).env("MESA_SHADER_CACHE_DISABLE", "true");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (output, (sender, answers)) = (process.stdout.take().ok_or("no pipe")?, channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(|it| it.ok()).try_for_each(|it| sender.send(it))
        });
        Ok(Self { module: module.into(), process, answers })
    }

    pub fn run(&mut self, name: &str) -> Result<()> {
        writeln!(self.process.stdin.as_mut().ok_or("no pipe")?, "{name}")?;
        match self.answers.recv_timeout(PATIENCE) {
            Ok(answer) if answer == "ok" => Ok(()),
            Ok(answer) => Err(answer.into()),
            Err(error) => {
                *self = Self::start(&self.module)?;
                Err(format!("{NO_ANSWER}: {error}").into())
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// For each name on the standard input, runs that entry point of the module and answers in a line.
pub fn serve(module: &Path) -> Result<()> {
    let lavapipe = env::var_os("SHADER_RUN_LAVAPIPE").map(std::path::absolute).transpose()?;
    let gpu = Gpu::open(&Options { lavapipe, validate: false })?;
    for name in stdin().lines() {
        let outcome = run(&gpu, &name?, &read_words(module)?);
        println!("{}", outcome.map_or_else(|error| error.to_string().replace('\n', " "), |()| "ok".into()));
    }
    Ok(())
}

fn run(gpu: &Gpu, name: &str, code: &[u32]) -> Result<()> {
    let out = Descriptor { slot: OUT, kind: DescriptorType::STORAGE_BUFFER, contents: Contents::Buffer(vec![0; 8]) };
    let resources = Resources { descriptors: vec![out], ..Resources::default() };
    let session = Session::new(gpu, &resources)?;
    session.dispatch(&Shader { code, entry_point: name, stage: ShaderStageFlags::COMPUTE }, [1; 3])?;
    let Contents::Buffer(bytes) = session.read(OUT)? else { return Err("the buffer is gone".into()) };
    match (bytes[0], bytes[4]) {
        (1, 1) | (2, 0) => Ok(()),
        (1, _) => Err("panics".into()),
        (2, _) => Err("does not panic".into()),
        _ => Err("does not start".into()),
    }
}
