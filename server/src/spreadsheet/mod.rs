//! Reads the cells of CSV and XLSX files, as a person sees them in a spreadsheet program.
//!
//! Cells are handed over one at a time, so a caller can refuse a file as soon as it passes the caller's own limits.
//! Reading blocks.

mod delimited;
#[cfg(test)]
pub(crate) mod tests;
mod xlsx;

pub(crate) use self::delimited::{decode, read_csv};
pub(crate) use self::xlsx::{is_zip, read_xlsx, unzip_into};
use crate::text::Text;

/// One that is not empty. Its position counts from 0, and hidden sheets are left out.
pub(crate) struct Cell<'a> {
    pub sheet: usize,
    /// In a CSV file, blank lines do not count.
    pub row: usize,
    pub column: usize,
    pub text: &'a str,
}

/// The error says in a sentence why the file is refused.
pub(crate) type Reading<T = ()> = Result<T, Text>;
