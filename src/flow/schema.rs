//! The JSON Schema of a flow's file, for editors.

use serde_json::{Map, Value, json};

use super::{
    format::VERSION,
    kinds::{EXPECT_KEYS, KINDS, Kind, ONTO, Shape, TARGET_KEYS, TARGET_PARAMETERS},
};

/// `parameters_of` gives a command's description, and the schema of its parameters.
pub fn of(parameters_of: impl Fn(&str) -> (String, Value)) -> Value {
    let mut steps: Vec<_> = KINDS.iter().map(|kind| step(kind, parameters_of(kind.name))).collect();
    let bare: Vec<_> = KINDS.iter().filter(|it| it.main.is_none()).map(|it| it.name).collect();
    let check = json!({ "expect": defined("expect"), "timeout": defined("number"), "tab": defined("number") });
    steps.extend([closed(check, &["expect"]), json!({ "enum": bare })]);
    let mut target = closed(keys(&TARGET_KEYS), &[]);
    target["anyOf"] = json!([{ "required": ["role"] }, { "required": ["css"] }]);
    let mut field = target.clone();
    field["properties"]["value"] = defined("texts");
    field["required"] = json!(["value"]);
    let secret = closed(json!({ "secret": { "const": true } }), &["secret"]);
    let properties = json!({
        "version": { "const": VERSION },
        "base_url": { "type": "string", "description": "Where addresses that start with / lead" },
        "timeout": { "type": "integer", "minimum": 1, "description": "In ms, for each target and outcome" },
        "inputs": {
            "description": "Each input, with its default if it has one",
            "type": ["object", "null"],
            "additionalProperties": { "anyOf": [defined("text"), { "type": "null" }, secret] },
        },
        "may_fail": defined("texts"),
        "steps": { "type": "array", "minItems": 1, "items": { "anyOf": steps } },
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A Pilotfish flow",
        "type": "object",
        "properties": properties,
        "required": ["version", "steps"],
        "additionalProperties": false,
        "definitions": {
            "text": { "type": ["string", "number", "boolean"] },
            "texts": { "anyOf": [defined("text"), { "type": "array", "items": defined("text") }] },
            "number": { "type": "integer", "minimum": 1 },
            "target": target,
            "field": field,
            "expect": closed(keys(&EXPECT_KEYS), &[]),
        },
    })
}

fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn keys(table: &[(&str, Shape, &str)]) -> Value {
    let described = table.iter().map(|(key, shape, meaning)| {
        let schema = match shape {
            Shape::Word => json!({ "type": "string" }),
            Shape::Text => defined("text"),
            Shape::Texts => defined("texts"),
            Shape::Number => defined("number"),
            Shape::Switch => json!({ "type": "boolean" }),
        };
        (*key, json!({ "description": meaning, "allOf": [schema] }))
    });
    described.collect()
}

fn step(kind: &Kind, (description, parameters): (String, Value)) -> Value {
    let is_required = |name: &str| {
        parameters["required"].as_array().is_some_and(|all| all.contains(&name.into()))
    };
    let mut properties = Map::from_iter([(kind.name.into(), json!({ "type": "null" }))]);
    let mut required = vec![kind.name];
    for (name, own) in parameters["properties"].as_object().into_iter().flatten() {
        let schema = match name.as_str() {
            "tabId" if kind.main == Some("tab") => {
                properties.insert(kind.name.into(), defined("number"));
                continue;
            }
            "tabId" | "cursor" => continue,
            "fields" => json!({ "type": "array", "items": defined("field") }),
            "selector" if kind.name == "wait_for" => {
                json!({ "anyOf": [defined("target"), closed(json!({ "text": defined("text") }), &["text"])] })
            }
            name if TARGET_PARAMETERS.contains(&name) => defined("target"),
            "text" | "value" | "paths" => defined("texts"),
            _ if own["type"] == "string" && own["enum"].is_null() => defined("text"),
            // Any other may be an input.
            _ => json!({ "anyOf": [own, { "type": "string", "pattern": "\\{\\{" }] }),
        };
        if kind.main == Some(name) {
            let none = (!is_required(name)).then(|| json!({ "type": "null" }));
            let forms: Vec<_> = [schema].into_iter().chain(none).collect();
            properties.insert(kind.name.into(), json!({ "anyOf": forms }));
        } else {
            required.extend(is_required(name).then_some(name.as_str()));
            properties.insert(if name == ONTO.1 { ONTO.0.into() } else { name.clone() }, schema);
        }
    }
    let main = properties[kind.name].take();
    properties[kind.name] = json!({ "description": description, "allOf": [main] });
    properties.extend([
        ("expect".into(), defined("expect")),
        ("as".into(), json!({ "type": "string" })),
        ("optional".into(), json!({ "type": "boolean" })),
        ("tab".into(), defined("number")),
        ("timeout".into(), defined("number")),
    ]);
    closed(properties.into(), &required)
}
