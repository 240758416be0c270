//! A child with all that it starts: a process group on Unix, and a job on Windows.

use std::{io, process::ExitStatus};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// Dropping it ends them all, unless the child has been waited for. The end of this process does
/// not, so that a browser can still save its cookies.
pub struct ProcessTree {
    #[cfg(unix)]
    child: tokio::process::Child,
    #[cfg(unix)]
    group: Option<rustix::process::Pid>,
    #[cfg(windows)]
    child: Box<dyn process_wrap::tokio::ChildWrapper>,
}

type Streams = (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>);

#[cfg(unix)]
impl ProcessTree {
    /// Ctrl+C in our terminal does not reach them.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let child = command.process_group(0).spawn()?;
        let group = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()));
        Ok(Self { child, group })
    }

    pub fn take_streams(&mut self) -> Streams {
        (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take())
    }

    /// Waits for the child alone.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub fn kill(&mut self) {
        // Once, since the number is free for another group when they have gone.
        if let Some(group) = self.group.take() {
            // Fails only if they have all gone.
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

#[cfg(windows)]
impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        use process_wrap::tokio::{CommandWrap, JobObject};
        Ok(Self { child: CommandWrap::from(command).wrap(JobObject).spawn()? })
    }

    pub fn take_streams(&mut self) -> Streams {
        (self.child.stdin().take(), self.child.stdout().take(), self.child.stderr().take())
    }

    /// Waits for the child alone, where the job's own `wait` would wait for all.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    pub fn kill(&mut self) {
        // Fails only if they have all gone.
        let _ = self.child.start_kill();
    }
}

impl ProcessTree {
    pub fn was_waited_for(&self) -> bool {
        self.child.id().is_none()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.was_waited_for() {
            self.kill();
        }
    }
}
