//! What a case touched: its pages, its requests and, in a coverage run, its code.

use std::collections::BTreeSet;

use cuecast_protocol::PageUrl;
use cuecast_protocol::footprint::{CodeUse, Footprint, SourceLine};

use crate::host::Host;
use crate::page::Page;
use crate::urls::path_pattern;

/// A case that failed has a footprint only in a coverage run, where it may still have run some watched lines.
pub fn footprint<H: Host>(
    page: &Page<'_, H>,
    passed: bool,
    visited: &BTreeSet<String>,
    code: Option<CodeUse>,
) -> Option<Footprint> {
    if !passed && code.is_none() {
        return None;
    }
    let code = code.map(|code| CodeUse {
        mapless: code.mapless.iter().map(|url| page.redact(url)).collect(),
        unreadable: code.unreadable.iter().map(|(url, why)| (page.redact(url), page.redact(why))).collect(),
        threw: code
            .threw
            .iter()
            .map(|it| SourceLine { path: page.redact(&it.path), line: it.line })
            .collect(),
        ..code
    });
    let calls = page.activity().requests.take_calls();
    let calls = calls.into_iter().filter(|call| page.is_allowed(&call.page));
    let calls =
        calls.filter_map(|call| Some(format!("{} {}", call.method, path_pattern(&page.redact(&call.url))?)));
    let pages = visited
        .iter()
        .filter(|url| url.starts_with("http") && page.is_allowed(url))
        .filter_map(|url| Some(PageUrl::parse(&page.redact(url))?.pattern()));
    Some(Footprint { passed, pages: pages.collect(), calls: calls.collect(), code })
}
