//! Linux and macOS.

use std::fs::{DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::Result;
use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Resource, Rlimit, Signal, geteuid, getrlimit, kill_process_group, setrlimit};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

pub type Pipe = tokio::net::UnixStream;

/// A process and all that it has started: its process group.
pub struct Family(Option<Pid>);

/// Ends on Ctrl-C or SIGTERM. It listens from this call on, not from when it is first awaited.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + Send + 'static> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Each runner holds a connection or two, and the usual limit is 1,024 files. macOS refuses "no limit".
pub fn allow_many_connections() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: maximum.or(current.max(Some(10_240))), maximum }).ok();
}

/// Once glibc has freed a large block, as after hashing a password, it keeps those of up to 32 MB for the thread that
/// freed them. An import would then cost the sum of its own thread's peak and the database's.
pub fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes the allocator's lock, and no pointer.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
}

/// A write past a limit on the size of files then fails as one to a full disk does, and does not end the process.
pub fn outlive_file_size_limit() -> io::Result<()> {
    signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map(drop)
}

pub fn is_root() -> bool {
    geteuid().is_root()
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn private_temp_dir(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir()
}

/// Chrome reads commands from descriptor 3 and answers on 4. It also gets a process group of its own, so that
/// Ctrl-C reaches only this process, which then closes it in good order.
pub fn spawn_chrome(mut chrome: Command) -> Result<(Child, Family, Pipe)> {
    let (ours, theirs) = UnixStream::pair()?;
    let input = FdMapping { parent_fd: theirs.try_clone()?.into(), child_fd: 3 };
    let output = FdMapping { parent_fd: theirs.into(), child_fd: 4 };
    chrome.process_group(0).as_std_mut().fd_mappings(vec![input, output])?;
    ours.set_nonblocking(true)?;
    let child = chrome.spawn()?;
    let leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    Ok((child, Family(leader), Pipe::from_std(ours)?))
}

impl Family {
    /// Usually nothing is left of it, which is no error.
    pub fn kill(self) {
        if let Some(group) = self.0 {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
}
