//! The transport of `--remote-debugging-pipe`: JSON messages, each ended by a zero byte.

use futures_util::{StreamExt, stream};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc,
};

use super::Transport;

pub fn transport(
    reader: impl AsyncRead + Send + Unpin + 'static,
    mut writer: impl AsyncWrite + Send + Unpin + 'static,
) -> Transport {
    let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    tokio::spawn(async move {
        while let Some(mut message) = queue.recv().await {
            message.push(0);
            if writer.write_all(&message).await.is_err() || writer.flush().await.is_err() {
                break;
            }
        }
    });
    let messages = BufReader::with_capacity(64 * 1024, reader).split(0);
    let incoming = stream::unfold(messages, |mut messages| async {
        Some((Ok(messages.next_segment().await.ok()??), messages))
    });
    Transport { outgoing, incoming: incoming.boxed() }
}
