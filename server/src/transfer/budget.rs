//! How much memory an import may take. It is charged an estimate before it allocates, and refused when that does not fit.

use super::reading::refusal;
use crate::Result;
use crate::text::text;

/// A smaller file is allowed as much as one of this size.
const LEAST_FILE_BYTES: usize = 6 << 20;
/// A line of the result, with the copies that drawing it as HTML makes.
const LINE_BYTES: usize = 1500;
const LINE_BYTES_PER_BYTE: usize = 12;

pub(super) struct Budget {
    limit: usize,
    held: usize,
    /// The result is made once the rest has been let go, so it is counted apart.
    listed: usize,
}

impl Budget {
    /// The promise is 6 times the file's size. The remainder is for the database's cache, and for the estimates' error.
    pub fn for_file(bytes: usize) -> Self {
        Self { limit: bytes.max(LEAST_FILE_BYTES) * 9 / 2, held: 0, listed: 0 }
    }

    /// For what is needed only for a moment.
    pub fn fits(&self, bytes: usize) -> Result<()> {
        self.within(self.held + bytes)
    }

    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.held += bytes;
        self.within(self.held)
    }

    pub fn release(&mut self, bytes: usize) {
        self.held -= bytes;
    }

    /// For a line of the result that quotes `bytes` of the file.
    pub fn list(&mut self, bytes: usize) -> Result<()> {
        self.listed += LINE_BYTES + LINE_BYTES_PER_BYTE * bytes;
        self.within(self.listed)
    }

    fn within(&self, bytes: usize) -> Result<()> {
        if bytes > self.limit { Err(refusal(text!("import-too-dense"))) } else { Ok(()) }
    }
}
