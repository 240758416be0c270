//! JSON schemas that every client takes: flat, typed throughout, with no unions or references.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

pub struct Field<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub required: bool,
}

pub fn of<T: JsonSchema>() -> Value {
    let mut schema = generate::<T>(SchemaSettings::default().for_deserialize());
    if schema["properties"].is_null() {
        schema["properties"] = json!({});
    }
    schema
}

pub fn of_result<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::default().for_serialize())
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    visit(&mut schema, &|node| {
        // An optional value is left out; it is never null.
        for union in ["type", "enum"] {
            if let Some(Value::Array(members)) = node.get_mut(union) {
                members.retain(|member| member != "null" && !member.is_null());
            }
        }
        if let Some(Value::Array(types)) = node.get("type") {
            node.insert("type".into(), types.first().cloned().unwrap_or_default());
        }
        let bounds: Option<(i64, i64)> = match node.get("format").and_then(Value::as_str) {
            Some("int32") => Some((i32::MIN.into(), i32::MAX.into())),
            Some("uint32" | "uint64") => Some((0, u32::MAX.into())),
            _ => None,
        };
        if let Some((least, most)) = bounds {
            node.entry("minimum").or_insert(least.into());
            node.entry("maximum").or_insert(most.into());
        }
        node.retain(|key, value| match key.as_str() {
            "title" | "format" | "additionalProperties" => false,
            "default" => !value.is_null() && *value != false && *value != json!([]),
            _ => true,
        });
    });
    schema
}

/// Without the bounds: they cost an agent tokens in every conversation, and an error names them.
///
/// An object whose keys are free is declared as JSON text, which the check of the arguments takes
/// too. For an inner object without properties, Gemini's API may refuse the whole request.
pub fn for_agents(schema: &Value) -> Value {
    let mut schema = schema.clone();
    visit(&mut schema, &|node| {
        node.retain(|key, _| !["min", "max"].iter().any(|bound| key.starts_with(bound)));
        let fields = node.get_mut("properties").and_then(Value::as_object_mut);
        let is_free =
            |field: &&mut Value| field["type"] == "object" && field["properties"].is_null();
        for field in fields.into_iter().flat_map(|fields| fields.values_mut()).filter(is_free) {
            field["type"] = "string".into();
            field["description"] = match field["description"].as_str() {
                Some(words) if words.starts_with('{') => format!("JSON: {words}").into(),
                Some(words) => format!("JSON object. {words}").into(),
                None => "JSON object".into(),
            };
        }
    });
    schema
}

fn visit(schema: &mut Value, change: &impl Fn(&mut serde_json::Map<String, Value>)) {
    let Value::Object(node) = schema else { return };
    change(node);
    if let Some(items) = node.get_mut("items") {
        visit(items, change);
    }
    if let Some(Value::Object(properties)) = node.get_mut("properties") {
        properties.values_mut().for_each(|property| visit(property, change));
    }
}

/// The fields of an object, in the order declared.
pub fn fields(schema: &Value) -> impl Iterator<Item = Field<'_>> {
    let required = schema["required"].as_array();
    schema["properties"].as_object().into_iter().flatten().map(move |(name, field)| Field {
        name,
        schema: field,
        required: required.is_some_and(|required| required.iter().any(|each| each == name)),
    })
}

/// A short notation: `integer`, `up/down`, `[{selector, value}]`.
pub fn notation(schema: &Value) -> String {
    let join = |parts: Vec<String>, gap| parts.join(gap);
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(choices), _) => {
            join(choices.iter().filter_map(Value::as_str).map(Into::into).collect(), "/")
        }
        (_, Some("array")) => format!("[{}]", notation(&schema["items"])),
        (_, Some("object")) if fields(schema).count() > 0 => {
            let name =
                |field: Field| format!("{}{}", field.name, if field.required { "" } else { "?" });
            format!("{{{}}}", join(fields(schema).map(name).collect(), ", "))
        }
        (_, kind) => kind.unwrap_or("any").into(),
    }
}

impl Field<'_> {
    /// What it is for, and its default.
    pub fn explanation(&self) -> String {
        let description = match self.name {
            _ if self.schema["description"].is_string() => self.schema["description"].as_str(),
            "selector" => Some("A ref or other selector"),
            "tabId" => Some("The tab, if not the current one"),
            "timeout" => Some("How long to wait, in ms"),
            _ => None,
        };
        let default = self.schema.get("default").map(|default| format!("(default {default})"));
        let parts: Vec<_> =
            description.map(|text| text.replace('\n', " ")).into_iter().chain(default).collect();
        parts.join(" ")
    }
}
