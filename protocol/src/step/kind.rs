//! The table of the kinds of step. Validation, the agent's actions, their schemas and the console's forms all read it.

use crate::{Action, Check};

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct KindSpec {
    /// As agents, forms and the catalogue's `step-kind-*` messages spell it.
    pub name: &'static str,
    pub category: Category,
    pub target: TargetUse,
    pub value: Option<ValueKind>,
    /// What it takes besides a target and a value.
    pub arguments: &'static [StepArgument],
    pub written_by: WrittenBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// It acts on the app, so it has an outcome and may raise a dialog.
    Input,
    Assertion,
    Capture,
    /// The runner sends it, and not the page.
    Request,
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetUse {
    Never,
    /// Without one, the step is about the page.
    Optional,
    Required,
    /// Required, and there may be no single element to record, so the query is replayed as it was written.
    AsWritten,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// A path, or a whole URL, to open.
    Url,
    /// The page's URL, or a part of it.
    ExpectedUrl,
    /// Text to type.
    Text,
    OptionLabel,
    Key,
    ScrollTop,
    Count,
    Variable,
    /// A regular expression.
    Pattern,
    /// The whole text, which may be empty.
    Expected,
    /// Text that must be there.
    Included,
    /// Text that must not be there.
    Excluded,
    /// Text that a file must hold. Empty for any file.
    FileText,
    /// A flow's name or id.
    Flow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepArgument {
    /// A drag's destination.
    To,
    Keys,
    Pattern,
    Files,
    Method,
    Headers,
    Body,
    Signed,
    Status,
    Expect,
    With,
    Captures,
    Name,
    MinBytes,
    MaxBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenBy {
    Anyone,
    /// The console offers it, and an agent's actions have no name for it.
    Console,
    Importer,
}

macro_rules! kinds {
    ($($kind:ident = $action:pat => $name:literal, $category:ident, $target:ident, $value:expr,
        [$($argument:ident),*], $written_by:ident;)+) => {
        /// A kind of action, with each check as a kind of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum StepKind { $(#[serde(rename = $name)] $kind),+ }

        impl StepKind {
            /// In the order in which they are offered.
            pub const ALL: &[Self] = &[$(Self::$kind),+];

            pub fn spec(self) -> KindSpec {
                use ValueKind::*;
                match self {
                    $(Self::$kind => KindSpec {
                        name: $name,
                        category: Category::$category,
                        target: TargetUse::$target,
                        value: $value,
                        arguments: &[$(StepArgument::$argument),*],
                        written_by: WrittenBy::$written_by,
                    }),+
                }
            }
        }

        impl Action {
            pub fn kind(&self) -> StepKind {
                match self {
                    $($action => StepKind::$kind),+
                }
            }
        }
    };
}

macro_rules! asserts {
    ($check:pat) => {
        Action::Assert { check: $check, .. }
    };
}

// Each row ends with the fields of `KindSpec`, in order.
kinds! {
    Click        = Action::Click { .. }             => "click",         Input,     Required,  None,              [],        Anyone;
    Fill         = Action::Fill { .. }              => "fill",          Input,     Required,  Some(Text),        [Keys],    Anyone;
    Select       = Action::Select { .. }            => "select",        Input,     Required,  Some(OptionLabel), [],        Anyone;
    Check        = Action::Check { .. }             => "check",         Input,     Required,  None,              [],        Anyone;
    Uncheck      = Action::Uncheck { .. }           => "uncheck",       Input,     Required,  None,              [],        Anyone;
    Press        = Action::Press { .. }             => "press",         Input,     Optional,  Some(Key),         [],        Anyone;
    Navigate     = Action::Navigate { .. }          => "navigate",      Input,     Never,     Some(Url),         [],        Anyone;
    Hover        = Action::Hover { .. }             => "hover",         Input,     Required,  None,              [],        Anyone;
    DoubleClick  = Action::DoubleClick { .. }       => "double_click",  Input,     Required,  None,              [],        Anyone;
    RightClick   = Action::RightClick { .. }        => "right_click",   Input,     Required,  None,              [],        Anyone;
    Scroll       = Action::Scroll { .. }            => "scroll",        Input,     Optional,  Some(ScrollTop),   [],        Anyone;
    Drag         = Action::Drag { .. }              => "drag",          Input,     Required,  None,              [To],      Anyone;
    Capture      = Action::Capture { .. }           => "capture",       Capture,   Optional,  Some(Variable),    [Pattern], Anyone;
    Upload       = Action::Upload { .. }            => "upload",        Input,     Required,  None,              [Files],   Anyone;
    Request      = Action::Request(_)               => "request",       Request,   Never,     Some(Url),         [Method, Headers, Body, Signed, Status, Expect, Captures], Anyone;
    Call         = Action::Call { .. }              => "call",          Call,      Never,     Some(Flow),        [With, Captures], Anyone;
    Unsupported  = Action::Unsupported { .. }       => "unsupported",   Input,     Never,     None,              [],        Importer;
    TextContains = asserts!(Check::TextContains(_)) => "text_contains", Assertion, Optional,  Some(Included),    [],        Anyone;
    TextEquals   = asserts!(Check::TextEquals(_))   => "text_equals",   Assertion, Optional,  Some(Expected),    [],        Anyone;
    TextLacks    = asserts!(Check::TextLacks(_))    => "text_lacks",    Assertion, Optional,  Some(Excluded),    [],        Anyone;
    TextMatches  = asserts!(Check::TextMatches(_))  => "text_matches",  Assertion, Optional,  Some(Pattern),     [],        Anyone;
    Value        = asserts!(Check::Value(_))        => "value",         Assertion, Required,  Some(Expected),    [],        Anyone;
    Visible      = asserts!(Check::Visible)         => "visible",       Assertion, Required,  None,              [],        Anyone;
    Hidden       = asserts!(Check::Hidden)          => "hidden",        Assertion, AsWritten, None,              [],        Anyone;
    Checked      = asserts!(Check::Checked(true))   => "checked",       Assertion, Required,  None,              [],        Anyone;
    Unchecked    = asserts!(Check::Checked(false))  => "unchecked",     Assertion, Required,  None,              [],        Console;
    Enabled      = asserts!(Check::Enabled(true))   => "enabled",       Assertion, Required,  None,              [],        Anyone;
    Disabled     = asserts!(Check::Enabled(false))  => "disabled",      Assertion, Required,  None,              [],        Console;
    Count        = asserts!(Check::Count(_))        => "count",         Assertion, AsWritten, Some(Count),       [],        Anyone;
    Url          = asserts!(Check::Url(_))          => "url",           Assertion, Never,     Some(ExpectedUrl), [],        Anyone;
    Download     = asserts!(Check::Download { .. }) => "download",      Assertion, Never,     Some(FileText),    [Name, MinBytes, MaxBytes], Anyone;
    Sent         = asserts!(Check::Sent { .. })     => "sent",          Assertion, Never,     Some(ExpectedUrl), [Method, Status], Anyone;
    Title        = asserts!(Check::Title(_))        => "title",         Assertion, Never,     Some(Expected),    [],        Console;
}

const OPPOSITES: [[StepKind; 2]; 3] = [
    [StepKind::Visible, StepKind::Hidden],
    [StepKind::Checked, StepKind::Unchecked],
    [StepKind::Enabled, StepKind::Disabled],
];

impl StepKind {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    pub fn is_assertion(self) -> bool {
        self.spec().category == Category::Assertion
    }

    /// What an agent means by this check with the value `false`.
    pub fn opposite(self) -> Option<Self> {
        OPPOSITES.into_iter().find(|pair| pair.contains(&self))?.into_iter().find(|kind| *kind != self)
    }
}

impl StepArgument {
    /// Its field, in an agent's action and in the console's form.
    pub fn name(self) -> &'static str {
        match self {
            Self::To => "to",
            Self::Keys => "keys",
            Self::Pattern => "pattern",
            Self::Files => "files",
            Self::Method => "method",
            Self::Headers => "headers",
            Self::Body => "body",
            Self::Signed => "signed",
            Self::Status => "status",
            Self::Expect => "expect",
            Self::With => "with",
            Self::Captures => "captures",
            Self::Name => "name",
            Self::MinBytes => "min_bytes",
            Self::MaxBytes => "max_bytes",
        }
    }
}

impl ValueKind {
    /// It is kept in [`ActionParts::number`](crate::ActionParts::number), and any other in `text`.
    pub fn is_number(self) -> bool {
        matches!(self, Self::ScrollTop | Self::Count)
    }
}

impl Action {
    pub fn sends_input(&self) -> bool {
        self.kind().spec().category == Category::Input
    }

    /// It needs one element. For a step that counts elements, their absence is the answer and no reason to skip.
    pub fn can_be_optional(&self) -> bool {
        !self.targets().is_empty() && self.kind().spec().target != TargetUse::AsWritten
    }
}
