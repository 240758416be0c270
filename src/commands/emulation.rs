//! Having a page take itself to be on another device, or somewhere else.

use super::prelude::*;
use crate::{
    engine::{self, Emulation},
    policy::site_of,
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<Emulate>()]
}

/// Emulate a phone, a viewport, a place, a locale or a slow network in one tab, or grant permissions.
///
/// Each call adds to the last, and one that changes the size names what then overflows the viewport.
/// In the user's browser the page is itself again while the debugger is away, and only the user can
/// grant a permission. [Checking an app](checking.md#devices-and-places) has examples.
#[derive(Deserialize, JsonSchema)]
struct Emulate {
    #[serde(flatten)]
    emulation: Emulation,
    /// First end all emulation
    #[serde(default)]
    reset: bool,
}

impl Command for Emulate {
    const SPEC: Spec = Spec::acts("emulate", EventType::Tab, "Emulated a device");
    type Data = Emulation;

    fn add_facts(&self, facts: &mut Facts) {
        facts.risk = self.emulation.permissions.iter().flatten().next().map(|_| Risk::Permission);
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Emulation>> {
        let (page, browser) = (cx.engine().await?, cx.browser()?);
        let (mut wanted, mut notes) =
            (self.emulation.permissions.clone().unwrap_or_default(), Vec::new());
        match (self.emulation.geolocation, browser.channel()) {
            (Some(_), None) => wanted.push("geolocation".into()),
            (Some(_), Some(_)) => notes.push(
                "note: the page gets that place only if the user lets the site have their location"
                    .into(),
            ),
            (None, _) => {}
        }
        let origin = site_of(&page.tab.url()).unwrap_or_default();
        if origin.is_empty() && !wanted.is_empty() {
            return Err(Error::new(
                Code::BadArgument,
                "a permission is for an origin, and this page has none",
            )
            .next_step("Open the site first."));
        }
        browser.grant(&origin, &wanted, self.reset).await?;

        let is_resized = self.emulation.has_screen() || self.emulation.device.is_some();
        if self.emulation.device.is_some() && !origin.is_empty() {
            notes.push("note: the server sees the device from the next load on".into());
        }
        let restore_screen = browser.restore_viewport(page.tab.id);
        let now = engine::emulate(page, self.emulation, self.reset, restore_screen).await?;
        let first = match now == Emulation::default() {
            true => "emulating nothing".into(),
            false => format!("emulating {}", json!(now)),
        };
        let overflows = if is_resized { engine::overflows(page).await? } else { Vec::new() };
        let overflows = overflows
            .iter()
            .map(|it| format!("overflows by {} px: {}", it.by, it.node.label(cx.refs())));
        Outcome::new(lines([first].into_iter().chain(overflows).chain(notes)), now)
    }
}
