//! Answers each question, from the page as it is or with its secrets masked.

use std::borrow::Cow;
use std::cell::OnceCell;

use cuecast_protocol::{Evidence, PlainSecret, Text};

use crate::aria::Names;
use crate::dom::{Dom, Handle, Node, outermost};
use crate::overlay::overlay_around;
use crate::question::*;
use crate::redact::{self, Redactor};
use crate::{control, locator, masks, read, search, snapshot};

const SHORTLIST_LENGTH: usize = 5;

/// Answers `ask` about the page that the probe wrote `description` of.
pub fn answer(description: &str, ask: &Ask) -> Answer {
    Dom::parse(description).map_or_else(Answer::Unreadable, |raw| answer_about(&raw, ask))
}

/// [`answer`], for a description that has been parsed already.
pub fn answer_about(raw: &Dom, ask: &Ask) -> Answer {
    Frame::new(raw, &ask.secrets).answer(&ask.question).unwrap_or(Answer::Gone)
}

/// Answers a [`ContentQuestion`], with JSON for both the question and the answer.
pub fn answer_json(description: &str, ask: &str) -> String {
    let answer = match (serde_json::from_str::<Ask<ContentQuestion>>(ask), Dom::parse(description)) {
        (Ok(ask), Ok(raw)) => {
            Frame::new(&raw, &ask.secrets).answer_content(&ask.question).unwrap_or(Answer::Gone)
        }
        (Err(error), _) => {
            Answer::Unreadable(format!("the question is malformed at column {}", error.column()))
        }
        (_, Err(reason)) => Answer::Unreadable(reason),
    };
    serde_json::to_string(&answer).expect("answers hold only strings, numbers and lists")
}

impl Question {
    pub fn list_filter(&self) -> Option<ListFilter<'_>> {
        match self {
            Self::Locate { evidence, .. } => locator::filter_text(evidence).map(ListFilter::Text),
            Self::Content(ContentQuestion::Read { handle }) => handle.map(ListFilter::Element),
            _ => None,
        }
    }
}

/// A page as it is, and with its secrets masked. A node has the same index in both.
struct Frame<'a> {
    raw: &'a Dom,
    masked: OnceCell<Cow<'a, Dom>>,
    names: Names,
    redactor: Redactor,
}

impl<'a> Frame<'a> {
    fn new(raw: &'a Dom, secrets: &[PlainSecret]) -> Self {
        Self { raw, masked: OnceCell::new(), names: Names::new(raw), redactor: Redactor::new(secrets) }
    }

    /// `None` if the question names an element that is gone.
    fn answer(&self, question: &Question) -> Option<Answer> {
        Some(match question {
            Question::Search { selector, has_text, within } => {
                let found =
                    search::search(self.raw, &self.names, selector, has_text.as_ref(), within.as_deref());
                Answer::Matches(self.matches(found))
            }
            Question::Locate { evidence, .. } if self.raw.is_pruned() => {
                let Some(mut control) =
                    locator::locate_in_pruned(self.masked(), &self.names, &self.mask_evidence(evidence))
                else {
                    return Some(Answer::NeedsWholePage);
                };
                self.unmask(&mut control)?;
                Answer::Located(Located::Exact(Box::new(control)))
            }
            Question::Locate { evidence, healing } => {
                let mut located =
                    locator::locate(self.masked(), &self.names, &self.mask_evidence(evidence), *healing);
                match &mut located {
                    Located::Exact(control) => self.unmask(control)?,
                    Located::Healable { subject, .. } => self.unmask(&mut subject.control)?,
                    Located::Ambiguous { .. } | Located::Missing { .. } => {}
                }
                Answer::Located(located)
            }
            Question::Identify { handle, purpose } => {
                Answer::Subject(Box::new(self.subject(self.raw.by_handle(*handle)?, purpose)))
            }
            Question::Inspect { handle } => {
                Answer::Control(Box::new(self.control(self.raw.by_handle(*handle)?)))
            }
            Question::Overlay { handle, or_frame } => {
                Answer::Overlay(overlay_around(self.raw.by_handle(*handle)?, *or_frame))
            }
            Question::Content(question) => self.answer_content(question)?,
        })
    }

    fn answer_content(&self, question: &ContentQuestion) -> Option<Answer> {
        let element_or_root =
            |handle: Option<Handle>| handle.map_or(Some(self.raw.root()), |each| self.raw.by_handle(each));
        Some(match question {
            ContentQuestion::Read { handle } => {
                Answer::Reading(read::read(element_or_root(*handle)?, &self.names))
            }
            ContentQuestion::Outline { within } => {
                Answer::Outline(snapshot::outline(self.mask(element_or_root(*within)?), &self.names))
            }
            ContentQuestion::Masks => Answer::Masks(masks::masks(self.raw, &self.redactor)),
        })
    }

    fn masked(&self) -> &Dom {
        self.masked.get_or_init(|| redact::masked(self.raw, &self.redactor))
    }

    /// It may be from before a text was known to be a secret, and must then still fit the masked page.
    fn mask_evidence(&self, evidence: &Evidence) -> Evidence {
        let (mut masked, redactor) = (evidence.clone(), redact::with_passwords_in(&self.redactor, self.raw));
        masked.texts_mut().into_iter().for_each(|text| redactor.redact_in_place(text));
        masked
    }

    fn mask(&self, node: Node) -> Node<'_> {
        self.masked().node(node.index())
    }

    fn describe(&self, node: Node) -> Text {
        locator::describe(self.mask(node), &self.names)
    }

    fn matches(&self, found: search::Found) -> Matches {
        let list = |(node, rejected): (Node, _)| Listed {
            handle: node.handle(),
            description: self.describe(node),
            rejected,
        };
        let first = found.nodes.iter().take(SHORTLIST_LENGTH).map(|node| (*node, None));
        let near = found.near_misses.into_iter().map(|(node, reason)| (node, Some(reason)));

        Matches {
            handles: found.nodes.iter().map(|node| node.handle()).collect(),
            exact: found.exact,
            shortlist: first.chain(near).map(list).collect(),
            frames: outermost(found.nodes.iter().copied()).into_iter().flat_map(read::frames_in).collect(),
        }
    }

    fn subject(&self, node: Node, purpose: &Purpose) -> Subject {
        let node =
            if *purpose == Purpose::Pointer { control::meant_by_pointer(node, &self.names) } else { node };
        // The expected text is compared with the masked page, so it must be masked alike.
        let purpose = match purpose {
            Purpose::Content { expected } => {
                Purpose::Content { expected: expected.as_deref().map(|text| self.redactor.redact(text)) }
            }
            other => other.clone(),
        };
        let (evidence, own_cells) = locator::identify_with_cells(self.mask(node), &self.names, &purpose);
        Subject { evidence, control: self.control(node), own_cells }
    }

    fn control(&self, node: Node) -> Control {
        let mut control = control::control_of(node, &self.names);
        control.description = self.describe(node);
        for identifying in locator::guarded_texts(self.mask(node), &self.names) {
            let guarded_text = control::guarded_text(self.raw.node(identifying.index()));
            if !control.guarded_texts.contains(&guarded_text) {
                control.guarded_texts.push(guarded_text);
            }
        }
        control
    }

    /// Takes a control's facts from the page as it is, which is what the probe will compare them with.
    fn unmask(&self, control: &mut Control) -> Option<()> {
        let guarded_texts =
            control.guarded_texts.iter().filter_map(|guarded_text| self.raw.by_handle(guarded_text.handle));
        let guarded_texts = guarded_texts.map(control::guarded_text).collect();
        *control = Control {
            guarded_texts,
            description: std::mem::take(&mut control.description),
            ..control::control_of(self.raw.by_handle(control.handle)?, &self.names)
        };
        Some(())
    }
}
