//! The mouse by itself: buttons and places.

use serde_json::json;

use super::{
    action::{begin, begin_on},
    aim::{Purpose, aim},
    capture::measures,
    input::{button_event, clicks, hold, movement, release, send_input, step_to},
    locate::{keep_trying, locate_now},
    page::{Page, Settling},
    pointer::work,
    receipts::{Strokes, Witnesses},
    runtime::Runtime,
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::{DispatchMouse, SetInterceptDrags},
    driver::{Button, Gesture, Point, Reached, Spot},
};

pub const DRAG_STEPS: u8 = 8;
pub const PUT_BACK: &str = "picked up, and put back";
const MOST_SHUFFLES: u8 = 3;

pub async fn mouse(page: &Page, spot: &Spot, gesture: Gesture) -> Result<Reached> {
    match gesture {
        Gesture::Click { button, count } => {
            Ok(press_at(page, spot, |point| clicks(button, point, count)).await?.0)
        }
        Gesture::Down(button) => {
            let (reached, _) = pick_up(page, spot, button).await?;
            page.tab.state.send_modify(|state| {
                state.held_button.iter_mut().for_each(|held| held.origin = None)
            });
            Ok(reached)
        }
        Gesture::Move => {
            let reached = reach(page, spot).await?;
            let witnesses = Witnesses::post(page, false).await?;
            travel(page, reached.point).await?;
            witnesses.confirm(page, "move of the pointer", |receipt| receipt.moved).await?;
            Ok(reached)
        }
        Gesture::Up(button) => {
            let reached = reach(page, spot).await?;
            let witnesses = Witnesses::post(page, false).await?;
            if !matches!(spot, Spot::Pointer) {
                travel(page, reached.point).await?;
            }
            release(page, button, reached.point).await?;
            witnesses.confirm(page, "release of the button", |receipt| receipt.released).await?;
            Ok(reached)
        }
    }
}

/// Presses a button, and returns the frame that got it too. Unless the command says otherwise, its
/// end puts the button back and releases it.
pub async fn pick_up(
    page: &Page,
    spot: &Spot,
    button: Button,
) -> Result<(Reached, Option<Runtime>)> {
    let down = |point| vec![movement(point), button_event(button, "mousePressed", point, 1)];
    let reached = press_at(page, spot, down).await?;
    // Otherwise the system would take a native drag over, and wait for a real mouse.
    let intercepted = page.tab.session.acknowledged(SetInterceptDrags { enabled: true });
    page.unless_left(intercepted).await.map_err(|error| error.progress(PUT_BACK))?;
    Ok(reached)
}

async fn press_at(
    page: &Page,
    spot: &Spot,
    events: impl Fn(Point) -> Vec<DispatchMouse>,
) -> Result<(Reached, Option<Runtime>)> {
    if let Spot::Element(selector) = spot {
        let (target, point) = work(page, selector, events).await?;
        let reached = Reached { point, node: Some(target.node), is_trusted: true };
        return Ok((reached, Some(target.runtime)));
    }
    let reached = reach(page, spot).await?;
    let events = events(reached.point);
    let strokes = Strokes::of(&events);
    let witnesses = Witnesses::post(page, strokes.holds).await?;
    hold(page, &events);
    send_input(page, events).await?;
    let frame = witnesses.confirm(page, strokes.name(), |receipt| strokes.are_in(receipt)).await?;
    Ok((reached, frame))
}

/// Finds the point, and begins the action.
async fn reach(page: &Page, spot: &Spot) -> Result<Reached> {
    let point = match spot {
        Spot::Element(selector) => {
            return keep_trying(page, || reach_element(page, selector)).await;
        }
        Spot::Point(point) => check_in_view(page, *point).await.map(|()| *point)?,
        Spot::Pointer => page.tab.state.borrow().pointer.ok_or_else(|| {
            Error::new(Code::BadArgument, "the pointer has not been in this tab yet")
                .next_step("Provide either a selector or x/y coordinates.")
        })?,
    };
    begin(page, Settling::AfterInput).await?;
    Ok(Reached { point, node: None, is_trusted: true })
}

async fn reach_element(page: &Page, selector: &str) -> Result<Reached> {
    let target = locate_now(page, selector).await?;
    let point = aim(page, &target, Purpose::Point).await?;
    begin_on(page, &target).await?;
    Ok(Reached { point, node: Some(target.node), is_trusted: true })
}

pub async fn is_in_view(page: &Page, Point { x, y }: Point) -> Result<bool> {
    let viewport = measures(&page.tab).await?.viewport;
    Ok((0.0..viewport.width).contains(&x) && (0.0..viewport.height).contains(&y))
}

pub async fn check_in_view(page: &Page, point: Point) -> Result<()> {
    if is_in_view(page, point).await? {
        return Ok(());
    }
    Err(Error::new(Code::Unreachable, "the point is outside the viewport")
        .next_step("Scroll there, or give a selector."))
}

/// With a button down the pointer goes by steps, since pages follow a drag move by move.
async fn travel(page: &Page, end: Point) -> Result<()> {
    let held = page.tab.state.borrow().held_button.as_ref().map(|held| held.at);
    let Some(start) = held else { return step_to(page, end).await };
    for step in 1..=DRAG_STEPS {
        step_to(page, start.towards(end, f64::from(step) / f64::from(DRAG_STEPS))).await?;
    }
    let frame = page.action.lock().as_ref().and_then(|action| action.frame.clone());
    linger(page, frame, end).await
}

/// A list ignores the pointer while its items make room, so the pointer tells it again.
pub async fn linger(page: &Page, frame: Option<Runtime>, point: Point) -> Result<()> {
    let frame = match frame {
        Some(frame) => frame,
        None => page.main().await?,
    };
    for _ in 0..MOST_SHUFFLES {
        if page.unless_left(frame.call("untilStill", json!([]))).await? != Some(true) {
            break;
        }
        step_to(page, point).await?;
    }
    Ok(())
}
