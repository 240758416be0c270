//! Finds the values that are to be inputs, wherever they were used.

use std::collections::BTreeMap;

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;
use serde_json::Value;

use super::super::{
    binding::IN_ADDRESS,
    format::{Input, Step, is_name, texts_in},
    log::{Action, Entry, Run, Withheld},
    template::{Part, Template, replace_words},
};
use crate::base::error::{Code, Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// What is typed or chosen.
    Entered,
    /// The page's own words, which a style may have put in capitals.
    Target,
    Outcome,
    Address,
    Script,
}

struct Known {
    input: Input,
    value: String,
    /// Whether `--input` named it, so that it must turn up.
    is_asked_for: bool,
    /// Whether it was all that some field was given.
    was_entered: bool,
    /// A user called `admin` has not put that word into `/admin/login/`.
    is_part_of_site: bool,
}

pub struct Inputs {
    known: Vec<Known>,
    withheld: BTreeMap<String, Value>,
    /// The input that stands for each withheld value, by its id.
    named: BTreeMap<String, String>,
    /// What fields have been given so far.
    pub entered: Vec<String>,
    /// What they were given on the present page, and the lines that have come on it.
    pub on_this_page: (Vec<String>, Vec<String>),
    /// Whether a step so far has an input.
    pub has_been_used: bool,
}

impl Action {
    /// What it gave to fields.
    pub fn entered(&self) -> Vec<&Value> {
        let fields = self.arguments.get("fields").and_then(Value::as_array).into_iter().flatten();
        let own = ["text", "value", "username", "password"].map(|name| self.arguments.get(name));
        own.into_iter().flatten().chain(fields.map(|field| &field["value"])).collect()
    }

    pub fn has_password(&self) -> bool {
        let is_secret =
            |value: &Value| value.as_str().is_some_and(|text| text.contains("{{secret:"));
        self.entered().into_iter().any(|value| value["isPassword"] == true || is_secret(value))
    }
}

impl Inputs {
    pub fn of(
        given: BTreeMap<String, String>,
        runs: &[&Run],
        chosen: &[(usize, &Entry)],
        withheld: BTreeMap<String, Value>,
    ) -> Result<Self> {
        let actions: Vec<_> = chosen.iter().filter_map(|(_, entry)| entry.as_action()).collect();
        let mut inputs = Self {
            known: Vec::new(),
            withheld,
            named: BTreeMap::new(),
            entered: Vec::new(),
            on_this_page: Default::default(),
            has_been_used: false,
        };
        let entered = || actions.iter().flat_map(|action| action.entered());
        let mut asked: Vec<_> = given.into_iter().collect();
        // Where a user's name is their password too, the input's name tells which it is.
        asked.sort_by_key(|(name, _)| {
            !["pass", "pw", "secret"].iter().any(|it| name.to_lowercase().contains(it))
        });
        for (at, (name, value)) in asked.iter().enumerate() {
            let refuse = |cause: String| Err(Error::new(Code::BadArgument, cause));
            if !is_name(name) {
                return refuse(format!(
                    "{name:.70?} is no name for an input: use letters, digits, _ and -"
                ));
            }
            if value.trim().is_empty() {
                return refuse(format!("the input {name} needs the value that was used"));
            }
            let is_it = |id: &String| inputs.withheld.get(id).is_some_and(|it| it == value);
            let passwords = entered().filter_map(|it| Withheld::deserialize(it).ok());
            let password = passwords.filter(|it| it.is_password).map(|it| it.withheld).find(is_it);
            let is_plain_too =
                entered().any(|it| it == value) && !asked[at + 1..].iter().any(|it| it.1 == *value);
            let password = password.filter(|id| !inputs.named.contains_key(id) && !is_plain_too);
            if let Some(twin) =
                inputs.known.iter().find(|known| known.value == *value && password.is_none())
            {
                return refuse(format!(
                    "{} and {name} have one value, so its uses cannot be told apart",
                    twin.input.name
                ));
            }
            let default = password.is_none().then(|| value.clone());
            inputs.named.extend(password.map(|id| (id, name.clone())));
            let input = Input {
                name: name.clone(),
                is_secret: default.is_none(),
                default: default.clone(),
            };
            inputs.add(input, default.unwrap_or_default(), true, &actions);
        }
        for run in runs.iter().rev() {
            for input in &run.header.inputs {
                if !inputs.has(&input.name) {
                    let value = run.values.get(&input.name).cloned().unwrap_or_default();
                    inputs.add(input.clone(), value, false, &actions);
                }
            }
        }
        Ok(inputs)
    }

    fn has(&self, name: &str) -> bool {
        self.known.iter().any(|known| known.input.name == name)
    }

    fn add(&mut self, input: Input, value: String, is_asked_for: bool, actions: &[&Action]) {
        let at = actions.iter().position(|action| action.entered().iter().any(|it| **it == value));
        let is_part_of_site = at.is_some_and(|at| {
            let path = actions[at].began_at.as_deref().unwrap_or_default();
            actions[at..].iter().take(3).any(|action| action.has_password())
                && path.split(['/', '?']).any(|segment| segment == value)
        });
        self.known.push(Known {
            input,
            value,
            is_asked_for,
            was_entered: at.is_some(),
            is_part_of_site,
        });
    }

    /// A withheld value itself, or else an input with no default that is called after its field.
    pub fn reveal(&mut self, withheld: &Withheld, field: &str) -> Result<Value, Template> {
        let id = &withheld.withheld;
        if let Some(value) = self.withheld.get(id).filter(|_| !withheld.is_password) {
            return Ok(value.clone());
        }
        if !self.named.contains_key(id) {
            let words: Vec<_> =
                field.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
            let stem =
                Some(words.join("_").to_lowercase()).filter(|it| is_name(it) && it.len() < 30);
            let stem =
                stem.unwrap_or(if withheld.is_password { "password" } else { "text" }.into());
            let mut names =
                (1..).map(|nth| if nth == 1 { stem.clone() } else { format!("{stem}_{nth}") });
            // In a mended flow, the password that was typed by hand is the flow's own.
            let is_free = |name: &String| {
                let is_own = |known: &Known| known.input.name == *name && known.input.is_secret;
                !self.has(name)
                    || (self.known.iter().any(is_own) && !self.named.values().any(|it| it == name))
            };
            let name = names.find(is_free).unwrap_or_default();
            if !self.has(&name) {
                let input =
                    Input { name: name.clone(), default: None, is_secret: withheld.is_password };
                self.add(input, String::new(), false, &[]);
            }
            self.named.insert(id.clone(), name);
        }
        Err(Template(vec![Part::Input(self.named[id].clone())]))
    }

    pub fn withheld(&self, id: &str) -> Option<&Value> {
        self.withheld.get(id)
    }

    /// The text, with each input's value as that input. A value within a word is not taken for one.
    pub fn apply(&self, text: &Template, place: Place) -> Template {
        let mut known: Vec<_> = self.known.iter().filter(|known| !known.value.is_empty()).collect();
        known.sort_by_key(|known| std::cmp::Reverse(known.value.len()));
        known.into_iter().fold(text.clone(), |text, known| {
            let input = Part::Input(known.input.name.clone());
            let is_whole = |literal: &str| match place {
                Place::Target | Place::Outcome => {
                    literal.to_lowercase() == known.value.to_lowercase()
                }
                _ => literal == known.value,
            };
            let is_short = is_short(&known.value);
            match place {
                Place::Address if known.is_part_of_site => text,
                // A count in a message is no use of the quantity that was typed.
                Place::Outcome if is_short && known.was_entered => text,
                _ if matches!(&text.0[..], [Part::Literal(only)] if is_whole(only)) => {
                    Template(vec![input])
                }
                Place::Entered if is_short && known.was_entered => text,
                _ => spellings(&known.value, place).iter().fold(text, |text, spelling| {
                    text.rewritten(|literal| replace_words(literal, spelling, &input))
                }),
            }
        })
    }

    pub fn in_text(&self, text: &str, place: Place) -> Template {
        self.apply(&Template::literal(text), place)
    }

    /// Whether a label has an input's value among its words only by chance, as `Create user` has
    /// `user`: it was on the page before that value was typed.
    pub fn is_by_chance(&self, template: &Template, text: &str) -> bool {
        let (typed_here, come) = &self.on_this_page;
        let mut used =
            self.known.iter().filter(|known| template.inputs().any(|it| it == known.input.name));
        template.0.len() > 1
            && used.all(|known| {
                let is_older =
                    typed_here.contains(&known.value) && !come.iter().any(|line| line == text);
                known.was_entered && (is_older || !self.entered.contains(&known.value))
            })
    }

    /// The input that a search for a part of its value was meant to find.
    pub fn searched_for(&self, text: &str) -> Option<Template> {
        let text = text.trim().to_lowercase();
        let has_it =
            |known: &&Known| !known.was_entered && known.value.to_lowercase().contains(&text);
        let known = self.known.iter().find(has_it).filter(|_| text.chars().count() > 1)?;
        Some(Template(vec![Part::Input(known.input.name.clone())]))
    }

    /// Whether a row's text says that the row was chosen by an input. A `2` may be there by chance.
    pub fn picks_row(&self, text: &str, is_first: bool) -> bool {
        let template = self.in_text(text, Place::Target);
        let mut used =
            self.known.iter().filter(|known| template.inputs().any(|it| it == known.input.name));
        used.any(|known| {
            let is_earlier = !known.was_entered || self.entered.contains(&known.value);
            let is_whole = template.0.len() == 1;
            is_earlier
                && (!is_short(&known.value) || (is_whole && (is_first || !known.was_entered)))
        })
    }

    /// Whether a text has something that was typed earlier.
    pub fn echoes(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let mut telling =
            self.entered.iter().filter(|value| value.chars().count() > 2 && !is_short(value));
        telling.any(|value| {
            replace_words(&text, &value.to_lowercase(), &Part::Word).contains(&Part::Word)
        })
    }

    /// Whether a segment of a path was made of an input, as `my-post` is of `My Post`.
    pub fn has_slug_in(&self, segment: &str) -> bool {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut values =
            self.known.iter().filter(|it| !it.is_part_of_site).map(|it| letters(&it.value));
        values.any(|value| value.len() > 2 && letters(segment).contains(&value))
    }

    /// Those that the steps use, which all that were asked for must be.
    pub fn used_in(self, steps: &[Step]) -> Result<Vec<Input>> {
        fn texts(value: &Value) -> Vec<String> {
            match value {
                Value::Object(keys) => keys.values().flat_map(texts).collect(),
                Value::Array(items) => items.iter().flat_map(texts).collect(),
                other => texts_in(other),
            }
        }
        let all = steps.iter().flat_map(|step| step.keys.values().flat_map(texts));
        let templates: Vec<_> = all.filter_map(|text| Template::parse(&text).ok()).collect();
        let first_use = |known: &Known| {
            templates.iter().position(|text| text.inputs().any(|name| name == known.input.name))
        };
        if let Some(unused) =
            self.known.iter().find(|it| it.is_asked_for && first_use(it).is_none())
        {
            let cause = format!("no step used the value that is given for {}", unused.input.name);
            return Err(Error::new(Code::BadArgument, cause)
                .progress("not saved")
                .next_step("Give it whole, as it was typed or shown."));
        }
        let mut used: Vec<_> = self.known.iter().filter(|it| first_use(it).is_some()).collect();
        used.sort_by_key(|known| first_use(known));
        Ok(used.into_iter().map(|known| known.input.clone()).collect())
    }
}

fn is_short(value: &str) -> bool {
    value.len() < 4 && !value.contains(char::is_alphabetic)
}

fn spellings(value: &str, place: Place) -> Vec<String> {
    let encoded = utf8_percent_encode(value, IN_ADDRESS).to_string();
    match place {
        Place::Address => {
            vec![encoded.replace("%20", "+"), encoded.replace("%2F", "/"), encoded, value.into()]
        }
        Place::Target | Place::Outcome => {
            let spaced = value.split_whitespace().collect::<Vec<_>>().join(" ");
            let lower = spaced.to_lowercase();
            let (first, rest) = lower.split_at(lower.ceil_char_boundary(1));
            vec![spaced.to_uppercase(), first.to_uppercase() + rest, lower.clone(), spaced]
        }
        Place::Script => vec![value.replace('\'', "\\'"), value.replace('"', "\\\""), value.into()],
        Place::Entered => vec![value.into()],
    }
}
