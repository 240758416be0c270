//! A session's refs: short names for elements, given out as they are shown and never reused.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use serde::Deserialize;

use crate::base::error::{Code, Error, Result};

const MOST_REMEMBERED: usize = 100_000;

/// An element, as the page runtime names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub struct Handle {
    pub tab: u32,
    pub document: u64,
    pub id: u32,
}

#[derive(Default)]
pub struct Refs(Mutex<Table>);

#[derive(Default)]
struct Table {
    last: u64,
    handles: BTreeMap<u64, Handle>,
    numbers: HashMap<Handle, u64>,
}

impl Refs {
    pub fn starting_after(last: u64) -> Self {
        Self(Mutex::new(Table { last, ..Table::default() }))
    }

    /// The number in `@e12`, or in another tool's spelling: `e12`, `ref=e12`, `[ref=e12]`.
    pub fn parse(selector: &str) -> Option<u64> {
        let inner = selector.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let named = inner.unwrap_or(selector).split_once('=');
        let named = named.filter(|(name, _)| ["ref", "aria-ref", "uid"].contains(name));
        let bare = named.map_or(selector, |(_, value)| value.trim_matches(['"', '\'']));
        let digits = bare.strip_prefix('@').unwrap_or(bare).strip_prefix('e')?;
        digits.parse().ok().filter(|_| !digits.starts_with('+'))
    }

    pub fn name(&self, handle: Handle) -> String {
        let table = &mut *self.0.lock();
        let number = *table.numbers.entry(handle).or_insert_with(|| {
            table.last += 1;
            table.handles.insert(table.last, handle);
            table.last
        });
        if table.handles.len() > MOST_REMEMBERED
            && let Some((_, oldest)) = table.handles.pop_first()
        {
            table.numbers.remove(&oldest);
        }
        format!("@e{number}")
    }

    /// The element that a ref was given for, if that was in this tab.
    pub fn resolve(&self, number: u64, tab: u32) -> Result<Handle> {
        let table = self.0.lock();
        match table.handles.get(&number) {
            Some(handle) if handle.tab == tab => Ok(*handle),
            Some(Handle { tab: other, .. }) => {
                Err(stale_ref(number, format!("is from tab {other}, and this is tab {tab}"))
                    .next_step(format!("If that tab is open, pass tabId {other}.")))
            }
            None if (1..=table.last).contains(&number) => Err(ref_of_closed_page(number)),
            None => Err(stale_ref(number, "was never given out in this session".into())),
        }
    }

    /// Frees what is remembered, once the pages are gone. The numbers stay used.
    pub fn forget_all(&self) {
        let mut table = self.0.lock();
        *table = Table { last: table.last, ..Table::default() };
    }

    pub fn last(&self) -> u64 {
        self.0.lock().last
    }
}

pub fn stale_ref(number: u64, cause: String) -> Error {
    Error::new(Code::StaleRef, format!("@e{number} {cause}"))
        .next_step("browser_snapshot and browser_find give current refs.")
}

pub fn ref_of_closed_page(number: u64) -> Error {
    stale_ref(number, "is from a page that is no longer open".into())
}
