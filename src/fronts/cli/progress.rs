//! A line on standard error that shows that a long wait lives. Only a terminal gets it.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish};
use tokio::time::{Instant, sleep};

/// Most calls are over by then, and show nothing.
const QUIET_TIME: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

/// Dropping it wipes the line.
pub struct Progress {
    command: String,
    began: Instant,
    line: Option<ProgressBar>,
}

impl Progress {
    pub fn of(command: &str) -> Self {
        Self { command: command.into(), began: Instant::now(), line: None }
    }

    pub fn rename(&mut self, command: String) {
        self.command = command;
    }

    /// Draws the next frame when it is due. Nothing is drawn but here, so a prompt is safe.
    pub async fn advance(&mut self) {
        if !io::stderr().is_terminal() {
            return std::future::pending().await;
        }
        sleep(QUIET_TIME.saturating_sub(self.began.elapsed()).max(FRAME)).await;
        let new_line = || ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let line = self.line.get_or_insert_with(new_line);
        let seconds = self.began.elapsed().as_secs();
        line.set_message(format!("{} has run for {seconds} s", self.command));
        line.tick();
    }

    pub fn clear(&mut self) {
        self.line = None;
    }
}

pub async fn during<T>(command: &str, work: impl Future<Output = T>) -> T {
    let (mut progress, mut work) = (Progress::of(command), std::pin::pin!(work));
    loop {
        tokio::select! {
            biased;
            done = &mut work => return done,
            () = progress.advance() => {}
        }
    }
}
