//! Clicking and hovering on a target, with proof that the input arrived.

use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::try_join;
use serde_json::json;

use super::{
    action::{begin_on, begin_with, may_begin_in},
    aim::{Aim, Purpose, reach},
    input::{clicks, hold, movement, release_leftovers, send_input},
    locate::{keep_trying, locate_now, obstacle},
    page::Page,
    receipts::{Fault, Receipt, Strokes, not_received},
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::DispatchMouse,
    driver::{Button, Point},
};

/// Each takes about a frame.
const MOST_PROBING_MOVES: usize = 30;

pub async fn click(page: &Page, selector: &str) -> Result<Target> {
    Ok(work(page, selector, |point| clicks(Button::Left, point, 1)).await?.0)
}

pub async fn hover(page: &Page, selector: &str) -> Result<Target> {
    Ok(work(page, selector, |point| vec![movement(point)]).await?.0)
}

/// Waits for an element, and sends it the events for the point at which it is reached.
pub async fn work(
    page: &Page,
    selector: &str,
    events: impl Fn(Point) -> Vec<DispatchMouse>,
) -> Result<(Target, Point)> {
    let has_dodged = AtomicBool::new(false);
    let worked = keep_trying(page, || async {
        let target = locate_now(page, selector).await?;
        let Some(point) = attempt(page, &target, &events).await? else {
            has_dodged.store(true, Ordering::Relaxed);
            return Err(obstacle(page, "moving", &target));
        };
        Ok((target, point))
    });
    // One that shrinks under the pointer is seen as hidden or as moving, by turns.
    worked.await.map_err(|error| match error.code {
        Code::Moving | Code::Hidden | Code::Unreachable if has_dodged.load(Ordering::Relaxed) => {
            let cause =
                "the element gets out of the way when the pointer comes, so it got no input";
            Error::new(Code::NotDelivered, cause).next_step("Try the keyboard.")
        }
        _ => error,
    })
}

/// One attempt at a click. After any error but `NotDelivered` the page has had no click.
pub async fn press(page: &Page, target: &Target) -> Result<()> {
    press_with(page, target, |point| clicks(Button::Left, point, 1)).await.map(drop)
}

/// Sends the events for the point at which the target is reached, and returns that point.
pub async fn press_with(
    page: &Page,
    target: &Target,
    events: impl Fn(Point) -> Vec<DispatchMouse>,
) -> Result<Point> {
    attempt(page, target, events).await?.ok_or_else(|| obstacle(page, "moving", target))
}

/// Returns `None` if the target was no longer there when the pointer came. The page has then had no
/// click.
async fn attempt(
    page: &Page,
    target: &Target,
    events: impl Fn(Point) -> Vec<DispatchMouse>,
) -> Result<Option<Point>> {
    let strokes = Strokes::of(&events(Point::default()));
    let point = approach(page, target, strokes).await?;
    let events = events(point);
    hold(page, &events);
    send_input(page, events).await?;
    // While the button is down the watch goes on, to keep a missed press's click from the page too.
    let ask = if strokes.holds { "peekDelivery" } else { "takeDelivery" };
    let receipt = page.unless_left(target.runtime.call::<Receipt>(ask, json!([])));
    // A page that opened a dialog or left has had its input.
    let Some(receipt) = receipt.await? else { return Ok(Some(point)) };
    let label = || target.node.label(&page.refs);
    match receipt.fault {
        Some(Fault::Missed) if strokes.holds => release_leftovers(page).await.map(|()| None),
        Some(Fault::Missed) => Ok(None),
        Some(Fault::Slipped) if strokes.clicks => {
            let cause = format!("{} moved from under the pointer before the release", label());
            Err(Error::new(Code::NotDelivered, cause)
                .progress("pressed, but not clicked")
                .next_step("Click it again, unless the press alone has done what you meant."))
        }
        _ if strokes.are_in(&receipt) => Ok(Some(point)),
        _ => Err(not_received(page, &format!("{} on {}", strokes.name(), label()))),
    }
}

/// Aims, begins the action, and makes sure that the pointer would reach the target's frame.
async fn approach(page: &Page, target: &Target, strokes: Strokes) -> Result<Point> {
    let purpose = if strokes.presses { Purpose::Press } else { Purpose::Point };
    let begins = may_begin_in(page, &target.runtime);
    // A watch stops stray clicks until the action ends, so it starts only within one.
    let watches = (begins || (page.has_acted() && target.runtime.is_main()))
        .then(|| json!({ "willHold": strokes.holds }));
    let preparation = json!([purpose, { "begins": begins, "watches": watches }]);
    let aimed = target.call::<Aim>("aimAndPrepare", preparation);
    let aim = begin_with(page, aimed, |aim| aim.begun.take()).await?;
    let is_watching = aim.is_watching;
    let point = reach(page, target, purpose, aim).await?;
    let watched = async {
        match is_watching {
            true => Ok(()),
            false => target.runtime.run("watchInput", json!([target.id, strokes.holds])).await,
        }
    };
    try_join(begin_on(page, target), watched).await?;
    if target.runtime.is_main() {
        return Ok(point);
    }
    // The browser routes input to a frame by where it last drew it, which lags a scroll.
    for _ in 0..MOST_PROBING_MOVES {
        send_input(page, [movement(point)]).await?;
        if target.runtime.call::<Receipt>("peekDelivery", json!([])).await?.moved {
            return Ok(point);
        }
    }
    Err(obstacle(page, "unreachable", target))
}
