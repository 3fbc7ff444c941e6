//! What the side panel and the controller say to each other: the panel sends a [`Command`], and draws each [`View`].
//!
//! A command has no reply. What came of it shows in the next view, and a refusal as [`View::problem`].

use std::collections::BTreeMap;

use cuecast_protocol::StepKind;
use cuecast_protocol::manual::{Verification, WorkspaceProject};
use cuecast_protocol::{CaseId, PlainSecret, Section, Text};
use serde::{Deserialize, Serialize};

use super::varying::{ValueView, Variation};

/// Names a step for as long as its recording lasts, whatever is deleted around it.
pub type EntryId = u32;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Reads the projects and groups again. The panel sends it when it opens.
    Refresh,
    /// Starts recording on a tab that the user chose, from [`Phase::Idle`] or [`Phase::Saved`]. Without `project`,
    /// it is the first that allows the tab's origin.
    Start {
        tab: i32,
        project: Option<String>,
    },
    /// Adds the origin of [`Problem::OriginNotAllowed`] to the project, and goes on with what it held up.
    AllowOrigin,
    Pause,
    /// Also connects again after [`Problem::DebuggerDetached`], and opens the page again after [`Problem::TabClosed`].
    Resume,
    DeleteStep {
        step: EntryId,
    },
    /// For a step with [`StepView::can_be_secret`].
    MarkSecret {
        step: EntryId,
    },
    /// For a step with [`StepView::optional`].
    SetOptional {
        step: EntryId,
        optional: bool,
    },
    /// Set-up takes the steps before it too, and clean-up those after it.
    SetSection {
        step: EntryId,
        section: Section,
    },
    /// For a step with [`StepView::soft`].
    SetSoft {
        step: EntryId,
        soft: bool,
    },
    /// Takes up a step's [`ValueView::offer`], or without `variation` goes back to the recorded value.
    Vary {
        step: EntryId,
        variation: Option<Variation>,
    },
    /// Answers a step's [`ValueView::question`].
    AnswerTie {
        step: EntryId,
        source: EntryId,
        follows: bool,
    },
    /// For a step with [`ValueView::takes_seed`].
    UseSeed {
        step: EntryId,
        seed: PlainSecret,
    },
    /// Gives values, by name, to [`Recording::missing_secrets`].
    SupplySecrets {
        values: BTreeMap<String, PlainSecret>,
    },
    /// Lets the user point at an element in the page. [`Recording::picked`] then describes it.
    Pick {
        purpose: PickPurpose,
    },
    /// Ends picking, or forgets the picked element. Escape in the page does the same.
    CancelPick,
    /// Picks the element around the picked one instead, if it [`Picked::has_parent`].
    PickParent,
    /// Adds a check on one of a step's [`StepView::requests`].
    CheckRequest {
        step: EntryId,
        request: SeenRequest,
    },
    /// Adds an assertion on the picked element, with one of its [`Picked::checks`]. `value` is plain text. A check that
    /// the element is gone is refused while it is there, and follows the steps that have been recorded since the pick.
    AddCheck {
        check: StepKind,
        value: Option<PlainSecret>,
    },
    /// Answers [`Recording::download`] with a check.
    CheckDownload(DownloadCheck),
    DismissDownload,
    /// Adds a step that captures the picked element's text. `pattern` is a regular expression for a part of it.
    AddCapture {
        variable: String,
        pattern: Option<String>,
    },
    Call(Call),
    /// When editing a case, `name`, `project` and `group` are ignored. With no assertion among the steps, it is refused
    /// with [`Problem::NoAssertion`] unless `without_assertion` is set.
    Save {
        #[serde(default)]
        name: String,
        project: Option<String>,
        group: Option<String>,
        #[serde(default)]
        without_assertion: bool,
    },
    /// Throws the recording away, or leaves [`Phase::Saved`].
    Discard,
    /// Replays the saved case in this browser.
    Verify {
        #[serde(default)]
        incognito: bool,
    },
}

/// Adds a call of one of the project's flows.
#[derive(Clone, Debug, Deserialize)]
pub struct Call {
    /// Its id.
    pub flow: String,
    /// Each value is a template.
    pub with: BTreeMap<String, PlainSecret>,
    pub captures: BTreeMap<String, String>,
    /// The flow is replayed first. Otherwise the recording pauses, for the user to do what the flow does.
    pub runs: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct View {
    #[serde(flatten)]
    pub phase: Phase,
    /// Why the last command was refused, or what holds the recording up.
    pub problem: Option<Problem>,
    /// Those in which the user may record. Empty until the server has answered.
    pub projects: Vec<WorkspaceProject>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(tag = "phase", rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Idle,
    /// The page is being opened, or a case replayed up to the step to edit.
    Preparing,
    Recording(Recording),
    Saved(Saved),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recording {
    pub paused: bool,
    /// It is paused after a call that was not run.
    pub awaits_flow: bool,
    /// The case is on its way to the server.
    pub saving: bool,
    pub start_url: String,
    /// What the form for saving starts with.
    pub name: String,
    pub project: String,
    pub group: Option<String>,
    /// Saving makes a new revision of an existing case.
    pub editing: Option<Editing>,
    pub steps: Vec<StepView>,
    /// Their values went with the browser, and must be typed again before Save or Resume.
    pub missing_secrets: Vec<MissingSecret>,
    /// The page is waiting for the user to point at an element.
    pub picking: Option<PickPurpose>,
    pub picked: Option<Picked>,
    pub download: Option<DownloadOffer>,
}

/// The user has downloaded a file, and may want to check it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DownloadOffer {
    /// Tells it from the offer that it replaces.
    pub number: u32,
    /// A pattern to suggest for the file's name.
    pub name: String,
}

/// An empty text checks nothing.
#[derive(Clone, Debug, Deserialize)]
pub struct DownloadCheck {
    pub name: String,
    pub text: PlainSecret,
    pub min_bytes: Option<u32>,
    pub max_bytes: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Editing {
    pub case_id: CaseId,
    /// The number, from 1, of the step that is getting a new element. Absent when recording on.
    pub retargets: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepView {
    pub id: EntryId,
    /// With secrets masked.
    pub sentence: Text,
    /// A word for each option that is set.
    pub tags: Vec<Text>,
    pub warnings: Vec<Warning>,
    /// Absent if it cannot be optional.
    pub optional: Option<bool>,
    pub section: Section,
    /// Absent unless it is a check.
    pub soft: Option<bool>,
    /// Those that a check can be made of.
    pub requests: Vec<SeenRequest>,
    pub value: ValueView,
    /// It types a value that is not a secret yet.
    pub can_be_secret: bool,
    /// It was in the case before this recording began.
    pub existing: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenRequest {
    pub method: String,
    /// With `*` for each id.
    pub path: String,
    /// Absent for a success.
    pub status: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MissingSecret {
    pub name: String,
    /// The first that uses it. Absent if only the start URL does.
    pub step: Option<EntryId>,
}

/// Why a step may not replay as it was done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Warning {
    /// The element has no name, label or test id, or is known only by its place among its like.
    WeakLocator,
    /// The page has other elements that fit the same evidence, so replay will stop here.
    AmbiguousLocator,
    /// Replay presses the middle of a canvas, and not the same spot.
    Canvas,
    /// Replay presses the middle of a slider's track, which sets another value.
    SliderTrack,
    /// A paste outside a text field. What was pasted is not stored, so replay stops at it.
    Clipboard,
    /// The step raised a second confirm or prompt, and it keeps only one answer.
    SecondQuestion,
    /// What was pressed lies inside a closed shadow root, so replay presses the middle of its host.
    ClosedShadowRoot,
    /// The files were not stored, so the step only opens the chooser.
    UploadTooLarge { limit_bytes: u32 },
    /// Keys such as Control were held, and replay clicks without them.
    ModifiedClick,
    /// Several options were chosen in one list, and replay chooses only the first.
    SeveralOptions,
    /// The drag ended over no other element, so replay cannot tell where to let go.
    DragWithoutDestination,
    /// It was done in an earlier tab while a newer one was open, and replay works in the newest.
    EarlierTab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PickPurpose {
    Assert,
    Capture,
    /// A new element for the step being edited. The pick itself changes the step, so nothing is [`Picked`].
    Retarget,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Picked {
    pub purpose: PickPurpose,
    /// A phrase such as `the button "Save"`.
    pub element: Text,
    /// What it shows now, which is what a capture would take.
    pub text: String,
    /// Those that suit it, the likeliest first.
    pub checks: Vec<CheckChoice>,
    pub has_parent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckChoice {
    pub check: StepKind,
    /// The default for a check that takes a value, and absent for one that takes none.
    pub value: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    /// The id of the draft that it was.
    pub draft: String,
    pub case_id: CaseId,
    pub name: String,
    /// The case's page in the console.
    pub url: String,
    /// The recording typed a password, so the browser is now signed in and only incognito starts as it did.
    pub signed_in: bool,
    pub verification: Option<Verification>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Problem {
    /// The browser is not paired with a user, or no longer is.
    SignIn,
    /// The user may record in no project.
    NoProject,
    /// The runner is in the middle of a job, or of another recording.
    Busy,
    /// The tab shows no http or https page.
    NotAWebPage,
    /// The tab shows the CueCast console, which is never recorded.
    OwnConsole,
    /// Nothing is recorded on this origin. `in_frame` is set where only a frame of the page is on it.
    OriginNotAllowed {
        origin: String,
        may_allow: bool,
        in_frame: bool,
    },
    /// The recording is paused, since Chrome's debugging bar was cancelled or another extension's frame is in the way.
    DebuggerDetached,
    /// The recording is paused, and its steps can still be saved.
    TabClosed,
    /// See [`Recording::missing_secrets`].
    SecretsMissing,
    /// The secrets that the server gave the recording went with the browser, so it can be saved but not resumed.
    JobSecretsLost,
    /// The browser has a draft that this release cannot read, as after a downgrade. It stays until the next recording.
    UnreadableDraft,
    /// Nothing is lost, and the command can be sent again.
    ServerUnreachable,
    NoSteps,
    NoAssertion,
    /// The recording has as many steps as a case can hold.
    TooManySteps {
        limit: u32,
    },
    /// A variable's name takes letters, digits, `_`, `-` and `.`.
    BadVariableName,
    /// It is no regular expression, or does not match the picked text.
    BadPattern,
    /// This step, from 1, has a [`ValueView::question`].
    UndecidedTie {
        step: usize,
    },
    BadSeed,
    /// A later step uses the variable that this one captures.
    VariableInUse {
        variable: String,
    },
    /// The case did not get as far as the step to edit. `step` counts from 1.
    ReplayFailed {
        step: Option<u32>,
        message: Text,
    },
    /// Any other refusal by the server or the browser.
    Refused {
        message: Text,
    },
}
