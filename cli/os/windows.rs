//! Windows.

// The standard library has neither inheritable handles nor job objects.
#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::Path;
use std::{fs, io, ptr};

use anyhow::{Context, Result};
use tokio::fs::File;
use tokio::process::{Child, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

pub type Pipe = tokio::io::Join<File, File>;

/// A process and all that it has started: a job object, which ends them when it is closed. So they also end when this
/// process is killed.
pub struct Family(OwnedHandle);

/// Ends on Ctrl-C, Ctrl-Break or the closing of the console. It listens from this call on.
pub fn stop_requested() -> io::Result<impl Future<Output = ()> + Send + 'static> {
    let (mut interrupt, mut pause, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = pause.recv() => {}
            _ = close.recv() => {}
        }
    })
}

pub fn allow_many_connections() {}

pub fn return_large_blocks() {}

pub fn outlive_file_size_limit() -> io::Result<()> {
    Ok(())
}

pub fn is_root() -> bool {
    false
}

/// It inherits its parent's access list, which within a user's profile admits no other user.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn private_temp_dir(prefix: &str) -> io::Result<tempfile::TempDir> {
    tempfile::TempDir::with_prefix(prefix)
}

/// Chrome takes the pipe that it reads and the one that it writes as inherited handles, whose numbers are the same in
/// both processes: see `AdoptPipes` in Chromium's `devtools_agent_host_impl.cc`.
pub fn spawn_chrome(mut chrome: Command) -> Result<(Child, Family, Pipe)> {
    let ((their_input, commands), (answers, their_output)) = (io::pipe()?, io::pipe()?);
    let (input, output) = (inheritable(&their_input)?, inheritable(&their_output)?);
    chrome.arg(format!("--remote-debugging-io-pipes={input},{output}"));
    // Started by an administrator, Chrome would start itself again without the handles.
    chrome.arg("--do-not-de-elevate");
    let family = Family::new()?;
    // In a group of its own it hears no Ctrl-C, so this process can close it in good order.
    let child = chrome.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    family.adopt(&child)?;
    let file = |handle: OwnedHandle| File::from_std(handle.into());
    Ok((child, family, tokio::io::join(file(answers.into()), file(commands.into()))))
}

/// Returns the handle's number.
fn inheritable(pipe: &impl AsRawHandle) -> io::Result<usize> {
    let handle = pipe.as_raw_handle();
    // SAFETY: the handle is open for as long as `pipe` is borrowed.
    checked(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    Ok(handle.addr())
}

impl Family {
    fn new() -> io::Result<Self> {
        // SAFETY: both arguments are optional, and the result is null or a handle that nothing else owns.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: `limits` is of the type that the class names, and of that size.
        checked(unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(Self(job))
    }

    fn adopt(&self, child: &Child) -> Result<()> {
        let process = child.raw_handle().context("it ended at once")?;
        // SAFETY: both handles are open for as long as their owners are borrowed.
        Ok(checked(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })?)
    }

    pub fn kill(self) {
        drop(self.0);
    }
}

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
