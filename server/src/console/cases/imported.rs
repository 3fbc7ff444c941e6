//! What the editor shows of imported steps.

use cuecast_protocol::{Action, FrameChoice, Selectors, Step, Target, Template};
use maud::{Markup, html};

use super::steps::StepsPage;
use crate::console::Viewer;
use crate::text::t;

/// The steps that keep the case from running.
pub(super) fn blockers(page: &StepsPage<'_>) -> Markup {
    let blocks = |step: &Step| !step.disabled && matches!(step.action, Action::Unsupported { .. });
    let numbers: Vec<usize> =
        (1..).zip(&page.script.steps).filter(|(_, step)| blocks(step)).map(|(number, _)| number).collect();
    let viewer = page.frame.viewer;
    html! {
        @if !numbers.is_empty() {
            p.callout.warn {
                span {
                    (t!(viewer, "case-blocked", count = numbers.len()))
                    @for (place, number) in numbers.iter().enumerate() {
                        @if place > 0 { "," } " "
                        a href={ (page.frame.path) "?step=" (number) "#step-" (number) } { (t!(viewer, "step-title", number = *number)) }
                    }
                }
            }
        }
    }
}

pub(super) fn particulars(viewer: &Viewer, step: &Step) -> Markup {
    html! {
        @if let Action::Unsupported { details, .. } = &step.action {
            @if !details.source().is_empty() { pre.log { (details.to_string()) } }
            p.hint { (t!(viewer, "step-unsupported-hint")) }
        }
        @if step.must_move { p.hint { (t!(viewer, "step-must-move-hint")) } }
        @for target in step.action.targets() {
            @if let Target::Selectors(selectors) = target {
                pre.log { (Template::new(lines(selectors).join("\n")).to_string()) }
                p.hint { (t!(viewer, "step-selectors-hint")) }
            }
        }
    }
}

fn lines(selectors: &Selectors) -> Vec<String> {
    let frames = selectors.frames.iter().map(|frame| match frame {
        FrameChoice::Url(url) => format!("frame {url}"),
        FrameChoice::Index(index) => format!("frame {index}"),
        FrameChoice::Element(own) => {
            format!("frame {}", own.first().map(ToString::to_string).unwrap_or_default())
        }
    });
    frames.chain(selectors.alternatives.iter().map(ToString::to_string)).collect()
}
