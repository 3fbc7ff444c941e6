//! Downloaded files: how a runner has the server read one, and what a report keeps of it.

use serde::{Deserialize, Serialize};

use crate::{ScreenshotId, Template, Text, text};

/// The text of a larger file is not read, and no report keeps it.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// How to read a file that is not a workbook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileView {
    Text,
    Csv,
    /// To look for secrets in. Of a workbook too, this gives all that it stores, hidden or not.
    Source,
}

impl FileView {
    pub fn path(self) -> &'static str {
        match self {
            Self::Text => "/files/text",
            Self::Csv => "/files/csv",
            Self::Source => "/files/source",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileText {
    /// A table has a line for each row and a tab between cells. White space within a cell is one space.
    Read {
        text: String,
        is_workbook: bool,
    },
    Unreadable(Text),
}

/// The file that a check failed on. It is stored, authorised and deleted as the run's screenshots are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptFile {
    pub id: ScreenshotId,
    pub name: String,
    pub bytes: u32,
}

/// As in `a downloaded file named "*.csv" that holds "88.50"`.
pub(crate) fn expectation(text: &Template, name: Option<&Template>, sizes: [Option<u32>; 2]) -> Text {
    let mut file = text!("expect-download");
    if let Some(name) = name {
        file = text!("download-named", file = file, name = name);
    }
    file = match sizes {
        [Some(least), Some(most)] => text!("download-size-between", file = file, least = least, most = most),
        [Some(least), None] => text!("download-size-least", file = file, least = least),
        [None, Some(most)] => text!("download-size-most", file = file, most = most),
        [None, None] => file,
    };
    if text.source().is_empty() { file } else { text!("download-holding", file = file, text = text) }
}
