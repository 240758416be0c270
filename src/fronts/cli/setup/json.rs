//! Merges the entry into JSON, which may have comments and trailing commas.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::{Value, json};

use super::{Entry, NAME};
use crate::base::error::Result;

/// What is laxer than this, no client reads.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn merge(text: &str, section: &str, entry: &Entry) -> Result<String, String> {
    let root = CstRootNode::parse(text, &SYNTAX).map_err(|cause| cause.to_string())?;
    let top = root.object_value_or_create().ok_or("it holds no JSON object")?;
    let servers = object_in(&top, section)?;
    let own = object_in(&servers, NAME)?;
    // An entry cannot both name an address and start a program.
    if own.get("url").is_some() {
        own.properties().into_iter().for_each(CstObjectProp::remove);
    }
    assign(&own, &json!(entry))?;
    Ok(root.to_string())
}

/// Keys that `values` lacks stay, and so does the spelling of a value that is equal.
fn assign(object: &CstObject, values: &Value) -> Result<(), String> {
    for (key, value) in values.as_object().into_iter().flatten() {
        match property(object, key) {
            _ if value.is_object() => assign(&object_in(object, key)?, value)?,
            Some(old)
                if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(value) => {}
            Some(old) => old.set_value(input(value)),
            None => _ = object.append(key, input(value)),
        }
    }
    Ok(())
}

/// Of a key that is there twice, a client reads the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|each| each.decoded_name().as_deref() == Some(key))
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    let found = property(parent, key).unwrap_or_else(|| parent.append(key, CstInputValue::Null));
    let is_fit = |value: CstNode| value.as_object().is_some() || value.as_null_keyword().is_some();
    match found.value().is_some_and(is_fit) {
        true => Ok(found.object_value_or_set()),
        false => Err(format!("{key:?} is not an object")),
    }
}

/// An entry has only texts and lists of them.
fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        text => text.as_str().unwrap_or_default().into(),
    }
}
