//! Runs the real `spirv-ld` in a scratch directory.

pub mod assemble;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Scratch {
    pub directory: PathBuf,
}

/// A shader that stores what the imported function `scale` makes of its input.
pub const SHADER: &str = r#"
OpDecorate %scale LinkageAttributes "scale" Import
%scale = OpFunction %u32 None %unary
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%at = OpAccessChain %to_u32 %a %0_ %0_
%in = OpLoad %u32 %at
%out = OpFunctionCall %u32 %scale %in
OpStore %at %out
OpReturn
OpFunctionEnd
"#;

pub const LIBRARY: &str = r#"
OpDecorate %scale LinkageAttributes "scale" Export
%scale = OpFunction %u32 None %unary
%n = OpFunctionParameter %u32
%body = OpLabel
%scaled = OpIMul %u32 %n %3_
OpReturnValue %scaled
OpFunctionEnd
"#;

pub fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("tests").join(path)
}

pub fn linker() -> PathBuf {
    let built_by_cargo = option_env!("CARGO_BIN_EXE_spirv-ld").map(String::from);
    std::path::absolute(std::env::var("SPIRV_LD").ok().or(built_by_cargo).unwrap()).unwrap()
}

impl Scratch {
    pub fn new() -> Self {
        let root = std::env::var_os("TEST_TMPDIR").map_or_else(std::env::temp_dir, PathBuf::from);
        let directory = root.join(format!(
            "{} é {}",
            std::thread::current().name().unwrap().replace("::", "-"),
            std::process::id()
        ));
        std::fs::create_dir_all(&directory).unwrap();
        Self { directory }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.directory.join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.directory.join(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn list(&self, directory: &str) -> Vec<String> {
        let entries = self.directory.join(directory).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are separated by spaces. The linker gets 1 GB of address space.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(linker());
        command.current_dir(&self.directory).args(arguments.split(' '));
        let cap = libc::rlimit { rlim_cur: 1_000_000_000, rlim_max: 1_000_000_000 };
        // SAFETY: `setrlimit` is safe between `fork` and `exec`.
        unsafe {
            command.pre_exec(move || {
                if libc::setrlimit(libc::RLIMIT_AS, &cap) == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
            })
        };
        command
    }

    pub fn succeeds(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that it gives one error with all of `expected` in it, and changes no file's presence.
    pub fn fails(&self, arguments: &str, expected: &[&str]) -> String {
        let before = self.list("");
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}: {errors}");
        assert_eq!(errors.lines().filter(|line| line.starts_with("error")).count(), 1, "{errors}");
        assert!(
            !errors.contains("panicked") && expected.iter().all(|part| errors.contains(part)),
            "{expected:?} not in {errors}"
        );
        assert_eq!(self.list(""), before);
        errors
    }

    /// Writes `NAME.raw` and `NAME.spvo`.
    pub fn object(&self, name: &str, text: &str) {
        self.write(&format!("{name}.raw"), assemble::assemble(text));
        self.succeeds(&format!("object {name}.raw -o {name}.spvo --label=//test:{name}"));
    }

    pub fn disassemble(&self, name: &str) -> String {
        assemble::disassemble(&self.read(name).chunks(4).map(bytemuck::pod_read_unaligned).collect::<Vec<_>>())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.directory).unwrap();
    }
}
