//! Drags: from the press, by a way that pages take for a drag, to where the thing ended.

use serde::Deserialize;
use serde_json::json;

use super::{
    aim::{Purpose, aim},
    input::{release, release_leftovers, step_to},
    locate::{keep_trying, locate_now, obstacle},
    mouse::{DRAG_STEPS, PUT_BACK, check_in_view, is_in_view, linger, pick_up},
    page::Page,
    receipts::Witnesses,
    runtime::Runtime,
    settle::settle,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::{Button, Dragged, Ending, Point, Reached, Rect, Spot},
};

/// The first moves, in pixels. They are enough for the browser and for libraries to take a press
/// for a drag, and the first is still on a small handle.
const PULLS: [f64; 3] = [4.0, 8.0, 16.0];

enum Goal {
    Point(Point),
    /// Its runtime knows the offset.
    Element(Box<Target>),
}

/// Where a goal is now, in the tab's viewport.
#[derive(Clone, Copy, Deserialize)]
struct Landing {
    point: Point,
    area: Rect,
}

/// What has become of the thing while the button is down.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Carried {
    shift: Point,
    /// Whether it follows the pointer by itself, and is not being sorted into a list.
    is_loose: bool,
}

/// Drags to a spot, or else from where it starts. `offset` is added to either.
pub async fn drag(page: &Page, from: &Spot, to: Option<&Spot>, offset: Point) -> Result<Dragged> {
    // Nothing is picked up unless there is somewhere to put it. The press may also change what a
    // selector finds.
    let goal = match to {
        Some(Spot::Element(selector)) => {
            let target = keep_trying(page, || find_target(page, selector, offset)).await?;
            Some(Goal::Element(target.into()))
        }
        Some(Spot::Point(point)) => {
            check_in_view(page, *point).await.map(|()| Some(Goal::Point(*point)))?
        }
        _ => make_room(page, from, offset).await.map(|()| None)?,
    };
    let (start, source) = pick_up(page, from, Button::Left).await?;
    let goal = goal.unwrap_or(Goal::Point(start.point + offset));

    let carried = async {
        page.tab.check_unblocked()?;
        let witnesses = Witnesses::post(page, false).await?;
        let point = carry(page, &start, source.as_ref(), &goal).await?;
        page.tab.check_unblocked().map(|()| (point, witnesses))
    };
    let (point, witnesses) = match carried.await {
        Ok(carried) => carried,
        Err(error) if error.code == Code::DialogOpen => {
            return Err(error.progress("picked up, and put back once the dialog is answered"));
        }
        Err(error) => {
            release_leftovers(page).await?;
            return Err(error.progress(PUT_BACK));
        }
    };
    let is_native =
        page.tab.state.borrow().held_button.as_ref().is_some_and(|held| held.drag.is_some());
    release(page, Button::Left, point).await?;
    witnesses.confirm(page, "release of the button", |receipt| receipt.released).await?;

    settle(page).await?;
    let receipts = witnesses.receipts(page).await?;
    let was_dropped = receipts.map(|all| all.iter().any(|(_, receipt)| receipt.dropped));
    let ending = match &source {
        Some(frame) => {
            let has_target =
                goal.frame().is_some_and(|it| it.world.document == frame.world.document);
            page.unless_left(frame.call("dragEnding", json!([has_target]))).await?.flatten()
        }
        None => None,
    };
    let node = match goal {
        Goal::Element(target) => Some(target.node),
        Goal::Point(_) => None,
    };
    let ending = match ending {
        Some(Ending::Stayed) if was_dropped == Some(true) => Some(Ending::Taken),
        Some(Ending::Stayed) if is_native && was_dropped == Some(false) => {
            let place = node.map_or("that place".into(), |node| node.label(&page.refs));
            return Err(Error::new(Code::NotDelivered, format!("{place} did not take the drop"))
                .progress(PUT_BACK)
                .next_step("Look for the place that takes it."));
        }
        ending => ending,
    };
    page.amend(|action| {
        action.is_stated |= !matches!(ending, None | Some(Ending::Stayed | Ending::Taken));
    });
    Ok(Dragged { start, end: Reached { point, node, is_trusted: true }, ending })
}

async fn find_target(page: &Page, selector: &str, offset: Point) -> Result<Target> {
    let target = locate_now(page, selector).await?;
    aim(page, &target, Purpose::Point).await?;
    target.runtime.run("planDrop", json!([target.id, offset])).await?;
    if offset != Point::default() {
        reveal_landing(page, &target).await?;
    }
    Ok(target)
}

/// Scrolls so that both ends of a drag by an offset are in view.
async fn make_room(page: &Page, from: &Spot, offset: Point) -> Result<()> {
    let Spot::Element(selector) = from else { return Ok(()) };
    let ends_in_view = || async {
        let source = locate_now(page, selector).await?;
        let end = aim(page, &source, Purpose::Point).await? + offset;
        Ok((is_in_view(page, end).await?, source))
    };
    let (false, source) = keep_trying(page, ends_in_view).await? else { return Ok(()) };
    source.runtime.run("revealElement", json!([source.id, "center"])).await?;
    match keep_trying(page, ends_in_view).await? {
        (true, _) => Ok(()),
        (false, _) => Err(out_of_view()),
    }
}

fn out_of_view() -> Error {
    Error::new(Code::Unreachable, "the offset leads outside the viewport")
        .next_step("Give a smaller one, and drag again from there.")
}

/// Takes the pointer from the press to the goal. Returns where it is to be released.
async fn carry(
    page: &Page,
    start: &Reached,
    source: Option<&Runtime>,
    goal: &Goal,
) -> Result<Point> {
    if let Some(frame) = source {
        frame.run("untilHeld", json!([])).await?;
    }
    let way = goal.landing(page).await?.point - start.point;
    let heading = if way.length() > 0.0 { way } else { Point { x: 1.0, y: 0.0 } };
    // From a point it may be a line that is drawn, which must not go past its end.
    let pulls = PULLS.iter().filter(|pull| start.node.is_some() || **pull < way.length());
    let pulls: Vec<_> = pulls.map(|pull| heading.scaled(pull / heading.length())).collect();
    let mut at = start.point;
    for pull in &pulls {
        at = start.point + *pull;
        step_to(page, at).await?;
    }

    // The drag has begun, so the page may now be scrolled to its end.
    let mut landing = match goal {
        Goal::Element(target) => keep_trying(page, || reveal_landing(page, target)).await?,
        Goal::Point(_) => goal.landing(page).await?,
    };
    let mut is_final = false;
    for left in (1..=DRAG_STEPS).rev() {
        let share = 1.0 / f64::from(left);
        // What the pointer has passed may have moved the target. Once it is there, the target makes
        // room, and must not be chased.
        if !is_final && (left == 1 || landing.area.holds(at.towards(landing.point, share))) {
            (landing, is_final) = (goal.landing(page).await?, true);
        }
        at = at.towards(landing.point, share);
        step_to(page, at).await?;
    }
    linger(page, goal.frame().or(source).cloned(), at).await?;
    match source.filter(|_| start.node.is_some()) {
        Some(frame) => adjust(page, frame, goal, (start.point, at), &pulls).await,
        None => Ok(at),
    }
}

/// Puts a thing that follows the pointer exactly where it was asked to go.
async fn adjust(
    page: &Page,
    frame: &Runtime,
    goal: &Goal,
    (start, mut end): (Point, Point),
    pulls: &[Point],
) -> Result<Point> {
    let look = async || frame.call::<Option<Carried>>("dragProgress", json!([])).await;
    let Some(Carried { shift, is_loose: true }) = look().await? else { return Ok(end) };
    let lag = end - start - shift;
    // The runtime has seen that this is no list, and no longer aims past the target's centre.
    let exact = goal.landing(page).await?.point;
    if (1e-3..PULLS[0]).contains(&(exact - end).length()) {
        end = exact;
        step_to(page, end).await?;
    }
    // Some libraries count from where they took the press for a drag, and so stay that far behind.
    let Some(pull) = pulls.iter().find(|pull| (**pull - lag).length() < 1.5) else {
        return Ok(end);
    };
    step_to(page, end + *pull).await?;
    let has_arrived = look().await?.is_some_and(|now| (end - start - now.shift).length() < 1.5);
    if has_arrived { Ok(end + *pull) } else { step_to(page, end).await.map(|()| end) }
}

impl Goal {
    fn frame(&self) -> Option<&Runtime> {
        match self {
            Self::Element(target) => Some(&target.runtime),
            Self::Point(_) => None,
        }
    }

    async fn landing(&self, page: &Page) -> Result<Landing> {
        match self {
            Self::Point(point) => Ok(Landing { point: *point, area: Rect::default() }),
            Self::Element(target) => keep_trying(page, || landing_on(page, target, "none")).await,
        }
    }
}

/// `scroll` is `none`, `needed` or `always`.
async fn landing_on(page: &Page, target: &Target, scroll: &str) -> Result<Landing> {
    let landing: Option<Landing> = target.runtime.call("dropLanding", json!([scroll])).await?;
    let Landing { point, area } = landing.ok_or_else(|| obstacle(page, "hidden", target))?;
    let spot = Rect { x: point.x, y: point.y, ..Rect::default() };
    match target.runtime.in_tab(vec![spot, area]).await?[..] {
        [spot, area] => Ok(Landing { point: spot.centre(), area }),
        _ => Err(obstacle(page, "gone", target)),
    }
}

/// A frame does not know whether it is on the screen itself.
async fn reveal_landing(page: &Page, target: &Target) -> Result<Landing> {
    for scroll in ["needed", "always"] {
        let landing = landing_on(page, target, scroll).await?;
        if is_in_view(page, landing.point).await? {
            return Ok(landing);
        }
    }
    Err(out_of_view())
}
