//! The mouse at points and elements, and drags. A point is in the pixels of a viewport screenshot.

use super::prelude::*;
use crate::{
    driver::{Button, DragKind, Dragged, Ending, Gesture, Point, Reached, Spot},
    engine,
};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<MouseClick>(),
        entry::<MouseMove>(),
        entry::<MouseDown>(),
        entry::<MouseUp>(),
        entry::<MouseDrag>(),
        entry::<DragDrop>(),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
struct Place {
    /// In place of x and y
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// In the pixels of a screenshot of the viewport
    x: Option<f64>,
    y: Option<f64>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Mouse {
    success: bool,
    x: f64,
    y: f64,
    trusted: bool,
}

impl Place {
    fn spot(&self, scale: f64) -> Option<Spot> {
        let point = || Some(Spot::Point(Point { x: self.x?, y: self.y? }.scaled(1.0 / scale)));
        self.selector.clone().map(Spot::Element).or_else(point)
    }
}

/// Words for where the pointer went, and the command's data.
fn arrival(cx: &Context, reached: Reached, scale: f64) -> (String, Mouse) {
    let Point { x, y } = reached.point.scaled(scale);
    let [x, y] = [x, y].map(|side| (side * 100.0).round() / 100.0);
    let place = reached.node.map_or(format!("{x:.0},{y:.0}"), |node| node.label(cx.refs()));
    (place, Mouse { success: true, x, y, trusted: reached.is_trusted })
}

async fn perform(
    cx: &Context,
    place: Place,
    gesture: Gesture,
    done: &str,
) -> Result<Outcome<Mouse>> {
    let scale = cx.mouse_scale().await?;
    let is_in_place =
        matches!(gesture, Gesture::Down(_) | Gesture::Up(_)) && place.x.or(place.y).is_none();
    let spot = place.spot(scale).or(is_in_place.then_some(Spot::Pointer)).ok_or_else(|| {
        Error::new(Code::BadArgument, "Provide either a selector or x/y coordinates")
    })?;
    let performed = cx.page().await?.mouse(&spot, gesture).await;
    let reached = performed.map_err(Error::not("done"))?;
    let (place, data) = arrival(cx, reached, scale);
    Outcome::new(format!("{done} {place}"), data)
}

/// Click at a point of the screenshot, or on an element: with any button, or twice.
#[derive(Deserialize, JsonSchema)]
struct MouseClick {
    #[serde(flatten)]
    place: Place,
    button: Option<Button>,
    #[serde(default)]
    double: bool,
}

impl Command for MouseClick {
    const SPEC: Spec =
        Spec::acts("mouse_click", EventType::Click, "Clicked the mouse").waits_for_target();
    type Data = Mouse;

    async fn run(self, cx: &Context) -> Result<Outcome<Mouse>> {
        let button = self.button.unwrap_or_default();
        let done = match button {
            _ if self.double => "double-clicked",
            Button::Left => "clicked",
            Button::Right => "right-clicked",
            Button::Middle => "middle-clicked",
        };
        perform(cx, self.place, Gesture::Click { button, count: 1 + u8::from(self.double) }, done)
            .await
    }
}

/// Move the pointer to a point. With a button down, that drags.
#[derive(Deserialize, JsonSchema)]
struct MouseMove {
    x: f64,
    y: f64,
}

impl Command for MouseMove {
    const SPEC: Spec = Spec::acts("mouse_move", EventType::Move, "Moved the mouse");
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let place = Place { selector: None, x: Some(self.x), y: Some(self.y) };
        Outcome::done(perform(cx, place, Gesture::Move, "moved the pointer to").await?.text)
    }
}

/// Press a mouse button, and hold it. Without a place, where the pointer is.
#[derive(Deserialize, JsonSchema)]
struct MouseDown {
    #[serde(flatten)]
    place: Place,
    button: Option<Button>,
}

impl Command for MouseDown {
    const SPEC: Spec =
        Spec::acts("mouse_down", EventType::Click, "Pressed the mouse").waits_for_target();
    type Data = Mouse;

    async fn run(self, cx: &Context) -> Result<Outcome<Mouse>> {
        perform(
            cx,
            self.place,
            Gesture::Down(self.button.unwrap_or_default()),
            "pressed the button on",
        )
        .await
    }
}

/// Release a mouse button. Without a place, where the pointer is.
#[derive(Deserialize, JsonSchema)]
struct MouseUp {
    #[serde(flatten)]
    place: Place,
    button: Option<Button>,
}

impl Command for MouseUp {
    const SPEC: Spec =
        Spec::acts("mouse_up", EventType::Click, "Released the mouse").waits_for_target();
    type Data = Mouse;

    async fn run(self, cx: &Context) -> Result<Outcome<Mouse>> {
        perform(
            cx,
            self.place,
            Gesture::Up(self.button.unwrap_or_default()),
            "released the button on",
        )
        .await
    }
}

async fn drag(cx: &Context, from: Place, to: Place) -> Result<Outcome<Mouse>> {
    let scale = cx.mouse_scale().await?;
    let (Some(start), Some(end)) = (from.spot(scale), to.spot(scale)) else {
        let cause = "Drag requires sourceSelector or startX and startY, and targetSelector or endX and endY";
        return Err(Error::new(Code::BadArgument, cause));
    };
    let dragged = cx.page().await?.drag(&start, &end, DragKind::Mouse).await;
    tell_drag(cx, dragged, scale, None)
}

fn tell_drag(
    cx: &Context,
    dragged: Result<Dragged>,
    scale: f64,
    offset: Option<Point>,
) -> Result<Outcome<Mouse>> {
    let Dragged { start, end, ending } = dragged.map_err(Error::not("dragged"))?;
    // At a point there may be only a surface to draw on.
    let ending = ending.filter(|ending| start.node.is_some() || !matches!(ending, Ending::Stayed));
    let has_target = end.node.is_some();
    let ((source, _), (target, data)) = (arrival(cx, start, scale), arrival(cx, end, scale));
    let way = match offset {
        None => format!("to {target}"),
        Some(Point { x, y }) if has_target => format!("to {x},{y} from the centre of {target}"),
        Some(Point { x, y }) => format!("by {x},{y}"),
    };
    let ending = ending.map(|ending| format!("; {}", ending_words(cx, ending)));
    Outcome::new(format!("dragged {source} {way}{}", ending.unwrap_or_default()), data)
}

fn ending_words(cx: &Context, ending: Ending) -> String {
    match ending {
        Ending::Placed { position, count, after, list } => {
            let list = list.map(|list| format!(" in {}", list.label(cx.refs())));
            let after = after.map(|text| format!(", after {}", quote(&text)));
            let [list, after] = [list, after].map(Option::unwrap_or_default);
            format!("it is now {position} of {count}{list}{after}")
        }
        Ending::Resized { node, size: [width, height], was: [old_width, old_height] } => {
            let node = node.label(cx.refs());
            format!("{node} is now {width}x{height}, and was {old_width}x{old_height}")
        }
        Ending::Moved { by: [x, y], is_on_target } => match is_on_target {
            Some(true) => format!("it moved by {x},{y}, and is on the target"),
            Some(false) => format!("it moved by {x},{y}, and is not on the target"),
            None => format!("it moved by {x},{y}"),
        },
        Ending::Gone => "it is no longer shown".into(),
        Ending::Stayed => "it stayed where it was".into(),
        Ending::Taken => "the page took the drop".into(),
    }
}

/// Drag with the left button, from an element or point to another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MouseDrag {
    #[schemars(length(min = 1))]
    source_selector: Option<String>,
    start_x: Option<f64>,
    start_y: Option<f64>,
    #[schemars(length(min = 1))]
    target_selector: Option<String>,
    end_x: Option<f64>,
    end_y: Option<f64>,
}

impl Command for MouseDrag {
    const SPEC: Spec =
        Spec::acts("mouse_drag", EventType::Click, "Dragged the mouse").waits_for_target();
    type Data = Mouse;

    async fn run(self, cx: &Context) -> Result<Outcome<Mouse>> {
        let from = Place { selector: self.source_selector, x: self.start_x, y: self.start_y };
        drag(cx, from, Place { selector: self.target_selector, x: self.end_x, y: self.end_y }).await
    }
}

/// Drag an element onto another, or by an offset.
///
/// It works whether the page uses native drags or follows the pointer.
/// The pointer goes to the target's centre. In a list, the element takes the target's place. The
/// reply says where it ended: its new position in a list, how far it moved, or the new size of
/// what it is the handle of. A native drag that nothing accepts is an error.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DragDrop {
    #[schemars(length(min = 1))]
    source_selector: String,
    #[schemars(length(min = 1))]
    target_selector: Option<String>,
    /// In pixels: from the target's centre, or else how far
    #[schemars(range(min = -100_000, max = 100_000))]
    offset_x: Option<f64>,
    #[schemars(range(min = -100_000, max = 100_000))]
    offset_y: Option<f64>,
}

impl Command for DragDrop {
    const SPEC: Spec =
        Spec::acts("drag_drop", EventType::Click, "Dragged").waits_for_target().listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let offset = Point { x: self.offset_x.unwrap_or(0.0), y: self.offset_y.unwrap_or(0.0) };
        let offset = Some(offset).filter(|offset| *offset != Point::default());
        let from = Spot::Element(self.source_selector);
        let dragged = match (self.target_selector.map(Spot::Element), offset) {
            (to, Some(offset)) => {
                engine::drag(cx.engine().await?, &from, to.as_ref(), offset).await
            }
            (Some(to), None) => cx.page().await?.drag(&from, &to, DragKind::Drop).await,
            (None, None) => {
                let cause = "targetSelector is required, or an offsetX or offsetY other than 0";
                return Err(Error::new(Code::BadArgument, cause));
            }
        };
        Outcome::done(tell_drag(cx, dragged, 1.0, offset)?.text)
    }
}
