//! Changing what a tab emulates.

use futures_util::future::join_all;

use super::{
    action::begin,
    capture::measures,
    frames::in_frame,
    page::{Page, Settling},
    tab::{Emulation, Tab},
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::ClearDeviceMetrics,
};

/// Adds to the tab's emulation, or with `reset` replaces it. Returns all that is now emulated.
pub async fn emulate(
    page: &Page,
    wanted: Emulation,
    reset: bool,
    restore_screen: impl Future<Output = Result<()>>,
) -> Result<Emulation> {
    let is_tag = |locale: &String| {
        locale.len() <= 35 && locale.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    if !wanted.locale.iter().all(is_tag) {
        return Err(Error::new(Code::BadArgument, "locale must be a language tag such as ko-KR"));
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
