//! What a viewer may ask for.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Viewer, frames, off_thread};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    hub::no_such_session,
    journal::{Answer, Answerer, Assets, Audience, Index},
    policy::grants,
    session::RunState,
};

const MOST_EVENTS: usize = 1000;
/// A screenshot for the journal is taken after its line is written, if at all.
const TIME_TO_APPEAR: Duration = Duration::from_secs(6);
const LOOK_PAUSE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Request {
    Events {
        session: String,
        before: Option<usize>,
        limit: usize,
    },
    Picture {
        session: String,
        name: String,
    },
    #[serde(rename = "glimpse")]
    LiveView {
        session: String,
    },
    #[serde(rename = "standing")]
    RunState {
        session: String,
        standing: RunState,
    },
    Answer {
        question: String,
        answer: Answer,
    },
    Ping,
    StopAll,
    ShowTab {
        session: String,
    },
    Approvals,
    Revoke {
        site: Option<String>,
        rule: String,
    },
}

impl Viewer {
    pub(super) async fn answer(self: &Arc<Self>, request: Value) {
        let id = request.get("id").cloned();
        let data = match serde_json::from_value(request) {
            Ok(request) => self.carry_out(request).await,
            Err(cause) => Err(Error::new(Code::BadArgument, cause.to_string())),
        };
        self.send(&match data {
            Ok(data) => json!({ "id": id, "data": data }),
            Err(error) => json!({ "id": id, "error": error.cause }),
        });
    }

    async fn carry_out(self: &Arc<Self>, request: Request) -> Result<Value> {
        let hub = &self.hub;
        Ok(match request {
            Request::Events { session, before, limit } => {
                let (viewer, name) = (Arc::clone(self), self.shown_session(session).await?);
                let limit = Some(limit.min(MOST_EVENTS));
                off_thread(move || {
                    let read = |index: &Index| index.page(&viewer.audience, before, limit);
                    let mut page = viewer.hub.library.read(&name, read);
                    viewer.leave_out_others(&name, &mut page.events);
                    json!(page)
                })
                .await
            }
            Request::Picture { session, name } => {
                json!(picture(hub.library.assets(&self.shown_session(session).await?), name).await)
            }
            Request::LiveView { session } => {
                frames::glimpse(&hub.home, &*hub.session(&self.shown_session(session).await?)?)
                    .await
            }
            Request::RunState { session, standing } => {
                hub.session(&self.shown_session(session).await?)?.set_run_state(standing)?;
                Value::Null
            }
            Request::Answer { question, answer } => {
                let by = match self.audience {
                    Audience::Owner => Answerer::Transcript,
                    Audience::Browser(_) => Answerer::Panel,
                };
                json!(self.is_asked(&question) && hub.questions.answer(&question, Some(answer), by))
            }
            Request::Ping => Value::Null,
            Request::StopAll => {
                let viewer = Arc::clone(self);
                json!(off_thread(move || viewer.stop_all()).await?)
            }
            Request::ShowTab { session } => {
                let session = hub.session(&self.shown_session(session).await?)?;
                let (tabs, handover) = (session.tabs()?, hub.questions.handover_in(&session));
                let tab = handover.and_then(|it| it.tab()).filter(|tab| tabs.has(*tab));
                let no_tab = || Error::new(Code::UnknownTab, "this session has no tab");
                tabs.browser.activate_tab(tab.or(tabs.current()).ok_or_else(no_tab)?).await?;
                Value::Null
            }
            Request::Approvals => json!(grants::list(&hub.home)?),
            Request::Revoke { site, rule } => {
                grants::revoke(&hub.home, |grant| {
                    grant.site == site && grant.concern.rule == rule
                })?;
                json!(grants::list(&hub.home)?)
            }
        })
    }

    /// Stops every one of them, even if that cannot be stored for some.
    fn stop_all(&self) -> Result<Vec<SessionName>> {
        let sessions = self.hub.overviews(&self.audience).into_iter();
        let at_work = sessions.filter(|session| session.running || session.summary.busy);
        let stop = |name| self.hub.session(&name)?.set_run_state(RunState::Stopped).map(|_| name);
        at_work.map(|session| stop(session.name)).collect::<Vec<_>>().into_iter().collect()
    }

    async fn shown_session(self: &Arc<Self>, name: String) -> Result<SessionName> {
        let (viewer, name) = (Arc::clone(self), name.parse()?);
        self.hub.check_session(&name)?;
        off_thread(move || match viewer.hub.is_shown_to(&viewer.audience, &name) {
            true => Ok(name),
            false => Err(no_such_session(&name)),
        })
        .await
    }

    fn is_asked(&self, id: &str) -> bool {
        let Audience::Browser(browser) = &self.audience else { return true };
        let questions = self.hub.questions.watch();
        questions.borrow().iter().any(|question| question.id == id && question.is_for(browser))
    }
}

/// As a data URL.
async fn picture(assets: Assets, name: String) -> Option<String> {
    let wanted = Arc::new((assets, name));
    loop {
        let is_due = Assets::age_of(&wanted.1).is_some_and(|age| age < TIME_TO_APPEAR);
        let wanted = Arc::clone(&wanted);
        match off_thread(move || wanted.0.picture(&wanted.1)).await {
            None if is_due => sleep(LOOK_PAUSE).await,
            found => return found,
        }
    }
}
