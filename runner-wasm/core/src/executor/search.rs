//! Runs an agent's query over every frame of the current tab.

use cuecast_elements::{Answer, Handle, HasText, Listed, Matches, Question, snapshot};
use cuecast_protocol::{Candidate, Failure, FailureKind, Query, Selector, Text, text};

use super::ElementId;
use crate::host::Host;
use crate::page::{AttemptError, Frame, Page};

const MAX_CANDIDATES: usize = 5;

#[derive(Default)]
pub struct Results {
    pub matches: Vec<(Frame, Handle)>,
    /// The first matches or, with none, the near misses.
    shortlist: Vec<Candidate>,
    /// Where the search came up empty, if that was at one of its `within` levels.
    missing_container: Option<Text>,
    /// Some visible frames could not be searched.
    skipped_frames: bool,
    /// One of them is what the query searches within, or inside that.
    pub skipped_own_frame: bool,
}

/// A frame to search, whole or inside some of its elements.
type Scope = (Frame, Option<Vec<Handle>>);

pub async fn search<H: Host>(page: &Page<'_, H>, query: &Query) -> Result<Results, AttemptError> {
    search_levels(page, query, true).await
}

/// For a check that nothing matches. `has_text` may cut a number here, so that `100` is not gone while `100.00` shows.
pub async fn search_widely<H: Host>(page: &Page<'_, H>, query: &Query) -> Result<Results, AttemptError> {
    search_levels(page, query, false).await
}

async fn search_levels<H: Host>(
    page: &Page<'_, H>,
    query: &Query,
    whole_numbers: bool,
) -> Result<Results, AttemptError> {
    let tree = page.frame_tree().await?;
    let mut scopes: Vec<Scope> = tree.frames.iter().map(|frame| (frame.clone(), None)).collect();
    let mut results = Results { skipped_frames: !tree.unread.is_empty(), ..Results::default() };
    for level in query.levels() {
        let found = search_level(page, level, scopes, whole_numbers).await?;
        results.shortlist = shortlist(page, &found);
        results.matches = found
            .iter()
            .flat_map(|(frame, each)| each.handles.iter().map(|&handle| (frame.clone(), handle)))
            .collect();
        if results.matches.is_empty() {
            results.missing_container = (level != query).then(|| level.into());
            break;
        }
        let inner_frames = tree
            .frames
            .iter()
            .filter(|inner| found.iter().any(|(outer, each)| inner.lies_in(outer, &each.frames)));
        scopes = inner_frames.map(|frame| (frame.clone(), None)).collect();
        let is_searched =
            |outer: &Frame, iframe: &Handle| scopes.iter().any(|(inner, _)| inner.lies_in(outer, &[*iframe]));
        results.skipped_own_frame |= level != query
            && found.iter().any(|(outer, each)| each.frames.iter().any(|iframe| !is_searched(outer, iframe)));
        for (frame, each) in found {
            if !each.handles.is_empty() && scopes.iter().all(|(whole, _)| whole.document != frame.document) {
                scopes.push((frame, Some(each.handles)));
            }
        }
    }
    Ok(results)
}

async fn search_level<H: Host>(
    page: &Page<'_, H>,
    level: &Query,
    scopes: Vec<Scope>,
    whole_numbers: bool,
) -> Result<Vec<(Frame, Matches)>, AttemptError> {
    let mut found = Vec::new();
    for (frame, within) in scopes {
        let Some(selector) = selector_in(page, &frame, &level.selector)? else { continue };
        let has_text = level.has_text.clone().map(|text| HasText { text, whole_numbers });
        match page.ask(&frame, Question::Search { selector, has_text, within }).await? {
            Answer::Matches(matches) => found.push((frame, matches)),
            Answer::Gone => {}
            other => return Err(other.into()),
        }
    }
    let has_matches = |matches: &Matches| !matches.handles.is_empty();
    if found.iter().any(|(_, matches)| has_matches(matches)) {
        let any_exact = found.iter().any(|(_, matches)| has_matches(matches) && matches.exact);
        found.retain(|(_, matches)| has_matches(matches) && matches.exact == any_exact);
    } else if let Selector::Ref(reference) = &level.selector {
        // Waiting would not bring it back.
        let message = text!("failed-stale-ref", reference = reference);
        return Err(Failure::new(FailureKind::NotFound, message).into());
    }
    Ok(found)
}

/// A ref belongs to one document, in which it is just a handle.
fn selector_in<H: Host>(
    page: &Page<'_, H>,
    frame: &Frame,
    selector: &Selector,
) -> Result<Option<Selector>, AttemptError> {
    let Selector::Ref(reference) = selector else { return Ok(Some(selector.clone())) };
    let (number, handle) = snapshot::parse_reference(reference)
        .ok_or_else(|| AttemptError::invalid(text!("failed-bad-ref", reference = reference)))?;
    Ok((page.number_of(&frame.document) == number).then(|| Selector::Ref(handle.0.to_string())))
}

fn shortlist<H: Host>(page: &Page<'_, H>, found: &[(Frame, Matches)]) -> Vec<Candidate> {
    let candidate = |frame: &Frame, listed: &Listed| Candidate {
        description: listed.description.clone(),
        reference: Some(snapshot::reference(page.number_of(&frame.document), listed.handle)),
        rejected: listed.rejected.clone(),
    };
    let all = found
        .iter()
        .flat_map(|(frame, matches)| matches.shortlist.iter().map(move |listed| candidate(frame, listed)));
    all.take(MAX_CANDIDATES).collect()
}

impl Results {
    pub fn ids(&self) -> impl Iterator<Item = ElementId> {
        self.matches.iter().map(|(frame, handle)| (frame.document.clone(), *handle))
    }

    /// The one match, or the reason to go on waiting for there to be just one.
    pub fn only(mut self) -> Result<(Frame, Handle), AttemptError> {
        let (kind, mut finding) = match (self.matches.len(), self.missing_container) {
            (1, _) => return Ok(self.matches.remove(0)),
            (0, Some(container)) => {
                (FailureKind::NotFound, text!("found-no-container", container = container))
            }
            (0, None) => (FailureKind::NotFound, text!("found-nothing")),
            (count, _) => (FailureKind::Ambiguous, text!("found-matches", count = count)),
        };
        if kind == FailureKind::NotFound && self.skipped_frames {
            finding = text!("found-frame-unsearched", finding = finding);
        }
        Err(AttemptError::retry_among(self.shortlist, kind, finding))
    }
}
