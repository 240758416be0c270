//! The proof that input arrived, from the runtime of the frame that got it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{
    action::await_paint,
    frames::{call_each, shown_frames},
    input::movement,
    page::Page,
    runtime::Runtime,
};
use crate::{
    base::{
        error::{Code, Error, Result},
        limits::MOST_FRAMES,
    },
    cdp::protocol::DispatchMouse,
    driver::Point,
};

/// The events of a native drag may be acknowledged a moment before the page has them.
const MOST_LOOKS: usize = 8;
const LOOK_PAUSE: Duration = Duration::from_millis(25);

/// What a frame has received since it began to watch.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub moved: bool,
    pub pressed: bool,
    pub released: bool,
    /// Whether the page accepted the drop of a native drag.
    pub dropped: bool,
    pub keys: usize,
    /// Whether keys go to a list, a picker or a plug-in of the browser's, and not to the page.
    pub browser_takes_keys: bool,
    pub fault: Option<Fault>,
}

/// How the pointer failed the element that it was meant for.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// The element was not there for it. The runtime has kept the click from the page, and another
    /// attempt may land.
    Missed,
    /// The element got the press, and then moved from under it.
    Slipped,
}

/// What some mouse events come to.
#[derive(Clone, Copy)]
pub struct Strokes {
    pub presses: bool,
    /// The button stays down.
    pub holds: bool,
    /// The left one comes up again. A menu of the browser's may take the release of another.
    pub clicks: bool,
}

impl Strokes {
    pub fn of(events: &[DispatchMouse]) -> Self {
        let last = |kind| events.iter().rfind(|event| event.r#type == kind);
        let (presses, release) = (last("mousePressed").is_some(), last("mouseReleased"));
        let clicks = release.is_some_and(|event| event.button == "left");
        Self { presses, holds: presses && release.is_none(), clicks }
    }

    pub fn are_in(self, receipt: &Receipt) -> bool {
        match self.presses {
            true => receipt.pressed && (receipt.released || !self.clicks),
            false => receipt.moved,
        }
    }

    pub fn name(self) -> &'static str {
        match (self.presses, self.holds) {
            (false, _) => "move of the pointer",
            (true, true) => "press",
            (true, false) => "click",
        }
    }
}

/// The frames that watch for input which may go to any of them.
pub struct Witnesses {
    frames: Vec<Runtime>,
    are_all: bool,
}

impl Witnesses {
    /// `will_hold`: a button is about to be pressed, and not released.
    pub async fn post(page: &Page, will_hold: bool) -> Result<Self> {
        let posted = async {
            let shown = shown_frames(&page.tab).await?;
            let answers = call_each::<()>(&shown, "watchInput", json!([null, will_hold])).await?;
            let are_all = answers.len() < MOST_FRAMES && !page.has_left_out_frames();
            Ok(Self { frames: answers.into_iter().map(|(frame, ())| frame).collect(), are_all })
        };
        Ok(page.unless_left(posted).await?.unwrap_or(Self { frames: Vec::new(), are_all: false }))
    }

    /// `None` if the page, or a frame of it, has left or opened a dialog: input does that.
    pub async fn receipts(&self, page: &Page) -> Result<Option<Vec<(Runtime, Receipt)>>> {
        let receipts = page.unless_left(call_each(&self.frames, "peekDelivery", json!([]))).await?;
        Ok(receipts.filter(|receipts| self.are_all && receipts.len() == self.frames.len()))
    }

    /// Fails unless a frame has received `what`. Returns that frame, if it can still be asked.
    pub async fn confirm(
        &self,
        page: &Page,
        what: &str,
        has_it: impl Fn(&Receipt) -> bool,
    ) -> Result<Option<Runtime>> {
        for _ in 0..MOST_LOOKS {
            let Some(receipts) = self.receipts(page).await? else { return Ok(None) };
            if let Some((frame, _)) = receipts.into_iter().find(|(_, receipt)| has_it(receipt)) {
                return Ok(Some(frame));
            }
            sleep(LOOK_PAUSE).await;
        }
        Err(not_received(page, what))
    }
}

pub fn not_received(page: &Page, what: &str) -> Error {
    page.tab.state.send_modify(|state| state.prompts.has_lost_input = true);
    Error::new(Code::NotDelivered, format!("the page received no {what}")).next_step(
        "Look at the page before you try again. If a prompt of the browser's takes its input, browser_navigate ends that.",
    )
}

/// Whether a prompt of the browser's takes the page's input by then. Nothing else tells of one.
pub async fn loses_input_by(page: &Page, deadline: Instant) -> Result<bool> {
    let arrives = async |point| {
        let witnesses = Witnesses::post(page, false).await?;
        page.tab.unless_blocked(page.tab.session.call(movement(point))).await?;
        match witnesses.confirm(page, "move", |receipt| receipt.moved).await {
            Err(error) if error.code == Code::NotDelivered => Ok(false),
            confirmed => confirmed.map(|_| true),
        }
    };
    while page.tab.is_responsive() {
        await_paint(page).await?;
        let (pointer, corner) = (page.tab.state.borrow().pointer, Point { x: 0.0, y: 0.0 });
        // The pointer may rest where no frame of ours hears it.
        if !arrives(pointer.unwrap_or(corner)).await? && !arrives(corner).await? {
            return Ok(true);
        }
        if Instant::now() > deadline {
            break;
        }
        sleep(LOOK_PAUSE).await;
    }
    Ok(false)
}
