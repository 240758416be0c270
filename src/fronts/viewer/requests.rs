//! What a viewer may ask for.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Viewer, off_thread};
use crate::{
    approval::Answer,
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    hub::no_such_session,
    journal::{Assets, Audience, Index},
    session::RunState,
};

const MOST_EVENTS: usize = 1000;
/// A screenshot for the journal is taken after its line is written, if at all.
const TIME_TO_APPEAR: Duration = Duration::from_secs(6);
const LOOK_PAUSE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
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
            Err(error) => json!({ "id": id, "error": error.message() }),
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
                json!(hub.session(&self.shown_session(session).await?)?.live_view(&hub.home).await)
            }
            Request::RunState { session, standing } => {
                hub.session(&self.shown_session(session).await?)?.set_run_state(standing)?;
                Value::Null
            }
            Request::Answer { question, answer } => {
                json!(self.is_asked(&question) && hub.questions.answer(&question, answer))
            }
        })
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
