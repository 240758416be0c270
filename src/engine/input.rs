//! Sending input, so that each press gets its release.

use futures_util::future::join_all;
use serde_json::Value;

use super::{
    page::Page,
    tab::{HeldButton, Release, Tab},
};
use crate::{
    base::error::{Code, Result},
    cdp::protocol::{
        DispatchDrag, DispatchKey, DispatchMouse, InsertText, Method, SetInterceptDrags,
    },
    driver::{Button, Point},
};

pub trait Input: Method + Clone {
    fn as_release(&self) -> Option<Release> {
        None
    }

    /// Where it leaves the pointer.
    fn point(&self) -> Option<Point> {
        None
    }
}

impl Input for InsertText {}

impl Input for DispatchDrag {
    fn point(&self) -> Option<Point> {
        Some(Point { x: self.x, y: self.y })
    }
}

impl Input for DispatchMouse {
    fn as_release(&self) -> Option<Release> {
        (self.r#type == "mouseReleased").then(|| Release::Button(self.clone()))
    }

    fn point(&self) -> Option<Point> {
        Some(Point { x: self.x, y: self.y })
    }
}

impl Input for DispatchKey {
    fn as_release(&self) -> Option<Release> {
        (self.r#type == "keyUp").then(|| Release::Key(self.clone()))
    }
}

/// Sends events in one go. One that opens a dialog or closes the tab is never acknowledged, and has
/// been delivered.
pub async fn send_input<I: Input>(page: &Page, events: impl IntoIterator<Item = I>) -> Result<()> {
    let tab = &page.tab;
    tab.check_unblocked()?;
    let events = Vec::from_iter(events);
    if let Some(point) = events.last().and_then(Input::point) {
        tab.state.send_modify(|state| state.pointer = Some(point));
    }
    let sent: Vec<_> = events
        .into_iter()
        .map(|event| (event.as_release(), tab.session.acknowledged(event)))
        .collect();
    let answers = sent.into_iter().map(async |(release, answer)| {
        answer.await.inspect_err(|_| tab.state.send_modify(|state| state.owed.extend(release)))
    });
    let acknowledged = async { join_all(answers).await.into_iter().collect::<Result<()>>() };
    match tab.unless_blocked(acknowledged).await {
        Err(error) if !matches!(error.code, Code::DialogOpen | Code::TabClosed) => Err(error),
        _ => Ok(()),
    }
}

pub fn movement(Point { x, y }: Point) -> DispatchMouse {
    DispatchMouse { r#type: "mouseMoved", x, y, button: "none", ..DispatchMouse::default() }
}

pub fn button_event(
    button: Button,
    kind: &'static str,
    point: Point,
    click_count: u8,
) -> DispatchMouse {
    let (button, bit) = match button {
        Button::Left => ("left", 1),
        Button::Right => ("right", 2),
        Button::Middle => ("middle", 4),
    };
    let buttons = if kind == "mouseReleased" { 0 } else { bit };
    DispatchMouse { r#type: kind, button, buttons, click_count, ..movement(point) }
}

/// A move alone is held until the next frame; the press behind it flushes it.
pub fn clicks(button: Button, point: Point, count: u8) -> Vec<DispatchMouse> {
    let click =
        |nth| ["mousePressed", "mouseReleased"].map(|kind| button_event(button, kind, point, nth));
    std::iter::once(movement(point)).chain((1..=count).flat_map(click)).collect()
}

/// Notes the button that these events leave down. Call it just before they are sent.
pub fn hold(page: &Page, events: &[DispatchMouse]) {
    let Some(press) = events.last().filter(|event| event.r#type == "mousePressed") else { return };
    let button = match press.button {
        "right" => Button::Right,
        "middle" => Button::Middle,
        _ => Button::Left,
    };
    let at = Point { x: press.x, y: press.y };
    page.tab.state.send_modify(|state| {
        let document = state.frames.documents;
        state.held_button = Some(HeldButton { button, at, origin: Some(at), drag: None, document });
    });
}

/// Moves the pointer, with any button that is down.
pub async fn step_to(page: &Page, point: Point) -> Result<()> {
    let mut held = None;
    page.tab.state.send_modify(|state| {
        state.held_button.iter_mut().for_each(|held| held.at = point);
        held = state.held_button.clone();
    });
    match held {
        Some(HeldButton { drag: Some(data), .. }) => {
            send_drag(page, &["dragEnter", "dragOver"], point, &data).await
        }
        Some(HeldButton { button, .. }) => {
            send_input(page, [button_event(button, "mouseMoved", point, 0)]).await
        }
        None => send_input(page, [movement(point)]).await,
    }
}

/// Lets go of a button, and drops what it drags.
pub async fn release(page: &Page, button: Button, point: Point) -> Result<()> {
    let drag = page.tab.state.borrow().held_button.as_ref().and_then(|held| held.drag.clone());
    if let Some(data) = &drag {
        send_drag(page, &["dragEnter", "dragOver"], point, data).await?;
    }
    page.tab.check_unblocked()?;
    let held = forget_button(&page.tab);
    let Some(data) = drag else {
        return send_input(page, [button_event(button, "mouseReleased", point, 1)]).await;
    };
    let dropped = send_drag(page, &["drop"], point, &data).await;
    dropped.inspect_err(|_| page.tab.state.send_modify(|state| state.held_button = held))
}

fn forget_button(tab: &Tab) -> Option<HeldButton> {
    let mut held = None;
    tab.state.send_modify(|state| held = state.held_button.take());
    held.inspect(|_| tab.session.send_unchecked(SetInterceptDrags { enabled: false }))
}

async fn send_drag(
    page: &Page,
    kinds: &[&'static str],
    Point { x, y }: Point,
    data: &Value,
) -> Result<()> {
    for kind in kinds {
        send_input(page, [DispatchDrag { r#type: kind, x, y, data: data.clone() }]).await?;
    }
    Ok(())
}

/// Puts back what an unfinished drag has picked up, and sends the releases that are due. While a
/// dialog is open the page takes no input, so they wait.
pub async fn release_leftovers(page: &Page) -> Result<()> {
    let tab = &page.tab;
    let (held, document) = {
        let state = tab.state.borrow();
        (state.held_button.clone(), state.frames.documents)
    };
    match held {
        Some(held) if held.document != document => drop(forget_button(tab)),
        _ if !tab.is_responsive() => return Ok(()),
        Some(HeldButton { button, origin: Some(origin), .. }) => {
            // Without the move, a page that follows the pointer would leave the thing where it is.
            let moved = step_to(page, origin).await;
            let drag = tab.state.borrow().held_button.as_ref().and_then(|held| held.drag.clone());
            match drag {
                Some(data) => {
                    send_drag(page, &["dragCancel"], origin, &data).await?;
                    forget_button(tab);
                }
                None => release(page, button, origin).await.and(moved)?,
            }
        }
        _ => {}
    }
    let mut owed = Vec::new();
    tab.state.send_if_modified(|state| {
        owed = std::mem::take(&mut state.owed);
        false
    });
    for release in owed {
        match release {
            Release::Button(event) => send_input(page, [event]).await?,
            Release::Key(event) => send_input(page, [event]).await?,
        }
    }
    Ok(())
}
