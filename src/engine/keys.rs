//! Keys by name, on a US layout.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    cdp::protocol::DispatchKey,
    error::{Code, Error, Result},
};

/// Each with the protocol's bit for it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Modifier {
    Ctrl = 2,
    Shift = 8,
    Alt = 1,
    Meta = 4,
}

/// A key's DOM name, its Windows key code, and other names for it.
const NAMED_KEYS: &[(&str, u32, &[&str])] = &[
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["Return"]),
    ("Shift", 16, &[]),
    ("Control", 17, &["Ctrl"]),
    ("Alt", 18, &["Option"]),
    ("Pause", 19, &[]),
    ("CapsLock", 20, &[]),
    ("Escape", 27, &["Esc"]),
    ("PageUp", 33, &[]),
    ("PageDown", 34, &[]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["Left"]),
    ("ArrowUp", 38, &["Up"]),
    ("ArrowRight", 39, &["Right"]),
    ("ArrowDown", 40, &["Down"]),
    ("Insert", 45, &[]),
    ("Delete", 46, &["Del"]),
    ("Meta", 91, &["Cmd", "Command"]),
    ("ContextMenu", 93, &[]),
];

/// A key's code, its Windows key code, and what it types without and with Shift.
const PUNCTUATION: &[(&str, u32, char, char)] = &[
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

#[derive(Clone, Default)]
struct Key {
    name: String,
    code: String,
    key_code: u32,
    text: String,
    needs_shift: bool,
}

/// A key, and the modifiers that are held for it.
pub struct Chord {
    key: Key,
    modifiers: Vec<Modifier>,
    /// Whether it means Command on macOS and Control elsewhere, whichever was written.
    follows_platform: bool,
}

impl Modifier {
    const ALL: [Self; 4] = [Self::Ctrl, Self::Shift, Self::Alt, Self::Meta];

    fn key(self) -> Key {
        Key::named(&format!("{self:?}")).unwrap_or_default()
    }
}

impl Key {
    fn named(name: &str) -> Option<Self> {
        let mut letters = name.chars();
        if let (Some(only), None) = (letters.next(), letters.next()) {
            return Some(Self::typing(only));
        }
        let is = |known: &&str| known.eq_ignore_ascii_case(name);
        if is(&"Space") {
            return Some(Self::typing(' '));
        }
        let named = NAMED_KEYS.iter().find(|(known, _, others)| is(known) || others.iter().any(is));
        let function_key = || {
            let number = name
                .strip_prefix(['F', 'f'])?
                .parse::<u32>()
                .ok()
                .filter(|n| (1..=24).contains(n))?;
            Some((format!("F{number}"), 111 + number))
        };
        let (name, key_code) =
            named.map(|(name, code, _)| (name.to_string(), *code)).or_else(function_key)?;
        let side = if matches!(key_code, 16..=18 | 91) { "Left" } else { "" };
        let text = if name == "Enter" { "\r" } else { "" }.into();
        Some(Self { code: format!("{name}{side}"), name, key_code, text, needs_shift: false })
    }

    fn typing(letter: char) -> Self {
        let upper = letter.to_ascii_uppercase();
        let punctuation =
            PUNCTUATION.iter().find(|(.., plain, shifted)| [*plain, *shifted].contains(&letter));
        let (code, key_code, needs_shift) = match (letter, SHIFTED_DIGITS.find(letter), punctuation)
        {
            ('\n' | '\r', ..) => return Self::named("Enter").unwrap_or_default(),
            ('\t', ..) => return Self::named("Tab").unwrap_or_default(),
            (' ', ..) => ("Space".into(), 32, false),
            ('a'..='z' | 'A'..='Z', ..) => (format!("Key{upper}"), upper.into(), letter == upper),
            ('0'..='9', ..) => (format!("Digit{letter}"), letter.into(), false),
            (_, Some(digit), _) => (format!("Digit{digit}"), 48 + digit as u32, true),
            (.., Some((code, key_code, _, shifted))) => {
                (code.to_string(), *key_code, letter == *shifted)
            }
            _ => (String::new(), 0, false),
        };
        Self { name: letter.into(), code, key_code, text: letter.into(), needs_shift }
    }

    fn event(&self, kind: &'static str, modifiers: u8) -> DispatchKey {
        DispatchKey {
            r#type: kind,
            modifiers,
            key: self.name.clone(),
            code: self.code.clone(),
            windows_virtual_key_code: self.key_code,
            ..DispatchKey::default()
        }
    }
}

impl Chord {
    /// Reads a DOM key name, which may have its modifiers before it, as in `Control+a`.
    pub fn parse(written: &str, modifiers: &[Modifier]) -> Result<Self> {
        let unknown = || {
            Error::new(Code::BadArgument, format!("key {written:.40?} is not a key")).next_step(
                "Give one character or a name such as Enter, Tab, Escape, ArrowDown or F5; \
                 browser_type types text.",
            )
        };
        let mut modifiers = modifiers.to_vec();
        let (mut rest, mut follows_platform) = (written, false);
        while let Some((held, after)) = rest.split_once('+').filter(|(held, _)| !held.is_empty()) {
            let is_either = ["Mod", "ControlOrMeta", "CmdOrCtrl"]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(held.trim()));
            follows_platform |= is_either;
            let held =
                Key::named(if is_either { "Control" } else { held.trim() }).ok_or_else(unknown)?;
            let modifier =
                Modifier::ALL.into_iter().find(|modifier| modifier.key().name == held.name);
            modifiers.push(modifier.ok_or_else(unknown)?);
            rest = after.trim();
        }
        let mut key = Key::named(rest).ok_or_else(unknown)?;
        let modifiers: Vec<_> =
            Modifier::ALL.into_iter().filter(|each| modifiers.contains(each)).collect();
        // "Control+A" means the A key, not a capital.
        if key.code.starts_with("Key") && !modifiers.is_empty() {
            let letter = match modifiers.contains(&Modifier::Shift) {
                true => key.name.to_uppercase(),
                false => key.name.to_lowercase(),
            };
            key = Key::named(&letter).unwrap_or(key);
        }
        let is_edit = matches!(&*key.code, "KeyA" | "KeyC" | "KeyV" | "KeyX" | "KeyZ");
        follows_platform |= is_edit
            && matches!(
                modifiers[..],
                [Modifier::Ctrl | Modifier::Meta]
                    | [Modifier::Ctrl, Modifier::Shift]
                    | [Modifier::Shift, Modifier::Meta]
            );
        Ok(Self { key, modifiers, follows_platform })
    }

    pub fn follows_platform(&self) -> bool {
        self.follows_platform
    }

    pub fn is(&self, code: &str) -> bool {
        self.key.code == code
    }

    /// Whether it copies, cuts or pastes on some system.
    pub fn uses_clipboard(&self) -> bool {
        let holds = |modifier| self.modifiers.contains(&modifier);
        match &*self.key.code {
            "KeyC" | "KeyV" | "KeyX" => holds(Modifier::Ctrl) || holds(Modifier::Meta),
            "Insert" => holds(Modifier::Ctrl) || holds(Modifier::Shift),
            "Delete" => self.modifiers == [Modifier::Shift],
            _ => false,
        }
    }

    pub fn on_platform(mut self, is_mac: bool) -> Self {
        if self.follows_platform {
            let (wanted, other) = if is_mac {
                (Modifier::Meta, Modifier::Ctrl)
            } else {
                (Modifier::Ctrl, Modifier::Meta)
            };
            let is_held = |each: &Modifier| {
                *each == wanted || (*each != other && self.modifiers.contains(each))
            };
            self.modifiers = Modifier::ALL.into_iter().filter(is_held).collect();
        }
        self
    }

    /// The parameters of the wire's `keypress`.
    pub fn on_the_wire(&self) -> Value {
        json!({ "key": self.key.name, "modifiers": Some(&self.modifiers).filter(|held| !held.is_empty()) })
    }

    pub(super) fn typing(letter: char) -> Self {
        Self { key: Key::typing(letter), modifiers: Vec::new(), follows_platform: false }
    }

    pub(super) fn events(&self) -> Vec<DispatchKey> {
        let mut held = 0;
        let (mut presses, mut releases) = (Vec::new(), Vec::new());
        for modifier in &self.modifiers {
            releases.insert(0, modifier.key().event("keyUp", held));
            held |= *modifier as u8;
            presses.push(modifier.key().event("rawKeyDown", held));
        }
        let is_shortcut = held & !(Modifier::Shift as u8) != 0;
        held |= if self.key.needs_shift { Modifier::Shift as u8 } else { 0 };
        presses.push(match is_shortcut || self.key.text.is_empty() {
            true => DispatchKey {
                commands: self.editing_commands(),
                ..self.key.event("rawKeyDown", held)
            },
            false => DispatchKey { text: self.key.text.clone(), ..self.key.event("keyDown", held) },
        });
        presses.push(self.key.event("keyUp", held));
        presses.extend(releases);
        presses
    }

    /// On macOS the system, not the page, turns these shortcuts into edits.
    fn editing_commands(&self) -> Vec<&'static str> {
        match (&self.modifiers[..], self.key.code.as_str()) {
            ([Modifier::Meta], "KeyA") => vec!["selectAll"],
            ([Modifier::Meta], "KeyC") => vec!["copy"],
            ([Modifier::Meta], "KeyV") => vec!["paste"],
            ([Modifier::Meta], "KeyX") => vec!["cut"],
            ([Modifier::Meta], "KeyZ") => vec!["undo"],
            ([Modifier::Shift, Modifier::Meta], "KeyZ") => vec!["redo"],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for modifier in &self.modifiers {
            write!(f, "{}+", modifier.key().name)?;
        }
        f.write_str(if self.key.name == " " { "Space" } else { &self.key.name })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn editing_shortcuts_follow_the_platform() {
        for (written, on_mac, elsewhere) in [
            ("Control+a", "Meta+a", "Control+a"),
            ("Cmd+Shift+z", "Shift+Meta+Z", "Control+Shift+Z"),
            ("Mod+Enter", "Meta+Enter", "Control+Enter"),
            ("Control+k", "Control+k", "Control+k"),
        ] {
            let pressed =
                |is_mac| super::Chord::parse(written, &[]).unwrap().on_platform(is_mac).to_string();
            assert_eq!([pressed(true), pressed(false)], [on_mac, elsewhere]);
        }
    }
}
