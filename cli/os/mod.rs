//! Everything that depends on the operating system: signals, file modes, and starting and ending Chrome.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;
