//! Makes the stock Wolffish extension's successes true.
//!
//! It answers `success` without looking at what came of a command. So each one is checked before
//! and after with the extension's own reads, and the notes that our extension would give are made
//! here. What cannot be checked becomes a caveat in the reply.

mod elements;
mod fields;
mod keys;
mod loads;
mod pointer;
mod reads;
mod scripts;
mod scrolling;

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

pub use self::loads::check_first_load;
use super::page::Notes;
use crate::{
    base::{
        error::{Code, Result},
        tabs::{TabId, tab_closed, unknown_tab},
    },
    link::{ListedTab, Screen, Stock},
};

/// One command's use of a tab.
struct StockTab<'a> {
    stock: Stock<'a>,
    id: TabId,
    /// Where it was before the command.
    url: String,
    notes: Mutex<Notes>,
}

/// The commands that may rightly end with their tab closed.
const INPUT: [&str; 5] = ["click", "mouse_click", "mouse_up", "keypress", "submit_form"];

pub async fn run(
    stock: Stock<'_>,
    id: TabId,
    command: &str,
    params: Value,
) -> Result<(Value, Notes)> {
    let found = stock.find_tab(id).await.map_err(|error| error.progress("not sent"))?;
    let ListedTab { url, .. } = found.ok_or_else(|| unknown_tab(id))?;
    let tab = StockTab { stock, id, url, notes: Mutex::default() };
    let name = command.trim_start_matches("browser_");
    let done = Box::pin(tab.perform(name, params)).await;
    if done.as_ref().is_err_and(|error| error.code == Code::LinkLost) {
        return done.map(|data| (data, Notes::default()));
    }
    // An answer may have come from the blank tab that the extension opened in this one's place.
    if stock.find_tab(id).await?.is_none() {
        if done.is_err() || !INPUT.contains(&name) {
            return Err(tab_closed(id).progress("it may have happened"));
        }
        tab.caveat("the tab has closed");
    }
    Ok((done?, tab.notes.into_inner()))
}

impl StockTab<'_> {
    async fn perform(&self, name: &str, params: Value) -> Result<Value> {
        match name {
            "navigate" => self.navigate(params).await,
            "back" | "forward" | "reload" => self.traverse(name, params).await,
            "wait_for_navigation" => self.wait_for_navigation(params).await,
            "click" | "hover" => self.click_or_hover(name, params).await,
            "mouse_click" | "mouse_down" | "mouse_up" | "mouse_move" => {
                self.use_mouse(name, params).await
            }
            "mouse_drag" => self.drag(params).await,
            "drag_drop" => {
                self.caveat("only native drag events were raised; else use browser_mouse_drag");
                self.send(name, params).await
            }
            "scroll" => self.scroll(params).await,
            "focus" => self.focus(params).await,
            "keypress" => self.press_key(params).await,
            "type" => self.type_text(params).await,
            "set_value" | "select" => self.set_value(name, params).await,
            "file_upload" => self.upload(params).await,
            "submit_form" => self.submit_form(params).await,
            "execute_js" => self.execute(params).await,
            "get_value" => self.get_value(params).await,
            "wait_for" => self.wait_for(params).await,
            "wait_for_network_idle" => {
                self.caveat("the Wolffish extension does not see a request until it has ended");
                self.wait(name, params).await
            }
            "screenshot" => self.screenshot(params).await,
            "pdf" => self.print(params).await,
            _ => self.send(name, params).await,
        }
    }

    async fn send(&self, name: &str, params: Value) -> Result<Value> {
        self.stock.start_in(Some(self.id), &format!("browser_{name}"), params).await?.await
    }

    /// The extension answers alike whether or not a wait ran out.
    async fn wait(&self, name: &str, params: Value) -> Result<Value> {
        let patience = Duration::from_millis(params["timeout"].as_u64().unwrap_or(u64::MAX));
        let answer = self.stock.start_in(Some(self.id), &format!("browser_{name}"), params).await?;
        let began = Instant::now();
        let mut waited = answer.await?;
        if let Some(waited) = waited.as_object_mut().filter(|_| began.elapsed() >= patience) {
            waited.insert("timedOut".into(), true.into());
        }
        Ok(waited)
    }

    /// Takes the turn for input. Also returns whether that will be trusted.
    async fn begin_input(&self) -> Result<(Screen<'_>, bool)> {
        let screen = self.stock.screen().await?;
        let is_trusted = screen.direct_input_to(self.id).await?;
        Ok((screen, is_trusted))
    }

    async fn send_input(
        &self,
        (screen, is_trusted): (Screen<'_>, bool),
        name: &str,
        params: Value,
    ) -> Result<Value> {
        self.notes.lock().trusted = is_trusted;
        let command = format!("browser_{name}");
        match is_trusted {
            true => screen.send(self.id, &command, params).await,
            false => screen.send_and_leave(self.id, &command, params).await,
        }
    }

    async fn send_synthetic(&self, name: &str, params: Value) -> Result<Value> {
        let screen = self.stock.screen().await?;
        screen.remove_debugger().await?;
        self.send_input((screen, false), name, params).await
    }

    fn caveat(&self, words: &str) {
        self.notes.lock().caveats.push(words.into());
    }
}

fn text_of<'a>(params: &'a Value, name: &str) -> &'a str {
    params[name].as_str().unwrap_or_default()
}

fn success() -> Value {
    json!({ "success": true })
}
