//! A tab's frames: where each is, how far it has loaded, and our worlds in it.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use tokio::{sync::OnceCell, time::Instant};

use super::network;
use crate::{
    base::error::{Error, Result},
    cdp::{
        CdpSession,
        protocol::{self, Event, FrameTree, TargetInfo},
    },
    report::Place,
};

/// The page runtime's world. An agent's script never runs in it.
pub const RUNTIME_WORLD: &str = "pilotfish";
pub const SCRIPT_WORLD: &str = "pilotfish-script";

/// A page that comes back from this cache does not announce its frames.
pub const RESTORED: &str = "BackForwardCacheRestore";

#[derive(Default)]
pub struct Frames {
    pub main_id: String,
    all: HashMap<String, Frame>,
    worlds: Vec<IsolatedWorld>,
    /// How many documents the main frame has had.
    pub documents: u64,
    /// The frames in other processes that could not be prepared, and why.
    faults: Vec<(CdpSession, Error)>,
}

#[derive(Default)]
pub struct Frame {
    parent: Option<String>,
    session: Option<CdpSession>,
    place: Place,
    loader_id: String,
    pub stage: Stage,
    /// A navigation was asked for, and the browser has not taken it up yet.
    pub requested: bool,
    fetching: Option<Fetch>,
    navigated_at: Option<Instant>,
    /// The loader of the last navigation that began, whatever became of it.
    pub last_started: Option<String>,
    /// Whether its document came in answer to a form, if we saw it come.
    pub is_posted: Option<bool>,
}

#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Stage {
    Parsing,
    Parsed,
    #[default]
    Loaded,
}

/// A navigation that has no document yet.
struct Fetch {
    loader_id: String,
    place: Place,
    is_post: bool,
    /// Since when it has been up to the old page: before the request, and after its answer.
    awaits_page_since: Option<Instant>,
}

#[derive(Clone)]
pub struct IsolatedWorld {
    pub frame_id: String,
    name: String,
    pub session: CdpSession,
    pub context_id: u64,
    /// Unlike `context_id`, never that of another page's context.
    pub unique_id: String,
    /// Our number for the document. It is the same when the tab is attached again.
    pub document: u64,
    pub installed: Arc<OnceCell<()>>,
    /// It may have gone while no events came.
    is_doubtful: bool,
}

impl Frame {
    fn is_loading(&self) -> bool {
        self.requested || self.fetching.is_some() || self.stage == Stage::Parsing
    }
}

impl Frames {
    pub fn main(&self) -> Option<&Frame> {
        self.all.get(&self.main_id)
    }

    pub fn main_mut(&mut self) -> &mut Frame {
        self.all.entry(self.main_id.clone()).or_default()
    }

    pub fn place(&self) -> Place {
        self.main().map(|frame| frame.place.clone()).unwrap_or_default()
    }

    /// Says where the tab is, until its page tells of its frames.
    pub fn presume_url(&mut self, url: String) {
        self.main_mut().place.url = url;
    }

    /// While this is set, the browser holds back every call into the page.
    pub fn fetching_url(&self) -> Option<String> {
        Some(self.main()?.fetching.as_ref()?.place.url.clone())
    }

    /// Since when a navigation has been waiting for the page that it leaves, and not for a server.
    pub fn awaits_page_since(&self) -> Option<Instant> {
        self.main()?.fetching.as_ref()?.awaits_page_since
    }

    /// Whether the tab is waiting for the document of this request.
    pub fn is_fetching(&self, request_id: &str) -> bool {
        self.main()
            .and_then(|main| main.fetching.as_ref())
            .is_some_and(|fetch| fetch.loader_id == request_id)
    }

    pub fn is_posted(&self, frame_id: &str) -> bool {
        self.all.get(frame_id).is_some_and(|frame| frame.is_posted == Some(true))
    }

    pub fn is_navigating(&self) -> bool {
        self.main().is_some_and(|frame| frame.requested || frame.fetching.is_some())
    }

    pub fn stage(&self) -> Stage {
        self.main().map_or(Stage::Loaded, |frame| frame.stage)
    }

    pub fn has_frame_loading_since(&self, since: Instant) -> bool {
        self.all.values().any(|frame| {
            frame.parent.is_some() && frame.is_loading() && frame.navigated_at >= Some(since)
        })
    }

    /// The inner frames that are between documents, or still being parsed.
    pub fn count_loading(&self) -> usize {
        self.all.values().filter(|frame| frame.parent.is_some() && frame.is_loading()).count()
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Whether a frame is on its way to another document, or has gone.
    pub fn is_leaving(&self, frame_id: &str) -> bool {
        self.all.get(frame_id).is_none_or(|frame| frame.requested || frame.fetching.is_some())
    }

    pub fn note_fault(&mut self, session: &CdpSession, error: Error) {
        let live = self.sessions();
        self.faults.retain(|(other, _)| live.contains(other));
        self.faults.push((session.clone(), error));
    }

    pub fn check_prepared(&self, session: &CdpSession) -> Result<()> {
        let fault = self.faults.iter().find(|(other, _)| other == session);
        fault.map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    pub fn is_main_session(&self, session: &CdpSession) -> bool {
        self.session_of(&self.main_id).as_ref() == Some(session)
    }

    pub fn session_of(&self, frame_id: &str) -> Option<CdpSession> {
        self.all.get(frame_id)?.session.clone()
    }

    /// The tab's own, and those of frames in other processes.
    pub fn sessions(&self) -> Vec<CdpSession> {
        let mut sessions = Vec::new();
        for session in self.all.values().filter_map(|frame| frame.session.as_ref()) {
            if !sessions.contains(session) {
                sessions.push(session.clone());
            }
        }
        sessions
    }

    pub fn url_of(&self, frame_id: &str) -> &str {
        self.all.get(frame_id).map_or("", |frame| &frame.place.url)
    }

    pub fn parent_of(&self, frame_id: &str) -> Option<String> {
        self.all.get(frame_id)?.parent.clone()
    }

    pub fn children_of(&self, frame_id: &str) -> Vec<String> {
        let is_child = |(_, frame): &(_, &Frame)| frame.parent.as_deref() == Some(frame_id);
        self.all.iter().filter(is_child).map(|(id, _)| id.clone()).collect()
    }

    pub fn world(&self, frame_id: &str, name: &str) -> Option<&IsolatedWorld> {
        self.worlds.iter().rfind(|world| world.frame_id == frame_id && world.name == name)
    }

    pub fn world_of_document(&self, document: u64) -> Option<&IsolatedWorld> {
        self.worlds.iter().find(|world| world.document == document)
    }

    /// Takes in the frames that were there before we listened. Events since then are newer.
    pub fn adopt(&mut self, tree: FrameTree, session: &CdpSession) {
        let protocol::Frame {
            id, parent_id, loader_id, url, url_fragment, unreachable_url, ..
        } = tree.frame;
        if self.main_id.is_empty() {
            self.main_id = id.clone();
            self.documents = u64::from(url.len() > 1 && url != "about:blank");
        }
        let frame = self.all.entry(id).or_default();
        frame.parent = frame.parent.take().or(parent_id);
        frame.session.get_or_insert_with(|| session.clone());
        if frame.place.url.is_empty() {
            frame.loader_id = loader_id;
            // A tab that has never navigated has the address ":".
            frame.place.url =
                if url.len() > 1 { url + &url_fragment } else { "about:blank".into() };
            frame.place = error_page(unreachable_url).unwrap_or(frame.place.clone());
        }
        for child in tree.child_frames {
            self.adopt(child, session);
        }
    }

    /// Makes up for the events that were missed before [`Event::Reattached`].
    pub fn catch_up(&mut self, tree: FrameTree, session: &CdpSession) {
        self.worlds.retain(|world| !world.is_doubtful);
        let main = self.main_mut();
        // The browser answers only when no navigation is under way.
        main.fetching.take_if(|fetch| fetch.loader_id != tree.frame.loader_id);
        if main.loader_id == tree.frame.loader_id {
            main.place.url = tree.frame.url.clone() + &tree.frame.url_fragment;
        } else {
            self.commit(&tree.frame, session);
        }
        self.adopt(tree, session);
    }

    /// Whether the tab is still at its first, empty page, and not known to be leaving it.
    pub fn is_unstarted(&self) -> bool {
        self.documents == 0 && !self.is_navigating()
    }

    pub fn catch_first_page(&mut self, tree: FrameTree, session: &CdpSession) {
        if self.is_unstarted() && !self.main_id.is_empty() && tree.frame.url.contains("://") {
            self.catch_up(tree, session);
        }
    }

    /// Notes that a frame now lives in a process, and so a session, of its own.
    pub fn move_out(&mut self, target: TargetInfo, session: &CdpSession) {
        self.worlds.retain(|world| world.frame_id != target.target_id);
        let frame = self.all.entry(target.target_id).or_default();
        frame.parent = frame.parent.take().or(target.parent_frame_id);
        frame.session = Some(session.clone());
    }

    pub fn record(&mut self, event: &Event, source: &CdpSession) {
        match event {
            Event::FrameAttached(attached) => {
                let frame = self.entry(&attached.frame_id);
                frame.parent = Some(attached.parent_frame_id.clone());
                frame.session = Some(source.clone());
            }
            Event::FrameDetached(detached) if detached.reason != "swap" => {
                self.remove(&detached.frame_id)
            }
            Event::ContextCreated(created) => self.add_world(&created.context, source),
            Event::ContextDestroyed(destroyed) => {
                self.worlds
                    .retain(|world| world.unique_id != destroyed.execution_context_unique_id);
            }
            Event::ContextsCleared(_) | Event::SessionEnded | Event::Crashed(_) => {
                self.worlds.retain(|world| world.session != *source);
            }
            Event::Reattached => {
                self.worlds
                    .iter_mut()
                    .for_each(|world| world.is_doubtful = world.session == *source);
            }
            // Its frames in other processes may have been announced already.
            Event::FrameNavigated(navigated) if navigated.r#type == RESTORED => {
                self.commit_over_children(&navigated.frame, source).stage = Stage::Loaded;
            }
            Event::FrameNavigated(navigated) => {
                self.commit(&navigated.frame, source).stage = Stage::Parsing;
            }
            _ => self.record_progress(event),
        }
    }

    fn record_progress(&mut self, event: &Event) {
        match event {
            Event::NavigationRequested(request) if request.disposition == "currentTab" => {
                // Other schemes go to other programs, or run in place.
                let frame = self.entry(&request.frame_id);
                frame.requested |= request.url.starts_with("http");
                frame.navigated_at = Some(Instant::now());
            }
            Event::NavigationStarted(started)
                if !matches!(&*started.navigation_type, "sameDocument" | "historySameDocument") =>
            {
                let frame = self.entry(&started.frame_id);
                let place = Place { url: started.url.clone(), ..Place::default() };
                frame.fetching = Some(Fetch {
                    loader_id: started.loader_id.clone(),
                    place,
                    is_post: false,
                    awaits_page_since: Some(Instant::now()),
                });
                frame.last_started = Some(started.loader_id.clone());
                frame.requested = false;
                frame.navigated_at = Some(Instant::now());
            }
            Event::NavigatedWithinDocument(moved) => {
                let frame = self.entry(&moved.frame_id);
                frame.place = Place { url: moved.url.clone(), ..Place::default() };
                frame.requested = false;
            }
            Event::RequestSent(sent) => {
                if let Some(Some(fetch)) = self.fetch_of(&sent.request_id) {
                    fetch.is_post = sent.request.method == "POST";
                    fetch.awaits_page_since = None;
                }
            }
            Event::ResponseReceived(received) => {
                if let Some(Some(fetch)) = self.fetch_of(&received.request_id) {
                    fetch.place.status = Some(received.response.status);
                    fetch.awaits_page_since = Some(Instant::now());
                }
            }
            Event::LoadingFailed(failed) => match self.fetch_of(&failed.request_id) {
                // A download or an empty response: the old document stays.
                Some(fetch) if failed.canceled == Some(true) => *fetch = None,
                Some(Some(fetch)) => {
                    fetch.place.failure = Some(failed.error_text.clone());
                    fetch.awaits_page_since = Some(Instant::now());
                }
                _ => {}
            },
            // A page that was loading before we attached tells how far it has got.
            Event::Lifecycle(lifecycle)
                if lifecycle.name == "commit"
                    && lifecycle.frame_id == self.main_id
                    && self.documents > 0 =>
            {
                self.main_mut().stage = Stage::Parsing;
            }
            Event::Lifecycle(lifecycle) => {
                let stage = match lifecycle.name.as_str() {
                    "DOMContentLoaded" => Stage::Parsed,
                    "load" => Stage::Loaded,
                    _ => return,
                };
                let frame = self.entry(&lifecycle.frame_id);
                frame.fetching.take_if(|fetch| fetch.loader_id == lifecycle.loader_id);
                if stage > frame.stage {
                    frame.stage = stage;
                }
            }
            Event::StoppedLoading(stopped) => {
                if let Some(frame) = self.all.get_mut(&stopped.frame_id) {
                    frame.fetching = None;
                    frame.stage = Stage::Loaded;
                }
            }
            _ => {}
        }
    }

    fn entry(&mut self, frame_id: &str) -> &mut Frame {
        self.all.entry(frame_id.into()).or_default()
    }

    /// A document's request has its loader's id.
    fn fetch_of(&mut self, request_id: &str) -> Option<&mut Option<Fetch>> {
        let mut fetches = self.all.values_mut().map(|frame| &mut frame.fetching);
        fetches.find(|fetch| fetch.as_ref().is_some_and(|fetch| fetch.loader_id == request_id))
    }

    fn commit(&mut self, committed: &protocol::Frame, source: &CdpSession) -> &mut Frame {
        for child in self.children_of(&committed.id) {
            self.remove(&child);
        }
        self.commit_over_children(committed, source)
    }

    fn commit_over_children(
        &mut self,
        committed: &protocol::Frame,
        source: &CdpSession,
    ) -> &mut Frame {
        if self.main_id.is_empty() || self.main_id == committed.id {
            self.main_id = committed.id.clone();
            self.documents += 1;
        }
        let frame = self.entry(&committed.id);
        let fetch = frame.fetching.take_if(|fetch| fetch.loader_id == committed.loader_id);
        frame.is_posted = fetch.as_ref().map(|fetch| fetch.is_post);
        let Place { status, failure, .. } = fetch.map(|fetch| fetch.place).unwrap_or_default();
        frame.place = match error_page(committed.unreachable_url.clone()) {
            Some(page) => {
                let is_unanswered_form = frame.is_posted == Some(true) && status.is_none();
                let may_have_arrived =
                    is_unanswered_form && failure.as_deref().is_some_and(network::may_have_arrived);
                Place { status, may_have_arrived, failure: failure.or(page.failure), ..page }
            }
            None => Place {
                url: committed.url.clone() + &committed.url_fragment,
                status,
                ..Place::default()
            },
        };
        frame.requested = false;
        frame.loader_id = committed.loader_id.clone();
        frame.session = Some(source.clone());
        frame
    }

    fn add_world(&mut self, context: &protocol::Context, source: &CdpSession) {
        let is_ours = [RUNTIME_WORLD, SCRIPT_WORLD].contains(&context.name.as_str());
        if let Some(frame_id) = context.aux_data["frameId"].as_str().filter(|_| is_ours) {
            self.worlds.retain(|world| world.frame_id != frame_id || world.name != context.name);
            self.worlds.push(IsolatedWorld {
                frame_id: frame_id.into(),
                name: context.name.clone(),
                session: source.clone(),
                context_id: context.id,
                unique_id: context.unique_id.clone(),
                document: number_for(&context.unique_id),
                is_doubtful: false,
                installed: Arc::default(),
            });
        }
    }

    fn remove(&mut self, frame_id: &str) {
        self.all.remove(frame_id);
        self.worlds.retain(|world| world.frame_id != frame_id);
        for child in self.children_of(frame_id) {
            self.remove(&child);
        }
    }
}

fn error_page(unreachable_url: Option<String>) -> Option<Place> {
    let failure = Some("the browser shows an error page".into());
    Some(Place { url: unreachable_url?, failure, ..Place::default() })
}

/// Small enough for JavaScript to hold exactly.
fn number_for(unique_id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    unique_id.hash(&mut hasher);
    hasher.finish() >> 16
}
