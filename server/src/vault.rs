//! What is done with the server's key: sealing, signatures and keyed hashes.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use hmac::{Hmac, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use crate::{Error, Result};

pub type Key = [u8; 32];

const NONCE_BYTES: usize = 24;
const FORMER_KEYS: &str = "The list of former keys";
const REKEYED: &str = "rekeyed";

pub(crate) struct Vault {
    cipher: XChaCha20Poly1305,
    signing_key: Key,
    /// The signing keys from before each rotation, oldest first. They open nothing, and make only fingerprints.
    former_keys: Vec<Key>,
}

impl Vault {
    pub fn new(key: &Key) -> Self {
        let derive = |purpose: &str| keyed(key).chain_update(purpose).finalize().into_bytes();
        let cipher = XChaCha20Poly1305::new(&derive("seal"));
        Self { cipher, signing_key: derive("sign").into(), former_keys: Vec::new() }
    }

    pub fn with_former_keys(self, sealed: Option<&str>) -> Result<Self> {
        let former_keys = sealed.map_or(Ok(Vec::new()), |sealed| self.unseal(FORMER_KEYS, sealed))?;
        Ok(Self { former_keys, ..self })
    }

    pub fn sealed_former_keys(&self) -> Result<String> {
        self.seal(FORMER_KEYS, &self.former_keys)
    }

    /// The vault after a rotation to `key`.
    pub fn successor(&self, key: &Key) -> Self {
        Self { former_keys: self.signing_keys().copied().collect(), ..Self::new(key) }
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

    /// A keyed hash: without the key, nobody can forge it or test guesses against it. A rotation voids it.
    pub fn sign(&self, purpose: &str, value: &impl Serialize) -> Result<String> {
        hash(&self.signing_key, purpose, value)
    }

    pub fn verifies(&self, purpose: &str, value: &impl Serialize, signature: &str) -> Result<bool> {
        let mac = mac_of(&self.signing_key, purpose, value)?;
        Ok(BASE64_URL_SAFE_NO_PAD.decode(signature).is_ok_and(|bytes| mac.verify_slice(&bytes).is_ok()))
    }

    /// A keyed hash to store and compare, of a value that holds no secret. No rotation changes it.
    pub fn fingerprint(&self, purpose: &str, value: &impl Serialize) -> Result<String> {
        hash(self.former_keys.first().unwrap_or(&self.signing_key), purpose, value)
    }

    /// The same for a value that may hold a secret. Each later key hashes it again, so that a leaked key cannot test
    /// guesses against it. A rotation must therefore [`Self::rekey`] those that are stored.
    pub fn secret_fingerprint(&self, purpose: &str, value: &impl Serialize) -> Result<String> {
        let first = self.fingerprint(purpose, value)?;
        self.signing_keys().skip(1).try_fold(first, |earlier, key| hash(key, REKEYED, &earlier))
    }

    pub fn rekey(&self, secret_fingerprint: &str) -> Result<String> {
        self.sign(REKEYED, &secret_fingerprint)
    }

    fn signing_keys(&self) -> impl Iterator<Item = &Key> {
        self.former_keys.iter().chain([&self.signing_key])
    }
}

fn keyed(key: &Key) -> Hmac<Sha256> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length")
}

fn mac_of(key: &Key, purpose: &str, value: &impl Serialize) -> Result<Hmac<Sha256>> {
    Ok(keyed(key).chain_update(serde_json::to_vec(&(purpose, value))?))
}

fn hash(key: &Key, purpose: &str, value: &impl Serialize) -> Result<String> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(mac_of(key, purpose, value)?.finalize().into_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_in_its_own_place_and_with_its_own_key() {
        let vault = Vault::new(&[1; 32]);
        let sealed = vault.seal("row 1", &"密码").unwrap();
        assert_eq!(vault.unseal::<String>("row 1", &sealed).unwrap(), "密码");
        assert!(vault.unseal::<String>("row 2", &sealed).is_err());
        assert!(Vault::new(&[2; 32]).unseal::<String>("row 1", &sealed).is_err());
    }

    #[test]
    fn a_signature_holds_for_one_purpose_and_one_value() {
        let vault = Vault::new(&[1; 32]);
        let signature = vault.sign("link", &7).unwrap();
        assert!(vault.verifies("link", &7, &signature).unwrap());
        assert!(!vault.verifies("link", &8, &signature).unwrap());
        assert!(!vault.verifies("call", &7, &signature).unwrap());
    }
}
