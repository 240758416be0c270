//! Tells which of the sessions on a Chromium each tab and download belongs to. What belongs to
//! none is let go untouched.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Once},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use super::targets::Targets;
use crate::{
    base::error::{Code, Error, Result},
    cdp::{self, CdpSession, protocol::*},
};

/// A hung page never says whether a frame is its own.
const TIME_TO_FIND_FRAME: Duration = Duration::from_secs(5);

type SessionTargets = watch::Sender<Targets>;

pub struct Router {
    browser: CdpSession,
    state: Mutex<State>,
    attaching: Once,
}

#[derive(Default)]
struct State {
    owners: Vec<SessionTargets>,
    last_order: u64,
    /// Our requests for a tab that have no answer yet.
    orders: BTreeSet<u64>,
    /// A tab appears before the answer that names it, so each waits here for the orders up to this.
    unclaimed: Vec<(u64, AttachedToTarget)>,
    /// The downloads whose session is being sought, each waiting for its end.
    stray_downloads: HashMap<String, oneshot::Sender<DownloadProgress>>,
}

/// A tab that we opened, with its page held. Dropping it closes it.
pub struct NewTab {
    browser: CdpSession,
    pub target_id: String,
    pub session_id: String,
}

impl Router {
    pub fn listening_to(browser: &CdpSession) -> Arc<Self> {
        let (state, attaching) = (Mutex::default(), Once::new());
        let router = Arc::new(Self { browser: browser.clone(), state, attaching });
        let listener = Arc::clone(&router);
        browser.listen(move |event| listener.route(event));
        router
    }

    pub fn add(&self, owner: &SessionTargets) {
        self.state.lock().owners.push(owner.clone());
        self.attaching.call_once(|| self.browser.send_unchecked(SetAutoAttach::paused(&["page"])));
    }

    pub fn remove(&self, owner: &SessionTargets) {
        self.state.lock().owners.retain(|other| !other.same_channel(owner));
    }

    /// It goes on if the caller stops waiting, so that no tab is left held or without an owner.
    pub async fn create(self: &Arc<Self>, request: CreateTarget) -> Result<NewTab> {
        let order = {
            let mut state = self.state.lock();
            state.last_order += 1;
            let order = state.last_order;
            state.orders.insert(order);
            order
        };
        let (router, created) = (Arc::clone(self), self.browser.call(request));
        let claimed = tokio::spawn(async move { router.claim(order, created.await) });
        claimed.await.unwrap_or_else(|_| Err(cdp::browser_gone()))
    }

    fn claim(&self, order: u64, created: Result<Created>) -> Result<NewTab> {
        let mut state = self.state.lock();
        let claimed = created.and_then(|Created { target_id }| {
            let mut tab =
                NewTab { browser: self.browser.clone(), target_id, session_id: "".into() };
            let is_it =
                |(_, it): &mut (_, AttachedToTarget)| it.target_info.target_id == tab.target_id;
            let found = state.unclaimed.extract_if(.., is_it).next();
            let lost =
                || Error::new(Code::BrowserError, "the browser gave no way into its new tab");
            tab.session_id = found.ok_or_else(lost)?.1.session_id;
            Ok(tab)
        });
        state.orders.remove(&order);
        let oldest = state.orders.first().copied().unwrap_or(u64::MAX);
        let others: Vec<_> = state.unclaimed.extract_if(.., |(last, _)| *last < oldest).collect();
        others.into_iter().for_each(|(_, attached)| self.hand_over(&state, attached));
        claimed
    }

    fn route(self: &Arc<Self>, event: Event) {
        let mut state = self.state.lock();
        match event {
            Event::AttachedToTarget(attached) => match state.orders.last().copied() {
                Some(last) if attached.target_info.opener_id.is_none() => {
                    state.unclaimed.push((last, attached));
                }
                _ => self.hand_over(&state, attached),
            },
            Event::DetachedFromTarget(DetachedFromTarget { session_id }) => {
                state.unclaimed.retain(|(_, attached)| attached.session_id != session_id);
                state.tell_all(|targets| targets.note_detached(&session_id));
            }
            Event::DownloadWillBegin(download) => {
                match state.find(|targets| targets.has_frame(&download.frame_id)) {
                    Some(owner) => owner.send_modify(|targets| targets.begin_download(download)),
                    None => {
                        let (end, ended) = oneshot::channel();
                        state.stray_downloads.insert(download.guid.clone(), end);
                        tokio::spawn(Arc::clone(self).follow_stray(download, ended));
                    }
                }
            }
            Event::DownloadProgress(download) if download.state != "inProgress" => {
                match state.stray_downloads.remove(&download.guid) {
                    Some(end) => drop(end.send(download)),
                    None => state.tell_all(|targets| targets.downloads.end(&download)),
                }
            }
            Event::SessionEnded => {
                state.stray_downloads.clear();
                state.tell_all(|targets| targets.downloads.abandon());
            }
            _ => {}
        }
    }

    fn hand_over(&self, state: &State, attached: AttachedToTarget) {
        let AttachedToTarget { session_id, target_info } = attached;
        match state.find(|targets| targets.owns(&target_info)) {
            Some(owner) => owner.send_modify(|targets| {
                targets.add(target_info.target_id, session_id, target_info.opener_id);
            }),
            None => {
                self.browser.child(&session_id).send_unchecked(Resume {});
                self.browser.send_unchecked(Detach { session_id });
            }
        }
    }

    /// For a download that an inner frame began, or someone else's tab.
    async fn follow_stray(
        self: Arc<Self>,
        download: DownloadWillBegin,
        ended: oneshot::Receiver<DownloadProgress>,
    ) {
        let found = timeout(TIME_TO_FIND_FRAME, self.find_frame(download.frame_id.clone())).await;
        let Ok(Some(owner)) = found else { return };
        owner.send_modify(|targets| targets.begin_download(download));
        if let Ok(download) = ended.await {
            owner.send_modify(|targets| targets.downloads.end(&download));
        }
    }

    async fn find_frame(&self, mut frame_id: String) -> Option<SessionTargets> {
        // A frame in a process of its own is a target, which knows its parent.
        while let Ok(frame) = self.browser.call(GetTarget { target_id: frame_id.clone() }).await {
            frame_id = frame.target_info.parent_frame_id?;
            if let Some(owner) = self.state.lock().find(|targets| targets.has_frame(&frame_id)) {
                return Some(owner.clone());
            }
        }
        let mut answers = FuturesUnordered::new();
        for owner in &self.state.lock().owners {
            for tab in &owner.borrow().tabs {
                let request = GetFrameOwner { frame_id: frame_id.clone() };
                let (holder, owner) =
                    (self.browser.child(&tab.session_id).call(request), owner.clone());
                answers.push(async move { holder.await.ok().map(|_| owner) });
            }
        }
        loop {
            if let Some(owner) = answers.next().await? {
                return Some(owner);
            }
        }
    }
}

impl State {
    fn find(&self, is_it: impl Fn(&Targets) -> bool) -> Option<&SessionTargets> {
        self.owners.iter().find(|owner| is_it(&owner.borrow()))
    }

    fn tell_all(&self, change: impl Fn(&mut Targets)) {
        self.owners.iter().for_each(|owner| owner.send_modify(&change));
    }
}

impl NewTab {
    /// Returns its target's id and its session's.
    pub fn keep(mut self) -> (String, String) {
        (std::mem::take(&mut self.target_id), std::mem::take(&mut self.session_id))
    }
}

impl Drop for NewTab {
    fn drop(&mut self) {
        if !self.target_id.is_empty() {
            self.browser
                .send_unchecked(CloseTarget { target_id: std::mem::take(&mut self.target_id) });
        }
    }
}
