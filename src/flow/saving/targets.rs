//! Writes a target with what was meant by it, and as few other clues as tell it from its like.

use serde_json::{Map, Value};

use super::{
    super::{
        kinds::TARGET_KEYS,
        log::{Clue, Sighting},
        template::{Part, Template, replace_words},
    },
    inputs::{Inputs, Place},
    varying,
};

pub struct Written {
    pub keys: Map<String, Value>,
    pub warning: Option<&'static str>,
    /// Whether an input decides which element it is.
    pub has_input: bool,
    /// The title of its row, as the page had it.
    pub row: Option<String>,
}

pub fn write(seen: &Sighting, inputs: &Inputs) -> Written {
    let text = |text: &str| varying::in_target(&inputs.in_text(text, Place::Target));
    let name = seen.name.as_deref().map(|name| name_of(seen, name, inputs));
    let is_named_by_input = name.as_ref().is_some_and(Template::has_inputs);
    let (chosen, is_unique) = choose(seen, inputs, is_named_by_input);

    let mut parts: Vec<(&str, Template)> = Vec::from_iter(name.map(|name| ("name", name)));
    for Clue { kind, text: own, .. } in chosen.iter().map(|at| &seen.clues[*at]) {
        // A price that tells two rows apart must stay.
        let exact = inputs.in_text(own, Place::Target);
        let is_deciding = kind == "css" || (kind == "with" && !exact.has_inputs());
        parts.push((kind, if is_deciding { exact } else { text(own) }));
    }
    let general = |text: &String| varying::in_outcome(&inputs.in_text(text, Place::Outcome));
    parts.extend(seen.dialog.iter().map(|dialog| ("dialog", general(dialog))));
    parts.extend(seen.frame.iter().map(|frame| ("frame", general(frame))));
    parts.extend(seen.css.iter().map(|css| ("css", inputs.in_text(css, Place::Entered))));

    let mut keys = Map::new();
    for (key, ..) in TARGET_KEYS {
        let own =
            parts.iter().filter(|(kind, _)| *kind == key).map(|(_, text)| text.clone().into());
        let mut own: Vec<Value> = own.collect();
        let value = match key {
            "role" => seen.role.clone().into(),
            "look" => seen.look.clone().into(),
            "nth" if !is_unique => seen.position.0.into(),
            "of" if !is_unique => seen.position.1.into(),
            "with" | "section" if own.len() > 1 => own.into(),
            _ => own.pop().into(),
        };
        keys.extend(
            Some(value).filter(|value: &Value| !value.is_null()).map(|value| (key.into(), value)),
        );
    }
    let is_button = seen.role.as_deref() == Some("button");
    let is_faceless = is_button && seen.name.as_deref() == Some("") && seen.look.is_none();
    let is_partly_input =
        |(kind, text): &(&str, Template)| *kind == "name" && text.has_inputs() && text.0.len() > 1;
    let has_input_in_label =
        is_button && !seen.clues.iter().any(|it| it.is_needed) && parts.iter().any(is_partly_input);
    let warning = match (is_unique, keys.contains_key("css")) {
        (false, _) => {
            Some("its target is known only by its position, so another may take its place")
        }
        (_, true) => Some("its target is known by CSS, which a redesign may break"),
        _ if is_faceless => Some("its target has no name, so another may take its place"),
        _ if has_input_in_label => {
            Some("an input is a part of its target's name; if that is a fixed label, write it out")
        }
        _ => None,
    };
    let title = seen.clues.iter().find(|clue| clue.kind == "row" && clue.is_needed);
    let has_input = parts.iter().any(|(kind, text)| text.has_inputs() && *kind != "dialog");
    Written { keys, warning, has_input, row: title.map(|clue| clue.text.clone()) }
}

fn name_of(seen: &Sighting, name: &str, inputs: &Inputs) -> Template {
    let name = if seen.is_output { name } else { without_label_marks(name) };
    let own = match &seen.count {
        Some(count) => Template::joined(replace_words(name, count, &Part::Number)),
        None => Template::literal(name),
    };
    let is_in_row = seen.clues.iter().any(|clue| clue.kind == "row" && clue.is_needed);
    let is_data =
        is_in_row || matches!(seen.role.as_deref(), Some("link" | "clickable" | "text" | "option"));
    let with_inputs = inputs.apply(&own, Place::Target);
    let own = if is_data || !inputs.is_by_chance(&with_inputs, name) { with_inputs } else { own };
    // `Pay $10` is not `Pay $500`, unless an input may have chosen something dearer.
    let own = if is_data || inputs.has_been_used { varying::in_target(&own) } else { own };
    Template::joined(own.0.into_iter().chain(seen.is_output.then_some(Part::Anything)))
}

/// `Email: *` is found as `Email` too.
fn without_label_marks(name: &str) -> &str {
    let bare = name.trim_end_matches([':', '*', ' ']);
    if bare.is_empty() { name } else { bare }
}

/// The places of the clues to write, and whether they leave only one element.
fn choose(seen: &Sighting, inputs: &Inputs, is_named_by_input: bool) -> (Vec<usize>, bool) {
    let all = || seen.clues.iter().enumerate();
    let is_of_row = |clue: &Clue| clue.kind == "row" || clue.kind == "with";
    let fits_no_other = |at: usize| !seen.rivals.iter().any(|shared| shared.contains(&at));
    let title = all().find(|(_, clue)| clue.kind == "row" && clue.is_needed);
    let is_button = matches!(seen.role.as_deref(), Some("button" | "clickable"));
    let may_pick = |(at, clue): &(usize, &Clue)| match clue.kind.as_str() {
        _ if clue.is_far => false,
        "row" => title.is_some() || is_button || !seen.rivals.is_empty(),
        "with" => (title.is_some() || is_button) && fits_no_other(*at),
        _ => false,
    };
    let by_input = all().filter(may_pick).find(|(_, it)| inputs.picks_row(&it.text, it.is_first));
    // A row that the flow has just made gets another id the next time, and keeps what was typed.
    let is_generated = |clue: &Clue| clue.text.chars().filter(char::is_ascii_digit).count() > 2;
    let by_typing = all().filter(may_pick).find(|(_, clue)| inputs.echoes(&clue.text));
    let by_typing = by_typing.filter(|(_, clue)| {
        title.is_none_or(|(_, title)| {
            is_generated(title) || (clue.kind == "row" && !inputs.echoes(&title.text))
        })
    });
    let key = by_input.or(by_typing).or(title.filter(|_| !is_named_by_input));

    let needed = all().filter(|(_, clue)| clue.is_needed && !is_of_row(clue));
    // The rest of a row's name goes with its title. Where an input chooses the row, only inputs do.
    let is_by_title = by_input.or(by_typing).is_none() && key.is_some();
    let rest = all().filter(|(at, clue)| {
        let is_named = is_by_title && clue.is_needed && fits_no_other(*at);
        let is_input = by_input.is_some_and(|(own, _)| own != *at)
            && !clue.is_far
            && inputs.picks_row(&clue.text, clue.is_first);
        clue.kind == "with" && (is_named || is_input)
    });
    let mut chosen: Vec<_> = key.into_iter().chain(needed).chain(rest).map(|(at, _)| at).collect();
    let meant = chosen.clone();
    let left = |chosen: &[usize]| {
        seen.rivals.iter().filter(|shared| chosen.iter().all(|at| shared.contains(at))).count()
    };
    for (at, clue) in all() {
        let has_row = chosen.iter().any(|other| seen.clues[*other].kind == "row");
        let with_it = [&chosen[..], &[at]].concat();
        if left(&with_it) < left(&chosen) && !(clue.kind == "row" && has_row) {
            chosen = with_it;
        }
    }
    // An early clue may have become needless by a later one.
    for at in chosen.clone().into_iter().filter(|at| !meant.contains(at)) {
        let without: Vec<_> = chosen.iter().copied().filter(|other| *other != at).collect();
        if left(&without) == left(&chosen) {
            chosen = without;
        }
    }
    let is_unique = left(&chosen) == 0;
    (chosen, is_unique)
}
