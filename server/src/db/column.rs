//! How the server's types are kept in TEXT and BIGINT columns.

use cuecast_protocol::runner::Takes;
use cuecast_protocol::{CaseId, LeaseId, RunnerId, ScreenshotId, StepId, Text};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{Any, ColumnIndex, Decode, Encode, Row, Type};

use crate::ids::{
    EnvironmentId, GroupId, InvitationId, JobId, OrgId, PlanId, ProjectId, ProposalId, RepairId, TaskId,
    TokenId, UserId,
};
use crate::{Error, Result, Timestamp};

pub(crate) trait Param {
    type Raw: Encode<'static, Any> + Type<Any> + 'static;
    fn to_raw(&self) -> Result<Self::Raw>;
}

pub(crate) trait Column: Sized {
    type Raw: for<'r> Decode<'r, Any> + Type<Any>;
    fn from_raw(raw: Self::Raw) -> Result<Self>;
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Json<T>(pub T);

pub(crate) fn read<T: Column>(row: &AnyRow, column: impl ColumnIndex<AnyRow>) -> Result<T> {
    T::from_raw(row.try_get(column)?)
}

/// PostgreSQL refuses a NUL in text, and SQLite's functions stop at one. JSON escapes it, and so keeps it.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

macro_rules! stored_as {
    ($raw:ty: $($name:ty),+ => |$value:ident| $to:expr, |$stored:ident| $from:expr) => {$(
        impl Param for $name {
            type Raw = $raw;
            fn to_raw(&self) -> Result<$raw> {
                let $value = self;
                Ok($to)
            }
        }

        impl Column for $name {
            type Raw = $raw;
            fn from_raw($stored: $raw) -> Result<Self> {
                Ok($from)
            }
        }
    )+};
}

stored_as!(String: CaseId, EnvironmentId, GroupId, InvitationId, JobId, LeaseId, OrgId, ScreenshotId, PlanId,
    ProjectId, ProposalId, RepairId, RunnerId, StepId, TaskId, TokenId, UserId => |id| storable(id.as_str()), |text| text.into());
stored_as!(String: String => |text| storable(text), |text| text);
stored_as!(String: Takes => |takes| serde_json::from_value(serde_json::to_value(takes)?)?,
    |text| serde_json::from_value(text.into())?);
stored_as!(i64: Timestamp => |time| time.0, |millis| Timestamp(millis));
stored_as!(i64: bool => |flag| i64::from(*flag), |number| number != 0);
stored_as!(i64: u32 => |number| i64::from(*number), |number| {
    number.try_into().map_err(|_| Error::Storage(format!("The stored number {number} is out of range.")))?
});
stored_as!(i64: u64 => |number| i64::try_from(*number).unwrap_or(i64::MAX), |number| {
    number.try_into().map_err(|_| Error::Storage(format!("The stored number {number} is out of range.")))?
});

impl Param for str {
    type Raw = String;
    fn to_raw(&self) -> Result<String> {
        Ok(storable(self))
    }
}

impl<T: Param + ?Sized> Param for &T {
    type Raw = T::Raw;
    fn to_raw(&self) -> Result<T::Raw> {
        T::to_raw(self)
    }
}

impl<T: Param> Param for Option<T> {
    type Raw = Option<T::Raw>;
    fn to_raw(&self) -> Result<Self::Raw> {
        self.as_ref().map(T::to_raw).transpose()
    }
}

impl<T: Column> Column for Option<T> {
    type Raw = Option<T::Raw>;
    fn from_raw(raw: Self::Raw) -> Result<Self> {
        raw.map(T::from_raw).transpose()
    }
}

/// A message is stored as JSON, and plain text as it is, which is how earlier releases stored every reason.
impl Param for Text {
    type Raw = String;
    fn to_raw(&self) -> Result<String> {
        match self {
            Self::Plain(text) => Ok(storable(text)),
            message => Ok(serde_json::to_string(message)?),
        }
    }
}

impl Column for Text {
    type Raw = String;
    fn from_raw(raw: String) -> Result<Self> {
        Ok(match serde_json::from_str(&raw) {
            Ok(message @ Self::Message(_)) => message,
            _ => Self::Plain(raw),
        })
    }
}

impl<T: Serialize> Param for Json<T> {
    type Raw = String;
    fn to_raw(&self) -> Result<String> {
        let mut text = serde_json::to_string(&self.0)?;
        // The database is about to copy it, and a large case would otherwise hold up to twice its size meanwhile.
        text.shrink_to_fit();
        Ok(text)
    }
}

impl<T: DeserializeOwned> Column for Json<T> {
    type Raw = String;
    fn from_raw(text: String) -> Result<Self> {
        Ok(Self(serde_json::from_str(&text)?))
    }
}

/// Declares a struct whose fields are read from the columns of the same names.
macro_rules! row {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty),+ $(,)? }) => {
        $(#[$meta])*
        pub struct $name {
            $($(#[$doc])* pub $field: $type),+
        }

        impl $crate::db::FromRow for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> $crate::Result<Self> {
                Ok(Self { $($field: $crate::db::read(row, stringify!($field))?),+ })
            }
        }
    };
}
pub(crate) use row;

/// Declares an enum with one spelling for the database, JSON and messages.
macro_rules! text_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:tt),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant),+
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(match self { $(Self::$variant => $text),+ })
            }
        }

        impl $crate::db::Param for $name {
            type Raw = String;
            fn to_raw(&self) -> $crate::Result<String> {
                Ok(self.to_string())
            }
        }

        impl $crate::db::Column for $name {
            type Raw = String;
            fn from_raw(text: String) -> $crate::Result<Self> {
                Ok(serde_json::from_value(text.into())?)
            }
        }
    };
}
pub(crate) use text_enum;
