//! Keys by name, on a US layout. The table is `extension/keys.json`, which the extension reads too.

use std::{fmt, sync::LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    base::{
        embedded::extension_text,
        error::{Code, Error, Result},
    },
    cdp::protocol::DispatchKey,
};

// Each has the protocol's bit for it. An agent would be shown a doc comment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Modifier {
    Ctrl = 2,
    Shift = 8,
    Alt = 1,
    Meta = 4,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct KeyDefinition {
    /// Its DOM name, or the character that it types.
    key: String,
    /// What it types with Shift.
    shifted: Option<String>,
    code: String,
    key_code: u32,
    /// What a key with a name types.
    text: String,
    aliases: Vec<String>,
}

static KEYS: LazyLock<Vec<KeyDefinition>> =
    LazyLock::new(|| serde_json::from_str(&extension_text("keys.json")).unwrap_or_default());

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
    /// Any one character is a key, though one that the layout lacks has no codes.
    fn named(name: &str) -> Option<Self> {
        let is_character = |name: &str| name.chars().count() == 1;
        let fits = |known: &String| match is_character(name) {
            true => known == name,
            false => known.eq_ignore_ascii_case(&name.replace(['_', ' '], "")),
        };
        let found = KEYS
            .iter()
            .find(|row| fits(&row.key) || row.shifted.iter().chain(&row.aliases).any(fits));
        let found =
            found.or_else(|| KEYS.iter().find(|row| !is_character(name) && fits(&row.code)));
        let unlisted = KeyDefinition { key: name.into(), ..KeyDefinition::default() };
        let row = found.or(is_character(name).then_some(&unlisted))?;
        let shifted = row.shifted.as_ref().filter(|shifted| fits(shifted));
        let name = shifted.unwrap_or(&row.key);
        Some(Self {
            name: name.clone(),
            code: row.code.clone(),
            key_code: row.key_code,
            text: if is_character(name) { name } else { &row.text }.clone(),
            needs_shift: shifted.is_some(),
        })
    }

    fn typing(letter: char) -> Self {
        Self::named(&letter.to_string()).unwrap_or_default()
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

    pub fn typing(letter: char) -> Self {
        Self { key: Key::typing(letter), modifiers: Vec::new(), follows_platform: false }
    }

    pub fn events(&self) -> Vec<DispatchKey> {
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
            ([Modifier::Meta], "Backspace") => vec!["deleteToBeginningOfLine"],
            ([Modifier::Meta], "ArrowLeft") => vec!["moveToLeftEndOfLine"],
            ([Modifier::Meta], "ArrowRight") => vec!["moveToRightEndOfLine"],
            ([Modifier::Meta], "ArrowUp") => vec!["moveToBeginningOfDocument"],
            ([Modifier::Meta], "ArrowDown") => vec!["moveToEndOfDocument"],
            ([Modifier::Shift, Modifier::Meta], "ArrowLeft") => {
                vec!["moveToLeftEndOfLineAndModifySelection"]
            }
            ([Modifier::Shift, Modifier::Meta], "ArrowRight") => {
                vec!["moveToRightEndOfLineAndModifySelection"]
            }
            ([Modifier::Shift, Modifier::Meta], "ArrowUp") => {
                vec!["moveToBeginningOfDocumentAndModifySelection"]
            }
            ([Modifier::Shift, Modifier::Meta], "ArrowDown") => {
                vec!["moveToEndOfDocumentAndModifySelection"]
            }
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
