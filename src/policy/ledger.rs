//! A list in a file of the home, which the hub and the command line both change.

use std::fs::File;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::base::{
    error::{Error, Result},
    home::{Home, read_json, write_json},
};

const FORMAT_VERSION: u32 = 1;

pub(super) struct Ledger {
    pub file: &'static str,
    /// What deleting the file costs.
    pub loss: &'static str,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    entries: Vec<T>,
}

impl Ledger {
    pub fn read<T: DeserializeOwned>(&self, home: &Home) -> Result<Vec<T>> {
        let stored = read_json::<Stored<T>>(&home.file(self.file), FORMAT_VERSION, self.loss)?;
        Ok(stored.map(|stored| stored.entries).unwrap_or_default())
    }

    pub fn change<T: Serialize + DeserializeOwned, Said>(
        &self,
        home: &Home,
        change: impl FnOnce(&mut Vec<T>) -> Said,
    ) -> Result<Said> {
        // The file itself is replaced, so another holds the lock.
        let lock_path = home.file(self.file).with_extension("lock");
        let _lock = File::create(&lock_path)
            .and_then(|lock| lock.lock().map(|()| lock))
            .map_err(Error::storage("lock", &lock_path))?;
        let mut entries = self.read(home)?;
        let said = change(&mut entries);
        write_json(&home.file(self.file), &Stored { version: FORMAT_VERSION, entries })?;
        Ok(said)
    }
}
