//! A session's events, as one JSON object or as a server-sent stream.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, State},
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;
use tokio::time::timeout;

use super::{auth, parse_query};
use crate::{
    base::{error::Result, home::SessionName},
    fronts::viewer::off_thread,
    hub::daemon::Daemon,
    journal::{Audience, Index, Mark},
};

const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
/// Nothing announces a line from another process.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wanted {
    before: Option<usize>,
    limit: Option<usize>,
    #[serde(default)]
    stream: bool,
}

pub async fn list(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response> {
    let (name, wanted): (SessionName, Wanted) = (name.parse()?, parse_query(&uri)?);
    // A stream may be opened before the session's first command.
    if wanted.stream || auth::text(&headers, header::ACCEPT).contains("text/event-stream") {
        let mark = Mark::parse(auth::text(&headers, LAST_EVENT_ID));
        let ended = daemon.stop.clone().cancelled_owned();
        let events = follow(daemon, name, mark, wanted.limit).await.take_until(ended);
        let events = events.map(Ok::<_, Infallible>);
        return Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response());
    }
    if let Err(unknown) = daemon.hub.check_session(&name) {
        return Ok((StatusCode::NOT_FOUND, unknown).into_response());
    }
    let page = move |index: &Index| index.page(&Audience::Owner, wanted.before, wanted.limit);
    Ok(off_thread(move || Json(daemon.hub.library.read(&name, page)).into_response()).await)
}

/// What is there is read before this returns, so all that follows the response's head is news.
async fn follow(
    daemon: Arc<Daemon>,
    name: SessionName,
    mark: Option<Mark>,
    limit: Option<usize>,
) -> impl Stream<Item = sse::Event> {
    let changes = daemon.hub.library.changes();
    let read = move |mark: Option<Mark>| {
        let (library, name) = (Arc::clone(&daemon.hub.library), name.clone());
        off_thread(move || library.read(&name, |index| (since(index, mark, limit), index.mark())))
    };
    let (first, mark) = read(mark).await;
    let later = stream::unfold((changes, read, mark), async |(mut changes, read, mark)| {
        let _ = timeout(LONGEST_PAUSE, changes.changed()).await;
        let (events, mark) = read(Some(mark)).await;
        Some((stream::iter(events), (changes, read, mark)))
    });
    let opening = sse::Event::default().comment("open");
    stream::iter([opening]).chain(stream::iter(first)).chain(later.flatten())
}

/// Without a mark of this journal, it starts with the latest events.
fn since(index: &Index, mark: Option<Mark>, limit: Option<usize>) -> Vec<sse::Event> {
    let changed = mark.and_then(|mark| index.changed_since(&Audience::Owner, &mark));
    let records = changed.unwrap_or_else(|| index.page(&Audience::Owner, None, limit).events);
    let mut events: Vec<_> =
        records.iter().filter_map(|record| sse::Event::default().json_data(record).ok()).collect();
    // Only the last has the id, so that a client that is cut off before it gets them all again.
    let last = events.pop().map(|last| last.id(index.mark().to_string()));
    events.extend(last);
    events
}
