//! What an import did. It quotes no value of any step, since any of them may be a password that nothing gave away.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::db::text_enum;
use crate::text::Text;

text_enum!(FileFormat { CueCast = "cuecast", Recorder = "recorder", Side = "side" });
text_enum!(Kind { Settings = "settings", Environment = "environment", Case = "case", Flow = "flow", Plan = "plan" });
text_enum!(Fate {
    Created = "created",
    Unchanged = "unchanged",
    /// The project's differs from the file's, and was kept.
    Differs = "differs",
    Replaced = "replaced",
    /// The project's differs, and the file's was added beside it.
    Copied = "copied",
    /// There was nothing in it to import.
    Skipped = "skipped",
});

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ImportReport {
    pub format: FileFormat,
    pub dry_run: bool,
    pub items: Vec<Item>,
    /// The origins that the file uses or allows, and the project does not allow. Only an admin can add them.
    pub origins_to_allow: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ImportedItem")]
pub struct Item {
    pub kind: Kind,
    pub name: String,
    /// Null where there is nothing in the project to name.
    pub id: Option<String>,
    pub outcome: Fate,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ImportRemark")]
pub struct Remark {
    /// The case cannot run until someone has dealt with it.
    pub blocks: bool,
    /// Which step or command of the file's test it is about, counted from 1.
    pub position: Option<usize>,
    /// Which step of the case, counted from 1.
    pub step: Option<usize>,
    #[serde(serialize_with = "in_english", deserialize_with = "from_english")]
    #[schemars(with = "String")]
    pub message: Text,
}

impl Item {
    pub(super) fn new(kind: Kind, name: &str, id: Option<&str>, outcome: Fate) -> Self {
        Self { kind, name: name.to_owned(), id: id.map(str::to_owned), outcome, remarks: Vec::new() }
    }

    pub fn is_blocked(&self) -> bool {
        self.remarks.iter().any(|remark| remark.blocks)
    }
}

impl Remark {
    pub(super) fn new(message: Text) -> Self {
        Self { blocks: false, position: None, step: None, message }
    }

    pub(super) fn blocking(message: Text) -> Self {
        Self { blocks: true, ..Self::new(message) }
    }
}

impl Fate {
    pub const ALL: [Self; 6] =
        [Self::Created, Self::Replaced, Self::Copied, Self::Unchanged, Self::Differs, Self::Skipped];

    /// The project now has the file's.
    pub(super) fn is_written(self) -> bool {
        matches!(self, Self::Created | Self::Replaced | Self::Copied)
    }
}

fn in_english<S: Serializer>(text: &Text, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(text)
}

fn from_english<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
    String::deserialize(deserializer).map(Text::from)
}
