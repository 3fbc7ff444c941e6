//! Pages that need no script: a handler such as `onclick="saw('x')"` in their HTML is run as it is written.

use std::collections::BTreeSet;

use regex_lite::Regex;

use super::app::App;
use crate::fake::FakePage;

/// A button that tells its name when it is clicked.
pub fn says(name: &str, attributes: &str) -> String {
    format!(r#"<button {attributes} onclick="saw('{name}')">{name}</button>"#)
}

/// The script that runs the handlers of `html`. It takes each of them once, wherever it stands or comes to stand.
pub fn handlers_of(html: &str) -> impl Fn(&FakePage) + use<> {
    let pattern = Regex::new(r#"on(click|input|change)="saw\('([^']*)'\)""#).unwrap();
    let found: BTreeSet<_> = (pattern.captures_iter(html).map(|found| found.extract()))
        .map(|(attribute, [event, what])| (event.to_owned(), format!("[{attribute}]"), what.to_owned()))
        .collect();
    move |page| {
        for (event, css, what) in found.clone() {
            let event = ["click", "input", "change"].into_iter().find(|known| *known == event).unwrap();
            page.on(event, &css, move |page| page.saw(&what));
        }
    }
}

impl App {
    pub fn showing(html: &str) -> Self {
        Self::new(html, handlers_of(html))
    }

    /// Replaces the start page, as between a recording and its replay.
    pub fn show(&self, html: &str) {
        self.serve("/", html, handlers_of(html));
    }

    /// Checks all that the app has done since the last check or replay.
    #[track_caller]
    pub fn assert_saw(&self, expected: &[&str]) {
        assert_eq!(self.take_seen(), expected);
    }
}

#[track_caller]
pub fn assert_matches(text: impl ToString, pattern: &str) {
    let text = text.to_string();
    assert!(Regex::new(pattern).unwrap().is_match(&text), "/{pattern}/ is not in: {text}");
}
