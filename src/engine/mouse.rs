//! The mouse by itself: buttons, places and drags.

use serde_json::json;

use super::{
    action::{begin, begin_on},
    aim::{Purpose, aim},
    capture::measures,
    input::{button_event, clicks, movement, release, release_leftovers, send_input, step_to},
    locate::{keep_trying, locate, locate_now},
    page::{Page, Settling},
    pointer::press_with,
    tab::HeldButton,
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::{DispatchMouse, SetInterceptDrags},
    driver::{Button, Gesture, Point, Reached, Spot},
};

const DRAG_STEPS: u8 = 8;
const MOST_SHUFFLES: u8 = 3;
/// Enough for the browser, and for most libraries, to take a press for a drag.
const FIRST_PULL: f64 = 6.0;
const PUT_BACK: &str = "picked up, and put back";

pub async fn mouse(page: &Page, spot: &Spot, gesture: Gesture) -> Result<Reached> {
    match gesture {
        Gesture::Click { button, count } => {
            press_at(page, spot, |point| clicks(button, point, count)).await
        }
        Gesture::Down(button) => {
            let reached = pick_up(page, spot, button).await?;
            page.tab.state.send_modify(|state| {
                state.held_button.iter_mut().for_each(|held| held.origin = None)
            });
            Ok(reached)
        }
        Gesture::Move | Gesture::Up(_) => {
            let reached = reach(page, spot).await?;
            travel(page, reached.point).await?;
            if let Gesture::Up(button) = gesture {
                release(page, button, reached.point).await?;
            }
            Ok(reached)
        }
    }
}

/// Presses a button. Unless the command says otherwise, its end puts the button back and releases it.
async fn pick_up(page: &Page, spot: &Spot, button: Button) -> Result<Reached> {
    let down = |point| {
        page.tab.state.send_modify(|state| {
            let document = state.frames.documents;
            state.held_button =
                Some(HeldButton { button, at: point, origin: Some(point), drag: None, document });
        });
        vec![movement(point), button_event(button, "mousePressed", point, 1)]
    };
    let reached = press_at(page, spot, down).await?;
    // Otherwise the system would take a native drag over, and wait for a real mouse.
    let intercepted = page.tab.session.acknowledged(SetInterceptDrags { enabled: true });
    page.unless_left(intercepted).await.map_err(|error| error.progress(PUT_BACK))?;
    Ok(reached)
}

pub async fn drag(page: &Page, from: &Spot, to: &Spot) -> Result<(Reached, Reached)> {
    // Nothing is picked up unless there is somewhere to put it.
    match to {
        Spot::Element(selector) => drop(locate(page, selector).await?),
        Spot::Point(point) => check_in_view(page, *point).await?,
    }
    let start = pick_up(page, from, Button::Left).await?;
    let carried = async {
        // The drag must begin before the page is scrolled to its end.
        step_to(page, Point { x: start.point.x + FIRST_PULL, y: start.point.y + FIRST_PULL })
            .await?;
        let end = reach(page, to).await?;
        travel(page, end.point).await?;
        page.tab.check_unblocked().map(|()| end)
    };
    let end = match carried.await {
        Ok(end) => end,
        Err(error) if error.code == Code::DialogOpen => {
            return Err(error.progress("picked up, and put back once the dialog is answered"));
        }
        Err(error) => {
            release_leftovers(page).await?;
            return Err(error.progress(PUT_BACK));
        }
    };
    release(page, Button::Left, end.point).await?;
    Ok((start, end))
}

async fn press_at(
    page: &Page,
    spot: &Spot,
    events: impl Fn(Point) -> Vec<DispatchMouse>,
) -> Result<Reached> {
    let Spot::Element(selector) = spot else {
        let reached = reach(page, spot).await?;
        return send_input(page, events(reached.point)).await.map(|()| reached);
    };
    keep_trying(page, || async {
        let target = locate_now(page, selector).await?;
        Ok(Reached {
            point: press_with(page, &target, &events).await?,
            node: Some(target.node),
            is_trusted: true,
        })
    })
    .await
}

/// Finds the point, and begins the action.
async fn reach(page: &Page, spot: &Spot) -> Result<Reached> {
    match spot {
        Spot::Point(point) => {
            check_in_view(page, *point).await?;
            begin(page, Settling::AfterInput).await?;
            Ok(Reached { point: *point, node: None, is_trusted: true })
        }
        Spot::Element(selector) => {
            keep_trying(page, || async {
                let target = locate_now(page, selector).await?;
                let point = aim(page, &target, Purpose::Point).await?;
                begin_on(page, &target).await?;
                Ok(Reached { point, node: Some(target.node), is_trusted: true })
            })
            .await
        }
    }
}

async fn check_in_view(page: &Page, Point { x, y }: Point) -> Result<()> {
    let viewport = measures(&page.tab).await?.viewport;
    if (0.0..viewport.width).contains(&x) && (0.0..viewport.height).contains(&y) {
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
    // A list ignores the pointer while its items make room.
    let frame = page.action.lock().as_ref().and_then(|action| action.frame.clone());
    let frame = match frame {
        Some(frame) => frame,
        None => page.main().await?,
    };
    for _ in 0..MOST_SHUFFLES {
        if page.unless_left(frame.call("untilStill", json!([]))).await? != Some(true) {
            break;
        }
        step_to(page, end).await?;
    }
    Ok(())
}
