//! The route that runs a command, and that which answers its questions.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{Path, State, rejection::BytesRejection},
    http::{HeaderMap, Uri},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use percent_encoding::percent_decode;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::{auth, parse_body};
use crate::{
    approval::Front,
    base::{
        error::{Code, Error, Result},
        options::{Approve, Ask, Options},
    },
    dispatch::Reply,
    hub::{
        BETWEEN_REQUESTS_HEADER, Call, FOLDER_HEADER, OTHER_FOLDERS_HEADER, TIME_LEFT_HEADER,
        daemon::Daemon,
    },
    journal::{Answer, Answerer},
};

pub struct CallQuery {
    pub session: Option<String>,
    /// A caller's own. They apply where the session has stored none.
    pub options: Options,
    /// Whether the reply has its images, and not only their paths.
    images: bool,
    /// Whether a front can put questions to the user.
    asks: bool,
}

impl CallQuery {
    pub fn of(uri: &Uri, headers: &HeaderMap, user_key: &str) -> Result<Self> {
        let refuse = |cause: String| Error::new(Code::BadArgument, format!("the query: {cause}"));
        let mut given = Map::new();
        for (name, value) in url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
        {
            let earlier = given.get(&*name).and_then(Value::as_str);
            let gap = Options::separator(&name);
            let all = earlier.map_or(value.to_string(), |earlier| format!("{earlier}{gap}{value}"));
            given.insert(name.into(), all.into());
        }
        let mut take = |name| Some(given.remove(name)?.as_str()?.to_owned());
        let session = take("session");
        let [images, asks] = ["images", "asks"].map(|name| {
            let switch = take(name).map_or(Ok(false), |text| text.parse());
            switch.map_err(|_| refuse(format!("{name} must be true or false")))
        });
        let mut options: Options = serde_path_to_error::deserialize(Value::from(given))
            .map_err(|e| refuse(e.to_string()))?;
        if options.approve.is_some_and(|approve| approve != Approve::None) {
            auth::check_user_key(headers, user_key, "choose who approves")?;
        }
        // It is the default, and from the token alone must not outrank the user's `always`.
        options.ask.take_if(|ask| *ask == Ask::Risky && !auth::has_user_key(headers, user_key));
        Ok(Self { session, options, images: images?, asks: asks? })
    }
}

pub async fn run(
    State(daemon): State<Arc<Daemon>>,
    Path((session, command)): Path<(String, String)>,
    uri: Uri,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response> {
    let CallQuery { options, images, asks, .. } = CallQuery::of(&uri, &headers, &daemon.user_key)?;
    let arguments = parse_body::<Option<Value>>(body)?.unwrap_or_default();
    // The hub may have found itself idle while the body was on its way.
    if daemon.stop.is_cancelled() {
        return Ok(auth::ending());
    }
    let call =
        Call { session: session.parse()?, command, arguments, options, front: Front::default() };
    let run = |call| {
        let reply = daemon.call(call);
        async move {
            let reply = reply.await;
            Reply { images: if images { reply.images } else { Vec::new() }, ..reply }
        }
    };
    let is_our_front = auth::has_user_key(&headers, &daemon.user_key);
    let Some(folder) = headers.get(FOLDER_HEADER).filter(|_| is_our_front) else {
        return Ok(run(call).await.into_response());
    };

    let folder = percent_decode(folder.as_bytes()).decode_utf8_lossy();
    let (mut front, mut updates) =
        Front::listening((!folder.is_empty()).then(|| (*folder).into()), asks);
    let others = headers.get(OTHER_FOLDERS_HEADER).map(|all| all.as_bytes()).unwrap_or_default();
    let others = others.split(|byte| *byte == b',').filter(|folder| !folder.is_empty());
    front.other_folders =
        others.map(|folder| (*percent_decode(folder).decode_utf8_lossy()).into()).collect();
    front.asks_between_requests =
        headers.get(BETWEEN_REQUESTS_HEADER).is_some_and(|it| it == "true");
    let time_left =
        headers.get(TIME_LEFT_HEADER).and_then(|time| time.to_str().ok()?.parse::<u32>().ok());
    front.ends_by = time_left.map(|time| Instant::now() + Duration::from_millis(time.into()));
    let updates = stream::poll_fn(move |task| updates.poll_recv(task));
    let updates = updates.map(|update| (false, format!("{}\n", json!(update))));
    // Before the headers go out, which tell our fronts that their next call cannot overtake this one.
    let reply = run(Call { front, ..call });
    let reply =
        stream::once(
            async move { (true, serde_json::to_string(&reply.await).unwrap_or_default()) },
        );
    let lines = stream::unfold(Some(Box::pin(stream::select(updates, reply))), async |lines| {
        let mut lines = lines?;
        let (is_last, line) = lines.next().await?;
        Some((Ok::<_, Infallible>(line), (!is_last).then_some(lines)))
    });
    Ok(Body::from_stream(lines).into_response())
}

#[derive(Deserialize)]
struct Answered {
    /// `null` says that no person has answered there. It must be given.
    #[serde(deserialize_with = "Option::deserialize")]
    answer: Option<Answer>,
    #[serde(default)]
    by: Answerer,
}

pub async fn answer(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Reply> {
    auth::check_user_key(&headers, &daemon.user_key, "answer a question")?;
    let Answered { answer, by } = parse_body(body)?;
    let counted = daemon.hub.questions.answer(&id, answer, by);
    let text = if counted { "answered" } else { "no question waits for that answer" };
    Ok(Reply::done(text, json!({ "answered": counted })))
}
