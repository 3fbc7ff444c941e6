//! The disk that SQLite is on. Deleting a row takes space too, so the server holds some back in a file.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fs4::fs_std::FileExt;

use crate::{Error, Result};

/// Twice what SQLite's log grows to.
pub const DISK_RESERVE_BYTES: u64 = 32 << 20;
const RESERVE_FILE: &str = "reserve";
/// With less than this free, the disk is the likely cause of whatever failed.
const NO_ROOM_BYTES: u64 = 1 << 20;

pub(crate) struct Disk {
    /// `None` on PostgreSQL.
    folder: Option<PathBuf>,
    most_reserved: u64,
    /// Whether all of the reserve is lent out. It is locked while the file is resized.
    is_lent: Mutex<bool>,
    is_full: AtomicBool,
}

/// While it lives, a full disk has all of the reserve to work with.
pub(crate) struct Loan<'a>(&'a Disk);

impl Disk {
    pub fn new(folder: Option<PathBuf>, most_reserved: u64) -> Self {
        Self { folder, most_reserved, is_lent: Mutex::new(false), is_full: AtomicBool::new(false) }
    }

    pub fn free_bytes(&self) -> Option<u64> {
        fs4::available_space(self.folder.as_ref()?).ok()
    }

    /// As of the last [`Self::check`].
    pub fn is_full(&self) -> bool {
        self.is_full.load(Ordering::Relaxed)
    }

    /// For work that would take more space, so that what is left goes to finishing jobs and to deleting.
    pub fn ensure_room(&self) -> Result<()> {
        if self.is_full() { Err(Error::DiskFull) } else { Ok(()) }
    }

    /// Measures the disk, and resizes the reserve to suit. Returns whether the disk is full.
    pub fn check(&self) -> bool {
        self.check_after(|_| ())
    }

    pub fn lend(&self) -> Loan<'_> {
        self.check_after(|is_lent| *is_lent = true);
        Loan(self)
    }

    /// SQLite's own word for a full disk is often "disk I/O error".
    pub fn explain(&self, error: Error) -> Error {
        match (&self.folder, self.free_bytes()) {
            (Some(folder), Some(..NO_ROOM_BYTES)) => Error::Storage(format!(
                "The disk that holds {} is full. Free at least {} MB, and try again. {error}",
                folder.display(),
                (2 * DISK_RESERVE_BYTES) >> 20
            )),
            _ => error,
        }
    }

    fn check_after(&self, change: impl FnOnce(&mut bool)) -> bool {
        let mut is_lent = self.is_lent.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        change(&mut is_lent);
        let Some(folder) = self.folder.as_ref().filter(|_| self.most_reserved > 0) else { return false };
        let Ok(space) = fs4::statvfs(folder) else { return self.is_full() };
        let path = folder.join(RESERVE_FILE);
        let held = path.metadata().map_or(0, |file| file.len());
        let (whole, room) = (self.most_reserved.min(space.total_space() / 8), space.available_space() + held);
        let is_full = room < whole + whole / 8;
        // One half lets jobs finish and admins sign in. The other is kept from whatever else is filling the disk.
        let wanted = match (is_full, *is_lent) {
            (false, _) => whole,
            (true, true) => 0,
            (true, false) => held.max(room / 2).min(whole / 2),
        };
        if wanted != held
            && let Err(error) = resize(&path, held, wanted)
        {
            tracing::debug!("The disk's reserve could not be resized. {error}");
        }
        match (self.is_full.swap(is_full, Ordering::Relaxed), is_full) {
            (false, true) => tracing::error!(folder = %folder.display(), "{}", Error::DiskFull),
            (true, false) => tracing::warn!("The disk has room again."),
            _ => {}
        }
        is_full
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.0.check_after(|is_lent| *is_lent = false);
    }
}

fn resize(path: &std::path::Path, from: u64, to: u64) -> std::io::Result<()> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    if to < from { file.set_len(to) } else { file.allocate(to) }
}
