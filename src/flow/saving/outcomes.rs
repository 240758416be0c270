//! Chooses what shows that a step worked.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{
    super::{
        facts::{Facts, Line},
        messages,
        template::{Part, Template},
    },
    inputs::{Inputs, Place},
    varying::{self, is_telling},
};

const STATES: [&str; 5] = ["expanded", "collapsed", "pressed", "selected", "current"];

/// What is known of a step beside its facts.
#[derive(Default)]
pub struct Occasion<'a> {
    pub site: Option<&'a str>,
    /// The address that it asked for.
    pub asked_for: Option<&'a str>,
    /// It only set a field, and has read that back itself.
    pub only_enters: bool,
    pub follows_link: bool,
    pub stays_on_page: bool,
    pub picks_option: bool,
    pub has_input_in_target: bool,
    pub row: Option<&'a str>,
    /// Those of the page before, which may be a part of the site.
    pub known_messages: &'a [String],
    /// The requests that will be under `may_fail`, as they were sent or as a flow has them.
    pub excused: &'a [String],
}

pub fn write(facts: &Facts, occasion: &Occasion, inputs: &Inputs) -> Map<String, Value> {
    let general = |text: &str| varying::in_outcome(&inputs.in_text(text, Place::Outcome));
    let title = |text: &str| {
        let is_fixed = inputs.is_by_chance(&inputs.in_text(text, Place::Outcome), text);
        if is_fixed && occasion.asked_for.is_some() {
            varying::in_outcome(&Template::literal(text))
        } else {
            general(text)
        }
    };
    let mut keys = Map::new();
    let url = facts.url.as_deref().filter(|url| url.starts_with("http"));
    let is_as_asked = |url: &str| {
        occasion.asked_for.is_some_and(|it| it.trim_end_matches('/') == url.trim_end_matches('/'))
    };
    // Typing may put itself into the address, as a search does.
    let url =
        url.filter(|url| !is_as_asked(url) && (facts.gist.is_some() || !occasion.only_enters));
    keys.extend(url.map(|url| ("url".into(), address(url, occasion, inputs).into())));
    keys.extend(facts.status.map(|status| ("status".into(), status.into())));

    let (mut heading, mut texts, mut gone) = (None, Vec::new(), None);
    if let Some(gist) = &facts.gist {
        let is_about_input = occasion.has_input_in_target && occasion.follows_link;
        heading =
            gist.heading.as_deref().map(title).filter(|it| it.has_inputs() || !is_about_input);
        let is_answer = occasion.asked_for.is_none() && !occasion.follows_link;
        let is_news = |text: &&String| {
            !occasion.known_messages.contains(text) && (is_answer || inputs.echoes(text))
        };
        let mut news: Vec<_> = gist.messages.iter().filter(is_news).collect();
        news.sort_by_key(|text| !inputs.echoes(text));
        // A page that was only loaded again has its old address and heading, whatever was saved.
        let echo = gist.echoes.first().filter(|_| occasion.stays_on_page);
        texts.extend(news.first().copied().or(echo).map(|text| general(text)));
    } else {
        for line in telling_lines(&facts.come, occasion, inputs) {
            match line.role == "heading" {
                true => heading = Some(general(&line.text)),
                false => texts.push(general(own_part(line, inputs))),
            }
        }
        gone = gone_text(facts, occasion, texts.is_empty() && heading.is_none()).map(general);
    }
    keys.extend(heading.filter(is_telling).map(|heading| ("heading".into(), heading.into())));
    texts.dedup();
    match texts.len() {
        0 => {}
        1 => _ = keys.insert("text".into(), texts.remove(0).into()),
        _ => _ = keys.insert("text".into(), texts.into_iter().map(Value::from).collect()),
    }
    let state = state_of(facts).filter(|_| !occasion.only_enters);
    let gone = gone.filter(|it| is_telling(it) && (state.is_none() || occasion.row.is_some()));
    keys.extend(gone.map(|gone| ("gone".into(), gone.into())));
    if let Some(state) = state {
        // What a menu or a tab shows is data, unless it is a message.
        if !facts.come.iter().any(Line::is_message) {
            keys.retain(|key, _| key != "text" && key != "heading");
        }
        keys.insert("state".into(), state.into());
    }
    for (key, text) in
        [("asks", &facts.asks), ("invalid", &facts.invalid), ("download", &facts.download)]
    {
        keys.extend(text.iter().map(|text| {
            (key.into(), if key == "download" { file(text, inputs) } else { general(text) }.into())
        }));
    }
    // A page may show success before the answer, and `may_fail` holds for every step.
    let is_excused = |sent: &String| {
        occasion.excused.iter().any(|it| it == sent || request(it, inputs).to_string() == *sent)
    };
    let sent: Vec<_> = facts.sent.iter().map(|line| request(line, inputs).to_string()).collect();
    let needed = sent.iter().find(|it| is_excused(it)).or(sent.first().filter(|_| keys.is_empty()));
    if let Some(needed) = needed.filter(|_| !occasion.only_enters) {
        keys.insert("request".into(), needed.as_str().into());
    }
    keys
}

/// A message, and a line that has what was typed. Failing those, the next best.
fn telling_lines<'a>(come: &'a [Line], occasion: &Occasion, inputs: &Inputs) -> Vec<&'a Line> {
    let is_final = |line: &&Line| messages::is_final(&line.text);
    let has_words =
        |line: &&Line| line.text.contains(char::is_alphabetic) && !line.text.ends_with('…');
    let lasting = || come.iter().filter(is_final).filter(|line| !line.has_passed);
    let worded = || lasting().filter(has_words);
    let has_value = |line: &&Line| {
        inputs.echoes(&line.text) || inputs.in_text(&line.text, Place::Outcome).has_inputs()
    };
    let passing = || come.iter().filter(is_final).filter(has_words).filter(|line| line.has_passed);
    let message = worded().chain(passing()).find(|line| line.is_message());
    if occasion.only_enters {
        // A search counts its hits in a status, and has none for another input.
        return Vec::from_iter(message.filter(|line| {
            line.role == "alert" || !line.text.contains(|c: char| c.is_ascii_digit())
        }));
    }
    let is_prose = |line: &&Line| line.role.is_empty();
    let echo = worded()
        .filter(has_value)
        .min_by_key(|line| !matches!(&*line.role, "" | "row" | "heading"));
    let echo = echo.filter(|_| !message.iter().any(has_value));
    if message.is_some() || echo.is_some() {
        return message.into_iter().chain(echo).collect();
    }
    let is_brief = |line: &&Line| messages::is_brief(&line.text);
    let of_role = |roles: &'static [&str]| worded().find(move |line| roles.contains(&&*line.role));
    let best = of_role(&["dialog", "alertdialog"])
        .or(of_role(&["value"]).filter(|_| occasion.picks_option))
        .or(worded().filter(is_prose).filter(is_brief).find(|line| messages::says_done(&line.text)))
        .or(of_role(&["heading"]))
        .or(worded().filter(is_prose).find(is_brief))
        .or(worded().find(is_prose).filter(|_| !occasion.has_input_in_target))
        .or(of_role(&["button", "link", "textbox", "combobox", "checkbox", "menuitem", "tab"]))
        .or(passing().filter(is_prose).find(is_brief))
        .or(worded().next().filter(|_| !occasion.has_input_in_target))
        .or(lasting().find(is_prose));
    Vec::from_iter(best)
}

/// Of a row, the cell that has what was typed, or else the first with words.
fn own_part<'a>(line: &'a Line, inputs: &Inputs) -> &'a str {
    let cells = || line.text.split(" | ");
    (cells().find(|cell| inputs.in_text(cell, Place::Outcome).has_inputs()))
        .or(cells().find(|cell| inputs.echoes(cell)))
        .or(cells().find(|cell| cell.contains(char::is_alphabetic)))
        .unwrap_or(&line.text)
}

/// The target's own row, if that went. For a step that only took things away, the first of those.
fn gone_text<'a>(facts: &'a Facts, occasion: &Occasion, is_all: bool) -> Option<&'a str> {
    let has_come =
        |text: &&str| facts.come.iter().any(|line| line.text.split(" | ").any(|it| it == *text));
    let cells =
        || facts.went.iter().flat_map(|line| line.text.split(" | ")).filter(|it| !has_come(it));
    let is_whole = |text: &&str| text.contains(char::is_alphabetic) && !text.ends_with('…');
    let own = cells().find(|cell| Some(*cell) == occasion.row);
    own.or(cells().find(is_whole).filter(|_| is_all)).filter(|_| !occasion.only_enters)
}

fn state_of(facts: &Facts) -> Option<String> {
    let (was, now) = facts.states.as_ref()?;
    let only_in = |one: &[String], other: &[String]| {
        STATES
            .into_iter()
            .find(|state| one.iter().any(|it| it == state) && !other.iter().any(|it| it == state))
    };
    only_in(now, was).map(String::from).or(only_in(was, now).map(|state| format!("not {state}")))
}

/// Without the query, and with a wildcard for each segment that is an id.
fn address(url: &str, occasion: &Occasion, inputs: &Inputs) -> Template {
    let (start, rest) = split_address(url, occasion.site);
    let (rest, route) = rest.split_once('#').unwrap_or((rest, ""));
    let own = |text: &str| {
        percent_decode_str(text.split('?').next().unwrap_or_default())
            .decode_utf8_lossy()
            .into_owned()
    };
    let route =
        if route.starts_with(['/', '!']) { format!("#{}", own(route)) } else { String::new() };
    let mut path = path(&(own(rest) + &route), inputs);
    // A link that an input names leads to that thing's own page.
    if occasion.has_input_in_target
        && occasion.follows_link
        && path.0.len() == 1
        && !url.contains('?')
    {
        let text = path.literals().collect::<String>();
        if let Some((folder, _)) = text.trim_end_matches('/').rsplit_once('/') {
            path = Template(vec![Part::Literal(format!("{folder}/")), Part::Word]);
        }
    }
    Template::joined([Part::Literal(start.into())].into_iter().chain(path.0))
}

fn path(path: &str, inputs: &Inputs) -> Template {
    let segments = path.split('/').flat_map(|segment| {
        let own = inputs.in_text(segment, Place::Address);
        let is_id =
            segment.contains(|c: char| c.is_ascii_digit() || c == '*') || segment.len() > 30;
        let part = match &own.0[..] {
            [only @ Part::Input(_)] => only.clone(),
            _ if own.has_inputs() || is_id || inputs.has_slug_in(segment) => Part::Word,
            _ => Part::Literal(segment.into()),
        };
        [Part::Literal("/".into()), part]
    });
    Template::joined(segments.skip(1))
}

/// What stays of an address whatever the base is, and the rest.
pub fn split_address<'a>(url: &'a str, site: Option<&str>) -> (&'a str, &'a str) {
    match site.and_then(|site| url.strip_prefix(site)) {
        Some("") => ("", "/"),
        Some(rest) if rest.starts_with('/') => ("", rest),
        _ => url.split_at(url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at)),
    }
}

/// `POST /orders/17`
pub fn request(line: &str, inputs: &Inputs) -> Template {
    path(line, inputs)
}

/// The date and the id in a file's name vary, and its kind does not.
fn file(name: &str, inputs: &Inputs) -> Template {
    let (stem, kind) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let stem = match inputs.has_slug_in(stem) {
        true => Template(vec![Part::Anything]),
        false => varying::in_outcome(&Template::literal(stem)),
    };
    Template::joined(stem.0.into_iter().chain([Part::Literal(kind.into())]))
}
