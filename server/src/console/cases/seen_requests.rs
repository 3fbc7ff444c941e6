//! The requests that a step made at recording, each of which can start a request step.

use cuecast_protocol::{RequestOutcome, RequestRole};
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use super::steps::StepsPage;
use crate::text::t;

#[derive(Deserialize)]
struct Chosen {
    /// An index into the requests of the step that the new one follows.
    request: usize,
}

/// Those of the step with this number. The first step also offers those of the start URL.
fn requests<'a>(page: &'a StepsPage<'_>, number: usize) -> impl Iterator<Item = &'a RequestOutcome> {
    let step = number.checked_sub(1).and_then(|index| page.script.steps.get(index));
    let effects =
        step.map(|step| &step.effects).into_iter().chain((number == 1).then_some(&page.script.opening));
    let requests = effects.flat_map(|effects| &effects.outcome).flat_map(|outcome| &outcome.requests);
    requests.filter(|request| matches!(request.role, RequestRole::Write | RequestRole::Read))
}

pub(super) fn list(page: &StepsPage<'_>, number: usize) -> Markup {
    let (viewer, requests) = (page.frame.viewer, Vec::from_iter(requests(page, number)));
    html! {
        @if !requests.is_empty() && page.frame.is_editable() {
            details.step-more {
                summary { (t!(viewer, "seen-requests", count = requests.len())) }
                p.hint { (t!(viewer, "seen-requests-hint")) }
                ul.log {
                    @for (index, request) in requests.iter().enumerate() {
                        li { a href={ (page.frame.path) "/steps?after=" (number) "&request=" (index) "#new-step" } { (request.to_string()) } }
                    }
                }
            }
        }
    }
}

/// The form's values, if its URL names one of them.
pub(super) fn chosen(page: &StepsPage<'_>, after: usize) -> Option<Vec<(&'static str, String)>> {
    let Chosen { request } = serde_html_form::from_str(page.frame.viewer.uri.query()?).ok()?;
    let request = requests(page, after).nth(request)?;
    Some(vec![
        ("kind", "request".into()),
        ("method", request.method.clone()),
        ("value", url_of(request, &page.script.base_url)),
        ("signed", "on".into()),
    ])
}

/// A recording keeps no id. Each becomes a variable, so that the step cannot be saved until someone has given it.
fn url_of(request: &RequestOutcome, base_url: &str) -> String {
    let segments = request.path.split('/').map(|segment| if segment == "*" { "{{id}}" } else { segment });
    let own_origin =
        || Url::parse(base_url).map(|base| base.origin().ascii_serialization()).unwrap_or_default();
    let url = request.origin.clone().unwrap_or_else(own_origin) + &Vec::from_iter(segments).join("/");
    url.strip_prefix(base_url).filter(|path| path.starts_with('/')).unwrap_or(&url).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_written_under_the_base_url_where_it_lies_there() {
        for (origin, path, written) in [
            (None, "/app/orders/*/pay", "/orders/{{id}}/pay"),
            (None, "/application", "http://a.test/application"),
            (Some("http://api.test"), "/app/orders", "http://api.test/app/orders"),
        ] {
            let request =
                RequestOutcome { origin: origin.map(Into::into), path: path.into(), ..Default::default() };
            assert_eq!(url_of(&request, "http://a.test/app"), written);
        }
    }
}
