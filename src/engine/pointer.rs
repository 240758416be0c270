//! Clicking and hovering on a target, with proof that the input arrived.

use futures_util::future::{try_join, try_join_all};
use serde_json::json;

use super::{
    Page, Point,
    mouse::{Button, movement},
    page::Settling,
    target::{Purpose, Target},
};
use crate::{
    cdp::protocol::{DispatchMouse, Method},
    error::{Code, Error, Result},
};

/// Each takes about a frame.
const MOST_PROBING_MOVES: usize = 30;

impl Page {
    pub async fn click(&self, selector: &str) -> Result<Target> {
        self.keep_trying(|| async {
            let target = self.locate_now(selector).await?;
            self.press(&target).await.map(|()| target)
        })
        .await
    }

    pub async fn hover(&self, selector: &str) -> Result<Target> {
        self.keep_trying(|| async {
            let target = self.locate_now(selector).await?;
            let point = self.approach(&target, Purpose::Point).await?;
            self.send_input([movement(point)]).await.map(|()| target)
        })
        .await
    }

    /// One attempt at a click. After any error but `NotDelivered` the page has had no click.
    pub(super) async fn press(&self, target: &Target) -> Result<()> {
        self.press_with(target, |point| Button::Left.clicks(point, 1)).await.map(drop)
    }

    /// Sends the events for the point at which the target is reached, and returns that point.
    pub(super) async fn press_with(
        &self,
        target: &Target,
        events: impl Fn(Point) -> Vec<DispatchMouse>,
    ) -> Result<Point> {
        let point = self.approach(target, Purpose::Press).await?;
        self.send_input(events(point)).await?;
        let delivery = self.if_responsive(target.runtime.call::<String>("takeDelivery", json!([])));
        match delivery.await.as_deref() {
            Some("missed") => Err(self.obstacle("moving", target)),
            Some("lost") => {
                let cause =
                    format!("the page received no click on {}", target.node.label(&self.refs));
                Err(Error::new(Code::NotDelivered, cause)
                    .next_step("Look at the page before you try again."))
            }
            // A page that opened a dialog or left has had its click.
            _ => Ok(point),
        }
    }

    /// Aims, begins the action, and makes sure that the pointer would reach the target's frame.
    async fn approach(&self, target: &Target, purpose: Purpose) -> Result<Point> {
        let point = self.aim(target, purpose).await?;
        let expected = target.runtime.run("expectPointer", json!([target.id]));
        try_join(self.begin_on(target), expected).await?;
        if target.runtime.is_main() {
            return Ok(point);
        }
        // The browser routes input to a frame by where it last drew it, which lags a scroll.
        for _ in 0..MOST_PROBING_MOVES {
            self.send_input([movement(point)]).await?;
            if target.runtime.call("pointerArrived", json!([])).await? {
                return Ok(point);
            }
        }
        Err(self.obstacle("unreachable", target))
    }

    pub(super) async fn begin_on(&self, target: &Target) -> Result<()> {
        self.begin(Settling::AfterInput).await?;
        let frame = (!target.runtime.is_main()).then(|| target.runtime.clone());
        self.amend(|action| action.frame = frame);
        self.hold_file_chooser(&target.runtime.world.session);
        Ok(())
    }

    /// Sends events in one go. One that opens a dialog or closes the tab is never acknowledged,
    /// and has been delivered.
    pub(super) async fn send_input<M: Method>(
        &self,
        events: impl IntoIterator<Item = M>,
    ) -> Result<()> {
        self.tab.check_unblocked()?;
        let sent: Vec<_> = events.into_iter().map(|event| self.tab.session.call(event)).collect();
        match self.tab.unless_blocked(try_join_all(sent)).await {
            Err(error) if !matches!(error.code, Code::DialogOpen | Code::TabClosed) => Err(error),
            _ => Ok(()),
        }
    }
}
