//! The limit on sessions that have a browser at once.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::{
    base::error::{Code, Error, Result},
    browser::Browser,
};

#[derive(Default)]
pub struct Capacity(Mutex<Vec<Weak<Permit>>>);

/// It counts from before its browser starts, until it is dropped or that browser has ended.
#[derive(Default)]
pub struct Permit(OnceLock<Arc<dyn Browser>>);

impl Capacity {
    pub fn take(&self, most: usize) -> Result<Arc<Permit>> {
        let mut permits = self.0.lock();
        permits.retain(|permit| permit.upgrade().is_some_and(|permit| permit.counts()));
        if permits.len() >= most {
            let cause = format!("no more sessions may have a browser at once: the limit is {most}");
            return Err(Error::new(Code::OverLimit, cause).next_step(
                "Close one that `pilotfish sessions` lists, or raise max_sessions in config.yaml.",
            ));
        }
        let permit = Arc::default();
        permits.push(Arc::downgrade(&permit));
        Ok(permit)
    }
}

impl Permit {
    pub fn use_for(&self, browser: &Arc<dyn Browser>) {
        self.0.get_or_init(|| Arc::clone(browser));
    }

    fn counts(&self) -> bool {
        self.0.get().is_none_or(|browser| browser.is_alive())
    }
}
