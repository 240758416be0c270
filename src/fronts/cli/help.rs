//! What `--help` has beyond each command's own declaration: an overview, and examples.

use clap::Command;

use super::subcommands::kebab_case;
use crate::{commands::catalog, report::text::lines};

/// Under a `[subcommand]` line, its examples.
const EXAMPLES: &str = include_str!("examples.txt");
const WIDTH: usize = 100;

const ENDING: &str = "\
`pilotfish COMMAND --help` explains a command, and `pilotfish help options` the global options.
Exit status: 0 done, 1 failed, 2 usage, 3 refused by policy.";

const WAY_TO_OPTIONS: &str = "The global options, such as --session and --json, work here too: see `pilotfish help options`.";

/// Takes the command while it has only the services. A list of all subcommands would bury them.
pub fn with_overview(root: Command) -> Command {
    let services = lines(root.get_subcommands().map(|service| {
        format!("  {:13}{}", service.get_name(), service.get_about().unwrap_or_default())
    }));
    let options = root.get_arguments().filter_map(|option| option.get_long());
    let options = options.chain(["help", "version"]).map(|option| format!("--{option}"));
    let style = *root.get_styles().get_header();
    let sections = [
        ("Examples", examples_of("pilotfish").unwrap_or_default()),
        ("Set up and manage", services),
        ("Use the browser", by_topic()),
        ("Global options", wrapped("  ".into(), options)),
    ];
    let sections = sections.map(|(title, body)| format!("{style}{title}:{style:#}\n{body}\n\n"));
    root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{ENDING}",
        sections.concat()
    ))
}

pub fn with_examples(command: Command) -> Command {
    let Some(examples) = examples_of(command.get_name()) else { return command };
    let style = *command.get_styles().get_header();
    let details = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let text = format!("{details}\n\n{style}Examples:{style:#}\n{examples}");
    command.after_help(text.trim_start().to_owned())
}

/// They would be most of every subcommand's help, which points to their own page instead.
pub fn without_global_options(root: Command) -> Command {
    fn with_pointer(command: Command) -> Command {
        let ending = command.get_after_help().map(|it| it.ansi().to_string()).unwrap_or_default();
        let ending = format!("{ending}\n\n{WAY_TO_OPTIONS}");
        command.after_help(ending.trim_start().to_owned()).mut_subcommands(with_pointer)
    }
    root.mut_args(|option| option.hide(true)).mut_subcommands(with_pointer)
}

/// `pilotfish help options`. It takes the command while that has only the global options.
pub fn options_page(globals: Command) -> Command {
    globals.disable_help_flag(true).disable_version_flag(true).help_template(
        "These options go before or after any subcommand. `setup` writes them into the client's entry.\n\n{all-args}",
    )
}

fn examples_of(name: &str) -> Option<String> {
    let (_, rest) = EXAMPLES.split_once(&format!("[{name}]\n"))?;
    Some(lines(rest.lines().take_while(|line| !line.is_empty()).map(|line| format!("  {line}"))))
}

fn by_topic() -> String {
    let width = catalog().entries().iter().map(|entry| entry.topic.len()).max().unwrap_or_default();
    lines(catalog().entries().chunk_by(|one, next| one.topic == next.topic).map(|topic| {
        let names = topic.iter().map(|entry| kebab_case(entry.spec.name));
        wrapped(format!("  {:width$}  ", topic[0].topic), names)
    }))
}

/// A list after a label, whose later lines start under its first item.
fn wrapped(label: String, items: impl Iterator<Item = String>) -> String {
    let (indent, mut text) = (label.len(), label);
    let mut column = indent;
    for item in items {
        if column > indent && column + item.len() >= WIDTH {
            text = format!("{}\n{:indent$}", text.trim_end(), "");
            column = indent;
        }
        text += &format!("{item}, ");
        column += item.len() + 2;
    }
    text.trim_end_matches(", ").into()
}

#[cfg(test)]
mod tests {
    use clap::Subcommand;

    use super::*;
    use crate::{
        command::toolsets::Tool,
        fronts::cli::{Service, parse, subcommands},
    };

    /// Of the `pilotfish` command in a line, up to a comment, a pipe or a redirection.
    fn words_in(line: &str) -> Vec<String> {
        let command = &line[line.find("pilotfish ").expect(line)..];
        let words = command.split('\'').enumerate().flat_map(|(at, part)| match at % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        words.take_while(|word| !["#", "|", ">"].contains(word)).map(String::from).collect()
    }

    #[test]
    fn every_example_is_a_valid_call_of_its_subcommand() {
        for section in EXAMPLES.split("\n\n") {
            let (heading, examples) = section.split_once('\n').unwrap();
            for example in examples.lines() {
                let words: Vec<_> = words_in(example).into_iter().map(Into::into).collect();
                let (_, matches) = parse(&words).unwrap_or_else(|e| panic!("{example}: {e}"));
                let (name, given) = matches.subcommand().unwrap();
                assert!(heading == "[pilotfish]" || heading == format!("[{name}]"), "{example}");
                if let Ok(entry) = catalog().lookup(name) {
                    let arguments = subcommands::arguments(&Tool::of(entry), given);
                    assert_eq!(entry.prepare(arguments).err().map(|e| e.cause), None, "{example}");
                }
            }
        }
    }

    #[test]
    fn every_service_and_everyday_command_has_an_example() {
        let services = Service::augment_subcommands(Command::new(""));
        let services = services.get_subcommands().map(|service| service.get_name().into());
        let everyday = catalog().entries().iter().filter(|entry| entry.spec.listed);
        for name in services.chain(everyday.map(|entry| kebab_case(entry.spec.name))) {
            assert!(examples_of(&name).is_some(), "examples.txt has no [{name}]");
        }
    }
}
