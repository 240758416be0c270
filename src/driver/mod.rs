//! What a handler can do with a page, whichever way the page is driven.
//!
//! `engine` does it over the DevTools protocol, and `standalone` has the extension do it.

mod elements;
mod geometry;
mod input;
mod keys;
mod limits;
mod page;
mod reading;
mod search;
mod table;
mod table_text;
mod upload;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::{
    base::{error::Result, tabs::TabId},
    picture::{Capture, Encoding},
    policy::secrets::Revealed,
    report::{Node, changes::Changes},
};

pub use elements::Element;
pub use geometry::{Control, Measures, Point, Rect};
pub use input::{
    Button, DragKind, Dragged, Ending, FocusLeft, Gesture, OptionKey, Reached, Scrolled, Scrolling,
    Spot, Submission,
};
pub use keys::{Chord, Modifier};
pub use limits::Limits;
pub use page::{Arrival, FieldValue, Format, Identity, PageText, StorageArea, WaitUntil, World};
pub use reading::{MoreNodes, Reading};
pub use search::Found;
pub use table::{MOST_ROWS, PageTable, Stop, Table};
pub use table_text::TableFormat;
pub use upload::Upload;

/// One command's use of one tab.
#[async_trait]
pub trait Driver: Send + Sync {
    fn tab_id(&self) -> TabId;
    /// Where the tab is, if that is known without asking.
    fn url(&self) -> Option<String>;

    /// Loads a URL, and has the reply show it.
    async fn navigate(&self, url: &str, until: Option<WaitUntil>) -> Result<Arrival>;
    /// Goes back (-1) or forward (1). Returns whether there was a page to go to.
    async fn traverse(&self, step: isize) -> Result<bool>;
    async fn reload(&self, ignore_cache: bool) -> Result<()>;

    async fn click(&self, selector: &str) -> Result<Node>;
    async fn hover(&self, selector: &str) -> Result<Node>;
    async fn focus(&self, selector: &str) -> Result<(Node, Option<FocusLeft>)>;
    /// Returns the chord as the browser's system has it, and where the focus went, if it moved.
    async fn press_key(&self, chord: Chord) -> Result<(Chord, Option<Node>)>;
    /// Without an offset, the selector's element is brought into view.
    async fn scroll(&self, selector: Option<&str>, offset: Option<(i64, i64)>)
    -> Result<Scrolling>;
    async fn mouse(&self, spot: &Spot, gesture: Gesture) -> Result<Reached>;
    async fn drag(&self, from: &Spot, to: &Spot, kind: DragKind) -> Result<Dragged>;

    /// Replaces a field's value. Like the next three, it returns the field as it then is.
    async fn fill(&self, selector: &str, value: &str) -> Result<Node>;
    async fn select(&self, selector: &str, value: &str, first: OptionKey) -> Result<Node>;
    async fn type_text(
        &self,
        selector: &str,
        text: &str,
        replaces: bool,
        humanize: bool,
    ) -> Result<Node>;
    /// `before_entry` runs once the secret is sure to be given to the page.
    async fn enter_secret(
        &self,
        selector: &str,
        secret: &Revealed,
        replaces: bool,
        before_entry: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Node>;
    /// Lets the page react to the last field before the next is filled, which may depend on it.
    async fn await_reaction(&self) -> Result<()>;
    /// Fails if a field that the command filled no longer holds its value.
    async fn confirm_filled(&self) -> Result<()>;
    /// Sends the form of the last field that was filled, by its button or by Enter.
    async fn submit_filled(&self, prefers_enter: bool) -> Result<Submission>;
    /// Sends the form of an element, or of the focused one.
    async fn submit_form(&self, selector: Option<&str>) -> Result<Submission>;
    async fn upload(&self, selector: &str, files: &[Upload]) -> Result<Node>;

    async fn identity(&self) -> Result<Identity>;
    /// Starts at the selector's element, or wherever suits a reply of `length`.
    async fn snapshot(&self, selector: Option<&str>, length: usize) -> Result<(Identity, Reading)>;
    async fn read(&self, selector: Option<&str>, format: Format) -> Result<(Identity, PageText)>;
    async fn search(&self, text: &str, limit: usize) -> Result<Found>;
    /// Every match of a selector, hidden ones too.
    async fn query(
        &self,
        selector: &str,
        attributes: Option<&[String]>,
        limit: usize,
    ) -> Result<Vec<Element>>;
    async fn interactive_elements(
        &self,
        selector: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Element>>;
    async fn element_at(&self, point: Point) -> Result<Option<Element>>;
    async fn attributes(&self, selector: &str, names: &[String]) -> Result<Map<String, Value>>;
    async fn value(&self, selector: &str) -> Result<FieldValue>;
    async fn info(&self) -> Result<Value>;
    async fn read_storage(
        &self,
        area: StorageArea,
        keys: Option<&[String]>,
    ) -> Result<Map<String, Value>>;
    async fn write_storage(&self, area: StorageArea, data: &Map<String, Value>) -> Result<()>;

    /// Runs a script as an action, whose effects the reply reports.
    async fn execute(&self, code: &str, world: Option<World>) -> Result<Value>;
    /// Runs one in the page's own world, for its value alone.
    async fn evaluate(&self, expression: &str) -> Result<Value>;

    /// Of the selector's element, which is returned too, or else of the full page or the viewport.
    async fn screenshot(
        &self,
        selector: Option<&str>,
        full_page: bool,
        encoding: Encoding,
    ) -> Result<(Capture, Option<Node>)>;
    async fn controls(&self, in_view: bool) -> Result<Vec<Control>>;
    async fn measures(&self) -> Result<Measures>;
    /// How many pixels of a screenshot of the viewport make a CSS pixel.
    async fn scale(&self, encoding: Encoding) -> Result<f64>;
    /// The page as a PDF, in base64.
    async fn print(&self) -> Result<String>;

    /// For this and the next two, running out of time is an answer and not an error.
    async fn wait_for_element(
        &self,
        selector: &str,
        visible: bool,
        time: Duration,
    ) -> Result<Option<Node>>;
    async fn wait_for_navigation(&self, time: Duration) -> Result<(bool, Identity)>;
    async fn wait_for_network_idle(&self, quiet: Duration, time: Duration) -> Result<bool>;
    /// Returns how long it slept.
    async fn sleep(&self, time: Duration) -> Duration;

    /// What the page did on its own since the last reply, where it is watched.
    async fn late_changes(&self) -> Result<Changes>;
    /// Notes that the agent has just been shown the whole page.
    async fn mark_seen(&self) -> Result<()>;
    /// Has the reply show the page, as if it were new.
    fn report_whole(&self);
    /// Has the reply show what the user did.
    async fn report_users_work(&self) -> Result<()>;

    /// After a cancellation: returns once nothing of the command can reach the page any more. A
    /// command that passed another does not have the turn, and must not stop that one's work.
    async fn wind_down(&self, has_turn: bool);
}
