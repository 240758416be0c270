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
    let loss = "each extension must then be installed again";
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

    fn proof(&self, role: &str) -> String {
        let Self { secret, port, extension_nonce, hub_nonce } = self;
        let statement = format!("pilotfish-pair-1\n{role}\n{port}\n{extension_nonce}\n{hub_nonce}");
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
        hex::encode(mac.chain_update(statement).finalize().into_bytes())
    }
}
