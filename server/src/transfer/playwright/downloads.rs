//! The check of a downloaded file.

use cuecast_protocol::Template;

use super::writer::Writer;

/// The key of the list's constant. No reference is spelt so.
const LIST: &str = "downloads";

impl Writer<'_> {
    pub fn download_check(
        &mut self,
        text: &Template,
        name: Option<&Template>,
        [least, most]: [Option<u32>; 2],
        timeout: Vec<String>,
    ) {
        let mut fields: Vec<_> = name.map(|name| format!("name: {}", self.text(name))).into_iter().collect();
        fields.extend(least.map(|bytes| format!("minBytes: {bytes}")));
        fields.extend(most.map(|bytes| format!("maxBytes: {bytes}")));
        if !text.source().is_empty() {
            fields.push(format!("text: {}", self.text(text)));
            if !name.is_some_and(|name| name.source().ends_with(".csv")) {
                self.body
                    .doubts
                    .push("in an XLSX file, numbers and dates are read without their formats".into());
            }
        }
        fields.extend(timeout);
        for needed in ["escapeRegExp", "whole", "fileText", "workbookText"] {
            self.helper(needed);
        }
        let (list, check) = (self.download_list(), self.helper("expectDownload"));
        self.line(format!("await {check}({list}, {{ {} }});", fields.join(", ")));
    }

    /// It is declared before the first step, since a download may come long before its check.
    fn download_list(&mut self) -> String {
        if let Some(name) = self.body.constants.get(LIST) {
            return name.clone();
        }
        let (name, watch) = (self.new_name(LIST), self.helper("watchDownloads"));
        self.body.declarations.push(format!("const {name} = {watch}(page);"));
        self.body.constants.insert(LIST.into(), name.clone());
        name
    }
}
