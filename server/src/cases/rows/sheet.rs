//! A table from a CSV file, an XLSX workbook or cells that were copied from a spreadsheet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use cuecast_protocol::template::is_name;
use regex_lite::Regex;

use super::TableDraft;
use super::draft::{MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES};
use crate::spreadsheet::{self, Cell, Reading};
use crate::text::text;

pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_TITLE_LINES: usize = 5;
const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "合计", "总计", "小计"];

/// How Excel saves a number of twelve digits or more, such as an id card's, in a CSV file.
static ROUNDED_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\d[.,]\d{1,5}E\+[1-9]\d$").expect("the pattern is valid"));

/// The cells that are not blank, by column.
type Line = BTreeMap<usize, String>;

#[derive(Default)]
struct Grid {
    lines: BTreeMap<usize, Line>,
    bytes: usize,
}

/// It blocks. `sheet` counts a workbook's visible sheets from 1.
pub(crate) fn read_file(bytes: &[u8], sheet: Option<usize>) -> Reading<TableDraft> {
    if spreadsheet::is_zip(bytes) {
        return read_workbook(bytes, sheet);
    }
    read_text(&spreadsheet::decode(bytes).ok_or_else(|| text!("rows-file-unknown"))?)
}

/// Of several sheets, it reads the only one that has a table, and not just notes.
fn read_workbook(bytes: &[u8], wanted: Option<usize>) -> Reading<TableDraft> {
    let (mut sheets, mut total_bytes) = (BTreeMap::<usize, Grid>::new(), 0);
    spreadsheet::read_xlsx(bytes, |cell| {
        if cell.text.trim().is_empty() || wanted.is_some_and(|wanted| wanted != cell.sheet + 1) {
            return Ok(());
        }
        total_bytes += cell.text.len() + size_of::<Cell<'_>>();
        let taken = sheets.entry(cell.sheet).or_default().take(cell);
        if sheets.len() > 1 && (taken.is_err() || total_bytes > MAX_FILE_BYTES) {
            return Err(text!("rows-file-sheets"));
        }
        taken
    })?;
    if sheets.len() > 1 {
        sheets.retain(|_, grid| grid.wide_lines() > 1);
        if sheets.len() != 1 {
            return Err(text!("rows-file-sheets"));
        }
    }
    sheets.into_values().next().unwrap_or_default().into_table()
}

/// A spreadsheet copies its cells with tabs between them, so a comma in a lone column is text.
pub(crate) fn read_pasted(text: &str) -> Reading<TableDraft> {
    let headings = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_csv = !text.contains('\t') && headings.contains([',', ';']);
    if is_csv { read_text(text) } else { read_text(&format!("sep=\t\n{text}")) }
}

fn read_text(text: &str) -> Reading<TableDraft> {
    let mut grid = Grid::default();
    // Some programs end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}');
    // A table that was copied from a chat stands between fences.
    let fenced =
        text.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    let text = fenced.unwrap_or(text);
    spreadsheet::read_csv(text, |cell| grid.take(cell))?;
    // A quotation mark that is never closed takes the rest of the file into its cell.
    if let Some((line, cells)) = grid.lines.last_key_value()
        && cells.values().next_back().is_some_and(|cell| cell.contains('\n'))
        && !text.trim_end_matches(|each: char| each.is_whitespace() || ",;|".contains(each)).ends_with('"')
    {
        return Err(text!("rows-file-open-quote", line = line + 1));
    }
    grid.into_table()
}

impl Grid {
    fn wide_lines(&self) -> usize {
        self.lines.values().filter(|line| line.len() > 1).count()
    }

    fn take(&mut self, Cell { row, column, text, .. }: Cell<'_>) -> Reading {
        if text.trim().is_empty() {
            return Ok(());
        }
        if text.contains('\u{fffd}') {
            return Err(text!("rows-file-encoding", line = row + 1));
        }
        if ROUNDED_NUMBER.is_match(text) {
            return Err(text!("rows-file-rounded", line = row + 1, value = text));
        }
        self.bytes += text.len();
        if self.bytes > MAX_TABLE_BYTES {
            return Err(text!("rows-too-large", most = MAX_TABLE_BYTES >> 20));
        }
        let line = self.lines.entry(row).or_default();
        line.insert(column, text.replace("\r\n", "\n"));
        if line.len() > MAX_COLUMNS || self.lines.len() > MAX_ROWS + MAX_TITLE_LINES + 1 {
            return Err(text!("rows-too-many", rows = MAX_ROWS, columns = MAX_COLUMNS));
        }
        Ok(())
    }

    /// Lines of one cell above a wider table are its title.
    fn drop_titles(&mut self) {
        let titles = self.lines.values().take_while(|line| line.len() == 1).count();
        let wide = self.wide_lines();
        if titles <= MAX_TITLE_LINES && wide > 1 && 2 * wide > self.lines.len() - titles {
            (0..titles).for_each(|_| _ = self.lines.pop_first());
        }
    }

    /// Run as a row, either would make a record that nobody meant.
    fn refuse_units_and_totals(&self, width: usize) -> Reading {
        let is_unit = |cell: &String| {
            cell.trim().starts_with(['(', '（', '[']) || !cell.contains(char::is_alphanumeric)
        };
        let is_total = |cell: &String| {
            TOTALS.contains(&cell.trim().trim_end_matches([':', '：']).to_lowercase().as_str())
        };
        // A full line is data, even if it holds only symbols.
        let is_partial = |(_, line): &(&usize, &Line)| line.len() < width && self.lines.len() > 1;
        let units =
            self.lines.first_key_value().filter(is_partial).filter(|(_, line)| line.values().all(is_unit));
        let total = self.lines.last_key_value().filter(|(_, line)| line.len() > 1 && self.lines.len() > 1);
        let total = total.filter(|(_, line)| line.values().next().is_some_and(is_total));
        units.or(total).map_or(Ok(()), |(line, _)| Err(text!("rows-file-not-data", line = line + 1)))
    }

    fn into_table(mut self) -> Reading<TableDraft> {
        self.drop_titles();
        let (_, headings) = self.lines.pop_first().ok_or_else(|| text!("rows-file-empty"))?;
        // A long export repeats its headings on each page.
        self.lines.retain(|_, line| *line != headings || line.len() == 1);
        if self.lines.is_empty() {
            return Err(text!("rows-file-empty"));
        }
        self.refuse_units_and_totals(headings.len())?;
        let columns = column_names(&headings)?;
        // Spaces around a cell are part of the value, unless the file pads its headings too.
        let is_padded = headings.values().any(|heading| heading.trim_start() != heading);
        let mut rows = Vec::new();
        for (number, mut line) in self.lines {
            let cell = |(index, name): (&usize, &String)| {
                let text = line.remove(index).unwrap_or_default();
                (name.clone(), if is_padded { text.trim().to_owned() } else { text })
            };
            rows.push(headings.keys().zip(&columns).map(cell).collect());
            if let Some(column) = line.keys().next() {
                return Err(text!("rows-file-no-heading", line = number + 1, column = column + 1));
            }
        }
        Ok(TableDraft { columns, secret_columns: None, rows })
    }
}

fn column_names(headings: &Line) -> Reading<Vec<String>> {
    let (names, mut seen) = (Vec::from_iter(headings.values().map(|it| column_name(it))), BTreeSet::new());
    if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
        return Err(text!("rows-repeated-column", column = name));
    }
    match names.iter().find(|name| name.parse::<f64>().is_ok_and(f64::is_finite)) {
        Some(name) => Err(text!("rows-file-no-headings", value = name)),
        None => Ok(names),
    }
}

/// `Unit price (USD)` becomes `Unit_price_USD`. A heading with no letter or digit stays, and is refused by name.
pub(crate) fn column_name(heading: &str) -> String {
    let words = heading.split(|each: char| !is_name(each.encode_utf8(&mut [0; 4])));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if name.is_empty() { heading.trim().to_owned() } else { name }
}

#[cfg(test)]
mod tests {
    use encoding_rs::GBK;

    use super::*;

    fn lines(draft: TableDraft) -> Vec<String> {
        let row = |row: &super::super::Cells| {
            Vec::from_iter(draft.columns.iter().map(|it| row[it].as_str())).join("|")
        };
        [draft.columns.join("|")].into_iter().chain(draft.rows.iter().map(row)).collect()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let plain = "姓名,Unit price (USD)\n张三,007\n李四,\n王五,1.50\n";
        let utf16: Vec<u8> = format!("\u{feff}{}", plain.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let texts = [
            format!("\u{feff}{plain}"),
            plain.replace(',', ";").replace('\n', "\r\n\r\n"),
            plain.replace(',', ", "),
            format!("Customers,\n,\n{plain},\n\u{1a}"),
            plain.replace('\n', ",,\n"),
            format!("```csv\n{plain}```\n"),
        ];
        for file in texts.map(String::into_bytes).into_iter().chain([utf16, GBK.encode(plain).0.into_owned()])
        {
            let read = lines(read_file(&file, None).unwrap());
            assert_eq!(read, ["姓名|Unit_price_USD", "张三|007", "李四|", "王五|1.50"]);
        }
    }

    #[test]
    fn a_workbook_gives_numbers_and_dates_as_excel_shows_them() {
        let heading =
            |cell: &str, text: &str| format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#);
        let headings = [heading("B2", "phone"), heading("C2", "price"), heading("D2", "due")].concat();
        let cells = r#"<c r="B4"><v>13800138000</v></c><c r="C4" s="1"><v>88.5</v></c><c r="D4" s="3"><v>46394</v></c>"#;
        let file =
            spreadsheet::tests::workbook(&format!(r#"<row r="2">{headings}</row><row r="4">{cells}</row>"#));
        assert_eq!(
            lines(read_file(&file, None).unwrap()),
            ["phone|price|due", "13800138000|88.50|2027-01-07"]
        );
        assert!(read_file(&file, Some(2)).is_err());
    }

    #[test]
    fn pasted_cells_keep_their_commas_spaces_and_line_breaks() {
        assert_eq!(lines(read_pasted("name\nLi, Wei\n Fig, Al\n").unwrap()), ["name", "Li, Wei", " Fig, Al"]);
        assert_eq!(lines(read_pasted("a\tb\n1,5\t\"x\r\ny\"\n").unwrap()), ["a|b", "1,5|x\ny"]);
    }

    #[test]
    fn a_file_that_could_be_misread_is_refused_with_the_cause() {
        for (file, says) in [
            (&b"name,price\nTea,1,50\nFig,2\n"[..], "Line 2 has a value in column 3"),
            (b"name,card\nLi,1.10101E+17\n", r#"Line 2 holds "1.10101E+17""#),
            (b"name,note\nLi,\"open\nWu,b\n", "never closed"),
            (b"Li,42\nWu,43\n", "first line must name the columns"),
            (b"a b,a_b\n1,2\n", r#"Two columns are called "a_b""#),
            (b"name,city,price\nLi,Bern,1\nTotal,,1\n", "Line 3 looks like"),
            (b"name,price\n,($)\nLi,1\n", "Line 2 looks like"),
            (b"name,price\n", "no rows"),
            (b"\xd0\xcf\x11\xe0\0\0", "neither CSV nor XLSX"),
        ] {
            let refusal = read_file(file, None).err().unwrap().to_string();
            assert!(refusal.contains(says), "{refusal}");
        }
    }
}
