use std::io::{Cursor, Write};

use encoding_rs::{GBK, WINDOWS_1252};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

pub(crate) fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `rows` is the XML of the visible sheet's rows. The hidden sheet says "R&D only".
pub(crate) fn workbook(rows: &str) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATION}/{kind}" Target="{target}"/>"#)
    };
    let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let sheets = format!(
        r#"<workbook xmlns:r="{RELATION}"><sheets><sheet name="Hidden" sheetId="1" state="hidden" r:id="a"/>
           <sheet name="Orders" sheetId="2" r:id="b"/></sheets></workbook>"#
    );
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;¥&quot;#,##0.00"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="2"/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="31"/>
        </cellXfs></styleSheet>"#;
    zipped(&[
        ("_rels/.rels", &links(&[link("w", "officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", &sheets),
        (
            "xl/_rels/workbook.xml.rels",
            &links(&[link("a", "worksheet", "worksheets/a.xml"), link("b", "worksheet", "worksheets/b.xml")]),
        ),
        ("xl/styles.xml", styles),
        ("xl/sharedStrings.xml", "<sst><si><r><t>张</t></r><r><t>三</t></r></si></sst>"),
        ("xl/worksheets/a.xml", &sheet(r#"<row><c t="inlineStr"><is><t>R&amp;D only</t></is></c></row>"#)),
        ("xl/worksheets/b.xml", &sheet(rows)),
    ])
}

fn into(cells: &mut Vec<String>) -> impl FnMut(Cell<'_>) -> Reading {
    |cell| {
        cells.push(cell.text.to_owned());
        Ok(())
    }
}

fn csv_cells(bytes: &[u8]) -> Vec<String> {
    let mut cells = Vec::new();
    read_csv(&decode(bytes).unwrap(), into(&mut cells)).unwrap();
    cells
}

#[test]
fn a_csv_file_reads_the_same_in_each_encoding() {
    let text = "姓名,金额\r\n张三,88.50\r\n";
    let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>().into_iter();
    for bytes in [
        text.into(),
        format!("\u{feff}{text}").into_bytes(),
        GBK.encode(text).0.into_owned(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(csv_cells(&bytes), ["姓名", "金额", "张三", "88.50"]);
    }
    assert_eq!(csv_cells(&GBK.encode("id,name\n1,李四").0)[3], "李四");
    assert_eq!(csv_cells(&WINDOWS_1252.encode("Müller;Café;5 €").0), ["Müller", "Café", "5 €"]);
    assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0"), None);
}

#[test]
fn the_delimiter_is_the_one_that_splits_the_rows() {
    for text in [
        "Item;Price\nTea;88,50",
        "Item\tPrice\nTea\t88,50",
        "Item,Price\n\nTea,\"88,50\"",
        "sep=|\r\nItem|Price\r\n=\"Tea\"|88,50",
    ] {
        assert_eq!(csv_cells(text.as_bytes()), ["Item", "Price", "Tea", "88,50"], "{text}");
    }
}

#[test]
fn a_workbook_shows_its_visible_cells_in_their_formats() {
    let numbers = [(0, "0.30000000000000004"), (0, "202701070001"), (1, "88.5"), (2, "1188.5"), (3, "46394")];
    let numbers = numbers.into_iter().chain([(4, "0.25"), (5, "46394")]);
    let numbers: String =
        numbers.map(|(style, value)| format!(r#"<c s="{style}"><v>{value}</v></c>"#)).collect();
    let mut cells = Vec::new();
    read_xlsx(&workbook(&format!(r#"<row><c t="s"><v>0</v></c>{numbers}</row>"#)), into(&mut cells)).unwrap();
    assert_eq!(
        cells,
        ["张三", "0.3", "202701070001", "88.50", "¥1,188.50", "2027-01-07", "25%", "2027年1月7日"]
    );
}

#[test]
fn a_workbook_that_declares_too_much_or_is_cut_short_is_refused() {
    let refusal = |bytes: &[u8]| read_xlsx(bytes, |_| Ok(())).unwrap_err().to_string();
    let mut bytes = workbook("");
    assert!(refusal(&bytes[..bytes.len() / 2]).contains("not a whole XLSX"));
    let entry = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(201_u32 << 20).to_le_bytes());
    assert!(refusal(&bytes).contains("more than 200 MB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn quoted_cells_come_back_as_they_were(rows in prop::collection::vec(["[a密,\" \n]{1,5}"; 3], 1..5)) {
        let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
        let lines: Vec<_> = rows.iter().map(|row| row.each_ref().map(quoted).join(",")).collect();
        prop_assert_eq!(csv_cells(lines.join("\r\n").as_bytes()), rows.concat());
    }
}
