//! Tags: labels that choose cases across groups. Letters from A to Z match in either case.

use cuecast_protocol::CaseId;

use super::plans::MAX_CASES;
use super::{Cases, store};
use crate::accounts::{Caller, Scope};
use crate::ids::ProjectId;
use crate::text::text;
use crate::{Error, Result};

const MAX_TAGS: usize = 20;
const MAX_TAG_CHARS: usize = 40;

/// Trimmed, and each once.
pub(crate) fn checked_tags(tags: &[String]) -> Result<Vec<String>> {
    if tags.len() > MAX_TAGS {
        return Err(Error::invalid("tags", text!("must-be-few-tags", most = MAX_TAGS)));
    }
    let mut checked = Vec::<String>::new();
    for (index, tag) in tags.iter().enumerate() {
        let tag = checked_tag(&format!("tags[{index}]"), tag)?;
        if !has_tag(&checked, tag) {
            checked.push(tag.to_owned());
        }
    }
    Ok(checked)
}

/// Commas part tags in forms. With nothing that JSON escapes, SQL can find one in the stored array.
pub(super) fn checked_tag<'a>(field: &str, tag: &'a str) -> Result<&'a str> {
    let tag = tag.trim();
    let is_barred = |character: char| character.is_control() || ",，\"\\".contains(character);
    if !(1..=MAX_TAG_CHARS).contains(&tag.chars().count()) || tag.contains(is_barred) {
        return Err(Error::invalid(field, text!("must-be-tag", most = MAX_TAG_CHARS)));
    }
    Ok(tag)
}

pub(crate) fn has_tag(tags: &[String], wanted: &str) -> bool {
    tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted))
}

impl Cases {
    /// Replaces all of a case's tags, and gives them as they were saved.
    pub(crate) async fn set_tags(
        &self,
        caller: &Caller,
        id: &CaseId,
        tags: &[String],
    ) -> Result<Vec<String>> {
        let (case, tags) = (self.editable_case(caller, id).await?, checked_tags(tags)?);
        if case.is_flow() && !tags.is_empty() {
            return Err(Error::invalid("tags", text!("must-be-absent")));
        }
        let mut tx = self.db().begin().await?;
        store::set_tags(&mut tx, id, &tags).await?;
        tx.commit().await?;
        Ok(tags)
    }

    /// Each once, in alphabetical order.
    pub(crate) async fn tags_in_use(&self, caller: &Caller, project: &ProjectId) -> Result<Vec<String>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        let mut tags = store::listing::tag_lists(self.db().reader(), project).await?.concat();
        tags.sort_by_cached_key(|tag| tag.to_ascii_lowercase());
        tags.dedup_by(|one, other| one.eq_ignore_ascii_case(other));
        Ok(tags)
    }

    /// The cases that have any of `tags`, or with `None` all of them, by name.
    pub(crate) async fn cases_to_run(
        &self,
        caller: &Caller,
        project: &ProjectId,
        tags: Option<&[String]>,
    ) -> Result<Vec<CaseId>> {
        self.projects.project(caller, Scope::RunCreate, project).await?;
        let (wanted, mut cases) =
            (tags.map(checked_tags).transpose()?, store::listing::tags(self.db().reader(), project).await?);
        if let Some(wanted) = wanted {
            // A misspelt tag beside a good one would leave its cases out of a run that then passes.
            if let Some(tag) = wanted.iter().find(|tag| !cases.iter().any(|case| has_tag(&case.tags.0, tag)))
            {
                return Err(Error::invalid("tags", text!("tag-is-unused", tag = tag)));
            }
            cases.retain(|case| wanted.iter().any(|tag| has_tag(&case.tags.0, tag)));
        }
        if !(1..=MAX_CASES).contains(&cases.len()) {
            return Err(Error::Conflict(text!("cases-not-runnable", count = cases.len(), most = MAX_CASES)));
        }
        Ok(cases.into_iter().map(|case| case.id).collect())
    }
}
