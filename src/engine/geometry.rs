//! Points and boxes, in CSS pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::runtime::Runtime;
use crate::error::Result;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Point {
    pub fn scaled(self, scale: f64) -> Self {
        Self { x: self.x * scale, y: self.y * scale }
    }

    pub fn rounded(self) -> Self {
        Self { x: self.x.round(), y: self.y.round() }
    }

    /// The point at this share of the way to another.
    pub(super) fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }
}

impl Rect {
    pub fn scaled(self, scale: f64) -> Self {
        Self {
            x: self.x * scale,
            y: self.y * scale,
            width: self.width * scale,
            height: self.height * scale,
        }
    }

    pub fn centre(&self) -> Point {
        Point { x: self.x + self.width / 2.0, y: self.y + self.height / 2.0 }
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        let spans = |start: f64, size: f64, from: f64, length: f64| {
            start <= from && from + length <= start + size
        };
        spans(self.x, self.width, other.x, other.width)
            && spans(self.y, self.height, other.y, other.height)
    }
}

impl Runtime {
    /// Boxes of this frame, as they lie in the tab's viewport.
    pub(super) async fn in_tab(&self, mut rects: Vec<Rect>) -> Result<Vec<Rect>> {
        let mut frame = self.clone();
        while let Some(parent) = frame.parent().await? {
            rects = parent.call("boxesThroughFrame", json!([frame.world.frame_id, rects])).await?;
            frame = parent;
        }
        Ok(rects)
    }
}
