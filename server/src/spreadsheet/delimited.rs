//! CSV, in the encodings and with the delimiters that programs write it in.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::UTF_8;

use super::{Cell, Reading};

/// The last wins a tie.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
const SAMPLE_BYTES: usize = 64 << 10;

/// `None` for a file that is not text. A byte order mark decides the encoding, and a close guess goes to GBK.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let encoding = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(error) => {
            // The sample starts at a line, which is never the middle of a character.
            let start = bytes[..error.valid_up_to()].iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
            let end = bytes.len().min(error.valid_up_to() + SAMPLE_BYTES);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[start..end], end == bytes.len());
            detector.guess(Some(b"cn"), Utf8Detection::Deny)
        }
    };
    Some(encoding.decode(bytes).0).filter(|text| !text.contains('\0'))
}

pub(crate) fn read_csv(text: &str, mut take: impl FnMut(Cell<'_>) -> Reading) -> Reading {
    let (delimiter, text) = declared_delimiter(text).unwrap_or_else(|| (likeliest_delimiter(text), text));
    for (row, record) in records(text, delimiter).enumerate() {
        for (column, text) in record.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            take(Cell { sheet: 0, row, column, text: without_formula(text) })?;
        }
    }
    Ok(())
}

/// Text cannot fail to parse: it is valid UTF-8 already, and rows may differ in length.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok)
}

/// Excel obeys a first line such as `sep=;`, and does not show it.
fn declared_delimiter(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.strip_prefix("sep=")?.split_once('\n')?;
    let &[delimiter] = line.trim_end_matches('\r').as_bytes() else { return None };
    Some((delimiter, rest))
}

/// The one that splits the most rows.
fn likeliest_delimiter(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let fit = |&delimiter: &u8| {
        let widths = records(sample, delimiter).map(|record| record.len()).filter(|&width| width > 1);
        let (rows, cells) = widths.fold((0, 0), |(rows, cells), width| (rows + 1, cells + width));
        // A file of one column is read with commas.
        (rows, cells, rows == 0 && delimiter == b',')
    };
    DELIMITERS.into_iter().max_by_key(fit).unwrap_or(b',')
}

/// Exports write `="007"` to keep Excel from reading a number.
fn without_formula(cell: &str) -> &str {
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}
