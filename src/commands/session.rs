//! Commands about commands, and the end of a session's browser.

use super::{catalog, prelude::*};
use crate::{
    base::options::{BrowserChoice, Placement},
    browser::OnLeave,
    command::{
        Caller,
        toolsets::{self, Tool},
    },
    dispatch,
    policy::Effect,
    report::{ACTION_BUDGET, READ_BUDGET, text::length},
};

/// A read's budget, less room for the report.
const READS_BUDGET: usize = READ_BUDGET - ACTION_BUDGET;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Batch>(), entry::<Commands>(), entry::<Close>()]
}

/// Run any commands in order, listed or not. Stops at the first failure; one report.
///
/// Each step is checked, recorded and timed as if it were called alone, and all are checked for
/// bad arguments before the first runs. Reads share one read's budget.
#[derive(Deserialize, JsonSchema)]
struct Batch {
    #[schemars(length(min = 1, max = 100))]
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    /// Such as click
    #[schemars(length(min = 1))]
    command: String,
    params: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
struct Steps {
    steps: Vec<StepResult>,
}

#[derive(Serialize, JsonSchema)]
struct StepResult {
    command: String,
    success: bool,
    data: Value,
}

impl Step {
    fn params(&self) -> Value {
        self.params.clone().unwrap_or_default().into()
    }

    fn checked(&self, caller: &Caller) -> Result<(&'static Entry, Value)> {
        let (entry, params) = catalog().resolve(caller, &self.command, self.params())?;
        if entry.spec.name == Batch::SPEC.name {
            return Err(Error::new(Code::BadArgument, "a batch cannot hold a batch")
                .next_step("List its steps."));
        }
        entry.prepare(params.clone()).map(|_| (entry, params))
    }
}

impl Command for Batch {
    const SPEC: Spec = Spec::manages("batch", EventType::Unknown, "Ran a batch")
        .private(&["steps"])
        .only_carries()
        .never_asked()
        .listed();
    type Data = Steps;

    fn time_limit(&self, usual: Duration) -> Duration {
        self.steps
            .iter()
            .map(|step| dispatch::longest_time(catalog(), &step.command, step.params(), usual))
            .sum()
    }

    fn claim(&self, _: Claim) -> Claim {
        let claim_of = |step: &Step| match catalog().lookup(&step.command) {
            Ok(entry) => entry.prepare(step.params()).map_or(Claim::default(), |prepared| {
                // The steps after a `tab_switch` work in its tab, though it claims none itself.
                Claim { tabs: Vec::from_iter(prepared.named_tab()), ..prepared.claim(entry.spec) }
            }),
            // One that is passed to an extension may use any tab.
            Err(_) => Claim { every_tab: true, ..Claim::default() }.beside_current_tab(),
        };
        self.steps
            .iter()
            .map(claim_of)
            .reduce(Claim::and)
            .map(|all| Claim { is_urgent: false, ..all })
            .unwrap_or_default()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Steps>> {
        let mut entries = Vec::new();
        for (step, number) in self.steps.iter().zip(1..) {
            entries.push(step.checked(&cx.caller).map_err(|error| {
                error.progress(format!("no step was run: step {number} is wrong"))
            })?);
        }
        let reads = entries
            .iter()
            .filter(|(entry, _)| matches!(entry.spec.effect, Effect::Reads | Effect::Scripts))
            .count();
        let mut caller = cx.caller.clone();
        caller.style.read_budget = (READS_BUDGET / reads.max(1)).max(200);

        let (mut texts, mut results, mut error) = (Vec::new(), Vec::new(), None);
        for ((entry, params), number) in entries.into_iter().zip(1..) {
            let (mut outcome, mut parts) =
                dispatch::run_step(&caller, &cx.tab.turn.place, entry, params).await;
            // Each step says where it led, since the report knows only the last page.
            if let Some(place) =
                parts.report.moved_to.take().filter(|place| place.failure.is_none())
            {
                outcome.text = lines([outcome.text, place.line()]);
                parts.report.stated_change = true;
            }
            let has_run = parts.was_refused_after_acting;
            cx.reply.parts().append(parts);
            results.push(StepResult {
                command: entry.full_name(),
                success: outcome.error.is_none(),
                data: outcome.data,
            });
            if !outcome.text.is_empty() {
                texts.push(format!("{number}. {}", outcome.text));
            }
            if let Some(mut failure) = outcome.error {
                if failure.code.awaits_user() && (number > 1 || has_run) {
                    let rest = match has_run {
                        true => format!("Step {number} and those before it have run."),
                        false => {
                            format!("The earlier steps are done: repeat only from step {number}.")
                        }
                    };
                    failure.next_step = failure.next_step.map(|own| format!("{own} {rest}"));
                }
                let own =
                    failure.progress.as_ref().map(|own| format!(": {own}")).unwrap_or_default();
                let place = format!(
                    "stopped at step {number} of {} ({}){own}",
                    self.steps.len(),
                    entry.spec.name
                );
                error = Some(failure.progress(place));
                break;
            }
        }
        let mut text = lines(texts);
        let budget = READ_BUDGET - ACTION_BUDGET / 2;
        let asked_for_more = self.steps.iter().any(|step| step.params().get("maxChars").is_some());
        if cx.reply.parts().has_read && length(&text) > budget && !asked_for_more {
            text = cx.reply.show_text(&text, budget).text;
        }
        Ok(Outcome { text, data: Steps { steps: results }, error })
    }
}

/// List the commands that are not tools (run them with browser_batch), or explain one.
#[derive(Deserialize, JsonSchema)]
struct Commands {
    #[schemars(length(min = 1))]
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct CommandList {
    commands: Vec<Described>,
}

#[derive(Serialize, JsonSchema)]
struct Described {
    name: String,
    topic: &'static str,
    description: String,
    parameters: Value,
    data: Value,
}

impl Command for Commands {
    const SPEC: Spec = Spec::reads("commands", EventType::Read, "Listed commands")
        .access(Access::Session)
        .listed();
    type Data = CommandList;

    async fn run(self, cx: &Context) -> Result<Outcome<CommandList>> {
        let (toolset, skill) = (cx.caller.style.tools, &cx.caller.gate.skill);
        let (text, tools) = if let Some(name) = self.name {
            let tool = toolsets::named(catalog(), &name, skill)?;
            (tool.explain(), vec![tool])
        } else {
            let unlisted = toolsets::unlisted(catalog(), toolset, skill);
            let summary = |tool: &Tool| format!("{}: {}", tool.signature(), tool.description);
            match unlisted.is_empty() {
                true => ("every command is listed as a tool".into(), unlisted),
                false => (lines(unlisted.iter().map(summary)), unlisted),
            }
        };
        let described = |Tool { name, description, parameters, entry }| Described {
            name,
            description,
            topic: entry.topic,
            parameters,
            data: (entry.data)(),
        };
        let listed: Vec<_> = text.lines().map(String::from).collect();
        let text = cx.reply.show_lines(&listed);
        Outcome::new(text, CommandList { commands: tools.into_iter().map(described).collect() })
    }
}

/// Close the session's managed browser, whose logins are kept. In the user's, close only its tabs.
#[derive(Deserialize, JsonSchema)]
struct Close {}

impl Command for Close {
    const SPEC: Spec = Spec::manages("close", EventType::Tab, "Closed the browser").never_asked();
    type Data = Done;

    fn time_limit(&self, usual: Duration) -> Duration {
        // Cutting it short would kill the browser before it has saved its cookies.
        usual.max(Duration::from_secs(30))
    }

    fn claim(&self, _: Claim) -> Claim {
        Claim::closing()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let (session, placement) = (&cx.caller.session, &cx.caller.browser.placement);
        // In these two, tabs outlast the session's hold on the browser.
        let may_have_tabs = match placement.browser {
            BrowserChoice::Extension(_) => {
                session.bound_browser().is_some()
                    || cx.caller.peers().connected(cx.config().extension).len() == 1
            }
            BrowserChoice::DevTools(_) => session.expects_tabs(),
            _ => false,
        };
        let tabs_only = match placement.browser {
            BrowserChoice::Extension(_) => true,
            BrowserChoice::DevTools(_) => !placement.is_ephemeral,
            _ => false,
        };
        cx.story().note(|details| details.tabs_only = tabs_only);
        let is_away = may_have_tabs && session.ensure_browser(&cx.caller.browser).await.is_err();
        session.leave_browser(OnLeave::CloseTabs).await;
        Outcome::done(match is_away {
            false => closing_words(placement),
            true => "closed nothing: this session's browser is not connected",
        })
    }
}

fn closing_words(placement: &Placement) -> &'static str {
    match placement.browser {
        BrowserChoice::Extension(_) => "closed this session's tabs; the user's browser stays open",
        BrowserChoice::WebDriver(_) => "browser closed and given back",
        _ if placement.is_ephemeral => {
            "browser closed; its cookies, storage and downloads are gone"
        }
        BrowserChoice::DevTools(_) => "closed this session's tabs; the browser stays open",
        BrowserChoice::Managed => "browser closed",
    }
}
