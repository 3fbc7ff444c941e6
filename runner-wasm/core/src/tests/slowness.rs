//! The time that coverage takes from a page is not held against the app.

use std::future::pending;

use cuecast_protocol::Failure;

use super::app::App;
use super::clock::VirtualMachine;
use crate::host::{BrowserError, Clock, Document, Millis, TabId, answer_within};

#[test]
fn a_page_is_silent_only_from_when_coverage_last_kept_it_busy() {
    let given_up_at = |busy_until: Millis| {
        let machine = VirtualMachine::default();
        let began_at = machine.now();
        let busy_until = || machine.now().min(began_at + busy_until);
        assert_eq!(machine.block_on(answer_within(&machine, 15_000, busy_until, pending::<()>())), None);
        machine.now() - began_at
    };
    assert_eq!([0, 40_000, 10_000_000].map(given_up_at), [15_000, 55_000, 195_000]);
}

#[test]
fn a_page_that_is_slow_under_breakpoints_loses_no_time_and_is_not_blamed() {
    for has_breakpoints in [false, true] {
        let (failure, excused) = App::new("", |_| {}).execute(async |executor| {
            let (page, document) = (&executor.page, Document { tab: TabId(1), id: "page".into() });
            page.pauses.has_breakpoints.set(has_breakpoints);
            let silence = async {
                page.host.sleep(15_000).await;
                Err::<(), _>(BrowserError::Unresponsive)
            };
            let error = page.unless_stuck(&document, silence).await.unwrap_err();
            (Failure::from(error), page.pauses.total(page.host.now() + 5_000))
        });
        assert_eq!(failure.kind.blames_the_runner(), has_breakpoints);
        assert_eq!(excused, if has_breakpoints { 14_000 } else { 0 });
    }
}
