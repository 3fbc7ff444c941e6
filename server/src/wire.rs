//! The requests and replies of the REST API that the CLI sends and reads. Each is defined with its domain's service.

pub use crate::accounts::Scope;
pub use crate::accounts::store::tokens::Token;
pub use crate::cases::listing::{CaseFilter, CaseSetting, Selection};
pub use crate::cases::store::listing::CaseSummary;
pub use crate::cases::store::plans::Plan;
pub use crate::changes::watch::{Build, LineCounts, Served, WatchedFileView, WatchedView};
pub use crate::coverage::MatchRequest;
pub use crate::coverage::select::{Gap, GapKind, Matches};
pub use crate::ids::{GroupId, ProjectId, TaskId};
pub use crate::page::{Page, Paging};
pub use crate::projects::store::Project;
pub use crate::projects::store::suites::Group;
pub use crate::queue::store::runners::Runner;
pub use crate::runs::cleanup::CleanupView;
pub use crate::runs::folding::{FlowUsed, InFlow};
pub use crate::runs::following::RunView;
pub use crate::runs::request::{CasesToRun, Detail, RunRequest, Waiting};
pub use crate::runs::summary::{CaseStatus, CaseView, ReportView, StepView};
pub use crate::status::{CleanupStatus, Status};
pub use crate::tasks::stopping::Cancellation;
pub use crate::transfer::playwright::{PlaywrightRequest, PlaywrightTest};
pub use crate::transfer::report::{Fate, ImportReport, Item as ImportedItem, Remark};
pub use crate::transfer::{ImportOptions, OnConflict};
