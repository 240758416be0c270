//! The methods that we call.

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use super::{Method, types::*};

macro_rules! methods {
    ($(
        $name:literal $method:ident { $($(#[$rule:meta])* $field:ident: $kind:ty),* }
        $(-> $reply:ident { $($answer:ident: $answer_kind:ty),* })?;
    )*) => {
        $(
            #[derive(Clone, Serialize, Default)]
            #[serde(rename_all = "camelCase")]
            pub struct $method { $($(#[$rule])* pub $field: $kind),* }

            impl Method for $method {
                const NAME: &'static str = $name;
                type Reply = methods!(@reply $($reply)?);
            }

            $(
                #[derive(Deserialize)]
                #[serde(rename_all = "camelCase")]
                pub struct $reply { $(pub $answer: $answer_kind),* }
            )?
        )*

        #[cfg(test)]
        pub(super) const DECLARED: &[super::tests::Declared] = &[$((
            $name,
            &[
                ("parameters", &[$(stringify!($field)),*]),
                ("returns", &[$($(stringify!($answer)),*)?]),
            ],
        )),*];
    };
    (@reply) => { IgnoredAny };
    (@reply $reply:ident) => { $reply };
}

methods! {
    "Browser.close" CloseBrowser {};
    "Browser.getVersion" GetVersion {} -> Version { product: Option<String>, user_agent: Option<String> };
    "Browser.getWindowBounds" GetWindowBounds { window_id: u64 } -> WindowBounds { bounds: Bounds };
    "Browser.getWindowForTarget" GetWindow { target_id: String } -> Window { window_id: u64 };
    "Browser.resetPermissions" ResetPermissions { #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String> };
    "Browser.setPermission" SetPermission {
        permission: Value, setting: &'static str, origin: String,
        #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String>
    };
    "Browser.setDownloadBehavior" SetDownloadBehavior {
        behavior: &'static str, events_enabled: bool,
        #[serde(skip_serializing_if = "Option::is_none")] download_path: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String>
    };
    "Browser.setWindowBounds" SetWindowBounds { window_id: u64, bounds: Value };

    "DOM.getFrameOwner" GetFrameOwner { frame_id: String } -> FrameOwner { backend_node_id: u64 };
    "DOM.resolveNode" ResolveNode { backend_node_id: u64, execution_context_id: u64 }
        -> ResolvedNode { object: RemoteObject };
    "DOM.setFileInputFiles" SetInputFiles { files: Vec<String>, object_id: String };

    "Emulation.clearDeviceMetricsOverride" ClearDeviceMetrics {};
    "Emulation.clearGeolocationOverride" ClearGeolocation {};
    "Emulation.setCPUThrottlingRate" SetCpuThrottling { rate: f64 };
    "Emulation.setDeviceMetricsOverride" SetDeviceMetrics {
        width: u32, height: u32, device_scale_factor: f64, mobile: bool
    };
    "Emulation.setEmulatedMedia" SetEmulatedMedia { features: Value };
    "Emulation.setFocusEmulationEnabled" SetFocusEmulation { enabled: bool };
    "Emulation.setGeolocationOverride" SetGeolocation { latitude: f64, longitude: f64, accuracy: f64 };
    "Emulation.setLocaleOverride" SetLocale { locale: String };
    "Emulation.setTimezoneOverride" SetTimezone { timezone_id: String };
    "Emulation.setTouchEmulationEnabled" SetTouch { enabled: bool, max_touch_points: u8 };
    "Emulation.setUserAgentOverride" SetUserAgent {
        user_agent: String, accept_language: String,
        #[serde(skip_serializing_if = "Option::is_none")] user_agent_metadata: Option<Value>
    };

    "Extensions.loadUnpacked" LoadExtension { path: String, enable_in_incognito: bool }
        -> LoadedExtension { id: String };

    "Fetch.continueRequest" ContinueRequest {
        request_id: String, #[serde(skip_serializing_if = "Option::is_none")] headers: Option<Vec<Header>>
    };
    "Fetch.continueWithAuth" ContinueWithAuth { request_id: String, auth_challenge_response: Value };
    "Fetch.continueResponse" ContinueResponse {
        request_id: String, response_code: u16, response_headers: Vec<Header>
    };
    "Fetch.disable" DisableFetch {};
    "Fetch.enable" EnableFetch { patterns: Value, handle_auth_requests: bool };
    "Fetch.failRequest" FailRequest { request_id: String, error_reason: &'static str };
    "Fetch.fulfillRequest" FulfillRequest {
        request_id: String, response_code: u16, response_headers: Vec<Header>, body: String
    };

    "IO.close" CloseStream { handle: String };
    "IO.read" ReadStream { handle: String, size: u32 }
        -> StreamPart { base64_encoded: Option<bool>, data: String, eof: bool };

    "Input.dispatchDragEvent" DispatchDrag { r#type: &'static str, x: f64, y: f64, data: Value };
    "Input.dispatchKeyEvent" DispatchKey {
        r#type: &'static str, modifiers: u8, key: String, code: String, text: String,
        windows_virtual_key_code: u32, commands: Vec<&'static str>
    };
    "Input.dispatchMouseEvent" DispatchMouse {
        r#type: &'static str, x: f64, y: f64, button: &'static str, buttons: u8, click_count: u8,
        modifiers: u8,
        #[serde(skip_serializing_if = "Option::is_none")] delta_x: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")] delta_y: Option<f64>
    };
    "Input.imeSetComposition" SetComposition { text: String, selection_start: usize, selection_end: usize };
    "Input.insertText" InsertText { text: String };
    "Input.setInterceptDrags" SetInterceptDrags { enabled: bool };

    "Inspector.enable" EnableInspector {};
    "Log.enable" EnableLog {};

    "Network.emulateNetworkConditions" EmulateNetwork {
        offline: bool, latency: i32, download_throughput: i32, upload_throughput: i32
    };
    "Network.enable" EnableNetwork {};
    "Network.getRequestPostData" GetPostData { request_id: String }
        -> PostData { post_data: String };
    "Network.getResponseBody" GetResponseBody { request_id: String }
        -> ResponseBody { body: String, base64_encoded: bool };
    "Network.loadNetworkResource" LoadResource { frame_id: String, url: String, options: Value }
        -> LoadedResource { resource: Resource };

    "Page.addScriptToEvaluateOnNewDocument" AddScript {
        source: String, run_immediately: bool,
        #[serde(skip_serializing_if = "Option::is_none")] world_name: Option<&'static str>
    };
    "Page.captureScreenshot" CaptureScreenshot {
        format: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")] quality: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")] clip: Option<Clip>,
        capture_beyond_viewport: bool, optimize_for_speed: bool
    } -> Captured { data: String };
    "Page.crash" CrashPage {};
    "Page.createIsolatedWorld" CreateIsolatedWorld { frame_id: String, world_name: &'static str };
    "Page.enable" EnablePage {};
    "Page.getFrameTree" GetFrameTree {} -> Frames { frame_tree: FrameTree };
    "Page.getLayoutMetrics" GetLayoutMetrics {} -> Layout { css_visual_viewport: VisualViewport };
    "Page.getNavigationHistory" GetHistory {}
        -> History { current_index: usize, entries: Vec<HistoryEntry> };
    "Page.handleJavaScriptDialog" HandleDialog {
        accept: bool, #[serde(skip_serializing_if = "Option::is_none")] prompt_text: Option<String>
    };
    "Page.navigate" Navigate { url: String }
        -> Navigated { loader_id: Option<String>, error_text: Option<String>, is_download: Option<bool> };
    "Page.navigateToHistoryEntry" NavigateToEntry { entry_id: u64 };
    "Page.printToPDF" PrintToPdf {} -> Printed { data: String };
    "Page.reload" Reload { ignore_cache: bool };
    "Page.screencastFrameAck" AcknowledgeFrame { session_id: i64 };
    "Page.setInterceptFileChooserDialog" SetInterceptFileChooser { enabled: bool };
    "Page.setLifecycleEventsEnabled" SetLifecycleEvents { enabled: bool };
    "Page.startScreenRecording" StartRecording { max_width: u32, max_height: u32, frame_rate: u8 };
    "Page.startScreencast" StartScreencast {
        format: &'static str, quality: u8, max_width: u32, max_height: u32
    };
    "Page.stopLoading" StopLoading {};
    "Page.stopScreenRecording" StopRecording {} -> Recorded { stream: String };
    "Page.stopScreencast" StopScreencast {};

    "Runtime.callFunctionOn" CallFunction {
        function_declaration: &'static str, arguments: Vec<Value>,
        #[serde(skip_serializing_if = "Option::is_none")] object_id: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] unique_context_id: Option<String>,
        await_promise: bool, return_by_value: bool,
        #[serde(skip_serializing_if = "Option::is_none")] serialization_options: Option<Value>
    } -> Called { result: RemoteObject, exception_details: Option<ExceptionDetails> };
    "Runtime.disable" DisableRuntime {};
    "Runtime.enable" EnableRuntime {};
    "Runtime.evaluate" Evaluate {
        expression: String,
        #[serde(skip_serializing_if = "Option::is_none")] unique_context_id: Option<String>,
        repl_mode: bool, user_gesture: bool
    } -> Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> };
    "Runtime.releaseObject" ReleaseObject { object_id: String };
    "Runtime.releaseObjectGroup" ReleaseObjectGroup { object_group: &'static str };
    "Runtime.runIfWaitingForDebugger" Resume {};
    "Runtime.terminateExecution" TerminateExecution {};

    "Security.enable" EnableSecurity {};
    "Security.handleCertificateError" HandleCertificateError { event_id: i64, action: &'static str };
    "Security.setOverrideCertificateErrors" SetOverrideCertificateErrors { r#override: bool };

    "Storage.getCookies" GetCookies {
        #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String>
    } -> Cookies { cookies: Vec<Value> };
    "Storage.setCookies" SetCookies {
        cookies: Value,
        #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String>
    };

    "Target.activateTarget" ActivateTarget { target_id: String };
    "Target.closeTarget" CloseTarget { target_id: String };
    "Target.createBrowserContext" CreateContext {
        dispose_on_detach: bool,
        #[serde(skip_serializing_if = "Option::is_none")] proxy_server: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")] proxy_bypass_list: Option<&'static str>
    }
        -> CreatedContext { browser_context_id: String };
    "Target.createTarget" CreateTarget {
        url: &'static str, background: bool,
        #[serde(skip_serializing_if = "Option::is_none")] new_window: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")] browser_context_id: Option<String>
    } -> Created { target_id: String };
    "Target.detachFromTarget" Detach { session_id: String };
    "Target.disposeBrowserContext" DisposeContext { browser_context_id: String };
    "Target.getTargetInfo" GetTarget { target_id: String } -> FoundTarget { target_info: TargetInfo };
    "Target.getTargets" GetTargets {} -> Targets { target_infos: Vec<TargetInfo> };
    "Target.setAutoAttach" SetAutoAttach {
        auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: Value
    };

    "Tracing.end" EndTracing {};
    "Tracing.start" StartTracing { transfer_mode: &'static str, trace_config: Value };

    "WebMCP.enable" EnablePageTools {};
    "WebMCP.invokeTool" InvokeTool { frame_id: String, tool_name: String, input: Value }
        -> Invoked { invocation_id: String };
}

impl SetAutoAttach {
    /// Attaches to each new target of these types, and holds it until [`Resume`].
    pub fn paused(types: &[&str]) -> Self {
        Self {
            auto_attach: true,
            wait_for_debugger_on_start: true,
            flatten: true,
            filter: types.iter().map(|kind| serde_json::json!({ "type": kind })).collect(),
        }
    }
}
