//! XLSX workbooks, with each number and date in its cell's format.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Cursor, Read, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};
use ssfmt::{DateSystem, FormatOptions};
use zip::ZipArchive;

use super::{Cell, Reading};
use crate::text::{Text, text};

const MAX_UNZIPPED_BYTES: u64 = 200 << 20;
/// Excel's own limit.
const MAX_FORMAT_CHARS: usize = 255;

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub(crate) fn read_xlsx(bytes: &[u8], mut take: impl FnMut(Cell<'_>) -> Reading) -> Reading {
    unzip_into(bytes, &mut io::sink())?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let date_system = if workbook.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
    let options = FormatOptions { date_system, ..FormatOptions::default() };
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    for (sheet, metadata) in sheets.iter().enumerate() {
        let mut cells = workbook.worksheet_cells_reader(&metadata.name).map_err(damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let text = shown(cell.get_value(), cells.styles().get(style).and_then(format_code), &options);
            let (row, column) = cell.get_position();
            if !text.is_empty() {
                take(Cell { sheet, row: row as usize, column: column as usize, text: &text })?;
            }
        }
    }
    Ok(())
}

/// Writes every part of a zip file in turn. The sizes that it declares may be false, so the bytes are counted too.
pub(crate) fn unzip_into(bytes: &[u8], sink: &mut impl Write) -> Reading {
    let too_large = || text!("spreadsheet-unzips-too-large", most = (MAX_UNZIPPED_BYTES >> 20) as u32);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNZIPPED_BYTES.into()) {
        return Err(too_large());
    }
    let mut left = MAX_UNZIPPED_BYTES;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(left + 1);
        left = left.checked_sub(io::copy(&mut part, sink).map_err(damaged)?).ok_or_else(too_large)?;
    }
    Ok(())
}

fn damaged(cause: impl Display) -> Text {
    text!("spreadsheet-damaged", cause = cause.to_string())
}

/// `None` is the format General. A built-in date follows the reader's own settings, so it is given one fixed form.
fn format_code(style: &Style) -> Option<&str> {
    let format = style.number_format.as_ref()?;
    match (format.format_id, format.format_code.as_str()) {
        (Some(14 | 30), _) => Some("yyyy-mm-dd"),
        (Some(22), _) => Some("yyyy-mm-dd hh:mm"),
        (Some(27 | 36 | 50 | 52 | 57), "General") => Some(r#"yyyy"年"m"月""#),
        (Some(28 | 29 | 51 | 53 | 54 | 58), "General") => Some(r#"m"月"d"日""#),
        (Some(31), "General") => Some(r#"yyyy"年"m"月"d"日""#),
        (_, code) if code == "@" || code.eq_ignore_ascii_case("general") => None,
        (_, code) => Some(code).filter(|code| code.chars().count() <= MAX_FORMAT_CHARS),
    }
}

fn shown<'a>(value: &'a DataRef<'_>, format: Option<&str>, options: &FormatOptions) -> Cow<'a, str> {
    let number = |number: f64| {
        let formatted = format.and_then(|code| ssfmt::format(number, code, options).ok());
        Cow::Owned(formatted.map_or_else(|| general(number), |text| text.trim().to_owned()))
    };
    match value {
        DataRef::Int(value) => number(*value as f64),
        DataRef::Float(value) => number(*value),
        DataRef::DateTime(value) => number(value.as_f64()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cow::Borrowed(text)
        }
        DataRef::SharedString(text) => Cow::Borrowed(text),
        DataRef::Bool(value) => Cow::Borrowed(if *value { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => Cow::Owned(error.to_string()),
        DataRef::Empty => Cow::Borrowed(""),
    }
}

/// With Excel's 15 digits, and never as a power of ten: a long number is usually an id.
fn general(number: f64) -> String {
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}
