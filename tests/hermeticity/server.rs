//! `buildbox-casd` on loopback: a remote cache, and a worker whose root holds glibc and nothing else.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;
use support::path_from_env;

pub struct Server {
    address: SocketAddr,
    storage: PathBuf,
    process: Option<Child>,
}

/// Where the `buildbox` component lies.
pub fn component() -> PathBuf {
    path_from_env("BUILDBOX_CASD").canonicalize().unwrap().ancestors().nth(2).unwrap().to_owned()
}

impl Server {
    /// A server that is not running yet.
    pub fn new(storage: &Path) -> Self {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap();
        Self { address, storage: storage.to_owned(), process: None }
    }

    pub fn url(&self) -> String {
        format!("grpc://{}", self.address)
    }

    pub fn start(&mut self) {
        self.kill();
        std::fs::create_dir_all(&self.storage).unwrap();
        let (bin, glibc) = (component().join("bin"), component().join("glibc"));
        let mut casd = Command::new(bin.join("buildbox-casd"));
        casd.env_clear().env("PATH", &bin).args([
            format!("--bind={}", self.address),
            format!("--buildbox-run={}/buildbox-run", bin.display()),
            format!("--runner-arg=--bind-mount={}:/lib64", glibc.display()),
            "--runner-arg=--staging-mode=copy-or-link".to_owned(),
            "--reserved=100M".to_owned(),
        ]);
        let process = self.process.insert(casd.arg(&self.storage).spawn().unwrap());
        while TcpStream::connect(self.address).is_err() {
            assert!(process.try_wait().unwrap().is_none(), "buildbox-casd did not start");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Restarts it with nothing stored.
    pub fn empty(&mut self) {
        self.kill();
        std::fs::remove_dir_all(&self.storage).unwrap();
        self.start();
    }
}
