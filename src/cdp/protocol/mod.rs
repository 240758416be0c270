//! The part of <https://chromedevtools.github.io/devtools-protocol/> that we use.
//!
//! Types list only the fields that we read, and keep the browser's enums as strings, so a newer
//! browser breaks nothing. A test checks every name against the protocol's own definition.

mod events;
mod methods;
mod types;

pub use events::*;
pub use methods::*;
use serde::{Serialize, de::DeserializeOwned};
pub use types::*;

pub trait Method: Serialize {
    const NAME: &'static str;
    type Reply: DeserializeOwned;
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    /// A declared name, and the fields that we send or read under each key of its definition.
    pub type Declared = (&'static str, &'static [(&'static str, &'static [&'static str])]);

    /// Names are compared without their case.
    fn unspaced(field: &str) -> String {
        field.trim_start_matches("r#").replace('_', "").to_lowercase()
    }

    #[test]
    fn every_name_is_in_the_protocol() {
        let domains: Vec<Value> = ["browser_protocol", "js_protocol"]
            .iter()
            .flat_map(|file| {
                let path = format!("node_modules/devtools-protocol/json/{file}.json");
                let text = std::fs::read_to_string(path).expect("run `npm ci` first");
                serde_json::from_str::<Value>(&text).unwrap()["domains"].as_array().unwrap().clone()
            })
            .collect();
        let named = |list: &Value, key: &str, name: &str| {
            let is_named = |item: &&Value| item[key].as_str().unwrap().eq_ignore_ascii_case(name);
            list.as_array().and_then(|items| items.iter().find(is_named).cloned())
        };

        for (section, key, declared) in [
            ("commands", "name", super::methods::DECLARED),
            ("events", "name", super::events::DECLARED),
            ("types", "id", super::types::DECLARED),
        ] {
            for (name, parts) in declared {
                let (domain, member) = name.split_once('.').unwrap();
                let domain = domains.iter().find(|each| each["domain"] == domain).unwrap();
                let definition = named(&domain[section], key, member);
                let definition = definition.filter(|definition| definition[key] == member);
                let definition = definition.unwrap_or_else(|| panic!("there is no {name}"));
                for (part, fields) in *parts {
                    for field in *fields {
                        let found = named(&definition[part], "name", &unspaced(field));
                        assert!(found.is_some(), "{name} has no {field} among its {part}");
                    }
                }
            }
        }
    }
}
