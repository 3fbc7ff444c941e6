//! Takes the frames of stack traces through source maps. Nothing here runs until an exception has to be explained.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use cuecast_protocol::footprint::{MAX_MAP_BYTES, MappedFrames, Position, SourceLine, SourceLines};
use url::Url;

use super::scripts::{SourceMapLocation, is_dependency, locate_source_map, named_map};
use crate::executor::Reporter;
use crate::host::{Host, Millis, Process, Script, Scripts, within};
use crate::page::{Exception, Page};

const MAX_FRAMES: usize = 30;
/// For the exceptions of one failure, or of one case's warnings.
const MAX_SCRIPTS: usize = 12;
const LISTING_LIMIT: Millis = 3_000;
const MAPPING_LIMIT: Millis = 20_000;

/// A script's URL, and a position as the debugger counts it.
type StackFrame = (String, Position);

#[derive(Clone, PartialEq)]
pub enum FrameSource {
    Mapped(SourceLine),
    /// The served script's path, line and column, for want of a map.
    Served(String),
}

impl fmt::Display for FrameSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mapped(SourceLine { path, line }) => write!(out, "{path}:{line}"),
            Self::Served(place) => out.write_str(place),
        }
    }
}

pub struct Stacks<'a, H> {
    page: &'a Page<'a, H>,
    reporter: &'a dyn Reporter,
    /// `None` for a frame that its map puts outside the app's own source.
    mapped: RefCell<HashMap<StackFrame, Option<SourceLine>>>,
}

/// From lines such as `at save (https://app/a.js:17:5)` and `at async https://app/a.js:17:5`.
fn frames_in(stack: &str) -> impl Iterator<Item = StackFrame> {
    let frame = |line: &str| {
        let line = line.trim_start().strip_prefix("at ")?.trim_start_matches("async ");
        let place =
            line.strip_suffix(')').and_then(|it| it.split_once(" (")).map_or(line, |(_, place)| place);
        let (rest, column) = place.rsplit_once(':')?;
        let (url, line) = rest.rsplit_once(':')?;
        let from_zero = |number: &str| number.parse::<u32>().ok()?.checked_sub(1);
        Url::parse(url).ok()?;
        Some((url.to_owned(), (from_zero(line)?, from_zero(column)?)))
    };
    stack.lines().filter_map(frame).take(MAX_FRAMES)
}

impl<'a, H: Host> Stacks<'a, H> {
    pub fn new(page: &'a Page<'a, H>, reporter: &'a dyn Reporter) -> Self {
        Self { page, reporter, mapped: RefCell::default() }
    }

    /// Its frames in the app's own code, topmost first, as far as [`Self::read_maps`] has told.
    pub fn sources(&self, exception: &Exception) -> Vec<FrameSource> {
        let source = |frame: StackFrame| match self.mapped.borrow().get(&frame) {
            Some(mapped) => mapped.clone().map(FrameSource::Mapped),
            None => {
                let (url, (line, column)) = frame;
                let path =
                    self.page.with_reader(|reader| Some(reader.mask(Url::parse(&url).ok()?.path())))?;
                Some(FrameSource::Served(format!("{path}:{}:{}", line + 1, column + 1)))
            }
        };
        let mut sources: Vec<_> = self.own_frames(exception).filter_map(source).collect();
        // Beside scripts that have maps, one without is a library's.
        let is_mapped = |source: &FrameSource| matches!(source, FrameSource::Mapped(_));
        if sources.iter().any(is_mapped) {
            sources.retain(is_mapped);
        }
        sources.dedup();
        sources
    }

    /// A bundler's own scheme, such as `webpack-internal:`, names text that an allowed page evaluated.
    fn own_frames(&self, exception: &Exception) -> impl Iterator<Item = StackFrame> {
        let is_the_apps = |url: &str| match url.starts_with("http") {
            true => self.page.is_allowed(url),
            false => !url.starts_with("chrome-extension:") && !url.starts_with("data:"),
        };
        frames_in(&exception.text).filter(move |(url, _)| is_the_apps(url) && !is_dependency(url))
    }

    pub async fn read_maps(&self, exceptions: &[Exception]) {
        let mut unmapped: Vec<(String, Vec<Position>)> = Vec::new();
        for frame in exceptions.iter().flat_map(|exception| self.own_frames(exception)) {
            if self.mapped.borrow().contains_key(&frame) {
                continue;
            }
            match unmapped.iter_mut().find(|(url, _)| *url == frame.0) {
                Some((_, positions)) => positions.push(frame.1),
                None => unmapped.push((frame.0, vec![frame.1])),
            }
        }
        unmapped.truncate(MAX_SCRIPTS);
        let tab = self.page.activity().tabs().next_back();
        if let Some(tab) = tab.filter(|_| !unmapped.is_empty()) {
            let mapping = Box::pin(self.map_scripts(Process { tab, session: None }, unmapped));
            within(self.page.host, MAPPING_LIMIT, mapping).await;
        }
    }

    async fn map_scripts(&self, process: Process, unmapped: Vec<(String, Vec<Position>)>) {
        let (host, urls) = (self.page.host, unmapped.iter().map(|(url, _)| url.clone()).collect());
        let loaded = match self.page.is_usable() {
            true => within(host, LISTING_LIMIT, host.scripts().find_scripts(&process, urls)).await,
            false => None,
        };
        for (url, positions) in unmapped {
            let script = match loaded.iter().flatten().find(|script| script.url == url) {
                Some(script) => script.clone(),
                None => self.fetch_script(&process, &url).await,
            };
            let lines = self.look_up(&script, &positions).await.unwrap_or_default();
            self.mapped.borrow_mut().extend(positions.into_iter().map(|at| (url.clone(), at)).zip(lines));
        }
    }

    /// For one that the tab no longer has, as after a form whose handler threw has been submitted. Only a script file
    /// on an allowed origin is fetched, and never a page.
    async fn fetch_script(&self, process: &Process, url: &str) -> Script {
        let mut script = Script {
            process: process.clone(),
            id: String::new(),
            url: url.to_owned(),
            map_url: String::new(),
            origin: url.to_owned(),
            hash: String::new(),
            start: (0, 0),
            is_late: true,
        };
        if url.starts_with("http") && self.locate_map(&script) == SourceMapLocation::Missing {
            let text = self.page.host.scripts().fetch_map(url).await.unwrap_or_default();
            script.map_url = named_map(&text).unwrap_or_default().to_owned();
        }
        script
    }

    fn locate_map(&self, script: &Script) -> SourceMapLocation {
        locate_source_map(script, |url| self.page.is_allowed(url))
    }

    async fn look_up(&self, script: &Script, positions: &[Position]) -> Option<SourceLines> {
        let (map, base_url) = match self.locate_map(script) {
            SourceMapLocation::Inline => (script.map_url.clone(), script.url.clone()),
            SourceMapLocation::Linked(url) => (self.page.host.scripts().fetch_map(&url).await.ok()?, url),
            _ => return None,
        };
        if map.len() > MAX_MAP_BYTES {
            return None;
        }
        let in_script = |&(line, column): &Position| match line.saturating_sub(script.start.0) {
            0 => (0, column.saturating_sub(script.start.1)),
            line => (line, column),
        };
        let positions = positions.iter().map(in_script).collect();
        self.reporter.source_lines(MappedFrames { base_url, map, positions }).await
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn frames_are_read_in_every_form_that_v8_writes() {
        let stack = "TypeError: failed at http://app/no.js:1:1
    at Object.save [as run] (http://app:5173/src/a.tsx?t=1:17:5)
    at async http://app/b.js:2:1
    at Array.map (<anonymous>)
    at eval (eval at run (http://app/c.js:1:1), <anonymous>:1:1)
    at onClick (webpack-internal:///(app-pages-browser)/./src/d.tsx:3:9)";
        let expected = [
            ("http://app:5173/src/a.tsx?t=1", (16, 4)),
            ("http://app/b.js", (1, 0)),
            ("webpack-internal:///(app-pages-browser)/./src/d.tsx", (2, 8)),
        ];
        assert_eq!(frames_in(stack).collect::<Vec<_>>(), expected.map(|(url, at)| (url.to_owned(), at)));
    }

    proptest! {
        #[test]
        fn a_frame_is_read_back(name in "[a-zA-Z订. ]{0,9}", path in "[a-z/():@]{0,12}", at in (0..9999u32, 0..9999u32)) {
            let url = format!("https://app/{path}.js");
            let stack = format!("Error\n    at f{name} ({url}:{}:{})", at.0 + 1, at.1 + 1);
            prop_assert_eq!(frames_in(&stack).collect::<Vec<_>>(), vec![(url, at)]);
        }
    }
}
