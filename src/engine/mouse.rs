//! The mouse by itself: buttons, places and drags.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Page, Point, page::Settling, target::Purpose};
use crate::{
    cdp::protocol::{DispatchDrag, DispatchMouse, SetInterceptDrags},
    error::{Code, Error, Result},
    report::Node,
};

const DRAG_STEPS: u8 = 8;
/// Enough for the browser, and for most libraries, to take a press for a drag.
const FIRST_PULL: f64 = 6.0;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

pub enum Spot {
    Element(String),
    Point(Point),
}

#[derive(Clone, Copy)]
pub enum Gesture {
    Move,
    Click { button: Button, count: u8 },
    Down(Button),
    Up(Button),
}

/// Where the pointer went.
pub struct Reached {
    pub point: Point,
    pub node: Option<Node>,
}

/// What the mouse holds between commands.
#[derive(Default)]
pub struct Grip {
    /// The button that is down, and where the pointer last was with it.
    held: Option<(Button, Point)>,
    /// The data of a native drag that has begun.
    pub drag: Option<Value>,
}

pub(super) fn movement(Point { x, y }: Point) -> DispatchMouse {
    DispatchMouse { r#type: "mouseMoved", x, y, button: "none", ..DispatchMouse::default() }
}

impl Button {
    fn event(self, kind: &'static str, point: Point, click_count: u8) -> DispatchMouse {
        let (button, bit) = match self {
            Self::Left => ("left", 1),
            Self::Right => ("right", 2),
            Self::Middle => ("middle", 4),
        };
        let buttons = if kind == "mouseReleased" { 0 } else { bit };
        DispatchMouse { r#type: kind, button, buttons, click_count, ..movement(point) }
    }

    /// A move alone is held until the next frame; the press behind it flushes it.
    pub(super) fn clicks(self, point: Point, count: u8) -> Vec<DispatchMouse> {
        let click =
            |nth| ["mousePressed", "mouseReleased"].map(|kind| self.event(kind, point, nth));
        std::iter::once(movement(point)).chain((1..=count).flat_map(click)).collect()
    }
}

impl Page {
    pub async fn mouse(&self, spot: &Spot, gesture: Gesture) -> Result<Reached> {
        match gesture {
            Gesture::Click { button, count } => {
                self.press_at(spot, |point| button.clicks(point, count)).await
            }
            Gesture::Down(button) => {
                let down = |point| vec![movement(point), button.event("mousePressed", point, 1)];
                let reached = self.press_at(spot, down).await?;
                // Otherwise the system would take a native drag over, and wait for a real mouse.
                self.tab.session.tell(SetInterceptDrags { enabled: true });
                self.tab.state.send_modify(|state| {
                    state.grip = Grip { held: Some((button, reached.point)), drag: None }
                });
                Ok(reached)
            }
            Gesture::Move | Gesture::Up(_) => {
                let reached = self.reach(spot).await?;
                self.travel(reached.point).await?;
                if let Gesture::Up(button) = gesture {
                    self.release(button, reached.point).await?;
                }
                Ok(reached)
            }
        }
    }

    pub async fn drag(&self, from: &Spot, to: &Spot) -> Result<(Reached, Reached)> {
        // Nothing is picked up unless there is somewhere to put it.
        match to {
            Spot::Element(selector) => drop(self.locate(selector).await?),
            Spot::Point(point) => self.check_in_view(*point).await?,
        }
        let start = self.mouse(from, Gesture::Down(Button::Left)).await?;
        // The drag must begin before the page is scrolled to its end.
        self.step_to(Point { x: start.point.x + FIRST_PULL, y: start.point.y + FIRST_PULL })
            .await?;
        match self.mouse(to, Gesture::Up(Button::Left)).await {
            Ok(end) => Ok((start, end)),
            Err(error) => {
                self.step_to(start.point).await?;
                self.release(Button::Left, start.point).await?;
                Err(error.progress("picked up, and put back"))
            }
        }
    }

    async fn press_at(
        &self,
        spot: &Spot,
        events: impl Fn(Point) -> Vec<DispatchMouse>,
    ) -> Result<Reached> {
        let Spot::Element(selector) = spot else {
            let reached = self.reach(spot).await?;
            return self.send_input(events(reached.point)).await.map(|()| reached);
        };
        self.keep_trying(|| async {
            let target = self.locate_now(selector).await?;
            Ok(Reached { point: self.press_with(&target, &events).await?, node: Some(target.node) })
        })
        .await
    }

    /// Finds the point, and begins the action.
    async fn reach(&self, spot: &Spot) -> Result<Reached> {
        match spot {
            Spot::Point(point) => {
                self.check_in_view(*point).await?;
                self.begin(Settling::AfterInput).await?;
                Ok(Reached { point: *point, node: None })
            }
            Spot::Element(selector) => {
                self.keep_trying(|| async {
                    let target = self.locate_now(selector).await?;
                    let point = self.aim(&target, Purpose::Point).await?;
                    self.begin_on(&target).await?;
                    Ok(Reached { point, node: Some(target.node) })
                })
                .await
            }
        }
    }

    async fn check_in_view(&self, Point { x, y }: Point) -> Result<()> {
        let viewport = self.tab.measures().await?.viewport;
        if (0.0..viewport.width).contains(&x) && (0.0..viewport.height).contains(&y) {
            return Ok(());
        }
        Err(Error::new(Code::Unreachable, "the point is outside the viewport")
            .next_step("Scroll there, or give a selector."))
    }

    /// With a button down the pointer goes by steps, since pages follow a drag move by move.
    async fn travel(&self, end: Point) -> Result<()> {
        let held = self.tab.state.borrow().grip.held;
        let Some((_, start)) = held else { return self.step_to(end).await };
        for step in 1..=DRAG_STEPS {
            self.step_to(start.towards(end, f64::from(step) / f64::from(DRAG_STEPS))).await?;
        }
        // A list ignores the pointer while its items make room.
        let frame = self.action.lock().as_ref().and_then(|action| action.frame.clone());
        let frame = match frame {
            Some(frame) => frame,
            None => self.main().await?,
        };
        if self.if_responsive(frame.call("untilStill", json!([]))).await == Some(true) {
            self.step_to(end).await?;
        }
        Ok(())
    }

    async fn step_to(&self, point: Point) -> Result<()> {
        let (mut button, mut drag) = (None, None);
        self.tab.state.send_modify(|state| {
            (button, drag) = (state.grip.held.map(|(button, _)| button), state.grip.drag.clone());
            state.grip.held = button.map(|button| (button, point));
        });
        match (drag, button) {
            (Some(data), _) => self.send_drag(&["dragEnter", "dragOver"], point, &data).await,
            (None, Some(button)) => self.send_input([button.event("mouseMoved", point, 0)]).await,
            (None, None) => self.send_input([movement(point)]).await,
        }
    }

    async fn release(&self, button: Button, point: Point) -> Result<()> {
        let mut grip = Grip::default();
        self.tab.state.send_modify(|state| grip = std::mem::take(&mut state.grip));
        let released = match grip.drag {
            Some(data) => self.send_drag(&["dragEnter", "dragOver", "drop"], point, &data).await,
            None => self.send_input([button.event("mouseReleased", point, 1)]).await,
        };
        self.tab.session.tell(SetInterceptDrags { enabled: false });
        released
    }

    async fn send_drag(
        &self,
        kinds: &[&'static str],
        Point { x, y }: Point,
        data: &Value,
    ) -> Result<()> {
        for kind in kinds {
            self.send_input([DispatchDrag { r#type: kind, x, y, data: data.clone() }]).await?;
        }
        Ok(())
    }
}
