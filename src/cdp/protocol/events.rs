//! The events that we listen to.

use serde::Deserialize;
use serde_json::Value;

use super::types::*;
use crate::base::json::parse_json;

macro_rules! events {
    ($($name:literal $event:ident { $($(#[$rule:meta])* $field:ident: $kind:ty),* };)*) => {
        pub enum Event {
            $($event($event),)*
            /// Ours: the target was detached, or the connection closed.
            SessionEnded,
            /// Ours: the transport lost the target and has it again. Events were missed, and
            /// those that announce what exists come again.
            Reattached,
        }

        $(
            #[derive(Deserialize)]
            #[serde(rename_all = "camelCase")]
            pub struct $event { $($(#[$rule])* pub $field: $kind),* }
        )*

        impl Event {
            pub(in crate::cdp) fn parse(method: &str, params: &str) -> Option<Self> {
                let parsed = match method {
                    $($name => parse_json(params).map(Self::$event),)*
                    "Pilotfish.reattached" => Ok(Self::Reattached),
                    _ => return None,
                };
                parsed.inspect_err(|cause| tracing::warn!(method, at = cause.column(), "odd event")).ok()
            }
        }

        #[cfg(test)]
        pub(super) const DECLARED: &[super::tests::Declared] =
            &[$(($name, &[("parameters", &[$(stringify!($field)),*])])),*];
    };
}

events! {
    "Browser.downloadProgress" DownloadProgress { guid: String, state: String, file_path: Option<String> };
    "Browser.downloadWillBegin" DownloadWillBegin { guid: String, frame_id: String, suggested_filename: String };

    "Fetch.authRequired" AuthRequired { request_id: String, auth_challenge: AuthChallenge };
    "Fetch.requestPaused" RequestPaused {
        request_id: String, frame_id: String, request: Request, response_status_code: Option<u16>,
        response_error_reason: Option<String>, response_headers: Option<Vec<Header>>,
        network_id: Option<String>
    };

    "Input.dragIntercepted" DragIntercepted { data: Value };
    "Inspector.targetCrashed" Crashed {};
    "Inspector.targetReloadedAfterCrash" Recovered {};
    "Log.entryAdded" LogEntryAdded { entry: LogEntry };

    "Network.loadingFailed" LoadingFailed {
        request_id: String, error_text: String, canceled: Option<bool>
    };
    "Network.loadingFinished" LoadingFinished { request_id: String };
    "Network.requestWillBeSent" RequestSent {
        request_id: String, loader_id: String, frame_id: Option<String>, request: Request,
        r#type: Option<String>, redirect_response: Option<Response>
    };
    "Network.responseReceived" ResponseReceived { request_id: String, response: Response };

    "Page.fileChooserOpened" FileChooserOpened { frame_id: String, backend_node_id: Option<u64> };
    "Page.frameAttached" FrameAttached { frame_id: String, parent_frame_id: String };
    "Page.frameDetached" FrameDetached { frame_id: String, reason: String };
    "Page.frameNavigated" FrameNavigated { frame: Frame, r#type: String };
    "Page.frameRequestedNavigation" NavigationRequested {
        frame_id: String, disposition: String, url: String
    };
    "Page.frameStartedNavigating" NavigationStarted {
        frame_id: String, url: String, loader_id: String, navigation_type: String
    };
    "Page.frameStoppedLoading" StoppedLoading { frame_id: String };
    "Page.javascriptDialogClosed" DialogClosed {};
    "Page.javascriptDialogOpening" DialogOpening {
        message: String, r#type: String, default_prompt: Option<String>
    };
    "Page.lifecycleEvent" Lifecycle { frame_id: String, loader_id: String, name: String };
    "Page.navigatedWithinDocument" NavigatedWithinDocument { frame_id: String, url: String };
    "Page.screencastFrame" ScreencastFrame { data: String, session_id: i64, metadata: FrameMetadata };
    "Page.windowOpen" WindowOpen { url: String };

    "Runtime.consoleAPICalled" ConsoleCalled {
        r#type: String, args: Vec<RemoteObject>, timestamp: f64
    };
    "Runtime.exceptionThrown" ExceptionThrown {
        exception_details: ExceptionDetails, timestamp: f64
    };
    "Runtime.executionContextCreated" ContextCreated { context: Context };
    "Runtime.executionContextDestroyed" ContextDestroyed { execution_context_unique_id: String };
    "Runtime.executionContextsCleared" ContextsCleared {};

    "Security.certificateError" CertificateError { event_id: i64, error_type: String, #[serde(rename = "requestURL")] request_url: String };

    "Target.attachedToTarget" AttachedToTarget { session_id: String, target_info: TargetInfo };
    "Target.detachedFromTarget" DetachedFromTarget { session_id: String };

    "Tracing.tracingComplete" TracingComplete { data_loss_occurred: bool, stream: Option<String> };

    "WebMCP.toolResponded" ToolResponded {
        invocation_id: String, status: String, output: Option<Value>, error_text: Option<String>,
        exception: Option<RemoteObject>
    };
    "WebMCP.toolsAdded" ToolsAdded { tools: Vec<PageTool> };
    "WebMCP.toolsRemoved" ToolsRemoved { tools: Vec<PageTool> };
}
