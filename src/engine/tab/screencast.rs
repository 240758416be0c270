//! The one owner of a tab's screencast. The browser runs only one, so it is as good as the most
//! demanding subscriber needs, and stops with the last. A video takes its place, and subscribers then
//! get screenshots.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::watch, time::sleep};

use crate::{
    base::error::Result,
    cdp::{self, Acknowledgement, CdpSession, protocol::*},
    picture::Image,
};

/// Enough to count as being seen.
const TINY: Demand = Demand { quality: 1, longest_side: 16 };
const BETWEEN_SCREENSHOTS: Duration = Duration::from_millis(60);

/// One picture of the tab.
#[derive(Clone, PartialEq)]
pub struct Frame {
    /// In base64.
    pub jpeg: Arc<str>,
    /// What it covers, in the page's own pixels.
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Demand {
    longest_side: u32,
    quality: u8,
}

pub struct Screencast {
    session: CdpSession,
    demands: Mutex<Vec<Demand>>,
    frames: watch::Sender<Option<Frame>>,
    is_recording: AtomicBool,
}

/// Dropping it ends the subscription.
pub struct Viewing {
    screencast: Arc<Screencast>,
    demand: Demand,
    frames: watch::Receiver<Option<Frame>>,
}

impl Screencast {
    pub fn new(session: CdpSession) -> Arc<Self> {
        let (demands, frames, is_recording) = Default::default();
        Arc::new(Self { session, demands, frames, is_recording })
    }

    /// For a subscriber that looks at no frame. If the browser refuses, the tab is only slow.
    pub fn keep_drawing(self: &Arc<Self>) -> Viewing {
        self.subscribe(TINY).0
    }

    /// Frames of at least this quality, the first of them at once.
    pub async fn watch(self: &Arc<Self>, quality: u8, longest_side: u32) -> Result<Viewing> {
        let (viewing, started) = self.subscribe(Demand { quality, longest_side });
        if let Some(started) = started {
            started.await?;
        }
        Ok(viewing)
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording.load(Relaxed)
    }

    pub async fn start_recording(self: &Arc<Self>) -> Result<()> {
        self.stop();
        self.is_recording.store(true, Relaxed);
        tokio::spawn(send_screenshots(Arc::downgrade(self)));
        let start = StartRecording { max_width: 1280, max_height: 1280, frame_rate: 25 };
        self.session.acknowledged(start).await.inspect_err(|_| self.end_recording())
    }

    /// Returns the handle of its stream.
    pub async fn stop_recording(&self) -> Result<String> {
        let stopped = self.session.call(StopRecording {}).await;
        self.end_recording();
        Ok(stopped?.stream)
    }

    fn end_recording(&self) {
        let demands = self.demands.lock();
        self.is_recording.store(false, Relaxed);
        drop(demands.iter().max().and_then(|demand| self.start(*demand)));
    }

    async fn screenshot(&self, quality: u8) -> Result<Frame> {
        let shot = self.session.call(CaptureScreenshot {
            format: "jpeg",
            quality: Some(quality),
            clip: None,
            capture_beyond_viewport: false,
            optimize_for_speed: true,
        });
        let (shot, layout) = tokio::try_join!(shot, self.session.call(GetLayoutMetrics {}))?;
        let (image, seen) = (Image::from_base64(&shot.data)?, layout.css_visual_viewport);
        let (width, height) = (image.width as f64, image.height as f64);
        // The viewport's size leaves out its scroll bars.
        let scale = (width / seen.client_width).min(height / seen.client_height);
        Ok(Frame { jpeg: shot.data.into(), width: width / scale, height: height / scale })
    }

    fn subscribe(self: &Arc<Self>, demand: Demand) -> (Viewing, Option<Acknowledgement>) {
        let mut demands = self.demands.lock();
        demands.push(demand);
        let viewing =
            Viewing { screencast: Arc::clone(self), demand, frames: self.frames.subscribe() };
        (viewing, self.start(demands.iter().copied().max().unwrap_or(demand)))
    }

    /// A running one takes no new settings, and sends no frame while the page is still.
    fn start(&self, Demand { quality, longest_side }: Demand) -> Option<Acknowledgement> {
        self.stop();
        let (max_width, max_height) = (longest_side, longest_side);
        let start = StartScreencast { format: "jpeg", quality, max_width, max_height };
        (!self.is_recording()).then(|| self.session.acknowledged(start))
    }

    fn stop(&self) {
        if !self.is_recording() {
            self.session.send_unchecked(StopScreencast {});
        }
        self.frames.send_replace(None);
    }

    pub fn deliver(&self, ScreencastFrame { data, session_id, metadata }: ScreencastFrame) {
        // The browser sends a few frames and then waits for this, so tiny ones cost nothing.
        if self.demands.lock().iter().any(|demand| *demand > TINY) && !is_tiny(&data) {
            self.session.send_unchecked(AcknowledgeFrame { session_id });
            let zoom = Some(metadata.page_scale_factor).filter(|zoom| *zoom > 0.0).unwrap_or(1.0);
            let (width, height) = (metadata.device_width / zoom, metadata.device_height / zoom);
            self.frames.send_replace(Some(Frame { jpeg: data.into(), width, height }));
        }
    }
}

async fn send_screenshots(owner: Weak<Screencast>) {
    while let Some(owner) = owner.upgrade().filter(|owner| owner.is_recording()) {
        let demand = owner.demands.lock().iter().copied().max().filter(|demand| *demand > TINY);
        // A tab that is between two pages gives none, and is asked again.
        if let Some(demand) = demand
            && let Ok(frame) = owner.screenshot(demand.quality).await
        {
            owner.frames.send_if_modified(|last| last.replace(frame.clone()) != Some(frame));
        }
        drop(owner);
        sleep(BETWEEN_SCREENSHOTS).await;
    }
}

/// A frame of the earlier screencast may still be on its way.
fn is_tiny(frame: &str) -> bool {
    Image::from_base64(frame)
        .is_ok_and(|image| image.width.max(image.height) <= TINY.longest_side as usize)
}

impl Viewing {
    /// One that this subscriber has not had yet.
    pub async fn next_frame(&mut self) -> Result<Frame> {
        loop {
            self.frames.changed().await.map_err(|_| cdp::browser_gone())?;
            if let Some(frame) = self.frames.borrow_and_update().clone() {
                return Ok(frame);
            }
        }
    }
}

impl Drop for Viewing {
    fn drop(&mut self) {
        let mut demands = self.screencast.demands.lock();
        if let Some(at) = demands.iter().position(|demand| *demand == self.demand) {
            demands.swap_remove(at);
        }
        match demands.iter().copied().max() {
            None => self.screencast.stop(),
            Some(left) if left < self.demand => drop(self.screencast.start(left)),
            Some(_) => {}
        }
    }
}
