//! Changing what a tab emulates.

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;

use super::{
    action::begin,
    capture::measures,
    frames::in_frame,
    page::{Page, Settling},
    settle::settle,
    tab::{Device, Emulation, Tab},
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::ClearDeviceMetrics,
    report::Node,
};

/// Adds to the tab's emulation, or with `reset` replaces it. Returns all that is now emulated.
pub async fn emulate(
    page: &Page,
    mut wanted: Emulation,
    reset: bool,
    restore_screen: impl Future<Output = Result<()>>,
) -> Result<Emulation> {
    let is_tag = |locale: &String| {
        locale.len() <= 35 && locale.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    if !wanted.locale.iter().all(is_tag) {
        return Err(Error::new(Code::BadArgument, "locale must be a language tag such as ko-KR"));
    }
    if let Some(name) = &wanted.device {
        let device = Device::named(name).ok_or_else(|| {
            Error::new(Code::BadArgument, format!("there is no device {name:.40?}"))
                .next_step(format!("Give width and height, or one of: {}.", Device::names()))
        })?;
        wanted.width.get_or_insert(device.width);
        wanted.height.get_or_insert(device.height);
        wanted.scale.get_or_insert(device.scale);
    }
    let tab = &page.tab;
    let _screen = tab.hold_screen().await;
    begin(page, Settling::Started).await?;
    let earlier = tab.state.borrow().emulation.clone();
    let mut now = if reset { wanted } else { wanted.over(earlier.clone()) };
    let applied = async {
        if reset && earlier.has_screen() {
            tab.session.acknowledged(ClearDeviceMetrics {}).await?;
            restore_screen.await?;
        }
        if now.has_screen() {
            // An override replaces the last whole, so a side that is not named is kept as it is.
            let viewport = measures(tab).await?.viewport;
            now.width.get_or_insert(viewport.width as u32);
            now.height.get_or_insert(viewport.height as u32);
        }
        switch(tab, &earlier, &now).await
    };
    if let Err(error) = applied.await {
        let progress = match switch(tab, &now, &earlier).await {
            Ok(()) if !reset => "not emulated",
            _ => "some of it may hold",
        };
        return Err(error.progress(progress));
    }
    page.amend(|action| action.is_stated = true);
    Ok(now)
}

/// An element that reaches past the side of the viewport.
#[derive(Deserialize)]
pub struct Overflow {
    pub node: Node,
    pub by: u32,
}

/// Once the page has taken in its new size.
pub async fn overflows(page: &Page) -> Result<Vec<Overflow>> {
    settle(page).await?;
    let found = async { page.main().await?.call("overflowingElements", json!([])).await };
    Ok(page.unless_left(found).await?.unwrap_or_default())
}

async fn switch(tab: &Tab, from: &Emulation, to: &Emulation) -> Result<()> {
    let mut sessions = Vec::new();
    tab.state
        .send_modify(|state| (sessions, state.emulation) = (state.frames.sessions(), to.clone()));
    let applied = sessions.iter().map(async |session| {
        if *session == tab.session {
            return tab.unless_blocked(to.apply(from, session, true)).await;
        }
        in_frame(tab, to.apply(from, session, false)).await;
        Ok(())
    });
    join_all(applied).await.into_iter().collect()
}
