//! What a disabled, skipped, deleted or moved step means for the steps after it.

use cuecast_protocol::{Action, Failure, FailureKind, PageUrl, text};

use super::{Mode, StepRun};
use crate::host::Host;
use crate::page::AttemptError;

impl<H: Host> StepRun<'_, H> {
    /// If the step that opened this step's page was disabled, skipped, moved or deleted, waits for that page. The earlier page
    /// may hold a look-alike of the target.
    pub(super) async fn await_recorded_page(&self) -> Result<(), Failure> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        // A step that was added in the editor has no recorded page of its own.
        let own = &self.step.context.url;
        let recorded = replaying.after_skip.as_ref().filter(|_| own.is_empty()).unwrap_or(own);
        // The credentials in a URL differ from run to run.
        let recorded = &self.page.redact(recorded);
        if recorded.is_empty() || matches!(self.step.action, Action::Navigate { .. } | Action::Request(_)) {
            return Ok(());
        }
        let left = &self.page.redact(replaying.skipped_move.as_ref().map_or("", |(_, left)| left));
        let disabled_step = match &replaying.skipped_move {
            Some((index, _)) if left.is_empty() || parts(left) != parts(recorded) => Some(index + 1),
            // The page that an optional step leaves may not show at all.
            _ if self.step.cut_off || (self.step.optional && self.step.effects.moves()) => None,
            _ => return Ok(()),
        };
        let attempt = async || {
            let url = self.page.redact(&self.page.top_frame().await?.url);
            if is_recorded_page(&url, recorded) && has_left(left, recorded, &url) {
                return Ok(());
            }
            if self.may_be_skipped() && !self.step.cut_off {
                self.skip_at_rest(text!("skipped-other-page", url = &url)).await?;
            }
            let finding = match disabled_step {
                Some(step) if replaying.after_skip.is_some() => {
                    text!("found-leading-step-skipped", step = step, url = url)
                }
                Some(step) => text!("found-leading-step-disabled", step = step, url = url),
                None => text!("found-leading-step-gone", url = url),
            };
            Err(AttemptError::retry(FailureKind::Navigation, finding))
        };
        self.until(text!("awaited-recorded-page", url = recorded), attempt).await?;
        self.trace().absent_since = None;
        Ok(())
    }
}

fn is_recorded_page(url: &str, recorded: &str) -> bool {
    let pages = PageUrl::parse(url).zip(PageUrl::parse(recorded));
    pages.is_some_and(|(page, recorded)| page.is_same_page_in_any_run(&recorded))
}

/// A skipped step that changed only ids or the query, as from `/step/1` to `/step/2`, shows that these are the page.
fn has_left(left: &str, recorded: &str, url: &str) -> bool {
    let route = |url| PageUrl::parse(url).map(|page| page.without_ids().join("/")).unwrap_or_default();
    let (before, now) = (parts(left), parts(url));
    let mut changed = parts(recorded).into_iter().filter(|part| !before.contains(part));
    // The page that the step would have left may end as the recorded one does.
    if route(left) != route(recorded) {
        return route(url) != route(left);
    }
    changed.all(|part| now.contains(&part))
}

/// Each segment with its distance from the end, and each parameter.
fn parts(url: &str) -> Vec<String> {
    let Some(page) = PageUrl::parse(url) else { return Vec::new() };
    let segments =
        page.segments().rev().enumerate().map(|(distance, segment)| format!("{distance}/{segment}"));
    segments.chain(page.parameters().map(str::to_owned)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn a_page_that_only_ends_as_the_recorded_one_does_has_not_been_left() {
        let (left, recorded) = ("http://a/archive/orders", "http://a/orders");
        assert!(!has_left(left, recorded, left) && has_left(left, recorded, "http://b/cn/orders"));
    }
}
