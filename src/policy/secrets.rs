//! Values that the agent may have entered, and is not shown.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{ledger::Ledger, site_of};
use crate::base::{
    error::{Code, Error, Result},
    home::Home,
};

const SECRETS: Ledger = Ledger { file: "secrets.json", loss: "each secret must then be set again" };
const OPENING: &str = "{{secret:";
pub const LONGEST: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
pub struct Secret {
    pub name: String,
    pub origins: Vec<String>,
    pub value: String,
}

/// A text with its placeholders replaced.
pub struct Revealed {
    pub text: String,
    /// Where every secret in it may go.
    pub origins: Vec<String>,
    pub values: Vec<String>,
}

pub fn list(home: &Home) -> Result<Vec<Secret>> {
    SECRETS.read(home)
}

pub fn set(home: &Home, secret: Secret) -> Result<()> {
    if !(1..=LONGEST).contains(&secret.value.len()) {
        return Err(Error::new(Code::BadArgument, format!("a secret has 1 to {LONGEST} bytes"))
            .next_step("Type it at the prompt, or pipe it to standard input."));
    }
    SECRETS.change(home, |secrets: &mut Vec<Secret>| {
        secrets.retain(|other| other.name != secret.name);
        secrets.push(secret);
    })
}

pub fn remove(home: &Home, name: &str) -> Result<()> {
    let removed = SECRETS.change(home, |secrets: &mut Vec<Secret>| {
        secrets.extract_if(.., |secret| secret.name == name).count()
    })?;
    if removed == 0 { Err(unknown(name, &list(home)?)) } else { Ok(()) }
}

pub fn parse_name(name: &str) -> Result<String, String> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    match is_plain && (1..=64).contains(&name.len()) {
        true => Ok(name.into()),
        false => Err("use up to 64 letters, digits, dots, hyphens and underscores".into()),
    }
}

/// An address stands for its origin, since people paste that of the login page.
pub fn parse_origin(address: &str) -> Result<String, String> {
    let is_web = |url: Url| url.scheme().starts_with("http") && !url.authority().contains('*');
    site_of(address)
        .filter(|_| Url::parse(address.trim()).is_ok_and(is_web))
        .ok_or_else(|| "give a scheme and a whole host, such as https://example.com".into())
}

/// Returns `None` for a text without a placeholder.
pub fn reveal(home: &Home, text: &str) -> Result<Option<Revealed>> {
    let Some((start, rest)) = text.split_once(OPENING) else { return Ok(None) };
    let secrets = list(home)?;
    let (mut text, mut used) = (start.to_owned(), Vec::new());
    for part in rest.split(OPENING) {
        let (name, after) = part.split_once("}}").ok_or_else(|| {
            Error::new(Code::BadArgument, "a placeholder is not closed")
                .next_step("Write it as {{secret:NAME}}.")
        })?;
        let secret = secrets.iter().find(|secret| secret.name == name.trim());
        let secret = secret.ok_or_else(|| unknown(name, &secrets))?;
        text.extend([&secret.value, after]);
        used.push(secret);
    }
    let mut origins = used[0].origins.clone();
    origins.retain(|origin| used.iter().all(|secret| secret.origins.contains(origin)));
    let values = used.iter().map(|secret| secret.value.clone()).collect();
    Ok(Some(Revealed { text, origins, values }))
}

fn unknown(name: &str, secrets: &[Secret]) -> Error {
    let names: Vec<_> = secrets.iter().map(|secret| &*secret.name).collect();
    let known = if names.is_empty() { "none".into() } else { names.join(", ") };
    Error::new(Code::UnknownSecret, format!("there is no secret {name:.64?} (stored: {known})"))
        .next_step("The user stores one with `pilotfish secret set NAME --origin ORIGIN`.")
}
