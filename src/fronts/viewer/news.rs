//! What a viewer is told without asking: the sessions and questions, and each event as it begins
//! and ends.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::Serialize;
use tokio::time::sleep;

use super::{Viewer, off_thread};
use crate::{
    approval::Question,
    base::home::SessionName,
    hub::Overview,
    journal::{Audience, Mark, Record},
};

/// Lines that are written within this time go out together.
const LEAST_PAUSE: Duration = Duration::from_millis(60);
/// Nothing announces that a browser has ended, or that another process has added a session.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// More than this is history, such as an imported log, and the viewer asks for what it shows.
const MOST_LIVE_LINES: usize = 2000;

#[derive(Serialize)]
#[serde(tag = "news", rename_all = "lowercase")]
enum News<'a> {
    Overview { sessions: &'a [Overview], questions: &'a [Question] },
    Events { session: &'a SessionName, events: &'a [Record] },
}

struct Told {
    overview: String,
    marks: BTreeMap<SessionName, Mark>,
}

impl Viewer {
    /// Never returns.
    pub(super) async fn keep_informed(self: &Arc<Self>) {
        let (mut lines, mut asked) = (self.hub.library.changes(), self.hub.questions.watch());
        let mut told = None;
        loop {
            lines.mark_unchanged();
            let (viewer, questions) = (Arc::clone(self), asked.borrow_and_update().clone());
            told = Some(off_thread(move || viewer.tell(told, questions)).await);
            sleep(LEAST_PAUSE).await;
            tokio::select! {
                _ = lines.changed() => {}
                _ = asked.changed() => {}
                () = sleep(LONGEST_PAUSE) => {}
            }
        }
    }

    fn tell(&self, earlier: Option<Told>, mut questions: Vec<Question>) -> Told {
        if let Audience::Browser(browser) = &self.audience {
            questions.retain(|question| question.is_for(browser));
        }
        let sessions = self.hub.overviews(&self.audience);
        let overview = News::Overview { sessions: &sessions, questions: &questions };
        let overview = serde_json::to_string(&overview).unwrap_or_default();
        if earlier.as_ref().is_none_or(|earlier| earlier.overview != overview) {
            (self.outgoing)(overview.clone());
        }
        let caught_up = |Overview { name, summary, .. }: Overview| {
            let mark = match earlier.as_ref().map(|earlier| earlier.marks.get(&name)) {
                Some(told) if told != Some(&summary.mark) => {
                    self.tell_events(&name, &told.cloned().unwrap_or_default())
                }
                _ => summary.mark,
            };
            (name, mark)
        };
        Told { overview, marks: sessions.into_iter().map(caught_up).collect() }
    }

    /// Returns how far it has told.
    fn tell_events(&self, session: &SessionName, told: &Mark) -> Mark {
        let (mut events, mark) = self.hub.library.read(session, |index| {
            let is_live = index.mark().lines_since(told) <= MOST_LIVE_LINES;
            let events = is_live.then(|| index.changed_since(&self.audience, told));
            (events.flatten().unwrap_or_default(), index.mark())
        });
        self.leave_out_others(session, &mut events);
        if !events.is_empty() {
            self.send(&News::Events { session, events: &events });
        }
        mark
    }
}
