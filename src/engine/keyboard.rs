//! The keyboard.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::{
    action::begin,
    aim::clear_submission,
    frames::{call_each, shown_frames},
    input::send_input,
    page::{Page, Settling},
    receipts::{Witnesses, not_received},
    settle::settle,
    tab::Release,
};
use crate::{
    base::error::Result,
    cdp::protocol::{DispatchKey, InsertText},
    driver::Chord,
    report::{Node, text::one_line},
};

const HUMAN_PAUSE: Duration = Duration::from_millis(15);
/// The key code with which an input method says that a key is its own.
const INPUT_METHOD_KEY: u32 = 229;

/// Presses a key in whatever has the focus. Returns where the focus went, if it moved.
pub async fn press_key(page: &Page, chord: &Chord) -> Result<Option<Node>> {
    let before = focused(page).await?;
    if chord.is("Enter") || chord.is("Space") {
        clear_submission(page, None).await?;
    }
    begin(page, Settling::AfterInput).await?;
    send_chord(page, chord).await?;
    settle(page).await?;
    let before = before.map(|node| node.key);
    let after = focused(page).await?;
    if chord.is("Tab") && before.is_some() && after.is_none() && page.tab.is_responsive() {
        page.amend(|action| action.is_stated = true);
        let look = Some("on none of its controls".into());
        return Ok(Some(Node { role: "page".into(), look, ..Node::default() }));
    }
    let moved_to = after.filter(|after| before.as_ref() != Some(&after.key));
    page.amend(|action| action.stated.extend(moved_to.clone()));
    Ok(moved_to)
}

/// Fails unless each key of the chord goes down in the page. Where it comes up is the page's affair,
/// as the key may have moved the focus out of it.
async fn send_chord(page: &Page, chord: &Chord) -> Result<()> {
    let (witnesses, events) = (Witnesses::post(page, false).await?, chord.events());
    let sent = events.iter().filter(|event| event.r#type != "keyUp").count();
    send_input(page, events).await?;
    let Some(receipts) = witnesses.receipts(page).await? else { return Ok(()) };
    let arrived: usize = receipts.iter().map(|(_, receipt)| receipt.keys).sum();
    if arrived >= sent || receipts.iter().any(|(_, receipt)| receipt.browser_takes_keys) {
        return Ok(());
    }
    Err(not_received(page, &format!("key {}", one_line(&chord.to_string()))).next_step(
        "The browser may have taken it, for a shortcut, or for a prompt of its own, which browser_navigate ends. Look before you try again.",
    ))
}

pub async fn is_on_mac(page: &Page) -> Result<bool> {
    page.main().await?.call("isOnMac", json!([])).await
}

async fn focused(page: &Page) -> Result<Option<Node>> {
    let lines = async {
        call_each::<Option<Node>>(&shown_frames(&page.tab).await?, "focusedLine", json!([])).await
    };
    Ok(page.unless_left(lines).await?.into_iter().flatten().find_map(|(_, node)| node))
}

/// Each key is acknowledged before the next, so a page that moves the focus keeps up.
pub async fn type_keys(page: &Page, text: &str, humanize: bool) -> Result<()> {
    for (at, letter) in text.replace("\r\n", "\n").chars().enumerate() {
        let chord = Chord::typing(letter);
        if chord.is("Enter") {
            clear_submission(page, None).await?;
        }
        // What keeps keys from a page keeps them all, so one receipt serves.
        match at {
            0 => send_chord(page, &chord).await?,
            _ => send_input(page, chord.events()).await?,
        }
        if humanize {
            sleep(HUMAN_PAUSE).await;
        }
    }
    Ok(())
}

/// Replaces the selection at once, as an input method does. Its key events wake the pages
/// that listen only for keys.
pub async fn insert_text(page: &Page, text: &str) -> Result<()> {
    if text.is_empty() {
        return send_input(page, Chord::parse("Backspace", &[])?.events()).await;
    }
    let key = |kind| DispatchKey {
        r#type: kind,
        key: "Unidentified".into(),
        windows_virtual_key_code: INPUT_METHOD_KEY,
        ..DispatchKey::default()
    };
    page.tab.check_unblocked()?;
    // It is due even if the command ends before the next line does.
    page.tab.state.send_modify(|state| state.owed.push(Release::Key(key("keyUp"))));
    send_input(page, [key("rawKeyDown")]).await?;
    page.tab.check_unblocked()?;
    page.tab.state.send_modify(|state| drop(state.owed.pop()));
    // The text goes out first, and neither waits for the other.
    let text = send_input(page, [InsertText { text: text.into() }]);
    let (text, release) = tokio::join!(biased; text, send_input(page, [key("keyUp")]));
    text.and(release)
}
