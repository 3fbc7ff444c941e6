//! Offers a check after the user has downloaded a file. That file is theirs, so it is not read.

use cuecast_protocol::{Action, Check, Step, text};
use regex_lite::Regex;

use super::Recorder;
use crate::host::Host;
use crate::recording::manual::api::{DownloadCheck, DownloadOffer, Problem};
use crate::recording::manual::controller::Panel;

impl<H: Host + Panel> Recorder<'_, H> {
    /// Chrome gives no name for a download that closed its new tab before the debugger was attached.
    pub(super) fn offer_download_check(&self, name: Option<&str>) {
        if self.draft.borrow().takes_steps() {
            let name = name.map(|name| lasting_pattern(&self.page.redact(name))).unwrap_or_default();
            let number = self.download_offer.borrow().as_ref().map_or(0, |last| last.number + 1);
            self.download_offer.replace(Some(DownloadOffer { number, name }));
            self.mark_changed();
        }
    }

    pub(super) fn add_download_check(&self, check: DownloadCheck) -> Result<(), Problem> {
        let DownloadCheck { name, text, min_bytes, max_bytes } = check;
        if max_bytes.is_some_and(|most| min_bytes > Some(most)) {
            return Err(Problem::Refused { message: text!("panel-download-sizes") });
        }
        if self.download_offer.take().is_none() {
            return Ok(());
        }
        let values = self.page.values.borrow();
        let name = Some(name.trim()).filter(|name| !name.is_empty()).map(|name| values.generalise(name, &[]));
        let check =
            Check::Download { text: values.generalise(text.expose(), &[]), name, min_bytes, max_bytes };
        let mut step = Step::from(Action::Assert { target: None, check });
        values.conceal_step(&mut step);
        let mut draft = self.draft.borrow_mut();
        let url = draft.last_page.as_ref().map(|(url, _)| url.clone()).unwrap_or_default();
        draft.add(step.action, &url);
        Ok(())
    }
}

/// The numbers in a file's name are usually a date or an id, and differ from run to run.
fn lasting_pattern(name: &str) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let numbers = Regex::new(r"\d+(?:[-_.:T ]\d+)*|•+").expect("the pattern is valid");
    format!("{}{extension}", numbers.replace_all(stem, "*"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_suggested_name_leaves_out_dates_and_ids() {
        let names = ["orders-2027-01-07T09_30.csv", "订单20270107.xlsx", "backup.7z", "report"];
        assert_eq!(names.map(lasting_pattern), ["orders-*.csv", "订单*.xlsx", "backup.7z", "report"]);
    }
}
