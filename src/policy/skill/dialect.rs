//! Wolffish's patterns are JavaScript's regular expressions. Rust's read some escapes and most of
//! a class's punctuation in another way, and a rule that silently misses would loosen the policy.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const ESCAPE: &str = r"\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|c[A-Za-z]|[pP]\{[\w=]+\}|(?s:.))";
const WORD: &str = "[0-9A-Za-z_]";

enum Atom {
    Char(char),
    /// In Rust's syntax, and valid inside a class too.
    Set(String),
}

pub fn from_javascript(written: &str) -> String {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        fixed(&format!(r"\[(?<not>\^?)(?<members>(?:\\(?s:.)|[^\]\\])*)\]|\\k<\w+>|{ESCAPE}"))
    });
    let rewrite = |part: &Captures| match (part.name("members"), &part[0]) {
        (Some(members), _) => class(!part["not"].is_empty(), members.as_str()),
        (_, r"\b") => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        (_, r"\B") => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
        (_, escape) if is_back_reference(escape) => escape.into(),
        (_, escape) => Atom::of(escape).in_rust(),
    };
    PARTS.replace_all(written, rewrite).into()
}

fn is_back_reference(escape: &str) -> bool {
    escape.starts_with(r"\k<") || escape[1..].starts_with(|c| ('1'..='9').contains(&c))
}

fn class(is_negated: bool, members: &str) -> String {
    static ATOMS: LazyLock<Regex> = LazyLock::new(|| fixed(&format!("{ESCAPE}|(?s:.)")));
    if members.is_empty() {
        return if is_negated { r"[\s\S]" } else { r"[^\s\S]" }.into();
    }
    let written: Vec<_> = ATOMS.find_iter(members).map(|atom| atom.as_str()).collect();
    let (mut rest, mut rewritten) = (&written[..], String::new());
    while let [first, later @ ..] = rest {
        let first = Atom::of(first);
        rewritten += &first.in_rust();
        rest = later;
        if let ["-", last, later @ ..] = later {
            let last = Atom::of(last);
            // Beside a set, as in `[\w-.]`, a hyphen is itself.
            let is_range = matches!((&first, &last), (Atom::Char(_), Atom::Char(_)));
            rewritten.extend([if is_range { "-" } else { r"\-" }, &last.in_rust()]);
            rest = later;
        }
    }
    format!("[{}{rewritten}]", if is_negated { "^" } else { "" })
}

impl Atom {
    fn of(written: &str) -> Self {
        let mut letters = written.chars();
        let (first, second) = (letters.next().unwrap_or_default(), letters.next());
        let Some(escaped) = second else { return Self::Char(first) };
        let code = || u32::from_str_radix(letters.as_str(), 16).ok().and_then(char::from_u32);
        Self::Char(match (escaped, letters.as_str().as_bytes()) {
            ('d', _) => return Self::Set("[0-9]".into()),
            ('D', _) => return Self::Set("[^0-9]".into()),
            ('w', _) => return Self::Set(WORD.into()),
            ('W', _) => return Self::Set(WORD.replace('[', "[^")),
            ('c', [letter]) => char::from(letter % 32),
            ('x' | 'u', [_, ..]) if code().is_some() => code().unwrap_or_default(),
            // Half of a surrogate pair is left for the compiler to refuse.
            ('s' | 'S', _) | (_, [_, ..]) => return Self::Set(written.into()),
            ('0', _) => '\0',
            ('b', _) => '\x08',
            ('t', _) => '\t',
            ('n', _) => '\n',
            ('v', _) => '\x0b',
            ('f', _) => '\x0c',
            ('r', _) => '\r',
            (itself, _) => itself,
        })
    }

    fn in_rust(&self) -> String {
        match self {
            Self::Char(letter) => format!(r"\x{{{:x}}}", u32::from(*letter)),
            Self::Set(set) => set.clone(),
        }
    }
}

fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}
