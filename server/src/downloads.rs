//! Turns a file that a runner has downloaded into text for its check. Nothing is stored.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::sync::LazyLock;

use axum::body::Bytes;
use cuecast_protocol::{FileText, FileView};
use regex_lite::{Captures, Regex};
use tokio::sync::Semaphore;

use crate::spreadsheet::{self, Cell, Reading};
use crate::text::{Text, text};

const MAX_TEXT_BYTES: usize = 64 << 20;

/// Bounds the memory that reading takes.
static READING: Semaphore = Semaphore::const_new(2);

pub(crate) async fn file_text(file: Bytes, view: FileView) -> FileText {
    let turn = READING.acquire().await;
    let reading = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        let is_workbook = spreadsheet::is_zip(&file);
        read(&file, view).map(|text| FileText::Read { text, is_workbook })
    });
    // A parser that panics has met a file that it cannot read.
    reading.await.unwrap_or_else(|_| Err(text!("file-not-text"))).unwrap_or_else(FileText::Unreadable)
}

fn read(file: &[u8], view: FileView) -> Reading<String> {
    let mut table = Table::default();
    match (spreadsheet::is_zip(file), view) {
        (true, FileView::Source) => return workbook_source(file),
        (true, _) => spreadsheet::read_xlsx(file, |cell| table.add(cell))?,
        (false, FileView::Csv) => spreadsheet::read_csv(&decode(file)?, |cell| table.add(cell))?,
        (false, _) => return decode(file).map(Cow::into_owned),
    }
    Ok(table.text)
}

/// A PDF may be all ASCII, and still keeps its words encoded.
fn decode(file: &[u8]) -> Reading<Cow<'_, str>> {
    spreadsheet::decode(file).filter(|_| !file.starts_with(b"%PDF-")).ok_or_else(|| text!("file-not-text"))
}

fn too_long() -> Text {
    text!("file-text-too-long", most = (MAX_TEXT_BYTES >> 20) as u32)
}

#[derive(Default)]
struct Table {
    text: String,
    /// The sheet and row of the last cell.
    line: Option<(usize, usize)>,
    column: usize,
}

impl Table {
    fn add(&mut self, Cell { sheet, row, column, text }: Cell<'_>) -> Reading {
        if self.line.replace((sheet, row)).is_some_and(|last| last != (sheet, row)) {
            self.text.push('\n');
            self.column = 0;
        }
        // A damaged workbook may repeat a column, and two cells must never read as one.
        let is_first = self.text.is_empty() || self.text.ends_with('\n');
        let tabs = column.saturating_sub(self.column).max(usize::from(!is_first));
        // One shared string can fill any number of cells, so the file's size is no bound.
        if self.text.len() + tabs + text.len() > MAX_TEXT_BYTES {
            return Err(too_long());
        }
        self.column = column;
        self.text.extend(repeat_n('\t', tabs));
        for (index, word) in text.split_whitespace().enumerate() {
            self.text.extend([if index == 0 { "" } else { " " }, word]);
        }
        Ok(())
    }
}

/// The XML of every part, with its character references resolved.
fn workbook_source(file: &[u8]) -> Reading<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:#x([0-9a-fA-F]+)|#(\d+)|(amp|lt|gt|quot|apos));").expect("it is valid")
    });
    let mut parts = Vec::new();
    spreadsheet::unzip_into(file, &mut parts)?;
    if parts.len() > MAX_TEXT_BYTES {
        return Err(too_long());
    }
    let parts = String::from_utf8_lossy(&parts);
    let mut pieces = parts.split('&');
    let mut source = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let resolved = REFERENCE.captures(piece).and_then(|found| Some((character(&found)?, found[0].len())));
        let (character, length) = resolved.unwrap_or(('&', 0));
        source.push(character);
        source.push_str(&piece[length..]);
    }
    Ok(source)
}

fn character(reference: &Captures<'_>) -> Option<char> {
    let numbered =
        |group, radix| char::from_u32(u32::from_str_radix(reference.get(group)?.as_str(), radix).ok()?);
    match reference.get(3).map(|name| name.as_str()) {
        Some("amp") => Some('&'),
        Some("lt") => Some('<'),
        Some("gt") => Some('>'),
        Some("quot") => Some('"'),
        Some(_) => Some('\''),
        None => numbered(1, 16).or_else(|| numbered(2, 10)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spreadsheet::tests::workbook;

    #[test]
    fn a_table_has_a_line_for_each_row_and_keeps_its_empty_cells() {
        let file = b"Name,Note,Total\n\"Smith,\n  Ann\",,88.50\n,x";
        assert_eq!(read(file, FileView::Csv).unwrap(), "Name\tNote\tTotal\nSmith, Ann\t\t88.50\n\tx");
        assert_eq!(read(br#"{"a":"b,c"}"#, FileView::Text).unwrap(), r#"{"a":"b,c"}"#);
    }

    #[test]
    fn a_hidden_sheet_is_only_in_the_source() {
        let file = workbook(
            r#"<row><c s="1"><v>7</v></c><c t="inlineStr"><is><t>&#33590;&#x53f6;</t></is></c></row>"#,
        );
        assert_eq!(read(&file, FileView::Text).unwrap(), "7.00\t茶叶");
        let source = read(&file, FileView::Source).unwrap();
        assert!(source.contains("R&D only") && source.contains("茶叶"));
    }

    #[test]
    fn what_is_not_text_or_would_be_too_long_is_refused() {
        assert_eq!(read(b"%PDF-1.7 (88.50)", FileView::Text), Err(text!("file-not-text")));
        let far_cell = Cell { sheet: 0, row: 0, column: MAX_TEXT_BYTES, text: "a" };
        assert_eq!(Table::default().add(far_cell), Err(too_long()));
    }
}
