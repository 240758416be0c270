//! The keys that sign a transcript page in. None outlasts the hub.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use crate::base::{error::Result, home::new_secret};

const TICKET_LIFE: Duration = Duration::from_secs(60);

pub struct PageKeys {
    pub lasting: String,
    tickets: Mutex<Vec<(String, Instant)>>,
}

impl PageKeys {
    pub fn new() -> Result<Self> {
        Ok(Self { lasting: new_secret()?, tickets: Mutex::default() })
    }

    /// The page's address, with a key that lasts as long as the hub.
    pub fn link(&self, port: u16) -> String {
        link_with(port, &self.lasting)
    }

    /// The same for a command line, which other users can read. Its key works once, and soon.
    pub fn link_for_once(&self, port: u16) -> Result<String> {
        Ok(link_with(port, &self.new_ticket()?))
    }

    fn new_ticket(&self) -> Result<String> {
        let ticket = new_secret()?;
        self.tickets.lock().push((ticket.clone(), Instant::now()));
        Ok(ticket)
    }

    pub fn admit(&self, given: &str) -> bool {
        let fits = |key: &str| bool::from(key.as_bytes().ct_eq(given.as_bytes()));
        let mut tickets = self.tickets.lock();
        tickets.retain(|(_, issued)| issued.elapsed() < TICKET_LIFE);
        fits(&self.lasting) || tickets.extract_if(.., |(ticket, _)| fits(ticket)).count() > 0
    }
}

fn link_with(port: u16, key: &str) -> String {
    format!("http://127.0.0.1:{port}/transcript#key={key}")
}
