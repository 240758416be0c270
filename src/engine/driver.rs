//! The engine as handlers see it.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::{
    action,
    capture::{self, Area},
    dragging, elements, fields, forms, health, keyboard, locate, mouse, navigation,
    page::{Page, Settling},
    pointer,
    reading::{self, Extent},
    report, script, scroll, search, tables, waits,
};
use crate::{
    base::{error::Result, tabs::TabId},
    driver::{
        Arrival, Chord, Control, DragKind, Dragged, Driver, Element, FieldValue, FocusLeft, Format,
        Found, Gesture, Identity, Measures, OptionKey, PageText, Point, Reached, Reading,
        Scrolling, Spot, StorageArea, Submission, Upload, WaitUntil, World,
    },
    picture::{Capture, Encoding},
    policy::secrets::Revealed,
    report::{
        Node,
        changes::Changes,
        text::{length, page_line},
    },
};

const TIME_TO_STOP: Duration = Duration::from_secs(3);

#[async_trait]
impl Driver for Page {
    fn tab_id(&self) -> TabId {
        self.tab.id
    }

    fn url(&self) -> Option<String> {
        Some(self.tab.url())
    }

    async fn navigate(&self, url: &str, until: Option<WaitUntil>) -> Result<Arrival> {
        let is_download =
            navigation::navigate(self, url, until == Some(WaitUntil::DomContentLoaded)).await?;
        Ok(Arrival { identity: reading::identity(self).await?, is_download })
    }

    async fn traverse(&self, step: isize) -> Result<bool> {
        navigation::traverse(self, step).await
    }

    async fn reload(&self, ignore_cache: bool) -> Result<()> {
        navigation::reload(self, ignore_cache).await
    }

    async fn click(&self, selector: &str) -> Result<Node> {
        Ok(pointer::click(self, selector).await?.node)
    }

    async fn hover(&self, selector: &str) -> Result<Node> {
        Ok(pointer::hover(self, selector).await?.node)
    }

    async fn focus(&self, selector: &str) -> Result<(Node, Option<FocusLeft>)> {
        forms::move_focus(self, selector).await
    }

    async fn press_key(&self, chord: Chord) -> Result<(Chord, Option<Node>)> {
        let is_mac = chord.follows_platform() && keyboard::is_on_mac(self).await?;
        let chord = chord.on_platform(is_mac);
        keyboard::press_key(self, &chord).await.map(|focus| (chord, focus))
    }

    async fn scroll(
        &self,
        selector: Option<&str>,
        offset: Option<(i64, i64)>,
    ) -> Result<Scrolling> {
        let target = match selector {
            Some(selector) => Some(locate::locate(self, selector).await?),
            None => None,
        };
        let (at, revealed) = match (offset, target) {
            (None, Some(target)) => (scroll::scroll_to(self, &target).await?, Some(target.node)),
            (offset, inside) => {
                let (x, y) = offset.unwrap_or_default();
                (scroll::scroll_by(self, inside, x, y).await?, None)
            }
        };
        Ok(Scrolling { revealed, at: Some(at) })
    }

    async fn mouse(&self, spot: &Spot, gesture: Gesture) -> Result<Reached> {
        mouse::mouse(self, spot, gesture).await
    }

    async fn drag(&self, from: &Spot, to: &Spot, _: DragKind) -> Result<Dragged> {
        dragging::drag(self, from, Some(to), Point::default()).await
    }

    async fn fill(&self, selector: &str, value: &str) -> Result<Node> {
        fields::fill(self, selector, value).await
    }

    async fn select(&self, selector: &str, value: &str, first: OptionKey) -> Result<Node> {
        fields::select(self, selector, value, first).await
    }

    async fn type_text(
        &self,
        selector: &str,
        text: &str,
        replaces: bool,
        humanize: bool,
    ) -> Result<Node> {
        fields::type_text(self, selector, text, replaces, humanize).await
    }

    async fn enter_secret(
        &self,
        selector: &str,
        secret: &Revealed,
        replaces: bool,
        before_entry: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Node> {
        let field = fields::reach_secret_field(self, selector, &secret.origins).await?;
        before_entry()?;
        fields::enter_secret(self, field, &secret.text, replaces).await
    }

    async fn await_reaction(&self) -> Result<()> {
        fields::await_reaction(self).await
    }

    async fn confirm_filled(&self) -> Result<()> {
        fields::confirm_filled(self).await
    }

    async fn submit_filled(&self, prefers_enter: bool) -> Result<Submission> {
        let button = fields::submit(self, prefers_enter).await?;
        Ok(button.map_or(Submission::PressedEnter, |button| Submission::Clicked(button.node)))
    }

    async fn submit_form(&self, selector: Option<&str>) -> Result<Submission> {
        let (form, refusals) = forms::submit_form(self, selector).await?;
        Ok(Submission::Requested { form, is_valid: refusals.is_empty() })
    }

    async fn upload(&self, selector: &str, files: &[Upload]) -> Result<Node> {
        forms::upload(self, selector, files).await
    }

    async fn identity(&self) -> Result<Identity> {
        reading::identity(self).await
    }

    async fn snapshot(&self, selector: Option<&str>, budget: usize) -> Result<(Identity, Reading)> {
        let (identity, scope) =
            (reading::identity(self).await?, locate::scope_of(self, selector).await?);
        let room =
            budget.saturating_sub(length(&page_line(&identity.title, &identity.url, budget)) + 1);
        Ok((identity, reading::begin_reading(&self.tab, scope, room, Extent::Whole).await?))
    }

    async fn read(&self, selector: Option<&str>, format: Format) -> Result<(Identity, PageText)> {
        let scope = locate::scope_of(self, selector).await?;
        Ok((reading::identity(self).await?, reading::read(self, scope, format).await?))
    }

    async fn search(&self, text: &str, limit: usize) -> Result<Found> {
        search::search(self, text, limit).await
    }

    async fn query(
        &self,
        selector: &str,
        attributes: Option<&[String]>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        elements::query(self, selector, attributes, limit).await
    }

    async fn interactive_elements(
        &self,
        selector: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        elements::interactive_elements(self, locate::scope_of(self, selector).await?, limit).await
    }

    async fn element_at(&self, point: Point) -> Result<Option<Element>> {
        elements::element_at(self, point).await
    }

    async fn attributes(&self, selector: &str, names: &[String]) -> Result<Map<String, Value>> {
        locate::locate_any(self, selector).await?.call("attributesOf", json!([names])).await
    }

    async fn value(&self, selector: &str) -> Result<FieldValue> {
        locate::locate_any(self, selector).await?.call("valueOfField", json!([])).await
    }

    async fn info(&self) -> Result<Value> {
        self.main().await?.call("pageInfo", json!([])).await
    }

    async fn read_storage(
        &self,
        area: StorageArea,
        keys: Option<&[String]>,
    ) -> Result<Map<String, Value>> {
        self.main().await?.call("readStorage", json!([area, keys])).await
    }

    async fn write_storage(&self, area: StorageArea, data: &Map<String, Value>) -> Result<()> {
        action::begin(self, Settling::Started).await?;
        self.main().await?.run("writeStorage", json!([area, data])).await
    }

    async fn execute(&self, code: &str, world: Option<World>) -> Result<Value> {
        script::execute(self, code, world.unwrap_or_default()).await
    }

    async fn evaluate(&self, expression: &str) -> Result<Value> {
        script::evaluate(self, expression, World::Main).await
    }

    async fn screenshot(
        &self,
        selector: Option<&str>,
        full_page: bool,
        encoding: Encoding,
    ) -> Result<(Capture, Option<Node>)> {
        let target = locate::scope_of(self, selector).await?;
        let area = match target.clone() {
            Some(target) => Area::Element(target.into()),
            None if full_page => Area::FullPage,
            None => Area::Viewport,
        };
        Ok((capture::capture(&self.tab, area, encoding).await?, target.map(|target| target.node)))
    }

    async fn controls(&self, in_view: bool) -> Result<Vec<Control>> {
        capture::controls(&self.tab, in_view).await
    }

    async fn measures(&self) -> Result<Measures> {
        capture::measures(&self.tab).await
    }

    async fn scale(&self, encoding: Encoding) -> Result<f64> {
        Ok(self.measures().await?.scale(encoding))
    }

    async fn print(&self) -> Result<String> {
        capture::print(&self.tab).await
    }

    async fn wait_for_element(
        &self,
        selector: &str,
        visible: bool,
        time: Duration,
    ) -> Result<Option<Node>> {
        waits::wait_for_element(self, selector, visible, time).await
    }

    async fn wait_for_navigation(&self, time: Duration) -> Result<(bool, Identity)> {
        Ok((waits::wait_for_navigation(self, time).await?, reading::identity(self).await?))
    }

    async fn wait_for_network_idle(&self, quiet: Duration, time: Duration) -> Result<bool> {
        Ok(waits::wait_for_network_idle(self, quiet, time).await)
    }

    async fn sleep(&self, time: Duration) -> Duration {
        waits::sleep(self, time).await
    }

    async fn late_changes(&self) -> Result<Changes> {
        action::late_changes(self).await
    }

    async fn mark_seen(&self) -> Result<()> {
        report::mark_seen(self).await
    }

    fn report_whole(&self) {
        self.report_view();
    }

    async fn report_users_work(&self) -> Result<()> {
        self.start_watching(Settling::Started, Changes::default());
        Ok(())
    }

    async fn wind_down(&self, has_turn: bool) {
        if has_turn {
            health::unstick(&self.tab).await;
            // The reading also ends by its own clock, and puts the scroll position back then.
            if let Ok(Err(error)) = timeout(TIME_TO_STOP, tables::stop_reading(self)).await {
                tracing::debug!(%error.code, "a table's reading was not stopped");
            }
        }
        action::finish(self, true).await;
    }
}
