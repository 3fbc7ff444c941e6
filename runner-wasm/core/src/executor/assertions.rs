//! Steps that read the page: assertions, which retry until they hold, and captures.

use cuecast_elements::{Answer, ContentQuestion, Handle, Purpose, Question, Reading};
use cuecast_protocol::{Check, Failure, FailureKind, MASK, Target, Template, Text, contains_whole, text};
use regex_lite::Regex;

use super::downloads::ExpectedFile;
use super::find::Lookup;
use super::search::search_widely;
use super::{Found, StepRun, search};
use crate::host::Host;
use crate::page::probe::{AwaitIdle, FrameState, GetFrameState};
use crate::page::{AttemptError, Frame};
use crate::urls;

const EXCERPT_CHARS: usize = 300;

/// Visible text, as the source spells it and as CSS shows it. A check may hold for either.
#[derive(Default)]
struct VisibleText {
    source: String,
    shown: String,
    /// The target holds a frame whose text is missing here.
    is_partial: bool,
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn assert(&self, target: Option<&Target>, check: &Check) -> Result<(), Failure> {
        let lookup = target.map(|target| self.lookup(target, 0)).transpose()?;
        let expected = match check {
            Check::Download { text, name, min_bytes, max_bytes } => {
                let expected =
                    ExpectedFile { text, name: name.as_ref(), min_bytes: *min_bytes, max_bytes: *max_bytes };
                return Box::pin(self.check_download(expected, check.about(Target::or_page(target)))).await;
            }
            Check::TextMatches(pattern) => self.expand_pattern(pattern)?,
            Check::TextContains(text)
            | Check::TextEquals(text)
            | Check::TextLacks(text)
            | Check::Value(text)
            | Check::Title(text)
            | Check::Sent { url: text, .. }
            | Check::Url(text) => self.page.expand(text)?,
            Check::Visible | Check::Hidden | Check::Checked(_) | Check::Enabled(_) | Check::Count(_) => {
                String::new()
            }
        };
        let awaited = check.about(Target::or_page(target));
        let attempt = async || {
            if matches!(check, Check::TextLacks(_) | Check::Hidden | Check::Count(_)) {
                self.let_page_draw().await?;
            }
            self.evaluate(lookup.as_ref(), check, &expected).await
        };
        let found = self.until(awaited, attempt).await?;
        self.show_found(found.as_ref()).await;
        Ok(())
    }

    /// Waits for the page to draw. A capture, or a check that an unfinished page would pass, is not tried again.
    async fn let_page_draw(&self) -> Result<(), AttemptError> {
        let top = self.page.top_frame().await?;
        self.page.probe(&top.document, AwaitIdle { load_ms: 0, frames: 2 }).await?;
        Ok(())
    }

    async fn evaluate(
        &self,
        lookup: Option<&Lookup<'_>>,
        check: &Check,
        expected: &str,
    ) -> Result<Option<Found>, AttemptError> {
        let needs_target = || lookup.ok_or_else(|| AttemptError::invalid(text!("failed-no-target")));
        match check {
            Check::Sent { method, status, .. } => {
                self.check_sent(expected, method.as_deref(), *status).await.map(|()| None)
            }
            Check::Download { .. } => Err(AttemptError::invalid(text!("failed-unsupported"))),
            Check::Url(_) => self.check_url(expected).await.map(|()| None),
            Check::Title(_) => self.check_title(expected).await.map(|()| None),
            Check::Visible if self.shows_several(needs_target()?).await? => Ok(None),
            Check::Hidden => self.check_count(needs_target()?, 0).await.map(|()| None),
            Check::Count(count) => self.check_count(needs_target()?, *count as usize).await.map(|()| None),
            Check::Visible | Check::Enabled(_) | Check::Checked(_) | Check::Value(_) => {
                let found = self.find(needs_target()?).await?;
                self.check_state(&found, check, expected).await?;
                self.note(needs_target()?, &found, Purpose::Itself).await?;
                Ok(Some(found))
            }
            Check::TextContains(_) | Check::TextEquals(_) | Check::TextLacks(_) | Check::TextMatches(_) => {
                let (found, text) = self.find_text(lookup).await?;
                self.check_text(&text, check, expected)?;
                if let Some((lookup, found)) = lookup.zip(found.as_ref()) {
                    let expected = (!matches!(check, Check::TextMatches(_))).then(|| expected.to_owned());
                    self.note(lookup, found, Purpose::Content { expected }).await?;
                }
                Ok(found)
            }
        }
    }

    /// A whole URL or a path must be the page's URL. Anything else must be part of it.
    async fn check_url(&self, expected: &str) -> Result<(), AttemptError> {
        let url = self.page.top_frame().await?.url;
        let is_url = expected.starts_with('/') || urls::origin_of(expected).is_some();
        let is_at = |url: &String| match is_url {
            true => urls::is_at(&self.executor.base_url.borrow(), url, expected),
            false => contains_whole(url, expected),
        };
        self.verdict(self.spellings(&url).iter().any(is_at), "found-url", expected, &url)
    }

    async fn check_title(&self, expected: &str) -> Result<(), AttemptError> {
        let top = self.page.top_frame().await?;
        let FrameState { title, .. } = self.page.probe(&top.document, GetFrameState).await?;
        self.verdict(
            self.spellings(&title).iter().any(|title| title == expected),
            "found-title",
            expected,
            &title,
        )
    }

    /// The tools whose steps are imported wait for at least one match.
    async fn shows_several(&self, lookup: &Lookup<'_>) -> Result<bool, AttemptError> {
        let Target::Selectors(selectors) = &lookup.target else { return Ok(false) };
        Ok(self.count_by_selectors(selectors, true).await? > 1)
    }

    async fn check_count(&self, lookup: &Lookup<'_>, expected: usize) -> Result<(), AttemptError> {
        let count = match &lookup.target {
            Target::Query(query) => {
                let results = match expected {
                    0 => search_widely(self.page, query).await?,
                    _ => search(self.page, query).await?,
                };
                if results.skipped_own_frame {
                    return Err(unread_frame());
                }
                results.matches.len()
            }
            Target::Selectors(selectors) => self.count_by_selectors(selectors, expected > 0).await?,
            Target::Locator(_) => match self.find(lookup).await {
                Ok(_) => 1,
                Err(AttemptError::Retry(failure))
                    if failure.kind == FailureKind::NotFound && !lookup.is_healable() =>
                {
                    0
                }
                Err(error) => return Err(error),
            },
        };
        let finding = text!("found-count", count = count);
        mismatch_unless(count == expected, finding, expected.to_string(), count.to_string())
    }

    async fn check_state(&self, found: &Found, check: &Check, expected: &str) -> Result<(), AttemptError> {
        let field = found.control.field.as_ref();
        let (wanted, actual, [yes, no]) = match check {
            Check::Enabled(wanted) => {
                (*wanted, found.control.enabled, ["field-is-enabled", "field-is-disabled"])
            }
            Check::Checked(wanted) => {
                let checked = field
                    .and_then(|field| field.checked)
                    .ok_or_else(|| found.unfit(text!("wanted-checkable")))?;
                (*wanted, checked, ["field-is-checked", "field-is-unchecked"])
            }
            Check::Value(template) => return self.check_value(found, template, expected).await,
            _ => return Ok(()),
        };
        let word = |state: bool| text!(if state { yes } else { no });
        mismatch_unless(
            actual == wanted,
            text!("found-state", state = word(actual)),
            word(wanted),
            word(actual),
        )
    }

    async fn check_value(
        &self,
        found: &Found,
        template: &Template,
        expected: &str,
    ) -> Result<(), AttemptError> {
        let value = self
            .read(&found.frame, Some(found.control.handle))
            .await?
            .value
            .ok_or_else(|| found.unfit(text!("wanted-field")))?;
        if self.clear_value_for(template, expected, found).await? {
            return mismatch_unless(value == expected, text!("found-other-value"), MASK, MASK);
        }
        self.verdict(value == expected, "found-value", expected, &value)
    }

    fn check_text(&self, text: &VisibleText, check: &Check, expected: &str) -> Result<(), AttemptError> {
        let wanted = expected.split_whitespace().collect::<Vec<_>>().join(" ");
        let forms = [self.spellings(&text.source), self.spellings(&text.shown)].concat();
        let holds = match check {
            Check::TextEquals(_) | Check::TextLacks(_) if text.is_partial => return Err(unread_frame()),
            Check::TextEquals(_) => forms.contains(&wanted),
            Check::TextMatches(_) => {
                let pattern = compile(expected)?;
                forms.iter().any(|form| pattern.is_match(form))
            }
            // Part of a number counts here: a page that shows `100.00` does not lack `100`.
            Check::TextLacks(_) => !forms.iter().any(|form| form.contains(&wanted)),
            _ => forms.iter().any(|form| contains_whole(form, &wanted)),
        };
        self.verdict(holds, "found-text", expected, &text.shown)
    }

    /// A reference to a secret stands for its echo in any letter case.
    fn spellings(&self, text: &str) -> [String; 2] {
        [text.to_owned(), self.page.values.borrow().respell(text, self.step)]
    }

    /// `finding` is the key of a message that quotes `$actual`.
    fn verdict(
        &self,
        holds: bool,
        finding: &'static str,
        expected: &str,
        actual: &str,
    ) -> Result<(), AttemptError> {
        if holds {
            return Ok(());
        }
        let actual = self.excerpt_near(actual, expected);
        mismatch_unless(false, text!(finding, actual = &actual), self.excerpt(expected), actual)
    }

    pub(super) async fn capture(
        &self,
        target: Option<&Target>,
        variable: &str,
        pattern: Option<&str>,
    ) -> Result<(), Failure> {
        let lookup = target.map(|target| self.lookup(target, 0)).transpose()?;
        let pattern = pattern.map(compile).transpose()?;
        let attempt = async || {
            self.let_page_draw().await?;
            let (found, text) = self.find_text(lookup.as_ref()).await?;
            let value = part_of(&text.source, pattern.as_ref()).ok_or_else(|| {
                AttemptError::retry(
                    FailureKind::Assertion,
                    text!("found-text", actual = self.excerpt(&text.source)),
                )
            })?;
            let field = found.as_ref().and_then(|found| found.control.field.as_ref());
            let redacted = self.page.values.borrow().redactor().redact(&text.source);
            if field.is_some_and(|field| field.is_concealed) || !redacted.contains(value) {
                return Err(Failure::new(FailureKind::NotAllowed, text!("failed-capture-secret")).into());
            }
            if let Some((lookup, found)) = lookup.as_ref().zip(found.as_ref()) {
                self.note(lookup, found, Purpose::Content { expected: None }).await?;
            }
            self.mask_if_credential(value, found.as_ref()).await?;
            Ok((found, value.to_owned()))
        };
        let awaited = match &pattern {
            Some(pattern) => {
                text!("awaited-match", pattern = pattern.as_str(), target = Target::or_page(target))
            }
            None => text!("awaited-text", target = Target::or_page(target)),
        };
        let (found, value) = self.until(awaited, attempt).await?;
        self.log(text!("log-captured", value = self.excerpt(&value)));
        self.page.values.borrow_mut().capture(variable, value);
        self.show_found(found.as_ref()).await;
        Ok(())
    }

    /// The text of a target, or of the page, with that of the frames in it. A field's text is its value.
    async fn find_text(
        &self,
        lookup: Option<&Lookup<'_>>,
    ) -> Result<(Option<Found>, VisibleText), AttemptError> {
        let found = match lookup {
            Some(lookup) => Some(self.find(lookup).await?),
            None => None,
        };
        let (frame, handle) = match &found {
            Some(found) => (found.frame.clone(), Some(found.control.handle)),
            None => (self.page.top_frame().await?, None),
        };
        let mut own = self.read(&frame, handle).await?;
        let is_plain_field = found
            .as_ref()
            .and_then(|found| found.control.field.as_ref())
            .is_some_and(|field| Some(field.handle) == handle && !field.is_concealed);
        if let Some(value) = own.value.take().filter(|_| is_plain_field && own.text.is_empty()) {
            own.text = value;
        }
        let iframes = std::mem::take(&mut own.frames);
        let mut text = VisibleText::default();
        text.append(own);
        if !iframes.is_empty() {
            let frames = self.page.frame_tree().await?.frames;
            let is_read = |iframe: &Handle| frames.iter().any(|inner| inner.lies_in(&frame, &[*iframe]));
            text.is_partial = found.is_some() && !iframes.iter().all(is_read);
            for inner in frames.iter().filter(|inner| inner.lies_in(&frame, &iframes)) {
                text.append(self.read(inner, None).await?);
            }
        }
        Ok((found, text))
    }

    pub(super) async fn read(&self, frame: &Frame, handle: Option<Handle>) -> Result<Reading, AttemptError> {
        match self.page.ask(frame, Question::Content(ContentQuestion::Read { handle })).await? {
            Answer::Reading(reading) => Ok(reading),
            other => Err(other.into()),
        }
    }

    /// A variable in a pattern stands for its text, not for more pattern.
    fn expand_pattern(&self, pattern: &Template) -> Result<String, Failure> {
        pattern.expand(|reference| Ok(regex_lite::escape(&self.page.expand(&reference.into())?)))
    }

    pub(super) fn excerpt(&self, text: &str) -> String {
        self.excerpt_near(text, "")
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    pub(super) fn excerpt_near(&self, text: &str, expected: &str) -> String {
        excerpt(&self.page.redact(text), &self.page.redact(expected))
    }
}

impl VisibleText {
    fn append(&mut self, reading: Reading) {
        let shown = reading.transformed_text.as_ref().unwrap_or(&reading.text);
        for (whole, more) in [(&mut self.source, &reading.text), (&mut self.shown, shown)] {
            if !whole.is_empty() && !more.is_empty() {
                whole.push(' ');
            }
            whole.push_str(more);
        }
    }
}

fn unread_frame() -> AttemptError {
    AttemptError::retry(FailureKind::NotFound, text!("found-frame-unread"))
}

fn mismatch_unless(
    holds: bool,
    finding: Text,
    expected: impl Into<Text>,
    actual: impl Into<Text>,
) -> Result<(), AttemptError> {
    let failure = Failure::new(FailureKind::Assertion, finding).with_values(expected, actual);
    if holds { Ok(()) } else { Err(AttemptError::Retry(failure)) }
}

fn compile(pattern: &str) -> Result<Regex, Failure> {
    Regex::new(pattern).map_err(|error| {
        Failure::new(FailureKind::InvalidStep, text!("failed-bad-pattern", error = error.to_string()))
    })
}

/// The pattern's first group, or its whole match. Empty text is nothing to capture yet.
pub fn part_of<'t>(text: &'t str, pattern: Option<&Regex>) -> Option<&'t str> {
    let part = match pattern {
        Some(pattern) => pattern.captures(text).and_then(|groups| groups.get(1).or(groups.get(0)))?.as_str(),
        None => text,
    };
    Some(part).filter(|part| !part.is_empty())
}

/// The part of a long text around the longest start of `expected` that it holds.
fn excerpt(text: &str, expected: &str) -> String {
    let length = text.chars().count();
    if length <= EXCERPT_CHARS {
        return text.to_owned();
    }
    let starts = expected.char_indices().take(EXCERPT_CHARS).map(|(at, c)| &expected[..at + c.len_utf8()]);
    let nearest = starts.skip(1).map_while(|start| text.find(start)).last().unwrap_or(0);
    let from = text[..nearest].chars().count().saturating_sub(EXCERPT_CHARS / 4).min(length - EXCERPT_CHARS);
    let part: String = text.chars().skip(from).take(EXCERPT_CHARS).collect();
    format!(
        "{}{part}{}",
        if from > 0 { "…" } else { "" },
        if from + EXCERPT_CHARS < length { "…" } else { "" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_quoted_where_it_comes_closest() {
        let text = format!("{}合计 44.10{}", "前".repeat(900), "后".repeat(900));
        let quoted = excerpt(&text, "合计 42.00");
        assert!(quoted.starts_with('…') && quoted.ends_with('…') && quoted.contains("合计 44.10"));
        assert_eq!(quoted.chars().count(), EXCERPT_CHARS + 2);
    }

    #[test]
    fn a_capture_takes_the_first_group_or_the_whole_match() {
        let part = |pattern: &str| part_of("Order A-17 placed", Some(&Regex::new(pattern).unwrap()));
        assert_eq!([part(r"A-(\d+)"), part(r"A-\d+"), part("B")], [Some("17"), Some("A-17"), None]);
    }
}
