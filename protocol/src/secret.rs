//! Secrets on their way between server and runner.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};

/// What stands for a secret wherever one would be shown. Its length says nothing about the secret's.
pub const MASK: &str = "••••••";

/// A secret's plain text. `Debug` hides it, but serialising exposes it: only send it, or encrypt it.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct PlainSecret(SecretString);

impl PlainSecret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(SecretString::from(text.into()))
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl Serialize for PlainSecret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.expose())
    }
}

/// A value that steps refer to as `{{secret:NAME}}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Secret {
    pub name: String,
    pub value: PlainSecret,
    /// The only origins, port included, whose frames it may be typed into.
    pub origins: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_output_hides_the_plain_text() {
        let secret = Secret { name: "1".into(), value: PlainSecret::new("fig-Harbour"), origins: vec![] };
        assert!(!format!("{secret:?}").contains("fig-Harbour"));
    }
}
