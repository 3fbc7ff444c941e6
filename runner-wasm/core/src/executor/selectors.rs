//! Finds the element of an imported step. Its alternative selectors are never raced: all are run, and must agree.

use cuecast_elements::{Answer, FieldKind, Handle, Question};
use cuecast_protocol::{
    Alternative, Candidate, Failure, FailureKind, FrameChoice, Pick, Selector, Selectors, Target, Template,
    text, without_query,
};

use super::{Found, StepRun};
use crate::host::Host;
use crate::page::probe::{RunSelector, SelectorKind};
use crate::page::{AttemptError, Frame};
use crate::urls;

const MAX_CANDIDATES: usize = 5;

/// An alternative, and the visible elements that it found.
type Vote<'a> = (&'a Alternative, Vec<Handle>);

#[derive(Debug, PartialEq)]
enum Poll {
    /// The elements that every alternative which found anything found.
    Agreed(Vec<Handle>),
    /// As `Agreed`, but some alternatives found nothing, and the rest rely only on position or styling.
    Unsupported(Vec<Handle>),
    Split,
}

fn poll(votes: &[Vote<'_>]) -> Poll {
    let cast: Vec<_> = votes.iter().filter(|(_, handles)| !handles.is_empty()).collect();
    let Some((_, first)) = cast.first() else { return Poll::Agreed(Vec::new()) };
    let is_shared = |handle: &Handle| cast.iter().all(|(_, handles)| handles.contains(handle));
    let shared: Vec<_> = first.iter().copied().filter(is_shared).collect();
    if shared.is_empty() {
        Poll::Split
    } else if cast.len() == votes.len() || cast.iter().any(|(alternative, _)| alternative.identifies()) {
        Poll::Agreed(shared)
    } else {
        Poll::Unsupported(shared)
    }
}

/// What Chrome's accessibility tree calls the parts of a control or an icon, and the specification does not. Its
/// internal roles, such as `LabelText`, have capitals.
fn is_chromes_own(role: &str) -> bool {
    ["generic", "image", "none"].contains(&role)
        || role.starts_with("graphics-")
        || role.starts_with(char::is_uppercase)
}

fn attribute_selector(name: &str, value: &str) -> String {
    let escaped: String = value.chars().map(|each| format!("\\{:x} ", u32::from(each))).collect();
    format!("[{name}=\"{escaped}\"]")
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn find_by_selectors(&self, selectors: &Selectors) -> Result<Found, AttemptError> {
        let frame = self.frame_of(selectors).await?;
        let handle = self.only_match(&frame, &selectors.alternatives).await?;
        Ok(Found { control: self.page.inspect(&frame, handle).await?, frame })
    }

    /// With `sure`, matches that rely only on position or styling do not count. A check for absence counts them too.
    pub(super) async fn count_by_selectors(
        &self,
        selectors: &Selectors,
        sure: bool,
    ) -> Result<usize, AttemptError> {
        let frame = self.frame_of(selectors).await?;
        let votes = self.votes(&frame, &selectors.alternatives).await?;
        match poll(&votes) {
            Poll::Agreed(handles) => Ok(handles.len()),
            Poll::Unsupported(handles) if !sure => Ok(handles.len()),
            poll => Err(self.undecided(&frame, &votes, &poll).await),
        }
    }

    /// The other tools give a native select its option's value in the same way as they give a field its text.
    pub(super) async fn fill_or_select(
        &self,
        target: &Target,
        value: &Template,
        by_keys: bool,
        held: Option<&Template>,
    ) -> Result<(), Failure> {
        let (lookup, text) = (self.lookup(target, 0)?, self.page.expand(value)?);
        let attempt = async || {
            let found = self.find(&lookup).await?;
            let Some(select) = found.field_of(&[FieldKind::Select]) else { return Ok(None) };
            self.page.values.borrow().check_destination(value, &found.frame.origin)?;
            let option = select.options.iter().find(|option| option.value == text);
            let missing = || AttemptError::retry(FailureKind::NotFound, text!("found-no-option-value"));
            Ok(Some(Template::literal(&option.ok_or_else(missing)?.label)))
        };
        let Some(option) = self.until(target, attempt).await? else {
            return self.fill(target, value, by_keys, held).await;
        };
        self.trace().notes.option = Some(option.clone());
        self.select(target, &option).await
    }

    async fn frame_of(&self, selectors: &Selectors) -> Result<Frame, AttemptError> {
        let mut frame = self.page.top_frame().await?;
        let opened = self.page.activity().tabs().count().saturating_sub(1) as u32;
        if let Some(due) = selectors.opened_tabs.filter(|due| *due != opened) {
            let finding = if due > opened { text!("found-tab-unopened") } else { text!("found-newer-tab") };
            return Err(AttemptError::retry(FailureKind::Navigation, finding));
        }
        for choice in &selectors.frames {
            frame = self.chosen_frame(&frame, choice).await?;
        }
        Ok(frame)
    }

    async fn chosen_frame(&self, parent: &Frame, choice: &FrameChoice) -> Result<Frame, AttemptError> {
        let (index, iframe) = match choice {
            FrameChoice::Url(url) => return self.frame_at(url).await,
            FrameChoice::Index(index) => (Some(*index as i32), None),
            FrameChoice::Element(alternatives) => (None, Some(self.only_match(parent, alternatives).await?)),
        };
        let children = self.page.children(parent).await?.into_iter();
        let mut chosen = children
            .filter(|child| Some(child.element.index) == index || Some(child.element.handle) == iframe);
        chosen
            .next()
            .ok_or_else(|| AttemptError::retry(FailureKind::NotFound, text!("found-frame-unloaded")))?
            .frame
    }

    async fn frame_at(&self, url: &str) -> Result<Frame, AttemptError> {
        let base_url = self.executor.base_url.borrow().clone();
        let wanted = without_query(&urls::resolve(&base_url, url)).to_owned();
        let mut frames = self.page.frame_tree().await?.frames;
        frames.retain(|frame| urls::is_at(&base_url, &frame.url, &wanted));
        match frames.len() {
            1 => Ok(frames.remove(0)),
            0 => Err(AttemptError::retry(FailureKind::NotFound, text!("found-no-frame", url = wanted))),
            count => Err(AttemptError::retry(
                FailureKind::Ambiguous,
                text!("found-frames", count = count, url = wanted),
            )),
        }
    }

    async fn only_match(&self, frame: &Frame, alternatives: &[Alternative]) -> Result<Handle, AttemptError> {
        let votes = self.votes(frame, alternatives).await?;
        match poll(&votes) {
            Poll::Agreed(handles) if handles.len() == 1 => Ok(handles[0]),
            poll => Err(self.undecided(frame, &votes, &poll).await),
        }
    }

    async fn undecided(&self, frame: &Frame, votes: &[Vote<'_>], poll: &Poll) -> AttemptError {
        let (kind, finding) = match poll {
            Poll::Agreed(handles) if handles.is_empty() => (FailureKind::NotFound, text!("found-nothing")),
            Poll::Agreed(handles) => (FailureKind::Ambiguous, text!("found-matches", count = handles.len())),
            Poll::Unsupported(_) => (FailureKind::NotFound, text!("found-weak-selectors")),
            Poll::Split => (FailureKind::Ambiguous, text!("found-split-selectors")),
        };
        let mut candidates = Vec::new();
        let cast = votes.iter().filter_map(|(alternative, handles)| Some((alternative, *handles.first()?)));
        for (alternative, handle) in cast.take(MAX_CANDIDATES) {
            if let Ok(control) = self.page.inspect(frame, handle).await {
                let description = text!(
                    "candidate-by-selector",
                    element = control.description,
                    selector = alternative.to_string()
                );
                candidates.push(Candidate::new(description, None));
            }
        }
        AttemptError::retry_among(candidates, kind, finding)
    }

    async fn votes<'a>(
        &self,
        frame: &Frame,
        alternatives: &'a [Alternative],
    ) -> Result<Vec<Vote<'a>>, AttemptError> {
        let mut votes = Vec::new();
        for alternative in alternatives {
            let mut found: Option<Vec<Handle>> = None;
            for pick in &alternative.0 {
                found = Some(self.pick(frame, pick, found.as_deref()).await?);
            }
            votes.push((alternative, found.unwrap_or_default()));
        }
        if votes.iter().any(|(_, handles)| !handles.is_empty()) {
            let mut visible = self.visible(frame, Selector::Css("*".into()), None).await?;
            visible.sort_unstable();
            for (_, handles) in &mut votes {
                handles.retain(|handle| visible.binary_search(handle).is_ok());
            }
        }
        Ok(votes)
    }

    async fn pick(
        &self,
        frame: &Frame,
        pick: &Pick,
        within: Option<&[Handle]>,
    ) -> Result<Vec<Handle>, AttemptError> {
        let (kind, text): (_, &str) = match pick {
            Pick::Css(css) => (SelectorKind::Css, css),
            Pick::Pierce(css) => (SelectorKind::Pierce, css),
            Pick::Xpath(path) => (SelectorKind::Xpath, path),
            Pick::Id(id) => (SelectorKind::Css, &attribute_selector("id", id)),
            Pick::Name(name) => (SelectorKind::Css, &attribute_selector("name", name)),
            Pick::Text(text) => (SelectorKind::Text, text),
            Pick::LinkText(text) => (SelectorKind::LinkText, text),
            Pick::PartialLinkText(text) => (SelectorKind::PartialLinkText, text),
            Pick::Aria { name: None, role: Some(role) } if is_chromes_own(role) => (SelectorKind::Css, "*"),
            Pick::Aria { name, role } => {
                let role = role.clone().unwrap_or_else(|| Selector::ANY_ROLE.into());
                return self.visible(frame, Selector::Role { role, name: name.clone() }, within).await;
            }
        };
        let found = self.page.probe(&frame.document, RunSelector { kind, text, within }).await?;
        let kind = format!("{kind:?}").to_lowercase();
        found.ok_or_else(|| AttemptError::invalid(text!("failed-bad-selector", selector = text, kind = kind)))
    }

    async fn visible(
        &self,
        frame: &Frame,
        selector: Selector,
        within: Option<&[Handle]>,
    ) -> Result<Vec<Handle>, AttemptError> {
        let question = Question::Search { selector, has_text: None, within: within.map(<[Handle]>::to_vec) };
        match self.page.ask(frame, question).await? {
            Answer::Matches(matches) => Ok(matches.handles),
            other => Err(other.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_must_agree_and_a_place_alone_is_not_enough() {
        let worded = Alternative(vec![Pick::Text("Delete".into())]);
        let placed = Alternative(vec![Pick::Css("tr:nth-child(2) button".into())]);
        let handles = |numbers: &[u32]| numbers.iter().map(|number| Handle(*number)).collect::<Vec<_>>();
        let outcome =
            |by_words, by_place| poll(&[(&worded, handles(by_words)), (&placed, handles(by_place))]);
        assert_eq!(outcome(&[1, 2, 3], &[2]), Poll::Agreed(handles(&[2])));
        assert_eq!(outcome(&[1], &[]), Poll::Agreed(handles(&[1])));
        assert_eq!(outcome(&[], &[]), Poll::Agreed(Vec::new()));
        assert_eq!(outcome(&[1], &[2]), Poll::Split);
        assert_eq!(outcome(&[], &[2]), Poll::Unsupported(handles(&[2])));
        assert_eq!(poll(&[(&placed, handles(&[2]))]), Poll::Agreed(handles(&[2])));
    }
}
