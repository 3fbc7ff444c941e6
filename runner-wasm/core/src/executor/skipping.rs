//! What a disabled, deleted or moved step means for the steps after it.

use cuecast_protocol::{Action, Failure, FailureKind};
use url::Url;

use super::{Mode, StepRun};
use crate::host::Host;
use crate::session::Halt;

impl<H: Host> StepRun<'_, H> {
    /// Such a step may have led to this step's page. The page that it would have left may hold a look-alike.
    pub(super) async fn await_recorded_page(&self) -> Result<(), Failure> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        let recorded = &self.step.context.url;
        if recorded.is_empty() || matches!(self.step.action, Action::Navigate { .. }) {
            return Ok(());
        }
        let cause = match &replaying.skipped_move {
            Some((index, left)) if left.is_empty() || route(left) != route(recorded) => {
                format!("step {}, which led there, is disabled", index + 1)
            }
            _ if self.step.effects.cut_off => "an edit parted it from the step that led there".to_owned(),
            _ => return Ok(()),
        };
        let attempt = async || {
            let url = self.session.top_frame().await?.url;
            if is_same_page(&url, recorded) {
                return Ok(());
            }
            Err(Halt::wait(FailureKind::Navigation, format!("{cause}, and the tab is at {url}")))
        };
        self.until("the page on which this step was recorded", attempt).await
    }
}

/// Either may lie under a longer base URL than the other.
fn is_same_page(one: &str, other: &str) -> bool {
    let (one, other) = (route(one), route(other));
    one.is_empty() == other.is_empty() && (one.ends_with(&other) || other.ends_with(&one))
}

/// The segments of the path and of a router's fragment, with `*` for each that could be an id.
fn route(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let fragment = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let fragment = fragment.and_then(|fragment| fragment.split('?').next()).unwrap_or_default();
    let segments = url.path().split('/').chain(fragment.split('/')).filter(|segment| !segment.is_empty());
    // The digits of an escape are no id.
    let is_id = |segment: &str| !segment.contains('%') && segment.contains(|c: char| c.is_ascii_digit());
    segments.map(|segment| if is_id(segment) { "*" } else { segment }.to_owned()).collect()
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
            ("http://a/订单", "http://a/用户", false),
        ] {
            assert_eq!(is_same_page(one, other), same, "{one} and {other}");
        }
    }
}
