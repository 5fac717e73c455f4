//! Ed25519 keys, and the DSSE envelopes that they sign.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::sha256;

pub const SEED_BYTES: usize = 32;
const PUBLIC_KEY_BYTES: usize = 32;
/// What comes before the seed in the PKCS #8 of RFC 8410, which is the form that OpenSSL reads.
const PKCS8_START: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
/// What comes before the key in a SubjectPublicKeyInfo.
const SPKI_START: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";

pub struct SigningKey(Ed25519KeyPair);

pub struct PublicKey(Vec<u8>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    /// It is only a hint, and is not signed.
    #[serde(default)]
    keyid: String,
    sig: String,
}

/// The text of a key's file.
pub fn key_file(seed: &[u8; SEED_BYTES]) -> String {
    let key = pem::Pem::new("PRIVATE KEY", [PKCS8_START, seed].concat());
    pem::encode_config(&key, pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF))
}

impl SigningKey {
    pub fn from_file(text: &str) -> Option<Self> {
        let key = pem::parse(text).ok()?;
        Ed25519KeyPair::from_pkcs8_maybe_unchecked(key.contents()).ok().map(Self)
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().as_ref().to_vec())
    }

    pub fn sign(&self, payload_type: &str, payload: &[u8]) -> Envelope {
        let signature = Signature {
            keyid: sha256(&self.public_key().0),
            sig: BASE64_STANDARD.encode(self.0.sign(&signed_bytes(payload_type, payload))),
        };
        Envelope {
            payload_type: payload_type.to_owned(),
            payload: BASE64_STANDARD.encode(payload),
            signatures: vec![signature],
        }
    }
}

impl PublicKey {
    /// Reads it in hex, or as PEM.
    pub fn parse(text: &str) -> Option<Self> {
        let bytes = match pem::parse(text) {
            Ok(key) => key.contents().strip_prefix(SPKI_START)?.to_vec(),
            Err(_) => hex::decode(text.trim()).ok()?,
        };
        (bytes.len() == PUBLIC_KEY_BYTES).then_some(Self(bytes))
    }

    pub fn to_hex(&self) -> String {
        hex::encode(&self.0)
    }
}

impl Envelope {
    /// The payload, if the key has signed it as one of this type. The error says why not.
    pub fn verified_payload(&self, payload_type: &str, key: &PublicKey) -> Result<Vec<u8>, String> {
        let payload = self.unverified_payload()?;
        let message = signed_bytes(&self.payload_type, &payload);
        let key = UnparsedPublicKey::new(&ED25519, &key.0);
        let mut signatures = self.signatures.iter().filter_map(|it| decode(&it.sig));
        if !signatures.any(|signature| key.verify(&message, &signature).is_ok()) {
            return Err("it was changed after it was signed, or another key signed it".into());
        }
        if self.payload_type != payload_type {
            return Err(format!("its payload is not of the type {payload_type}"));
        }
        Ok(payload)
    }

    pub fn unverified_payload(&self) -> Result<Vec<u8>, String> {
        decode(&self.payload).ok_or_else(|| "its payload is not base64".into())
    }
}

/// DSSE signs the type together with the payload, so that one cannot pass for another.
fn signed_bytes(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    let start = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len());
    [start.as_bytes(), payload].concat()
}

/// DSSE allows either of base64's alphabets.
fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD_NO_PAD
        .decode(text.trim_end_matches('=').replace('-', "+").replace('_', "/"))
        .ok()
}
