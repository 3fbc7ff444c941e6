//! Assertions and captures.

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Check, Target, Template};
use url::Url;

use super::js::{more_options, options};
use super::writer::{Gap, Writer};

impl Writer<'_> {
    pub fn assertion(
        &mut self,
        target: Option<&Target>,
        check: &Check,
        mut given: Vec<String>,
    ) -> Result<(), Gap> {
        let mut subject = match check {
            Check::Url(_) | Check::Title(_) | Check::Download { .. } | Check::Sent { .. } => self.page(),
            Check::Hidden | Check::Count(0) => match target {
                Some(Target::Query(query)) => self.query(query, false)?.on(&self.page()),
                _ => self.target_or_body(target)?,
            },
            Check::Visible | Check::Count(_) | Check::Checked(_) | Check::Enabled(_) => {
                self.target_or_body(target)?
            }
            Check::TextContains(_)
            | Check::TextEquals(_)
            | Check::TextLacks(_)
            | Check::TextMatches(_)
            | Check::Value(_) => self.text_holder(target)?,
        };
        let (only, more) = (options(&given), more_options(&given));
        let matcher = match check {
            Check::Download { text, name, min_bytes, max_bytes } => {
                self.download_check(text, name.as_ref(), [*min_bytes, *max_bytes], given);
                return Ok(());
            }
            Check::Sent { url, method, status } => {
                self.sent(url, method.as_deref(), *status, &more);
                return Ok(());
            }
            Check::Url(url) => format!("toHaveURL({}{more})", self.url_test(url)),
            Check::Title(title) => format!("toHaveTitle({}{more})", self.text(title)),
            Check::Value(value) if is_of_unknown_sort(target) => {
                let (read, expected) = (self.helper("shown"), self.text(value));
                self.line(format!("await expect.poll(() => {read}({subject}){more}).toBe({expected});"));
                return Ok(());
            }
            Check::Value(value) if is_drop_down(target) => format!("toHaveText({}{more})", self.text(value)),
            Check::Value(value) => format!("toHaveValue({}{more})", self.text(value)),
            Check::Visible => {
                // The tools whose steps are imported wait for at least one match.
                subject += if matches!(target, Some(Target::Selectors(_))) { ".first()" } else { "" };
                format!("toBeVisible({only})")
            }
            Check::Hidden => format!("toHaveCount(0{more})"),
            Check::Count(count) => format!("toHaveCount({count}{more})"),
            Check::Checked(true) => format!("toBeChecked({only})"),
            Check::Checked(false) => format!("not.toBeChecked({only})"),
            Check::Enabled(true) => format!("toBeEnabled({only})"),
            Check::Enabled(false) => format!("toBeDisabled({only})"),
            Check::TextContains(text)
            | Check::TextEquals(text)
            | Check::TextLacks(text)
            | Check::TextMatches(text) => {
                let is_field = holds_value(target);
                let whole = if matches!(check, Check::TextContains(_)) { self.whole(text) } else { None };
                let (matcher, expected) = match (check, whole) {
                    (Check::TextMatches(_), _) => ("toHaveText", self.pattern(text)?),
                    (Check::TextEquals(_), _) => ("toHaveText", self.text(text)),
                    (_, Some(whole)) => ("toContainText", whole),
                    _ if is_field => ("", self.pattern_around("", text, "")),
                    _ => ("toContainText", self.text(text)),
                };
                // Hidden text would count otherwise.
                given.extend((!is_field).then(|| "useInnerText: true".into()));
                let not = if matches!(check, Check::TextLacks(_)) { "not." } else { "" };
                format!(
                    "{not}{}({expected}{})",
                    if is_field { "toHaveValue" } else { matcher },
                    more_options(&given)
                )
            }
        };
        self.line(format!("await expect({subject}).{matcher};"));
        Ok(())
    }

    pub fn capture(
        &mut self,
        target: Option<&Target>,
        variable: &str,
        pattern: Option<&str>,
    ) -> Result<(), Gap> {
        let holder = self.text_holder(target)?;
        let read = if is_of_unknown_sort(target) {
            format!("{}({holder})", self.helper("shown"))
        } else {
            format!("{holder}.{}()", if holds_value(target) { "inputValue" } else { "innerText" })
        };
        let pattern = pattern.map(|pattern| self.pattern(&Template::literal(pattern))).transpose()?;
        let pattern = pattern.map(|pattern| format!(", {pattern}")).unwrap_or_default();
        let (name, capture) = (self.bind(Reference::Variable(variable), variable), self.helper("capture"));
        self.line(format!("const {name} = await {capture}(() => {read}{pattern});"));
        Ok(())
    }

    fn target_or_body(&mut self, target: Option<&Target>) -> Result<String, Gap> {
        let body = format!("{}.locator('body')", self.page());
        target.map_or(Ok(body), |target| self.target(target))
    }

    /// A select says only what is chosen in it, where its own text has every option.
    fn text_holder(&mut self, target: Option<&Target>) -> Result<String, Gap> {
        let chosen = if is_drop_down(target) { ".locator('option:checked')" } else { "" };
        Ok(format!("{}{chosen}", self.target_or_body(target)?))
    }

    /// A path or a whole URL must be the page's address. Anything else must be part of it.
    fn url_test(&mut self, url: &Template) -> String {
        if url.source().starts_with('/') || Url::parse(url.source()).is_ok_and(|url| url.has_host()) {
            format!("{}({})", self.helper("at"), self.address(url))
        } else {
            self.whole(url).unwrap_or_else(|| self.pattern_around("", url, ""))
        }
    }
}

/// A field's text is its value.
fn holds_value(target: Option<&Target>) -> bool {
    matches!(target, Some(Target::Locator(locator)) if matches!(locator.element.tag.as_str(), "input" | "textarea"))
}

fn is_drop_down(target: Option<&Target>) -> bool {
    matches!(target, Some(Target::Locator(locator)) if locator.element.tag == "select" && locator.element.role == "combobox")
}

/// Only evidence says whether an element is a field.
fn is_of_unknown_sort(target: Option<&Target>) -> bool {
    matches!(target, Some(Target::Selectors(_) | Target::Query(_)))
}
