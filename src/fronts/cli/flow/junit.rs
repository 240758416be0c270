//! The runs as JUnit XML, which CI servers show.

use super::job::{Ending, Job, State};

pub fn report(runs: &[(&Job, &Ending)]) -> String {
    let suites = runs.chunk_by(|one, next| one.0.file.name == next.0.file.name).map(|runs| {
        let cases: String = runs.iter().map(|(job, ending)| case(job, ending)).collect();
        let name = escaped(&runs[0].0.file.name);
        format!("  <testsuite name=\"{name}\" {}>\n{cases}  </testsuite>\n", counts(runs))
    });
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pilotfish\" {}>\n{}</testsuites>\n",
        counts(runs),
        suites.collect::<String>()
    )
}

fn counts(runs: &[(&Job, &Ending)]) -> String {
    let of = |states: [State; 2]| runs.iter().filter(|(_, it)| states.contains(&it.state)).count();
    let seconds: f64 = runs.iter().map(|(_, ending)| ending.time.as_secs_f64()).sum();
    format!(
        r#"tests="{}" failures="{}" errors="0" skipped="{}" time="{seconds:.3}""#,
        runs.len(),
        of([State::Stopped, State::InDoubt]),
        of([State::DoneBefore, State::NotRun]),
    )
}

fn case(job: &Job, ending: &Ending) -> String {
    let (words, text) = (escaped(&ending.words()), escaped(&ending.text));
    let inner = match (ending.state, &ending.error) {
        (State::Passed, _) => format!("<system-out>{text}</system-out>"),
        (State::DoneBefore | State::NotRun, _) => format!(r#"<skipped message="{words}"/>"#),
        (_, Some(error)) => {
            format!(
                r#"<failure type="{}" message="{}">{text}</failure>"#,
                error.code,
                escaped(&error.message)
            )
        }
        (_, None) => format!(r#"<failure message="{words}"/>"#),
    };
    let attachment = ending.transcript.as_ref().map(|path| {
        format!("<system-out>[[ATTACHMENT|{}]]</system-out>", escaped(&path.to_string_lossy()))
    });
    format!(
        "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3}\">{inner}{}</testcase>\n",
        escaped(&job.file.name),
        escaped(&job.label()),
        ending.time.as_secs_f64(),
        attachment.unwrap_or_default()
    )
}

fn escaped(text: &str) -> String {
    let sign = |c: char| match c {
        '&' | '<' | '>' | '"' => format!("&#{};", u32::from(c)),
        '\n' | '\t' => c.into(),
        // XML cannot hold these in any spelling.
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => c.into(),
    };
    text.chars().map(sign).collect()
}
