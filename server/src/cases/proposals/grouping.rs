//! The review list: what waits for a person, with one item for a change that mends many cases.

use std::collections::BTreeSet;

use cuecast_protocol::{Language, Step, TextKind};
use serde_json::{Value, json};

use super::{Proposal, ProposalFilter, ProposalKind, ProposalState, store};
use crate::accounts::{Caller, Scope};
use crate::cases::Cases;
use crate::cases::repairs::{self, RepairItem};
use crate::cases::store::revisions::Content;
use crate::cases::weakening::{Weakening, untimed_outcome};
use crate::ids::ProjectId;
use crate::{Result, Timestamp};

/// Of each kind, the newest are grouped. The others appear as those are decided.
const MAX_GROUPED: u32 = 2000;

/// The same change, to one case or several. It is never empty, and its newest comes first.
pub(crate) enum ReviewItem {
    Proposals(Vec<Proposal>),
    Repairs(Vec<RepairItem>),
}

impl ReviewItem {
    /// That of its newest.
    pub fn id(&self) -> &str {
        match self {
            Self::Proposals(all) => all[0].id.as_str(),
            Self::Repairs(all) => all[0].id.as_str(),
        }
    }

    pub fn created_at(&self) -> Timestamp {
        match self {
            Self::Proposals(all) => all[0].created_at,
            Self::Repairs(all) => all[0].created_at,
        }
    }
}

impl Cases {
    /// How many proposals and repairs wait. Every page of the console asks, so it reads and groups none of them.
    pub(crate) async fn count_to_review(&self, caller: &Caller, project: &ProjectId) -> Result<u32> {
        caller.authorise(Scope::TestRead, Some(project))?;
        store::count_waiting(self.db().reader(), &caller.org, project).await
    }

    /// Those that wait, newest first.
    pub(crate) async fn review_items(&self, caller: &Caller, project: &ProjectId) -> Result<Vec<ReviewItem>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        caller.authorise(Scope::ReportRead, Some(project))?;
        let db = self.db().reader();
        let waiting = ProposalFilter { state: Some(ProposalState::Waiting), ..ProposalFilter::default() };
        let proposals = store::page(db, project, &waiting, (Timestamp(i64::MAX), ""), MAX_GROUPED).await?;
        let (repairs, _) = repairs::waiting(db, project, MAX_GROUPED).await?;
        let proposals = grouped(proposals, |one, other| one.likeness == other.likeness);
        let repairs = grouped(repairs, |one, other| {
            one.old.0.is_same_element(&other.old.0) && one.new.0.is_same_element(&other.new.0)
        });
        let proposals = proposals.into_iter().map(ReviewItem::Proposals);
        let mut items: Vec<_> = proposals.chain(repairs.into_iter().map(ReviewItem::Repairs)).collect();
        items.sort_by_key(|item| std::cmp::Reverse(item.created_at().0));
        Ok(items)
    }
}

fn grouped<T>(all: Vec<T>, is_alike: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for each in all {
        match groups.iter_mut().find(|group| is_alike(&group[0], &each)) {
            Some(group) => group.push(each),
            None => groups.push(vec![each]),
        }
    }
    groups
}

/// What a proposal changes, without what differs from case to case. A person accepts those that are alike after
/// reading one, so it holds all that they would have read: nothing else can ride along with a renamed button.
pub(super) fn likeness(
    proposal: &Proposal,
    (before, after): (&Content, &Content),
    weakenings: &[Weakening],
) -> Value {
    if proposal.kind == ProposalKind::Archive {
        return json!(["archive", proposal.reason]);
    }
    let (old, new) = (&before.script.0.steps, &after.script.0.steps);
    let mut steps = BTreeSet::new();
    for step in old {
        let now = step.index_in(new).map(|at| &new[at]);
        if now.is_none_or(|now| now.content() != step.content() || now.effects != step.effects) {
            let outcome =
                now.filter(|now| now.action == step.action).and_then(|now| untimed_outcome(&now.effects));
            steps.insert(json!([gist(step), now.map(gist), outcome]).to_string());
        }
    }
    steps.extend(new.iter().filter(|step| step.index_in(old).is_none()).map(|step| gist(step).to_string()));
    let is_reordered = !old.iter().filter_map(|step| step.index_in(new)).is_sorted();
    let rest = |content: &Content| {
        let mut rest = json!(content);
        rest["steps"].take();
        rest
    };
    let (was, mut is) = (rest(before), rest(after));
    let dropped = Vec::from_iter(
        was.as_object().into_iter().flatten().filter(|(name, _)| is.get(name.as_str()).is_none()),
    );
    if let Some(fields) = is.as_object_mut() {
        fields.retain(|name, value| was.get(name.as_str()) != Some(&*value));
    }
    let filing = [&proposal.filed_before, &proposal.filed_after];
    let filing = (filing[0] != filing[1]).then_some(filing);
    let weakened = BTreeSet::from_iter(weakenings.iter().map(|it| it.what.to_string()));
    json!([steps, is, dropped, filing, weakened, is_reordered.then_some(&proposal.id)])
}

/// All of a step, but for a recorded element's evidence, which differs from page to page.
fn gist(step: &Step) -> Value {
    let options =
        json!([step.timeout_ms, step.healing, step.ignore_outcome, step.disabled, step.optional, step.soft]);
    let written = repairs::locators(step).next().is_none().then_some(&step.action);
    let action = json!([step.action.sentence(Language::English), step.texts(TextKind::is_value), written]);
    json!([action, step.dialog, step.section, options])
}
