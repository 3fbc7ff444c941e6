//! How a step turned out: this run's beside the recording's, or in a few words.

use cuecast_protocol::{Language, PageKind, RequestOutcome, RequestProblem, RequestRole, StepOutcome};
use maud::{Markup, html};

use super::ui;
use crate::text::t;

/// One thing at recording and in this run. At least one side has it.
type Pair<'a, T> = [Option<&'a T>; 2];

/// Something that the page showed, as opposed to a request.
#[derive(PartialEq)]
struct Sign {
    label: String,
    text: String,
    is_error: bool,
}

/// The sides are the recording's and this run's. One whose outcome is not known has no column.
pub(super) fn table(language: Language, sides: Pair<'_, StepOutcome>) -> Markup {
    let requests = sides.map(|side| side.map_or(&[][..], |outcome| &outcome.requests));
    let signs = sides.map(|side| side.map(|outcome| signs(language, outcome)).unwrap_or_default());
    let signs = paired([&signs[0], &signs[1]], Sign::eq);
    let (own, background): (Vec<_>, Vec<_>) = paired(requests, RequestOutcome::is_same_call)
        .into_iter()
        .partition(|pair| pair.iter().flatten().any(|request| request.role.is_the_steps_own()));
    let table = Table { language, is_known: sides.map(|side| side.is_some()) };
    html! {
        @if own.is_empty() && signs.is_empty() { p.hint { (t!(language, "outcome-no-requests")) } } @else {
            (table.around(html! {
                @for pair in &own { (table.request_row(*pair)) }
                @for pair in &signs { (table.sign_row(*pair)) }
            }))
        }
        @if !background.is_empty() {
            details.background {
                summary.hint { (t!(language, "outcome-background", count = background.len())) }
                (table.around(html! { @for pair in &background { (table.request_row(*pair)) } }))
            }
        }
    }
}

/// What replay is judged against, without times.
pub(super) fn in_brief(language: Language, outcome: &StepOutcome) -> Vec<String> {
    let own = outcome.requests.iter().filter(|request| request.role.is_the_steps_own());
    let requests = own.map(|request| format!("{request} {}", answer(language, request)));
    let signs = signs(language, outcome).into_iter().map(|sign| format!("{} {}", sign.label, sign.text));
    let parts: Vec<_> = requests.chain(signs).collect();
    if parts.is_empty() { vec![t!(language, "outcome-no-requests")] } else { parts }
}

/// This run's in their order, each with the recording's first that is left for it, and then the recording's others.
fn paired<'a, T>([recorded, observed]: [&'a [T]; 2], is_same: fn(&T, &T) -> bool) -> Vec<Pair<'a, T>> {
    let mut left: Vec<_> = recorded.iter().collect();
    let with_partner = |item: &'a T| {
        let partner = left.iter().position(|other| is_same(other, item));
        [partner.map(|index| left.remove(index)), Some(item)]
    };
    let pairs: Vec<_> = observed.iter().map(with_partner).collect();
    pairs.into_iter().chain(left.into_iter().map(|item| [Some(item), None])).collect()
}

fn signs(language: Language, outcome: &StepOutcome) -> Vec<Sign> {
    let sign = |key: &'static str, text: String, is_error| Sign { label: t!(language, key), text, is_error };
    let errors = outcome.errors.iter().map(|error| match &error.field {
        Some(field) if error.message.is_empty() => sign("outcome-invalid-field", field.clone(), true),
        Some(field) => sign("outcome-invalid-field", format!("{field}: {}", error.message), true),
        None => sign("outcome-error-notice", error.message.clone(), true),
    });
    let notices = outcome.notices.iter().map(|notice| sign("outcome-notice", notice.clone(), false));
    let page = outcome.page.map(|kind| match kind {
        PageKind::Blank => "outcome-page-blank",
        PageKind::Error => "outcome-page-error",
        PageKind::SignIn => "outcome-page-sign-in",
    });
    let page = page.map(|key| sign(key, String::new(), true));
    let download = outcome.download.then(|| sign("outcome-download", String::new(), false));
    errors.chain(notices).chain(page).chain(download).collect()
}

/// The status, or what came in its place.
fn answer(language: Language, request: &RequestOutcome) -> String {
    let problem = match (request.problem, &request.code) {
        (Some(RequestProblem::Network), _) => Some(t!(language, "outcome-network-error")),
        (Some(RequestProblem::Body), Some(code)) => Some(t!(language, "outcome-error-code", code = code)),
        (Some(RequestProblem::Body), None) => Some(t!(language, "outcome-error-in-reply")),
        (Some(RequestProblem::Aborted), _) => Some(t!(language, "outcome-aborted")),
        (Some(RequestProblem::Unanswered), _) => Some(t!(language, "outcome-unanswered")),
        (Some(RequestProblem::Status) | None, _) => None,
    };
    let parts: Vec<_> = request.status.map(|status| status.to_string()).into_iter().chain(problem).collect();
    if parts.is_empty() { t!(language, "outcome-sent") } else { parts.join(", ") }
}

struct Table {
    language: Language,
    is_known: [bool; 2],
}

impl Table {
    fn known<T>(&self, sides: [T; 2]) -> impl Iterator<Item = T> {
        sides.into_iter().zip(self.is_known).filter_map(|(side, is_known)| is_known.then_some(side))
    }

    fn around(&self, rows: Markup) -> Markup {
        html! {
            table.outcome {
                thead { tr {
                    th scope="col" { span.unseen { (t!(self.language, "outcome-title")) } }
                    @for key in self.known(["report-recorded", "report-replayed"]) { th scope="col" { (t!(self.language, key)) } }
                } }
                tbody { (rows) }
            }
        }
    }

    fn request_row(&self, pair: Pair<'_, RequestOutcome>) -> Markup {
        let Some(request) = pair[1].or(pair[0]) else { return html! {} };
        let role = match request.role {
            RequestRole::Poll => Some("outcome-poll"),
            RequestRole::Beacon => Some("outcome-beacon"),
            RequestRole::Asset => Some("outcome-asset"),
            RequestRole::Write | RequestRole::Page | RequestRole::Read | RequestRole::Script => None,
        };
        html! {
            tr {
                th scope="row" {
                    code { (request.to_string()) }
                    @if let Some(key) = role { " " span.mark.quiet { (t!(self.language, key)) } }
                }
                @for side in self.known(pair) { (self.request_cell(side)) }
            }
        }
    }

    fn request_cell(&self, request: Option<&RequestOutcome>) -> Markup {
        let Some(request) = request else {
            return html! { td.muted { (t!(self.language, "outcome-not-sent")) } };
        };
        html! {
            td {
                span.wrong[request.has_failed()] { (answer(self.language, request)) }
                @if let Some(millis) = request.duration_ms { " " span.step-time { (ui::duration(self.language, millis.into())) } }
                @if let Some(message) = &request.message { p.hint { (message) } }
            }
        }
    }

    fn sign_row(&self, pair: Pair<'_, Sign>) -> Markup {
        let Some(sign) = pair[1].or(pair[0]) else { return html! {} };
        html! {
            tr {
                th scope="row" { span.muted { (sign.label) } " " (sign.text) }
                @for side in self.known(pair) {
                    @if side.is_some() { td { span.wrong[sign.is_error] { (t!(self.language, "outcome-seen")) } } }
                    @else { td.muted { (t!(self.language, "outcome-not-seen")) } }
                }
            }
        }
    }
}
