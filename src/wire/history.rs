//! The events that an extension shows in its side panel. Each browser gets only its own.

use serde_json::{Value, json};

use super::{Channel, Link};
use crate::{
    home::{Home, SessionName},
    journal::{Event, Journal},
};

fn recorded(home: &Home, link: &Link, session: &SessionName) -> Vec<Event> {
    Journal::in_folder(&home.session(session)).events_in(&link.id)
}

fn on_the_wire(link: &Link, event: &Event) -> Value {
    let mut event = json!(event);
    if let Some(instance_id) = &link.info.instance_id {
        event["instanceId"] = json!(instance_id);
    }
    event
}

pub(super) fn events(home: &Home, link: &Link, session: &str) -> Vec<Value> {
    let events = session.parse().map(|session| recorded(home, link, &session)).unwrap_or_default();
    events.iter().map(|event| on_the_wire(link, event)).collect()
}

pub(super) fn conversations(home: &Home, link: &Link) -> Value {
    summaries(home.session_names().map(|session| (recorded(home, link, &session), session)))
}

/// The newest first.
fn summaries(sessions: impl Iterator<Item = (Vec<Event>, SessionName)>) -> Value {
    let mut all: Vec<_> = sessions
        .filter_map(|(events, name)| Some((events.last()?.timestamp, events.len(), name)))
        .collect();
    all.sort();
    let summary = |(last, count, name)| json!({ "conversationId": name, "title": name, "eventCount": count, "lastTimestamp": last });
    all.into_iter().rev().map(summary).collect()
}

impl Channel {
    /// Shows a command that is about to run, if the extension has asked for history.
    pub fn show_event(&self, home: &Home, event: &Event) {
        let Self { link, session } = self;
        // Held throughout, since an event belongs to whichever session was synced last.
        let mut feed = link.feed.lock();
        let Some(synced) = feed.as_mut() else { return };
        if synced.replace(session.clone()).as_ref() == Some(session) {
            return link.announce("event_logged", on_the_wire(link, event));
        }
        let events_of = |name: &SessionName| {
            let mut events = recorded(home, link, name);
            events.extend((name == session).then(|| event.clone()));
            events
        };
        let events: Vec<_> =
            events_of(session).iter().map(|event| on_the_wire(link, event)).collect();
        link.announce(
            "events_sync",
            json!({ "conversationId": session, "title": session, "events": events }),
        );
        link.announce(
            "conversations_list",
            summaries(home.session_names().map(|name| (events_of(&name), name))),
        );
    }
}
