//! The transport to a browser elsewhere: a WebSocket with one JSON message in each of its own.

use std::time::Duration;

use futures_util::{
    SinkExt, StreamExt,
    stream::{self, SplitSink},
};
use tokio::{net::TcpStream, sync::mpsc, time::sleep};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{Message, protocol::WebSocketConfig},
};
use tokio_util::sync::CancellationToken;

use super::{CdpSession, Transport, protocol::GetVersion};
use crate::base::{
    endpoint::RemoteUrl,
    error::{Code, Error},
    watchdog,
};

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// The most that Chromium sends. It puts a whole screenshot into one frame.
const LARGEST_MESSAGE: usize = 256 << 20;
const TIME_FOR_LAST_WORDS: Duration = Duration::from_secs(2);

pub fn limits() -> WebSocketConfig {
    let largest = Some(LARGEST_MESSAGE);
    WebSocketConfig::default().max_message_size(largest).max_frame_size(largest)
}

/// `hangup` ends the link, and is cancelled when the link ends in any other way.
pub fn connect(
    socket: Socket,
    url: &RemoteUrl,
    heartbeat: Duration,
    hangup: &CancellationToken,
) -> CdpSession {
    let (writer, reader) = socket.split();
    let (outgoing, queue) = mpsc::unbounded_channel();
    tokio::spawn(write(writer, queue, hangup.clone()));

    let reader = Box::pin(reader.take_until(hangup.clone().cancelled_owned()));
    let messages = stream::unfold((reader, hangup.clone().drop_guard()), async |mut link| {
        loop {
            match link.0.next().await?.ok()? {
                Message::Close(_) => return None,
                Message::Ping(_) | Message::Pong(_) => {}
                message => return Some((Ok(message.into_data().into()), link)),
            }
        }
    });
    let incoming = messages.chain(stream::iter([Err(link_lost(url, "broke"))])).boxed();
    let session = CdpSession::connect(Transport { outgoing, incoming });

    let (watched, silent, hangup) =
        (session.clone(), link_lost(url, "fell silent"), hangup.clone());
    tokio::spawn(async move {
        // The browser itself is asked, since a proxy would answer a WebSocket's pings for a dead one.
        let silence =
            watchdog::until_silent(heartbeat, heartbeat * 2, || watched.call(GetVersion {}));
        if hangup.run_until_cancelled(silence).await.is_some() {
            watched.end(silent);
            hangup.cancel();
        }
    });
    session
}

async fn write(
    mut writer: SplitSink<Socket, Message>,
    mut queue: mpsc::UnboundedReceiver<Vec<u8>>,
    hangup: CancellationToken,
) {
    let send_all = async {
        // What was queued before the hangup still goes out, since it closes our tabs.
        while let Some(message) = tokio::select! {
            biased;
            message = queue.recv() => message,
            () = hangup.cancelled() => None,
        } {
            let Ok(text) = String::from_utf8(message) else { continue };
            if writer.send(Message::text(text)).await.is_err() {
                return;
            }
        }
        let _ = writer.close().await;
    };
    let out_of_time = async {
        hangup.cancelled().await;
        sleep(TIME_FOR_LAST_WORDS).await;
    };
    tokio::select! {
        () = send_all => hangup.cancel(),
        () = out_of_time => {}
    }
}

fn link_lost(url: &RemoteUrl, how: &str) -> Error {
    Error::new(Code::BrowserGone, format!("the link to the browser at {url} {how}"))
        .next_step("The next command connects again, without its tabs.")
}
