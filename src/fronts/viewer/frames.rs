//! A tab's pictures for one viewer. The screencast runs only while that viewer waits for a picture,
//! so one that is hidden or slow takes no time from the agent's browser.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    base::{error::Result, home::Home},
    engine::{Frame, Tab, Viewing},
    session::{Session, Sight},
};

const QUALITY: u8 = 70;
const LONGEST_SIDE: u32 = 2560;
/// Between the pictures for a person who only watches.
const WATCHERS_PAUSE: Duration = Duration::from_millis(150);
/// For a person in control the screencast runs on, unless they take longer than this over a picture.
const TIME_TO_DRAW: Duration = Duration::from_millis(250);
/// The browser drops frames when it is behind, and may have dropped the last. So once the page has
/// been still for this long, it is asked for one more.
const TIME_TO_SETTLE: Duration = Duration::from_millis(300);
const TIME_FOR_A_GLIMPSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Demand {
    /// The viewer is visible, and has drawn the last picture.
    pub wants_frame: bool,
    pub is_in_control: bool,
}

/// Sends a picture whenever one is wanted and the tab looks different. Ends only with an error.
pub async fn stream(
    tab: &Arc<Tab>,
    demand: &watch::Sender<Demand>,
    send: impl Fn(&Frame),
) -> Result<()> {
    let (mut changes, mut last) = (demand.subscribe(), None);
    loop {
        // The sender outlives this.
        let _ = changes.wait_for(|demand| demand.wants_frame).await;
        let mut viewing = tab.watch_screen(QUALITY, LONGEST_SIDE).await?;
        let mut frames = 0;
        while let Some(frame) = next_wanted(&mut viewing, &mut changes, frames > 1).await? {
            frames += 1;
            if last.as_ref() == Some(&frame) {
                continue;
            }
            demand.send_modify(|demand| demand.wants_frame = false);
            send(last.insert(frame));
            if !demand.borrow().is_in_control {
                drop(viewing);
                sleep(WATCHERS_PAUSE).await;
                break;
            }
            if timeout(TIME_TO_DRAW, changes.wait_for(|it| it.wants_frame)).await.is_err() {
                break;
            }
        }
    }
}

/// `None` if the screencast should end, or start anew.
async fn next_wanted(
    viewing: &mut Viewing,
    demand: &mut watch::Receiver<Demand>,
    may_have_missed_one: bool,
) -> Result<Option<Frame>> {
    tokio::select! {
        biased;
        _ = demand.wait_for(|demand| !demand.wants_frame) => Ok(None),
        frame = viewing.next_frame() => frame.map(Some),
        () = sleep(TIME_TO_SETTLE), if may_have_missed_one => Ok(None),
    }
}

/// One picture of a session's current tab.
pub async fn glimpse(home: &Home, session: &Session) -> Value {
    let view = session.live_view(None);
    let Some(tab) = view.tab.filter(|_| view.sight != Sight::Loading) else {
        return json!({ "state": view.sight });
    };
    let url = session.address_to_show(home, &tab.url());
    if view.sight == Sight::Blocked {
        return json!({ "state": view.sight, "url": url });
    }
    let frame = async { tab.watch_screen(QUALITY, LONGEST_SIDE).await?.next_frame().await };
    match timeout(TIME_FOR_A_GLIMPSE, frame).await {
        Ok(Ok(frame)) => json!({ "state": view.sight, "url": url, "image": data_url(&frame) }),
        _ => json!({ "state": Sight::Loading }),
    }
}

pub fn data_url(frame: &Frame) -> String {
    format!("data:image/jpeg;base64,{}", frame.jpeg)
}
