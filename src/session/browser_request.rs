//! Which browser a call wants, and where the hub gets its browsers.

use std::sync::Arc;

use super::capacity::Capacity;
use crate::{
    base::{
        browser_options::OriginHeader, config::Config, host_pattern::HostPattern,
        options::Placement,
    },
    browser::Pool,
    link::Peers,
    policy::HostRules,
};

pub struct BrowserSources {
    pub peers: Arc<Peers>,
    pub pool: Pool,
    pub(super) capacity: Capacity,
}

pub struct BrowserRequest {
    pub placement: Placement,
    pub hosts: HostRules,
    pub headers: Vec<OriginHeader>,
    pub insecure_hosts: Vec<HostPattern>,
    pub allows_files: bool,
    pub config: Arc<Config>,
    pub sources: Arc<BrowserSources>,
}

impl BrowserSources {
    pub fn new(peers: Arc<Peers>) -> Arc<Self> {
        Arc::new(Self { pool: Pool::new(peers.home.clone()), peers, capacity: Capacity::default() })
    }
}
