//! Clicking and hovering on a target, with proof that the input arrived.

use futures_util::future::try_join;
use serde_json::json;

use super::{
    action::begin_on,
    aim::{Purpose, aim},
    input::{clicks, movement, send_input},
    locate::{keep_trying, locate_now, obstacle},
    page::Page,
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
    keep_trying(page, || async {
        let target = locate_now(page, selector).await?;
        press(page, &target).await.map(|()| target)
    })
    .await
}

pub async fn hover(page: &Page, selector: &str) -> Result<Target> {
    keep_trying(page, || async {
        let target = locate_now(page, selector).await?;
        let point = approach(page, &target, Purpose::Point).await?;
        send_input(page, [movement(point)]).await.map(|()| target)
    })
    .await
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
    let point = approach(page, target, Purpose::Press).await?;
    send_input(page, events(point)).await?;
    let delivery = page.unless_left(target.runtime.call::<String>("takeDelivery", json!([])));
    match delivery.await?.as_deref() {
        Some("missed") => Err(obstacle(page, "moving", target)),
        Some("lost") => {
            let cause = format!("the page received no click on {}", target.node.label(&page.refs));
            Err(Error::new(Code::NotDelivered, cause)
                .next_step("Look at the page before you try again."))
        }
        // A page that opened a dialog or left has had its click.
        _ => Ok(point),
    }
}

/// Aims, begins the action, and makes sure that the pointer would reach the target's frame.
async fn approach(page: &Page, target: &Target, purpose: Purpose) -> Result<Point> {
    let point = aim(page, target, purpose).await?;
    let expected = target.runtime.run("expectPointer", json!([target.id]));
    try_join(begin_on(page, target), expected).await?;
    if target.runtime.is_main() {
        return Ok(point);
    }
    // The browser routes input to a frame by where it last drew it, which lags a scroll.
    for _ in 0..MOST_PROBING_MOVES {
        send_input(page, [movement(point)]).await?;
        if target.runtime.call("pointerArrived", json!([])).await? {
            return Ok(point);
        }
    }
    Err(obstacle(page, "unreachable", target))
}
