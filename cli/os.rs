//! Everything that depends on the operating system: signals, file modes, and handing pipes to a child.

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::fs::{DirBuilder, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
    use std::os::unix::net::UnixStream;
    use std::path::Path;

    use anyhow::Result;
    use command_fds::{CommandFdExt, FdMapping};
    use rustix::process::{Pid, Signal, geteuid, kill_process_group};
    use tokio::process::Command;
    use tokio::signal::unix::{SignalKind, signal};

    pub type Pipe = tokio::net::UnixStream;

    /// Ends on Ctrl-C or SIGTERM. It listens from this call on, not from when it is first awaited.
    pub fn stop_requested() -> io::Result<impl Future<Output = ()> + Send + 'static> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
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
    pub fn connect_debugging_pipe(chrome: &mut Command) -> Result<Pipe> {
        let (ours, theirs) = UnixStream::pair()?;
        let input = FdMapping { parent_fd: theirs.try_clone()?.into(), child_fd: 3 };
        let output = FdMapping { parent_fd: theirs.into(), child_fd: 4 };
        chrome.process_group(0).as_std_mut().fd_mappings(vec![input, output])?;
        ours.set_nonblocking(true)?;
        Ok(Pipe::from_std(ours)?)
    }

    /// Kills what is left of the group that the process led. Usually nothing is, which is no error.
    pub fn kill_group(leader: u32) {
        if let Some(group) = leader.try_into().ok().and_then(Pid::from_raw) {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
}

#[cfg(not(unix))]
mod imp {
    use std::path::Path;
    use std::{fs, io};

    pub type Pipe = tokio::io::DuplexStream;

    pub fn stop_requested() -> io::Result<impl Future<Output = ()> + Send + 'static> {
        Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
    }

    pub fn is_root() -> bool {
        false
    }

    pub fn create_private_dir(path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    pub fn private_temp_dir(prefix: &str) -> io::Result<tempfile::TempDir> {
        tempfile::TempDir::with_prefix(prefix)
    }

    pub fn connect_debugging_pipe(_chrome: &mut tokio::process::Command) -> anyhow::Result<Pipe> {
        anyhow::bail!("starting Chrome needs Linux or macOS. Here, load what `cuecast extension DIR` writes")
    }

    pub fn kill_group(_leader: u32) {}
}
