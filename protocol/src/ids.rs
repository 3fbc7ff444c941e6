//! Identifiers, each a type of its own so that one cannot stand in for another.

/// Defines an identifier that is a string on the wire.
#[macro_export]
macro_rules! string_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

string_id!(
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    CaseId
);
string_id!(
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    RunnerId
);
string_id!(
    /// Names one runner's hold on one job. Every write about the job carries it.
    LeaseId
);
string_id!(
    /// Chosen by the runner, as 32 hex digits, so that a step can name its screenshot before the upload ends.
    ScreenshotId
);
string_id!(
    /// Unique within its case, and the same in every revision that has the step. People see step numbers instead.
    #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
    StepId
);
