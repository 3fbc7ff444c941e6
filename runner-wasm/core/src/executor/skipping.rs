//! What a disabled, deleted or moved step means for the steps after it.

use cuecast_protocol::{Action, Failure, FailureKind, text};
use url::Url;

use super::{Mode, StepRun};
use crate::host::Host;
use crate::page::AttemptError;

impl<H: Host> StepRun<'_, H> {
    /// Such a step may have led to this step's page. The page that it would have left may hold a look-alike.
    pub(super) async fn await_recorded_page(&self) -> Result<(), Failure> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        // The credentials in a URL differ from run to run.
        let recorded = &self.page.redact(&self.step.context.url);
        if recorded.is_empty() || matches!(self.step.action, Action::Navigate { .. }) {
            return Ok(());
        }
        let left = &self.page.redact(replaying.skipped_move.as_ref().map_or("", |(_, left)| left));
        let disabled_step = match &replaying.skipped_move {
            Some((index, _)) if left.is_empty() || parts(left) != parts(recorded) => Some(index + 1),
            _ if self.step.cut_off => None,
            _ => return Ok(()),
        };
        let attempt = async || {
            let url = self.page.redact(&self.page.top_frame().await?.url);
            if is_same_page(&url, recorded) && has_left(left, recorded, &url) {
                return Ok(());
            }
            let finding = match disabled_step {
                Some(step) => text!("found-leading-step-disabled", step = step, url = url),
                None => text!("found-leading-step-gone", url = url),
            };
            Err(AttemptError::retry(FailureKind::Navigation, finding))
        };
        self.until(text!("awaited-recorded-page"), attempt).await
    }
}

/// Either may lie under a longer base URL than the other.
fn is_same_page(one: &str, other: &str) -> bool {
    let (one, other) = (route(one), route(other));
    one.is_empty() == other.is_empty() && (one.ends_with(&other) || other.ends_with(&one))
}

/// Where the skipped step changed nothing but ids or the query, as from `/step/1` to `/step/2`, these are the page.
fn has_left(left: &str, recorded: &str, url: &str) -> bool {
    let (before, now) = (parts(left), parts(url));
    let mut changed = parts(recorded).into_iter().filter(|part| !before.contains(part));
    route(left) != route(recorded) || changed.all(|part| now.contains(&part))
}

/// The segments of the path and of a router's fragment, and the parameters of both.
fn parts(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let of_fragment = url.fragment().and_then(|fragment| fragment.split_once('?')).map(|(_, query)| query);
    let parameters = url.query().into_iter().chain(of_fragment).flat_map(|query| query.split('&'));
    let places = segments(&url)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .enumerate()
        .map(|(place, segment)| format!("{place}/{segment}"));
    places.chain(parameters.map(str::to_owned)).collect()
}

fn segments(url: &Url) -> impl Iterator<Item = &str> {
    let fragment = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let fragment = fragment.and_then(|fragment| fragment.split('?').next()).unwrap_or_default();
    url.path().split('/').chain(fragment.split('/')).filter(|segment| !segment.is_empty())
}

/// The segments, with `*` for each that could be an id.
fn route(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    // The digits of an escape are no id, and nor is the number of `step2`.
    let is_id = |segment: &str| {
        let digits = segment.matches(|each: char| each.is_ascii_digit()).count();
        let is_numbered_word =
            digits <= 2 && segment.find(|each: char| each.is_ascii_digit()).is_some_and(|at| at >= 3);
        digits > 0 && !segment.contains('%') && !is_numbered_word
    };
    segments(&url).map(|segment| if is_id(segment) { "*" } else { segment }.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_the_same_under_another_base_url_and_with_another_id() {
        for (one, other, same) in [
            ("http://a/orders/12?tab=1", "https://b/cn/orders/977", true),
            ("http://a/#/orders/12", "http://a/#/orders/13?x", true),
            ("http://a/orders", "http://a/orders/12", false),
            ("http://a/#/users", "http://a/#/orders", false),
            ("http://a/", "http://a/orders", false),
            ("http://a/step1", "http://a/step2", false),
            ("http://a/apply/page-1.html", "http://a/apply/page-2.html", false),
            ("http://a/订单", "http://a/用户", false),
        ] {
            assert_eq!(is_same_page(one, other), same, "{one} and {other}");
        }
    }

    #[test]
    fn a_number_that_the_skipped_step_changed_is_no_id() {
        for (left, recorded) in
            [("http://a/step/1", "http://a/step/2"), ("http://a/new?step=1", "http://a/new?step=2")]
        {
            assert!(!has_left(left, recorded, left) && has_left(left, recorded, recorded), "{recorded}");
        }
        assert!(has_left(
            "http://a/orders/7/step/1",
            "http://a/orders/7/step/2",
            "http://b/cn/orders/9/step/2"
        ));
    }
}
