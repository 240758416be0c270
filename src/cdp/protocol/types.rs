//! The structures inside methods and events.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

macro_rules! types {
    ($($name:literal $type:ident { $($field:ident: $kind:ty),* };)*) => {
        $(
            #[derive(Clone, Serialize, Deserialize, Default)]
            #[serde(rename_all = "camelCase", default)]
            pub struct $type { $(pub $field: $kind),* }
        )*

        #[cfg(test)]
        pub(super) const DECLARED: &[super::tests::Declared] =
            &[$(($name, &[("properties", &[$(stringify!($field)),*])])),*];
    };
}

types! {
    "Browser.Bounds" Bounds { window_state: String };
    "Fetch.AuthChallenge" AuthChallenge { source: String, origin: String, realm: String };
    "Fetch.HeaderEntry" Header { name: String, value: String };
    "Log.LogEntry" LogEntry { source: String, level: String, text: String, timestamp: f64 };
    "Network.LoadNetworkResourcePageResult" Resource { stream: Option<String> };
    "Network.Request" Request {
        url: String, method: String, headers: Map<String, Value>, post_data: Option<String>,
        has_post_data: bool
    };
    "Network.Response" Response { url: String, status: u16, mime_type: String, headers: Map<String, Value> };
    "Page.Frame" Frame {
        id: String, parent_id: Option<String>, loader_id: String, url: String,
        url_fragment: String, unreachable_url: Option<String>
    };
    "Page.FrameTree" FrameTree { frame: Frame, child_frames: Vec<FrameTree> };
    "Page.NavigationEntry" HistoryEntry { id: u64, url: String, transition_type: String };
    "Page.ScreencastFrameMetadata" FrameMetadata {
        device_width: f64, device_height: f64, page_scale_factor: f64
    };
    "Page.Viewport" Clip { x: f64, y: f64, width: f64, height: f64, scale: f64 };
    "Page.VisualViewport" VisualViewport { zoom: Option<f64>, client_width: f64, client_height: f64 };
    "Runtime.ExceptionDetails" ExceptionDetails {
        text: String, exception: Option<RemoteObject>, url: String, line_number: u32, column_number: u32
    };
    "Runtime.ExecutionContextDescription" Context {
        id: u64, unique_id: String, name: String, aux_data: Value
    };
    "Runtime.ObjectPreview" Preview { overflow: bool, properties: Vec<PropertyPreview> };
    "Runtime.PropertyPreview" PropertyPreview { name: String, r#type: String, value: String };
    "Runtime.RemoteObject" RemoteObject {
        r#type: String, subtype: Option<String>, value: Value, description: Option<String>,
        unserializable_value: Option<String>, object_id: Option<String>, preview: Option<Preview>,
        deep_serialized_value: Value
    };
    "Target.TargetInfo" TargetInfo {
        target_id: String, r#type: String, url: String, title: String, opener_id: Option<String>,
        parent_frame_id: Option<String>, browser_context_id: String
    };
    "WebMCP.Tool" PageTool { name: String, description: String, input_schema: Value, frame_id: String };
}

impl RemoteObject {
    /// The value as a console would print it on one line.
    pub fn printed(&self) -> String {
        let is_array = self.subtype.as_deref() == Some("array");
        match (&self.value, &self.preview, &self.description) {
            (Value::String(text), ..) => text.clone(),
            (_, Some(preview), _) if is_array || self.subtype.is_none() => {
                preview.printed(is_array)
            }
            (.., Some(description)) => description.clone(),
            _ if self.r#type == "undefined" => "undefined".into(),
            (value, ..) => value.to_string(),
        }
    }
}

impl Preview {
    fn printed(&self, is_array: bool) -> String {
        let items = self.properties.iter().map(|property| {
            let value = match property.r#type.as_str() {
                "string" => Value::from(property.value.as_str()).to_string(),
                _ => property.value.clone(),
            };
            if is_array { value } else { format!("{}: {value}", property.name) }
        });
        let items: Vec<_> = items.chain(self.overflow.then(|| "…".into())).collect();
        let items = items.join(", ");
        if is_array { format!("[{items}]") } else { format!("{{{items}}}") }
    }
}

impl ExceptionDetails {
    /// The exception's message, without its stack.
    pub fn message(&self) -> String {
        let printed = self.exception.as_ref().map_or(self.text.clone(), RemoteObject::printed);
        printed.split("\n    at ").next().unwrap_or_default().to_owned()
    }
}
