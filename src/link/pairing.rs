//! The secret that hub and extension share, and their proofs of it.

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::base::{
    error::{Error, Result},
    home::{Home, draft_for, new_secret, read_json},
};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    secret: String,
}

/// The home's secret, made on first use.
pub fn secret(home: &Home) -> Result<String> {
    let path = home.file("pairing.json");
    let loss = "each extension must then be paired again";
    if let Some(Stored { secret, .. }) = read_json(&path, FORMAT_VERSION, loss)? {
        return Ok(secret);
    }
    let stored = Stored { version: FORMAT_VERSION, secret: new_secret()? };
    let draft = draft_for(&path, serde_json::json!(stored).to_string().as_bytes());
    match draft.and_then(|draft| Ok(draft.persist_noclobber(&path)?)) {
        Ok(_) => Ok(stored.secret),
        // Another process was first.
        Err(_) if path.is_file() => secret(home),
        Err(cause) => Err(Error::storage("write", &path)(cause)),
    }
}

/// A proof holds for one role, one port and one pair of nonces. So it cannot be reflected,
/// carried from a server on another port, or used again.
pub struct Handshake {
    /// The home's secret, or a pairing code.
    pub secret: String,
    pub port: u16,
    pub extension_nonce: String,
    pub hub_nonce: String,
}

impl Handshake {
    pub fn hub_proof(&self) -> String {
        self.proof("hub")
    }

    pub fn is_extension_proof(&self, proof: &str) -> bool {
        proof.as_bytes().ct_eq(self.proof("extension").as_bytes()).into()
    }

    /// The home's secret, so that only the other side of this handshake can read it.
    pub fn mask(&self, home_secret: &str) -> Option<String> {
        let (plain, pad) = (hex::decode(home_secret).ok()?, self.digest("mask"));
        let masked: Vec<u8> = plain.iter().zip(&pad).map(|(byte, pad)| byte ^ pad).collect();
        (plain.len() == pad.len()).then(|| hex::encode(masked))
    }

    fn proof(&self, role: &str) -> String {
        hex::encode(self.digest(role))
    }

    fn digest(&self, role: &str) -> Vec<u8> {
        let Self { secret, port, extension_nonce, hub_nonce } = self;
        let statement = format!("pilotfish-pair-1\n{role}\n{port}\n{extension_nonce}\n{hub_nonce}");
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
        mac.chain_update(statement).finalize().into_bytes().to_vec()
    }
}
