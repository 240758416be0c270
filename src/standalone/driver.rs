//! Each thing that a handler can ask, as wire commands.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};

use super::StandalonePage;
use crate::{
    base::{
        error::{Code, Result},
        tabs::TabId,
    },
    driver::{
        Arrival, Button, Chord, Control, DragKind, Dragged, Driver, Element, FieldValue, FocusLeft,
        Format, Found, Gesture, Identity, Measures, OptionKey, PageText, Point, Reached, Reading,
        Scrolling, Spot, StorageArea, Submission, Upload, WaitUntil, World,
    },
    picture::{Capture, Encoding},
    policy::secrets::Revealed,
    report::{Node, changes::Changes},
};

/// The data of any of the wire's answers. Each has a few of these.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    #[serde(flatten)]
    identity: Identity,
    content: String,
    elements: Vec<Element>,
    attributes: Map<String, Value>,
    data: Value,
    result: Value,
    found: bool,
    timed_out: bool,
    x: f64,
    y: f64,
    trusted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    #[serde(flatten)]
    identity: Identity,
    lines: Vec<Node>,
    #[serde(default)]
    outline: Vec<Node>,
    #[serde(default)]
    behind_modal: bool,
}

#[derive(Deserialize)]
struct Searched {
    frames: Vec<Found>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AtPoint {
    found: bool,
    #[serde(flatten)]
    element: Option<Element>,
}

#[async_trait]
impl Driver for StandalonePage {
    fn tab_id(&self) -> TabId {
        self.tab_id
    }

    fn url(&self) -> Option<String> {
        self.notes.lock().url.clone()
    }

    async fn navigate(&self, url: &str, until: Option<WaitUntil>) -> Result<Arrival> {
        let identity: Identity =
            self.send("browser_navigate", json!({ "url": url, "waitUntil": until })).await?;
        let is_download = self.notes.lock().stayed;
        if !is_download {
            self.report_arrival(Some(identity.url.clone()));
        }
        Ok(Arrival { identity, is_download })
    }

    async fn traverse(&self, step: isize) -> Result<bool> {
        self.act(if step < 0 { "browser_back" } else { "browser_forward" }, json!({})).await?;
        let went = !self.notes.lock().stayed;
        if went {
            self.report_arrival(None);
        }
        Ok(went)
    }

    async fn reload(&self, ignore_cache: bool) -> Result<()> {
        self.act("browser_reload", json!({ "hard": ignore_cache.then_some(true) })).await?;
        self.report_arrival(None);
        Ok(())
    }

    async fn click(&self, selector: &str) -> Result<Node> {
        self.act("browser_click", json!({ "selector": selector })).await
    }

    async fn hover(&self, selector: &str) -> Result<Node> {
        self.act("browser_hover", json!({ "selector": selector })).await
    }

    async fn focus(&self, selector: &str) -> Result<(Node, Option<FocusLeft>)> {
        let node = self.act("browser_focus", json!({ "selector": selector })).await?;
        Ok((node, self.notes.lock().focus_left.take()))
    }

    async fn press_key(&self, chord: Chord) -> Result<(Chord, Option<Node>)> {
        let chord = chord.on_platform(self.is_on_mac());
        self.act("browser_keypress", chord.on_the_wire()).await?;
        Ok((chord, None))
    }

    /// The wire scrolls along one axis at a time.
    async fn scroll(
        &self,
        selector: Option<&str>,
        offset: Option<(i64, i64)>,
    ) -> Result<Scrolling> {
        let Some((x, y)) = offset else {
            let revealed = self.act("browser_scroll", json!({ "selector": selector })).await?;
            return Ok(Scrolling { revealed: Some(revealed), at: None });
        };
        let across = (x != 0).then_some((if x < 0 { "left" } else { "right" }, x));
        let down = (y != 0 || x == 0).then_some((if y < 0 { "up" } else { "down" }, y));
        for (direction, amount) in across.into_iter().chain(down) {
            let params =
                json!({ "selector": selector, "direction": direction, "amount": amount.abs() });
            self.act("browser_scroll", params).await?;
        }
        Ok(Scrolling { revealed: None, at: self.notes.lock().scrolled.take() })
    }

    async fn mouse(&self, spot: &Spot, gesture: Gesture) -> Result<Reached> {
        let mut params = json!({});
        place(&mut params, spot, ["selector", "x", "y"]);
        let (command, button) = match gesture {
            Gesture::Move => ("browser_mouse_move", Button::Left),
            Gesture::Down(button) => ("browser_mouse_down", button),
            Gesture::Up(button) => ("browser_mouse_up", button),
            Gesture::Click { button, count } => {
                params["double"] = json!((count > 1).then_some(true));
                ("browser_mouse_click", button)
            }
        };
        params["button"] = json!(Some(button).filter(|button| *button != Button::Left));
        let answer = self.send_patiently(command, params).await?;
        Ok(reached(self, spot, &answer))
    }

    async fn drag(&self, from: &Spot, to: &Spot, kind: DragKind) -> Result<Dragged> {
        let mut params = json!({});
        place(&mut params, from, ["sourceSelector", "startX", "startY"]);
        place(&mut params, to, ["targetSelector", "endX", "endY"]);
        let command = match kind {
            DragKind::Mouse => "browser_mouse_drag",
            DragKind::Drop => "browser_drag_drop",
        };
        let answer = self.send_patiently(command, params).await?;
        // The extension names only the source, so the end is known by its selector.
        let (start, end) = (reached(self, from, &answer), reached(self, to, &answer));
        Ok(Dragged { start, end, ending: None })
    }

    async fn fill(&self, selector: &str, value: &str) -> Result<Node> {
        *self.last_filled.lock() = selector.into();
        self.act("browser_set_value", json!({ "selector": selector, "value": value })).await
    }

    async fn select(&self, selector: &str, value: &str, first: OptionKey) -> Result<Node> {
        let params = json!({ "selector": selector, "value": value, "first": first });
        self.act("browser_select", params).await
    }

    async fn type_text(
        &self,
        selector: &str,
        text: &str,
        replaces: bool,
        humanize: bool,
    ) -> Result<Node> {
        let params = json!({ "selector": selector, "text": text, "clearFirst": replaces.then_some(true), "humanize": humanize });
        self.act("browser_type", params).await
    }

    async fn enter_secret(
        &self,
        selector: &str,
        secret: &Revealed,
        replaces: bool,
        before_entry: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Node> {
        before_entry()?;
        *self.last_filled.lock() = selector.into();
        let params = json!({ "selector": selector, "text": secret.text, "origins": secret.origins, "replaces": replaces });
        self.act("pilotfish_secret", params).await
    }

    async fn await_reaction(&self) -> Result<()> {
        Ok(())
    }

    async fn confirm_filled(&self) -> Result<()> {
        Ok(())
    }

    async fn submit_filled(&self, _prefers_enter: bool) -> Result<Submission> {
        let params = json!({ "selector": *self.last_filled.lock() });
        match self.send::<IgnoredAny>("browser_submit_form", params).await {
            Ok(_) => Ok(submission(self, self.target("the form"))),
            Err(error) if error.code == Code::NotFound => {
                self.send::<IgnoredAny>("browser_keypress", json!({ "key": "Enter" })).await?;
                Ok(Submission::PressedEnter)
            }
            Err(error) => Err(error),
        }
    }

    async fn submit_form(&self, selector: Option<&str>) -> Result<Submission> {
        let form = self.act("browser_submit_form", json!({ "selector": selector })).await?;
        Ok(submission(self, form))
    }

    async fn upload(&self, selector: &str, files: &[Upload]) -> Result<Node> {
        // The wire protocol has one message for all of it.
        let on_the_wire = |file: &Upload| {
            Ok(json!({ "name": file.name, "content": file.whole()?, "mimeType": file.mime_type }))
        };
        let files = files.iter().map(on_the_wire).collect::<Result<Vec<_>>>()?;
        self.act("browser_file_upload", json!({ "selector": selector, "files": files })).await
    }

    async fn identity(&self) -> Result<Identity> {
        self.send("browser_get_url", json!({})).await
    }

    async fn snapshot(&self, selector: Option<&str>, length: usize) -> Result<(Identity, Reading)> {
        let params = json!({ "selector": selector, "length": length });
        let Snapshot { identity, lines, outline, behind_modal } =
            self.ask_ours("pilotfish_snapshot", params).await?;
        Ok((identity, Reading { nodes: lines, outline, behind_modal, rest: None }))
    }

    async fn read(&self, selector: Option<&str>, format: Format) -> Result<(Identity, PageText)> {
        let params = json!({ "selector": selector, "format": format });
        let Answer { identity, content, .. } = self.send("browser_read_page", params).await?;
        Ok((identity, PageText { content, frames: std::mem::take(&mut self.notes.lock().frames) }))
    }

    async fn search(&self, text: &str, limit: usize) -> Result<Found> {
        let searched: Searched =
            self.ask_ours("pilotfish_find", json!({ "text": text, "limit": limit })).await?;
        Ok(Found::joined(searched.frames, limit))
    }

    async fn query(
        &self,
        selector: &str,
        attributes: Option<&[String]>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        let params = json!({ "selector": selector, "attributes": attributes, "limit": limit });
        Ok(self.send::<Answer>("browser_query_selector", params).await?.elements)
    }

    async fn interactive_elements(
        &self,
        selector: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        let params = json!({ "selector": selector, "limit": limit });
        Ok(self.send::<Answer>("browser_get_interactive_elements", params).await?.elements)
    }

    async fn element_at(&self, point: Point) -> Result<Option<Element>> {
        let AtPoint { found, element } =
            self.send("browser_element_from_point", json!(point)).await?;
        Ok(element.filter(|_| found))
    }

    async fn attributes(&self, selector: &str, names: &[String]) -> Result<Map<String, Value>> {
        let params = json!({ "selector": selector, "attributes": names });
        Ok(self.send::<Answer>("browser_get_attribute", params).await?.attributes)
    }

    async fn value(&self, selector: &str) -> Result<FieldValue> {
        self.send("browser_get_value", json!({ "selector": selector })).await
    }

    async fn info(&self) -> Result<Value> {
        self.send("browser_get_page_info", json!({})).await
    }

    async fn read_storage(
        &self,
        area: StorageArea,
        keys: Option<&[String]>,
    ) -> Result<Map<String, Value>> {
        let answer: Answer =
            self.send("browser_storage_get", json!({ "type": area, "keys": keys })).await?;
        Ok(answer.data.as_object().cloned().unwrap_or_default())
    }

    async fn write_storage(&self, area: StorageArea, data: &Map<String, Value>) -> Result<()> {
        self.act("browser_storage_set", json!({ "type": area, "data": data })).await.map(drop)
    }

    async fn execute(&self, code: &str, world: Option<World>) -> Result<Value> {
        Ok(self
            .send::<Answer>("browser_execute_js", json!({ "code": code, "world": world }))
            .await?
            .result)
    }

    async fn evaluate(&self, expression: &str) -> Result<Value> {
        self.execute(expression, Some(World::Main)).await
    }

    async fn screenshot(
        &self,
        selector: Option<&str>,
        full_page: bool,
        encoding: Encoding,
    ) -> Result<(Capture, Option<Node>)> {
        let capture = self.capture(selector, full_page, encoding).await?;
        Ok((capture, selector.map(|selector| self.target(selector))))
    }

    async fn controls(&self, in_view: bool) -> Result<Vec<Control>> {
        self.ask_ours("pilotfish_controls", json!({ "inView": in_view })).await
    }

    async fn measures(&self) -> Result<Measures> {
        self.ask_ours("pilotfish_measures", json!({})).await
    }

    async fn scale(&self, encoding: Encoding) -> Result<f64> {
        match self.is_stock() {
            true => Ok(self.tab.scale.lock().unwrap_or(1.0)),
            false => Ok(self.measures().await?.scale(encoding)),
        }
    }

    async fn print(&self) -> Result<String> {
        Ok(self
            .send::<Answer>("browser_pdf", json!({}))
            .await?
            .data
            .as_str()
            .unwrap_or_default()
            .into())
    }

    async fn wait_for_element(
        &self,
        selector: &str,
        visible: bool,
        time: Duration,
    ) -> Result<Option<Node>> {
        let params =
            json!({ "selector": selector, "timeout": time.as_millis(), "visible": visible });
        Ok(self
            .send::<Answer>("browser_wait_for", params)
            .await?
            .found
            .then(|| self.target(selector)))
    }

    async fn wait_for_navigation(&self, time: Duration) -> Result<(bool, Identity)> {
        let Answer { identity, timed_out, .. } =
            wait(self, "browser_wait_for_navigation", json!({}), time).await?;
        if !timed_out {
            self.report_arrival(Some(identity.url.clone()));
        }
        Ok((!timed_out, identity))
    }

    async fn wait_for_network_idle(&self, quiet: Duration, time: Duration) -> Result<bool> {
        let params = json!({ "idleTime": quiet.as_millis() });
        Ok(!wait(self, "browser_wait_for_network_idle", params, time).await?.timed_out)
    }

    async fn sleep(&self, time: Duration) -> Duration {
        tokio::time::sleep(time).await;
        time
    }

    async fn late_changes(&self) -> Result<Changes> {
        Ok(Changes::default())
    }

    async fn mark_seen(&self) -> Result<()> {
        Ok(())
    }

    fn report_whole(&self) {
        self.report_arrival(None);
    }

    async fn report_users_work(&self) -> Result<()> {
        self.report_arrival(Some(self.identity().await?.url));
        Ok(())
    }

    async fn wind_down(&self, _: bool) {
        self.until_input_ends().await;
    }
}

/// Adds a spot to the parameters, under these names.
fn place(params: &mut Value, spot: &Spot, [selector, x, y]: [&str; 3]) {
    match spot {
        Spot::Element(named) => params[selector] = json!(named),
        Spot::Point(point) => (params[x], params[y]) = (json!(point.x), json!(point.y)),
        Spot::Pointer => {}
    }
}

fn reached(page: &StandalonePage, spot: &Spot, &Answer { x, y, trusted, .. }: &Answer) -> Reached {
    let (point, node) = match spot {
        Spot::Point(point) => (*point, None),
        Spot::Pointer => (Point { x, y }, None),
        Spot::Element(selector) => (Point { x, y }, Some(page.target(selector))),
    };
    Reached { point, node, is_trusted: trusted }
}

fn submission(page: &StandalonePage, form: Node) -> Submission {
    Submission::Requested { form, is_valid: page.notes.lock().refusals.is_empty() }
}

async fn wait(
    page: &StandalonePage,
    command: &str,
    mut params: Value,
    time: Duration,
) -> Result<Answer> {
    params["timeout"] = json!(time.as_millis());
    page.send(command, params).await
}
