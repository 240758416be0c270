//! A browser's windows.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caveat;
use crate::base::{
    error::{Code, Error, Result},
    tabs::{TabId, WindowId},
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WindowInfo {
    pub id: WindowId,
    pub focused: bool,
    pub tabs: usize,
    pub r#type: String,
    pub state: String,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NewWindow {
    pub window_id: WindowId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_id: Option<TabId>,
}

// What is unset stays as it is.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Geometry {
    #[schemars(range(min = 1, max = 10_000))]
    pub width: Option<u32>,
    #[schemars(range(min = 1, max = 10_000))]
    pub height: Option<u32>,
    pub left: Option<i32>,
    pub top: Option<i32>,
    pub state: Option<WindowState>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WindowState {
    Normal,
    Minimized,
    Maximized,
    Fullscreen,
}

#[async_trait]
pub trait Windows {
    async fn windows(&self) -> Result<Vec<WindowInfo>>;

    /// Only the stock extension is given an address other than [`super::BLANK`].
    async fn open_window(&self, url: &str, incognito: bool, size: Geometry) -> Result<NewWindow>;

    async fn close_window(&self, id: WindowId) -> Result<()>;

    async fn resize_window(&self, id: WindowId, geometry: Geometry) -> Result<Caveat>;
}

pub fn unknown_window(id: WindowId) -> Error {
    Error::new(Code::UnknownWindow, format!("no window with id {id}"))
        .next_step("browser_windows_list shows the open windows.")
}
