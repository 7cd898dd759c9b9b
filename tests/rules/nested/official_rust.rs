//! Set-up's first choice for `rustc-dev`, from a server on loopback. Its tarballs are made of the installed component.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions, list, read_text, run};

const LIBRARIES: &str = "lib/rustlib/x86_64-unknown-linux-gnu/lib";

/// A copy of set-up with a cache of its own, where a note stands for the half hour of building from source.
struct SetUp {
    directory: PathBuf,
    installed: PathBuf,
}

impl SetUp {
    fn new(name: &str) -> Self {
        let workspace = Workspace::shared();
        let directory = workspace.directory.join(name);
        fs::create_dir_all(directory.join("cache")).unwrap();
        run(Command::new("cp").arg("-R").arg(workspace.rules.join("toolchain")).arg(&directory));
        let note = "build_from_source() { mkdir \"$1\" && touch \"$1/from_source\"; }";
        fs::write(directory.join("toolchain/setup/rustc_dev/from_source.sh"), note).unwrap();
        let host = workspace.component("host");
        let link = directory.join("cache").join(host.file_name().unwrap());
        std::os::unix::fs::symlink(&host, &link).unwrap();
        fs::write(link.with_added_extension("done"), "").unwrap();
        Self { directory, installed: workspace.component("rustc-dev") }
    }

    fn pin(&self, name: &str) -> String {
        let pins = read_text(self.directory.join("toolchain/pins.bzl"));
        pins.split_once(&format!("\n{name} = \"")).unwrap().1.split('"').next().unwrap().to_owned()
    }

    /// Packs some files of the installed component, after `tar`'s own options. Returns the tarball.
    fn publish(&self, component: &str, members: &str) -> PathBuf {
        let stem = format!("{component}-{}-{}", self.pin("RUST"), self.pin("HOST_TRIPLE"));
        let tarball = self.directory.join(format!("dist/{}/{stem}.tar.xz", self.pin("RUST_RELEASE_DATE")));
        fs::create_dir_all(tarball.parent().unwrap()).unwrap();
        let pack = format!("tar --create --dereference --file \"$0\" {members} --transform 's,^,{stem}/{component}/,'");
        run(Command::new("sh").current_dir(&self.installed).args(["-c", &pack]).arg(&tarball));
        tarball
    }

    fn trust(&self, pin: &str, tarball: &Path) {
        let pins = self.directory.join("toolchain/pins.bzl");
        let sha256 = run(Command::new("sha256sum").arg(tarball));
        fs::write(&pins, read_text(&pins).replace(&self.pin(pin), &sha256[..64])).unwrap();
    }

    fn serve(&self) -> String {
        let (listener, url) = listen();
        let directory = self.directory.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let mut file = fs::File::open(directory.join(&request[0].split(' ').nth(1).unwrap()[1..])).unwrap();
                write!(stream, "HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", file.metadata().unwrap().len())
                    .unwrap();
                io::copy(&mut file, &mut stream).unwrap();
            }
        });
        url
    }

    /// Returns the component's directory, and the messages.
    fn install(&self, server: &str) -> (PathBuf, String) {
        let mut install = Command::new(self.directory.join("toolchain/setup/install"));
        install.arg("rustc-dev").env_clear().envs([("PATH", "/usr/bin:/bin"), ("RUSTUP_DIST_SERVER", server)]);
        let output = install.env("RULES_RUST_GPU_CACHE", self.directory.join("cache")).output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{messages}");
        (String::from_utf8(output.stdout).unwrap().trim().into(), messages)
    }

    #[track_caller]
    fn assert_falls_back(&self, server: &str, cause: &str) {
        let (directory, messages) = self.install(server);
        assert_mentions(&messages, &[cause]);
        assert_eq!(list(&directory), ["from_source"]);
        fs::remove_file(directory.with_added_extension("done")).unwrap();
    }
}

impl Drop for SetUp {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.directory).ok();
    }
}

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// `tar` goes by content, so these are left uncompressed: `xz` would take minutes.
#[test]
fn the_official_components_are_the_first_choice() {
    let set_up = SetUp::new("official");
    let layout = format!("--transform 's,-main$,,;s,^{LIBRARIES},lib,'");
    let loaded = format!("$(find {LIBRARIES} -name 'librustc_driver*.so' -o -name 'libLLVM*')");
    set_up.trust("RUSTC_SHA256", &set_up.publish("rustc", &format!("{layout} bin/rustc-main {loaded}")));
    set_up.trust("RUSTC_DEV_SHA256", &set_up.publish("rustc-dev", &format!("--exclude='libstd-*' {LIBRARIES}")));

    let (directory, messages) = set_up.install(&set_up.serve());
    assert_lacks(&messages, "carrying on without");
    assert_mentions(&list(directory.join(LIBRARIES)).join(" "), &["librustc_middle-", "libstd-"]);
    let mut rustc = Command::new(directory.join("bin/rustc-main"));
    assert_mentions(
        &run(rustc.arg("-vV").env("LD_LIBRARY_PATH", directory.join(LIBRARIES))),
        &[&set_up.pin("RUST_COMMIT")],
    );
}

#[test]
fn the_source_build_takes_over_from_tarballs_that_are_wrong_or_do_not_work() {
    let set_up = SetUp::new("unofficial");
    let layout = format!("--xz --transform 's,-main$,,;s,^{LIBRARIES}/libstd-.*,lib/librustc_driver.so,'");
    let rustc = set_up.publish("rustc", &format!("{layout} bin/rustc-main {LIBRARIES}/libstd-*.so"));
    let rustc_dev = set_up.publish("rustc-dev", &format!("--xz {LIBRARIES}/librustc_lexer-*"));
    let server = set_up.serve();
    set_up.assert_falls_back(&server, &format!("but the pin is {}", set_up.pin("RUSTC_SHA256")));
    set_up.trust("RUSTC_SHA256", &rustc);
    set_up.trust("RUSTC_DEV_SHA256", &rustc_dev);
    set_up.assert_falls_back(&server, "fails its smoke test");
}

#[test]
fn a_server_that_never_answers_costs_seconds() {
    let set_up = SetUp::new("silent");
    let (_listener, server) = listen();
    let start = Instant::now();
    set_up.assert_falls_back(&server, "is out of reach");
    assert!(start.elapsed() < Duration::from_secs(30));
    set_up.assert_falls_back("off", "is not downloaded");
}
