//! Points and boxes, in CSS pixels.

use std::ops::{Add, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{picture::Encoding, report::Node};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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

    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    /// The point at this share of the way to another.
    pub fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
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

    pub fn holds(&self, Point { x, y }: Point) -> bool {
        self.contains(&Self { x, y, ..Self::default() })
    }

    pub fn contains(&self, other: &Self) -> bool {
        let spans = |start: f64, size: f64, from: f64, length: f64| {
            start <= from && from + length <= start + size
        };
        spans(self.x, self.width, other.x, other.width)
            && spans(self.y, self.height, other.y, other.height)
    }
}

/// A control that can be seen, and its box in the tab's viewport.
#[derive(Deserialize)]
pub struct Control {
    pub node: Node,
    pub rect: Rect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measures {
    /// In the page's coordinates.
    pub viewport: Rect,
    pub width: f64,
    pub height: f64,
    pub pixel_ratio: f64,
}

impl Measures {
    /// That of a screenshot of the viewport.
    pub fn scale(&self, encoding: Encoding) -> f64 {
        encoding.scale_for(self.viewport.width, Some(self.viewport.height))
    }
}
