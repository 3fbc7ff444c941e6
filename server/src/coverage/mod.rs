//! Matching cases to a change by what they ran.

mod analysis;
mod footprints;
mod scrub;
pub(crate) mod select;
mod store;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::scrub::scrub;
pub(crate) use self::select::Matches;
use self::select::{Evidence, Used};
use crate::accounts::{Caller, Scope};
use crate::changes::change::Change;
use crate::changes::source::{Source, short_hash};
use crate::changes::{self, ChangedFile};
use crate::context::service;
use crate::ids::ProjectId;
use crate::projects::Projects;
use crate::queue::Queue;
use crate::{Error, Result};

service!(Coverage { projects: Arc<Projects>, queue: Arc<Queue> });

const MAX_TERMS: usize = 100;
const MAX_TERM_CHARS: usize = 200;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MatchRequest {
    /// The output of git diff BASE, as it is.
    pub diff: Option<String>,
    /// The changed files, in place of diff.
    pub files: Vec<ChangedFile>,
    /// For back-end changes: routes, API paths, labels and test ids, e.g. POST /api/orders/:id.
    pub terms: Vec<String>,
}

impl Coverage {
    pub(crate) async fn match_cases(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        MatchRequest { diff, files, terms }: MatchRequest,
    ) -> Result<Matches> {
        let project = self.projects.meant_project(caller, Scope::TestRead, project).await?.id;
        let changes = changes::change::read("", diff.as_deref(), &files)?;
        if terms.len() > MAX_TERMS || terms.iter().any(|term| term.chars().count() > MAX_TERM_CHARS) {
            return Err(Error::invalid("terms", "must be at most 100 texts of up to 200 characters"));
        }
        let evidence = self.evidence(&project, &changes).await?;
        let selecting = tokio::task::spawn_blocking(move || select::select(&evidence, &changes, &terms));
        selecting.await.map_err(|error| Error::Storage(error.to_string()))
    }

    /// Reads only the sources that bear on the changes.
    async fn evidence(&self, project: &ProjectId, changes: &[Change]) -> Result<Evidence> {
        let db = self.db().reader();
        let (cases, names) = (store::cases(db, project).await?, store::source_names(db, project).await?);
        let mut by_name = HashMap::<_, Vec<_>>::new();
        names
            .iter()
            .for_each(|it| by_name.entry(changes::paths::file_name(&it.path)).or_default().push(&it.id));
        let mut sources = BTreeMap::<String, Source>::new();
        let changed: BTreeSet<_> = changes.iter().flat_map(|it| [&it.path.old, &it.path.new]).collect();
        for path in changed {
            for id in by_name.remove(changes::paths::file_name(path)).unwrap_or_default() {
                sources.extend(store::source(db, project, id).await?.map(|source| (id.clone(), source)));
            }
            let name = short_hash(changes::paths::file_name(changes::paths::as_imported(path)));
            sources
                .extend(store::importers(db, project, name).await?.into_iter().map(|it| (it.id, it.shape.0)));
        }
        let places: HashMap<_, _> = cases.iter().enumerate().map(|(place, case)| (&case.id, place)).collect();
        let mut used = Vec::new();
        for (id, source) in sources {
            let users = store::users(db, &id).await?.into_iter();
            let users: Vec<_> =
                users.filter_map(|it| Some((*places.get(&it.case_id)?, it.functions.0))).collect();
            used.extend((!users.is_empty()).then_some(Used { source, users }));
        }
        Ok(Evidence { cases, used, paths: names.into_iter().map(|it| it.path).collect() })
    }
}
