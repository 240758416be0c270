//! The reader, on journals that are damaged and that grow by any bytes at a time.

use std::{fs, io::Write, sync::Arc};

use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{json, seeded, text};
use crate::{
    base::home::{Home, SessionName},
    journal::{Audience, Library},
};

#[derive(Debug, Clone)]
enum Line {
    Begins(String),
    /// Ends one of the commands that are under way, if there is one.
    Ends(Index, String),
    /// The start of a line that a killed hub did not finish.
    Torn(String, Index),
    Junk(Vec<u8>),
}

fn line() -> impl Strategy<Value = Line> {
    prop_oneof![
        4 => text(200).prop_map(Line::Begins),
        3 => (any::<Index>(), text(30)).prop_map(|(which, reply)| Line::Ends(which, reply)),
        1 => (text(30), any::<Index>()).prop_map(|(title, at)| Line::Torn(title, at)),
        1 => any::<Vec<u8>>().prop_map(Line::Junk),
        1 => json().prop_map(|value| Line::Junk(value.to_string().into())),
    ]
}

/// A journal's bytes, and the title and reply of each command in it.
fn written(lines: Vec<Line>, line_end: &str) -> (Vec<u8>, Vec<(String, Option<String>)>) {
    let first_line = |id: usize, title: &str| {
        json!({ "version": 1, "id": id.to_string(), "timestamp": 5, "type": "click", "title": title })
            .to_string()
            .into_bytes()
    };
    let (mut bytes, mut commands, mut under_way) = (Vec::new(), Vec::new(), Vec::new());
    for line in lines {
        match line {
            Line::Begins(title) => {
                bytes.extend(first_line(commands.len(), &title));
                under_way.push(commands.len());
                commands.push((title, None));
            }
            Line::Ends(_, _) if under_way.is_empty() => {}
            Line::Ends(which, reply) => {
                let id = under_way.swap_remove(which.index(under_way.len()));
                let ending = json!({
                    "version": 1, "id": id.to_string(), "timestamp": 6, "outcome": "done", "reply": reply,
                });
                bytes.extend(ending.to_string().bytes());
                commands[id].1 = Some(reply);
            }
            Line::Torn(title, at) => {
                let whole = first_line(usize::MAX, &title);
                bytes.extend(&whole[..at.index(whole.len())]);
            }
            Line::Junk(junk) => bytes.extend(junk),
        }
        bytes.extend(line_end.bytes());
    }
    (bytes, commands)
}

struct Shelf {
    library: Arc<Library>,
    name: SessionName,
    file: fs::File,
    _folder: TempDir,
}

impl Shelf {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let (home, name) = (Home::at(folder.path()).unwrap(), "test".parse().unwrap());
        fs::create_dir_all(home.session(&name)).unwrap();
        let file = fs::File::create(home.session(&name).join("events.jsonl")).unwrap();
        Self { library: Library::new(home), name, file, _folder: folder }
    }

    /// All its commands, read from the newest in pages of this size.
    fn commands(&self, page_size: usize) -> Vec<(String, Option<String>)> {
        let (mut all, mut before) = (Vec::new(), None);
        loop {
            let page = self
                .library
                .read(&self.name, |index| index.page(&Audience::Owner, before, Some(page_size)));
            before = page.events.first().map(|record| record.position);
            let events = page.events.iter().map(|record| {
                let reply = json!(record).get("reply").and_then(Value::as_str).map(String::from);
                (record.title.clone(), reply)
            });
            all.splice(..0, events);
            if !page.has_earlier {
                return all;
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_costs_only_its_line_however_the_file_is_read(
        lines in prop::collection::vec(line(), 0..25),
        line_end in prop::sample::select(&["\n", "\r\n"]),
        write_size in 20..2000usize,
        page_size in 1..30usize,
    ) {
        let (bytes, commands) = written(lines, line_end);
        let mut shelf = Shelf::new();
        for part in bytes.chunks(write_size) {
            shelf.file.write_all(part).unwrap();
            shelf.library.read(&shelf.name, |_| ());
        }
        prop_assert_eq!(shelf.commands(page_size), commands);
    }
}
