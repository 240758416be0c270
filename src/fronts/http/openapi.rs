//! `/openapi.json`. The commands come from the catalog, and the other routes from `openapi.yaml`.

use std::sync::Arc;

use axum::{Json, extract::State};
use serde_json::{Value, json};

use crate::{base::error::Code, command::Entry, commands::catalog, hub::daemon::Daemon};

pub async fn document(State(daemon): State<Arc<Daemon>>) -> Json<Value> {
    let mut document: Value =
        serde_saphyr::from_str(include_str!("openapi.yaml")).expect("a test reads this file");
    document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    document["servers"] =
        json!([{ "url": format!("http://127.0.0.1:{}", daemon.hub.peers.port()) }]);
    let codes = schemars::schema_for!(Code);
    let codes = codes.as_value()["oneOf"].as_array().into_iter().flatten();
    document["components"]["schemas"]["Code"]["enum"] =
        codes.map(|code| code["const"].clone()).collect();

    let any_command = document["paths"]["/v1/sessions/{name}/commands/{command}"]["post"].clone();
    for entry in catalog().entries() {
        let path = format!("/v1/sessions/{{name}}/commands/{}", entry.full_name());
        let name = json!({ "$ref": "#/components/parameters/name" });
        document["paths"][path] =
            json!({ "parameters": [name], "post": operation(entry, &any_command) });
    }
    Json(document)
}

fn operation(entry: &Entry, any_command: &Value) -> Value {
    let mut operation = any_command.clone();
    operation["operationId"] = entry.full_name().into();
    operation["tags"] = json!([entry.topic]);
    operation["summary"] = entry.description.as_str().into();
    operation["description"] = entry.details.as_str().into();
    operation["requestBody"] = json!({
        "required": entry.parameters["required"].as_array().is_some_and(|names| !names.is_empty()),
        "content": { "application/json": { "schema": entry.parameters } },
    });
    // A command that fails has no data, or only some.
    let schema = &mut operation["responses"]["200"]["content"]["application/json"]["schema"];
    *schema = json!({
        "allOf": [schema],
        "if": { "properties": { "success": { "const": true } } },
        "then": { "properties": { "data": (entry.data)() } },
    });
    operation
}
