//! History in the stock protocol, for the Wolffish extension and an unpaired one of ours. Each
//! browser gets only its own events.

use std::{iter, sync::Arc};

use serde_json::{Value, json};

use super::{Channel, Link};
use crate::{
    base::home::{Home, SessionName},
    journal::{Event, Library},
};

/// The stock panel keeps no more, and a sync goes out just before a command.
const MOST_SYNCED: usize = 500;

pub(super) struct Feed {
    library: Arc<Library>,
    /// The session whose events it was last sent.
    synced: Option<SessionName>,
}

impl Feed {
    pub fn new(library: &Arc<Library>) -> Self {
        Self { library: Arc::clone(library), synced: None }
    }

    /// The oldest first.
    pub fn events(&self, link: &Link, session: &str) -> Vec<Value> {
        let Ok(session) = session.parse() else { return Vec::new() };
        self.library.read(&session, |index| oldest_first(link, index.events_in(&link.id)))
    }

    pub fn list(&self, link: &Link, home: &Home) {
        self.list_with(link, home, None);
    }

    /// `begun` is a command that is not yet known to the journal as this browser's.
    fn list_with(&self, link: &Link, home: &Home, begun: Option<(&SessionName, &Event)>) {
        let summary = |name: SessionName| {
            let begun = begun.filter(|(session, _)| **session == name).map(|(_, event)| event);
            let (last, count) = self.library.read(&name, |index| {
                let last =
                    begun.map(|event| event.timestamp).or_else(|| index.last_in(&link.id))?;
                Some((last, index.count_in(&link.id) + usize::from(begun.is_some())))
            })?;
            Some((last, count, name))
        };
        let mut all: Vec<_> = home.session_names().filter_map(summary).collect();
        all.sort();
        let on_the_wire = |(last, count, name)| json!({ "conversationId": name, "title": name, "eventCount": count, "lastTimestamp": last });
        link.announce("conversations_list", all.into_iter().rev().map(on_the_wire).collect());
    }
}

fn on_the_wire(link: &Link, event: &Event) -> Value {
    let mut event = json!(event);
    if let Some(instance_id) = &link.info.instance_id {
        event["instanceId"] = json!(instance_id);
    }
    event
}

fn oldest_first(link: &Link, newest_first: impl Iterator<Item = Event>) -> Vec<Value> {
    let mut events: Vec<_> = newest_first.map(|event| on_the_wire(link, &event)).collect();
    events.reverse();
    events
}

impl Channel {
    /// Shows a command that is about to run, if the extension has asked for history.
    pub fn show_event(&self, home: &Home, event: &Event) {
        let Self { link, session } = self;
        // Held throughout, since an event belongs to whichever session was synced last.
        let mut feed = link.feed.lock();
        let Some(feed) = feed.as_mut() else { return };
        if feed.synced.replace(session.clone()).as_ref() == Some(session) {
            return link.announce("event_logged", on_the_wire(link, event));
        }
        let events = feed.library.read(session, |index| {
            oldest_first(
                link,
                iter::once(event.clone()).chain(index.events_in(&link.id)).take(MOST_SYNCED),
            )
        });
        link.announce(
            "events_sync",
            json!({ "conversationId": session, "title": session, "events": events }),
        );
        feed.list_with(link, home, Some((session, event)));
    }
}
