//! A person's input from the live view. It has no receipts: they see for themselves what it did.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    frames::{call_each, shown_frames},
    input::{button_event, movement},
    locate::focused_frame,
    page::ChooserHeld,
    tab::Tab,
};
use crate::{
    base::error::Result,
    cdp::protocol::*,
    driver::{Button, Chord, Modifier, Point},
};

/// A page that is busy or leaving must not hold up the input after this.
const PATIENCE: Duration = Duration::from_millis(500);
const MOVES_BEFORE_A_DROP: u8 = 3;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PersonsInput {
    Move {
        at: Point,
        modifiers: Vec<Modifier>,
    },
    Down {
        at: Point,
        modifiers: Vec<Modifier>,
        button: Button,
        count: u8,
    },
    Up {
        at: Point,
        modifiers: Vec<Modifier>,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    Key {
        key: String,
        modifiers: Vec<Modifier>,
    },
    /// What an input method has so far.
    Compose {
        text: String,
    },
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    /// An option of the open select, or none of them.
    Choose {
        index: Option<usize>,
    },
    Back,
    Reload,
}

/// The browser draws a select's list outside the page, where no frame shows it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenSelect {
    options: Vec<SelectOption>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SelectOption {
    label: String,
    disabled: bool,
    selected: bool,
}

/// Passes input on to one tab. Dropping it lets go of the button that is down.
pub struct InputRelay {
    pub tab: Arc<Tab>,
    /// The last event of a press that has had no release.
    held: Option<DispatchMouse>,
    _chooser: ChooserHeld,
}

impl InputRelay {
    pub fn new(tab: Arc<Tab>) -> Self {
        tab.set_dismisses_dialogs(false);
        // It would open where the person cannot see it.
        tab.session.send_unchecked(SetInterceptFileChooser { enabled: true });
        tab.state.send_modify(|state| state.file_chooser = None);
        Self { _chooser: ChooserHeld(tab.session.clone()), tab, held: None }
    }

    pub async fn send(&mut self, input: PersonsInput) -> Result<()> {
        use PersonsInput::*;
        let session = self.tab.session.clone();
        match input {
            Move { at, modifiers } => {
                let event = self.held.clone().unwrap_or(movement(at));
                let event = mouse_event("mouseMoved", event, at, &modifiers);
                self.held = self.held.as_ref().map(|_| event.clone());
                session.send_unchecked(DispatchMouse { click_count: 0, ..event });
                Ok(())
            }
            Down { at, modifiers, button, count } => {
                self.tab.state.send_modify(|state| state.file_chooser = None);
                let event = button_event(button, "mousePressed", at, count);
                let event = mouse_event("mousePressed", event, at, &modifiers);
                self.held = Some(event.clone());
                self.deliver(event).await
            }
            Up { at, modifiers } => {
                let Some(press) = self.held.take() else { return Ok(()) };
                // A native drag is dropped only where it has entered and then moved, and moves that
                // were not waited for may still be starting it.
                for _ in 0..if press.r#type == "mouseMoved" { MOVES_BEFORE_A_DROP } else { 0 } {
                    let event = mouse_event("mouseMoved", press.clone(), at, &modifiers);
                    self.deliver(DispatchMouse { click_count: 0, ..event }).await?;
                }
                let event = mouse_event("mouseReleased", press, at, &modifiers);
                self.deliver(DispatchMouse { buttons: 0, ..event }).await
            }
            Wheel { at, by } => {
                let (delta_x, delta_y) = (Some(by.x), Some(by.y));
                let event =
                    DispatchMouse { r#type: "mouseWheel", delta_x, delta_y, ..movement(at) };
                session.send_unchecked(event);
                Ok(())
            }
            Key { key, modifiers } => self.press(&key, &modifiers).await,
            Compose { text } => {
                let end = text.encode_utf16().count();
                self.deliver(SetComposition { text, selection_start: end, selection_end: end })
                    .await
            }
            Text { text } => self.deliver(InsertText { text }).await,
            // A row of boxes for a code listens for the event, and spreads the text by itself.
            Paste { text } => match ask(&self.tab, "offerPaste", json!([text])).await {
                Some(true) => Ok(()),
                _ => self.deliver(InsertText { text }).await,
            },
            Dialog { accept, text } => {
                session.acknowledged(HandleDialog { accept, prompt_text: text }).await
            }
            Choose { index } => {
                if self.open_select().await.is_some() {
                    self.press("Escape", &[]).await?;
                }
                ask::<Value>(&self.tab, "chooseForPerson", json!([index])).await;
                Ok(())
            }
            Back => {
                let History { current_index, entries } = session.call(GetHistory {}).await?;
                match current_index.checked_sub(1).and_then(|index| entries.get(index)) {
                    Some(entry) => self.deliver(NavigateToEntry { entry_id: entry.id }).await,
                    None => Ok(()),
                }
            }
            Reload => self.deliver(crate::cdp::protocol::Reload::default()).await,
        }
    }

    /// Keeps the value of the field that has the focus out of replies, from now on.
    pub async fn hide_focused_field(&self) {
        ask::<Value>(&self.tab, "hideFocusedField", json!([])).await;
    }

    pub async fn open_select(&self) -> Option<OpenSelect> {
        ask(&self.tab, "openSelect", json!([])).await
    }

    async fn press(&self, key: &str, modifiers: &[Modifier]) -> Result<()> {
        // The person's keyboard may have keys that the table lacks, such as those for volume.
        let Ok(mut chord) = Chord::parse(key, modifiers) else { return Ok(()) };
        if chord.follows_platform() {
            chord = chord.on_platform(ask(&self.tab, "isOnMac", json!([])).await == Some(true));
        }
        let mut events = chord.events();
        let last = events.pop().unwrap_or_default();
        events.into_iter().for_each(|event| self.tab.session.send_unchecked(event));
        self.deliver(last).await
    }

    /// Input that opens a dialog is not acknowledged until that is answered.
    async fn deliver(&self, event: impl Method) -> Result<()> {
        timeout(PATIENCE, self.tab.session.acknowledged(event)).await.unwrap_or(Ok(()))
    }
}

impl Drop for InputRelay {
    fn drop(&mut self) {
        if let Some(press) = self.held.take() {
            let release = DispatchMouse { r#type: "mouseReleased", buttons: 0, ..press };
            self.tab.session.send_unchecked(release);
        }
    }
}

impl Tab {
    /// Whether the person's last click asked for a file.
    pub fn asks_for_file(&self) -> bool {
        self.state.borrow().file_chooser.is_some()
    }
}

/// What the fields hold that a person has typed into, in the frame that has the focus.
pub async fn typed_values(tab: &Arc<Tab>) -> Vec<String> {
    ask(tab, "typedValues", json!([])).await.unwrap_or_default()
}

/// Has those fields show dots in every frame, since screenshots follow. Returns what they hold.
pub async fn conceal_typing(tab: &Arc<Tab>) -> Vec<String> {
    let concealed = async {
        call_each::<Vec<String>>(&shown_frames(tab).await?, "concealTyping", json!([])).await
    };
    let frames = timeout(PATIENCE * 4, concealed).await.ok().and_then(Result::ok);
    frames.into_iter().flatten().flat_map(|(_, values)| values).collect()
}

/// Asks the frame that has the focus. `None` if it does not answer at once.
async fn ask<T: DeserializeOwned>(tab: &Arc<Tab>, function: &str, arguments: Value) -> Option<T> {
    let answer = async { focused_frame(tab).await?.call::<Option<T>>(function, arguments).await };
    let answer = tab.is_responsive().then(|| timeout(PATIENCE, answer))?;
    answer.await.ok()?.ok()?
}

fn mouse_event(
    kind: &'static str,
    like: DispatchMouse,
    Point { x, y }: Point,
    modifiers: &[Modifier],
) -> DispatchMouse {
    let modifiers = modifiers.iter().fold(0, |held, modifier| held | *modifier as u8);
    DispatchMouse { r#type: kind, x, y, modifiers, ..like }
}
