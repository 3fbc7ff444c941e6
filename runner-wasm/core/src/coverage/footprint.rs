//! Reports what a case touched.

use std::collections::BTreeSet;

use cuecast_protocol::Slot;
use cuecast_protocol::footprint::{CodeUse, Footprint};
use cuecast_protocol::runner::Outcome;

use crate::host::Host;
use crate::page::Session;
use crate::urls::path_pattern;

impl<H: Host> Session<'_, H> {
    /// A case that did not pass has still run some of the lines that a run watches.
    pub async fn report_footprint(&self, slot: Slot, passed: bool, visited: BTreeSet<String>) {
        let code = self.code_use().await.map(|code| CodeUse {
            mapless: code.mapless.iter().map(|url| self.redact(url)).collect(),
            unreadable: code
                .unreadable
                .iter()
                .map(|(url, why)| (self.redact(url), self.redact(why)))
                .collect(),
            sources: code.sources,
        });
        if !passed && code.is_none() {
            return;
        }
        let calls = self.activity().requests.take_calls();
        let is_readable = |page: &str| self.policy.borrow().admit(page).is_ok();
        let calls = calls.into_iter().filter(|call| is_readable(&call.page));
        let footprint = Footprint {
            passed,
            pages: visited
                .iter()
                .filter(|url| is_readable(url))
                .filter_map(|url| page(&self.redact(url)))
                .collect(),
            calls: calls
                .filter_map(|call| {
                    Some(format!("{} {}", call.method, path_pattern(&self.redact(&call.url))?))
                })
                .collect(),
            code,
        };
        self.outbox.push_outcome(Outcome::Footprint { slot, footprint: Box::new(footprint) });
    }
}

/// A route in the fragment stands in for the path.
fn page(url: &str) -> Option<String> {
    match url.split_once("#/").or_else(|| url.split_once("#!/")) {
        Some((_, route)) => path_pattern(&format!("http://route/{route}")),
        None => path_pattern(url),
    }
}
