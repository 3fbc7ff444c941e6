//! The server's key, and what is done with it: sealing, keyed hashes and signatures.

use std::io::{self, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use hmac::{Hmac, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use crate::{Error, Result};

pub(crate) const KEY_FILE: &str = "secret.key";
/// The environment variable that may hold the key instead.
pub const KEY_VARIABLE: &str = "CUECAST_SECRET_KEY";
const NONCE_BYTES: usize = 24;

pub(crate) struct Vault {
    cipher: XChaCha20Poly1305,
    mac: Hmac<Sha256>,
}

impl Vault {
    /// Makes the key file if there is none and `may_create` allows it.
    pub fn open(data_dir: &Path, may_create: bool) -> Result<Self> {
        let path = data_dir.join(KEY_FILE);
        let unusable = |problem: String| {
            let path = path.display();
            Error::Storage(format!(
                "Cannot use the key file {path}: {problem}. Restore the one made with this database, or give that \
                 key in {KEY_VARIABLE}. Servers that share a database need copies of one key."
            ))
        };
        if may_create && !path.exists() {
            write_key(data_dir, &rand::random())?;
        }
        let key = std::fs::read(&path).map_err(|error| unusable(error.to_string()))?;
        Ok(Self::new(key.try_into().map_err(|_| unusable("it is not 32 bytes long".into()))?))
    }

    pub fn from_base64(key: &SecretString) -> Result<Self> {
        let key = BASE64_STANDARD.decode(key.expose_secret().trim()).ok().and_then(|key| key.try_into().ok());
        key.map(Self::new).ok_or_else(|| {
            Error::Storage(format!(
                "{KEY_VARIABLE} must be 32 bytes in base64, as from `openssl rand -base64 32`."
            ))
        })
    }

    pub fn new(key: [u8; 32]) -> Self {
        let keyed = |key: &[u8]| Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        let derive = |purpose: &str| keyed(&key).chain_update(purpose).finalize().into_bytes();
        Self { cipher: XChaCha20Poly1305::new(&derive("seal")), mac: keyed(&derive("sign")) }
    }

    /// `place` names the row. The ciphertext opens nowhere else, so it cannot be copied to another one.
    pub fn seal(&self, place: &str, value: &impl Serialize) -> Result<String> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let payload = Payload { msg: &serde_json::to_vec(value)?, aad: place.as_bytes() };
        let sealed = self.cipher.encrypt(&nonce.into(), payload);
        let sealed = sealed.map_err(|_| Error::Storage(format!("{place} could not be encrypted.")))?;
        Ok(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn unseal<T: DeserializeOwned>(&self, place: &str, sealed: &str) -> Result<T> {
        let plain = BASE64_STANDARD.decode(sealed).ok().and_then(|bytes| {
            let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
            self.cipher.decrypt(&(*nonce).into(), Payload { msg, aad: place.as_bytes() }).ok()
        });
        let plain = plain
            .ok_or_else(|| Error::Storage(format!("{place} does not decrypt with this server's key.")))?;
        Ok(serde_json::from_slice(&plain)?)
    }

    /// A keyed hash: without the key, nobody can forge it or test guesses against it.
    pub fn sign(&self, purpose: &str, value: &impl Serialize) -> Result<String> {
        Ok(BASE64_URL_SAFE_NO_PAD.encode(self.mac_of(purpose, value)?.finalize().into_bytes()))
    }

    pub fn verifies(&self, purpose: &str, value: &impl Serialize, signature: &str) -> Result<bool> {
        let mac = self.mac_of(purpose, value)?;
        Ok(BASE64_URL_SAFE_NO_PAD.decode(signature).is_ok_and(|bytes| mac.verify_slice(&bytes).is_ok()))
    }

    fn mac_of(&self, purpose: &str, value: &impl Serialize) -> Result<Hmac<Sha256>> {
        Ok(self.mac.clone().chain_update(serde_json::to_vec(&(purpose, value))?))
    }
}

pub(crate) fn write_key(data_dir: &Path, key: &[u8; 32]) -> Result<()> {
    let path = data_dir.join(KEY_FILE);
    write_private(&path, key)
        .map_err(|error| Error::Storage(format!("Cannot write {}: {error}", path.display())))
}

fn write_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(contents)?;
    file.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_in_its_own_place_and_with_its_own_key() {
        let vault = Vault::new([1; 32]);
        let sealed = vault.seal("row 1", &"密码").unwrap();
        assert_eq!(vault.unseal::<String>("row 1", &sealed).unwrap(), "密码");
        assert!(vault.unseal::<String>("row 2", &sealed).is_err());
        assert!(Vault::new([2; 32]).unseal::<String>("row 1", &sealed).is_err());
    }

    #[test]
    fn a_signature_holds_for_one_purpose_and_one_value() {
        let vault = Vault::new([1; 32]);
        let signature = vault.sign("link", &7).unwrap();
        assert!(vault.verifies("link", &7, &signature).unwrap());
        assert!(!vault.verifies("link", &8, &signature).unwrap());
        assert!(!vault.verifies("call", &7, &signature).unwrap());
    }
}
