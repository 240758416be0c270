//! The phones and tablets that can be emulated, by their usual names.

use serde_json::{Value, json};

/// The size is that of the screen, in CSS pixels and upright.
pub struct Device {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
}

const DEVICES: &[(&str, u32, u32, f64)] = &[
    ("iPhone SE", 375, 667, 2.0),
    ("iPhone 11", 414, 896, 2.0),
    ("iPhone 12", 390, 844, 3.0),
    ("iPhone 12 Pro", 390, 844, 3.0),
    ("iPhone 13", 390, 844, 3.0),
    ("iPhone 13 Mini", 375, 812, 3.0),
    ("iPhone 13 Pro", 390, 844, 3.0),
    ("iPhone 14", 390, 844, 3.0),
    ("iPhone 14 Pro", 393, 852, 3.0),
    ("iPhone 14 Pro Max", 430, 932, 3.0),
    ("iPhone 15", 393, 852, 3.0),
    ("iPhone 15 Pro", 393, 852, 3.0),
    ("iPhone 15 Pro Max", 430, 932, 3.0),
    ("iPhone 16", 393, 852, 3.0),
    ("iPhone 16 Pro", 402, 874, 3.0),
    ("iPhone 16 Pro Max", 440, 956, 3.0),
    ("iPad", 810, 1080, 2.0),
    ("iPad Mini", 768, 1024, 2.0),
    ("iPad Air", 820, 1180, 2.0),
    ("iPad Pro 11", 834, 1194, 2.0),
    ("iPad Pro", 1024, 1366, 2.0),
    ("Pixel 5", 393, 851, 2.75),
    ("Pixel 7", 412, 915, 2.625),
    ("Pixel 8", 412, 915, 2.625),
    ("Galaxy S8", 360, 740, 4.0),
    ("Galaxy S20 Ultra", 412, 915, 3.5),
    ("Galaxy S24", 360, 780, 3.0),
    ("Galaxy Tab S4", 712, 1138, 2.25),
    ("Moto G4", 360, 640, 3.0),
];

impl Device {
    /// Case and spacing do not count, and "landscape" after the name turns it.
    pub fn named(name: &str) -> Option<Self> {
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let name = plain(name);
        let name = name
            .trim_start_matches("samsung")
            .trim_start_matches("google")
            .trim_start_matches("apple");
        let upright = name.trim_end_matches("landscape");
        let &(known, width, height, scale) =
            DEVICES.iter().find(|(known, ..)| plain(known) == upright)?;
        let (width, height) = if upright == name { (width, height) } else { (height, width) };
        Some(Self { name: known, width, height, scale })
    }

    pub fn names() -> String {
        DEVICES.iter().map(|(name, ..)| *name).collect::<Vec<_>>().join(", ")
    }

    /// With the client hints that go with it. Safari sends none.
    pub fn user_agent(&self) -> (String, Option<Value>) {
        const SAFARI: &str = "18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
        const CHROME: &str = "140";
        if self.name.starts_with("iPhone") {
            return (format!("Mozilla/5.0 (iPhone; CPU iPhone OS {SAFARI}"), None);
        }
        if self.name.starts_with("iPad") {
            return (format!("Mozilla/5.0 (iPad; CPU OS {SAFARI}"), None);
        }
        let is_phone = !self.name.contains("Tab");
        let agent = format!(
            "Mozilla/5.0 (Linux; Android 14; {}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{CHROME}.0.0.0 {}Safari/537.36",
            self.name,
            if is_phone { "Mobile " } else { "" }
        );
        let hints = json!({
            "brands": [{ "brand": "Chromium", "version": CHROME }],
            "platform": "Android",
            "platformVersion": "14",
            "architecture": "",
            "model": self.name,
            "mobile": is_phone,
        });
        (agent, Some(hints))
    }
}
