//! Runs a flow's steps, and words a stop.

use futures_util::FutureExt;
use tokio::time::Instant;

use super::{
    super::{catalog, prelude::*},
    outcome::await_outcome,
};
use crate::{
    approval::{FlowStep, Update},
    base::tabs::TabId,
    command::{Caller, ReplyParts},
    dispatch::{self, recording},
    engine::Page,
    flow::{
        BoundStep, Flow, Values,
        facts::Facts,
        log::{Entry as Logged, Replayed, Run, StoppedRun, Tabs},
    },
    report::text::length,
    session::OpenPage,
};

/// For the page that a stop shows.
const VIEW_BUDGET: usize = 3000;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ran {
    outputs: Map<String, Value>,
    /// The outputs that are paths.
    files: Vec<String>,
    skipped: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_at: Option<usize>,
    /// Whether a step may have set off something that must not be done twice.
    has_committed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tab_id: Option<TabId>,
}

pub struct Replay<'a> {
    cx: &'a Context,
    caller: Caller,
    name: String,
    flow: &'a Flow,
    values: Values,
    /// In the order in which the flow has met them, which gives their numbers.
    tabs: Vec<TabId>,
    ran: Ran,
    notes: Vec<String>,
    /// Of the latest command.
    parts: ReplyParts,
}

impl<'a> Replay<'a> {
    pub fn new(
        cx: &'a Context,
        name: String,
        flow: &'a Flow,
        values: Values,
        earlier: StoppedRun,
    ) -> Self {
        let mut caller = Caller { is_replaying: true, ..cx.caller.clone() };
        caller.style.read_budget = VIEW_BUDGET;
        let ran = Ran { outputs: earlier.outputs, ..Ran::default() };
        let (notes, parts) = Default::default();
        Self { cx, caller, name, flow, values, tabs: earlier.tabs, ran, notes, parts }
    }

    pub async fn run(mut self, steps: &[BoundStep<'_>], from: usize) -> Outcome<Ran> {
        self.begin(from);
        for (step, number) in steps.iter().zip(1..).skip(from - 1) {
            self.caller.front().notify(Update::Step(FlowStep {
                number,
                of: steps.len(),
                words: self.caller.masks().mask(&step.words),
                commits: step.step.commits(),
            }));
            if let Err(error) = self.step(step, number).boxed().await {
                return self.stop(step, number, error).boxed().await;
            }
        }
        let extent = match from {
            1 => format!("all {}", count(steps.len(), "step")),
            _ => format!("{} from step {from}", count(steps.len() + 1 - from, "step")),
        };
        let place = self.parts.url().map(|url| format!("url: {}", one_line(&clip(&url, 300))));
        let first = format!("ran {}: {extent} went as expected", one_line(&self.name));
        let text = lines([first, place.unwrap_or_default(), self.notes.join("\n")]);
        let text = lines([&text, &self.shown_outputs(length(&text))]);
        self.ran.tab_id = self.parts.tab_id();
        Outcome { text, data: self.ran, error: None }
    }

    fn begin(&self, from: usize) {
        let (session, mut values) = (self.cx.session(), self.values.inputs.clone());
        for input in self.flow.header.inputs.iter().filter(|input| input.is_secret) {
            let password = values.remove(&input.name).filter(|it| !it.contains("{{secret:"));
            password.iter().for_each(|password| session.masks.lock().note_password(password));
        }
        let tabs = self.cx.tabs().ok();
        let is_elsewhere =
            |id| tabs.as_ref().is_some_and(|tabs| tabs.has(id) && tabs.current() != Some(id));
        session.steps.stopped_runs.lock().retain(|run| run.tab.is_some_and(is_elsewhere));
        let (header, base_url) = (self.flow.header.clone(), self.values.base_url.clone());
        let run = Run { from, steps: self.flow.steps.len(), header, base_url, values };
        recording::add_entry(&self.caller, &Logged::Run(run));
    }

    /// Returns the command's data, and its words.
    async fn call(&mut self, command: &str, arguments: Value) -> Result<(Value, String)> {
        let entry = catalog().lookup(command)?;
        let place = &self.cx.tab.turn.place;
        let (outcome, mut parts) =
            dispatch::run_step(&self.caller, place, entry, arguments).boxed().await;
        {
            let mut own = self.cx.reply.parts();
            own.report.notices.append(&mut parts.report.notices);
            own.browser = parts.browser.clone().or(own.browser.take());
        }
        self.parts = parts;
        if matches!(self.parts.page, Some(OpenPage::Standalone(_))) {
            return Err(Error::new(
                Code::DebuggerRefused,
                "a flow needs the debugger, to check its steps",
            ));
        }
        outcome.error.map_or(Ok((outcome.data, outcome.text)), Err)
    }

    async fn step(&mut self, step: &BoundStep<'_>, number: usize) -> Result<()> {
        let began = Instant::now();
        let tab = step.step.tab().map(|nth| self.tab(nth)).transpose()?;
        let (command, arguments) = (step.command.unwrap_or("get_url"), step.arguments_in(tab));
        let is_missing = |error: &Error| matches!(error.code, Code::NotFound | Code::Hidden);
        if let Some(selector) = step.toggled_selector() {
            let look = json!({ "selector": selector, "attributes": ["role"], "tabId": tab });
            match self.call("get_attribute", look).await {
                Err(error) if !is_missing(&error) => return Err(error.progress("not clicked")),
                _ if self
                    .page()
                    .and_then(Page::first_found)
                    .is_some_and(|it| step.expected.has_state_already(&it)) =>
                {
                    self.skip(step, number, "its target is in that state already");
                    return Ok(());
                }
                _ => {}
            }
        }
        let mut done = self.call(command, arguments.clone()).await;
        if let Some(selector) =
            step.awaited_selector().filter(|_| done.as_ref().is_err_and(is_missing))
        {
            let timeout = step.patience.as_millis() as u64;
            let wait =
                json!({ "selector": selector, "visible": true, "timeout": timeout, "tabId": tab });
            self.call("wait_for", wait).await?;
            done = self.call(command, arguments.clone()).await;
        }
        let has_acted = self.page().is_some_and(Page::has_acted);
        self.ran.has_committed |= step.step.commits() && has_acted;
        let (data, words) = match done {
            Err(error) if step.is_optional() && is_missing(&error) && !has_acted => {
                self.skip(step, number, "it is optional, and its target is not there");
                return Ok(());
            }
            done => done?,
        };
        if data["timedOut"] == true || (command == "download" && data["path"].is_null()) {
            return Err(Error::new(Code::Timeout, "what it waits for did not come"));
        }
        let given = arguments.as_object().cloned().unwrap_or_default();
        let tabs = recording::tabs_of(&self.caller, &given, &data, &self.parts);
        tabs.add_to(&mut self.tabs);
        let checked = await_outcome(self.cx, step, &mut self.parts, began).await;
        let other_outcome = match checked.is_err() {
            true => Some(recording::facts_of(&self.caller, &self.parts).await),
            false => None,
        };
        self.log(step, number, tabs, other_outcome);
        let download = checked?.map(|path| json!(path.to_string_lossy()));
        let gaps = words.lines().filter(|line| line.starts_with("not read: "));
        self.notes.extend(gaps.take(3).map(|gap| format!("step {number}: {gap}")));
        self.keep_output(step, number, &data, download);
        Ok(())
    }

    fn page(&self) -> Option<&Page> {
        self.parts.acted_in.as_ref()?.engine()
    }

    fn skip(&mut self, step: &BoundStep, number: usize, why: &str) {
        self.ran.skipped.push(number);
        self.notes.push(format!("skipped step {number}: {why}"));
        self.log(step, number, Tabs::default(), None);
    }

    fn log(&self, step: &BoundStep, number: usize, tabs: Tabs, other_outcome: Option<Facts>) {
        let logged = Replayed { number, keys: step.step.keys.clone(), tabs, other_outcome };
        recording::add_entry(&self.caller, &Logged::Replayed(logged.into()));
    }

    /// A tab that opened behind the current one has not been met yet.
    fn tab(&mut self, nth: usize) -> Result<TabId> {
        let (open, newest) = (self.cx.tabs()?, self.tabs.iter().max().copied());
        let mut new: Vec<_> =
            open.own().into_iter().filter(|id| newest.is_some_and(|it| *id > it)).collect();
        new.sort_unstable();
        self.tabs.extend(new.into_iter().take(nth.saturating_sub(self.tabs.len())));
        let first = open.current().filter(|_| self.tabs.is_empty() && nth == 1);
        (self.tabs.get(nth - 1).copied().or(first)).ok_or_else(|| {
            Error::new(Code::UnknownTab, format!("the flow has opened no tab {nth}"))
        })
    }

    fn keep_output(
        &mut self,
        step: &BoundStep,
        number: usize,
        data: &Value,
        download: Option<Value>,
    ) {
        let field = step.step.kind.output.map(|(field, _)| field);
        let is_file = field.is_none_or(|field| field == "path");
        let Some(mut output) = field.map(|field| data[field].clone()).or(download) else { return };
        if step.step.get("format") == "json" {
            output = serde_json::from_str(output.as_str().unwrap_or_default()).unwrap_or(output);
        }
        let name = step.step.get("as").as_str().map_or(format!("step_{number}"), String::from);
        self.ran.files.extend(is_file.then(|| name.clone()));
        // A saved table is an output twice: as text and as a file. No `as` has a dot in it.
        if let Some(path) = data.get("path").filter(|path| path.is_string() && !is_file) {
            self.ran.files.push(format!("{name}.file"));
            self.ran.outputs.insert(format!("{name}.file"), path.clone());
        }
        self.ran.outputs.insert(name, output);
    }

    fn shown_outputs(&self, used: usize) -> String {
        let room =
            self.cx.reply.read_budget(None).saturating_sub(used) / self.ran.outputs.len().max(1);
        let shown = self.ran.outputs.iter().map(|(name, output)| match output.as_str() {
            Some(text) if text.contains('\n') || length(text) > 200 => {
                format!("{name}:\n{}", self.cx.reply.show_text(text, room.max(200)).text)
            }
            Some(text) => format!("{name}: {}", quote(text)),
            None => match one_line(&output.to_string()) {
                json if length(&json) <= room => format!("{name}: {json}"),
                json => format!("{name}:\n{}", self.cx.reply.show_text(&json, room.max(200)).text),
            },
        });
        lines(shown)
    }

    fn advice(&self, error: &Error, next: usize) -> Option<String> {
        let way_from = |step: usize| match self.caller.front().ends_by {
            Some(_) => format!("call browser_flow_run with from: {step}"),
            None => {
                format!("run the flow with --from {step} in session {}", self.cx.session().name)
            }
        };
        if error.code.awaits_user() && self.parts.was_refused_after_acting {
            let rest = format!("This step has run: once that page is open, {}.", way_from(next));
            return error.next_step.as_ref().map(|own| format!("{own} {rest}"));
        }
        if error.code.awaits_user() && next > 2 {
            let rest = format!("The earlier steps are done: to go on, {}.", way_from(next - 1));
            return error.next_step.as_ref().map(|own| format!("{own} {rest}"));
        }
        if error.code.is_refusal() {
            return error.next_step.clone();
        }
        let go_on = way_from(next);
        let is_last = next > self.flow.steps.len();
        let open = self.ran.tab_id.map(|id| format!("Tab {id} stays open."));
        let way = match error.code {
            Code::OtherOutcome if is_last => {
                format!("If that is the right outcome now, {go_on}, and save the flow.")
            }
            Code::OtherOutcome => format!("If that is right, or once you have mended it, {go_on}."),
            _ if is_last => "Do this last step by hand.".into(),
            _ => format!("Do this step by hand, and {go_on}."),
        };
        Some(
            [error.next_step.clone(), open, Some(way)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        )
    }

    async fn stop(mut self, step: &BoundStep<'_>, number: usize, error: Error) -> Outcome<Ran> {
        let (total, mut report) = (self.flow.steps.len(), std::mem::take(&mut self.parts.report));
        (self.ran.stopped_at, self.ran.tab_id) = (Some(number), self.parts.tab_id());
        let can_look =
            self.parts.page.is_some() && !self.parts.is_withheld && report.dialog.is_none();
        let view = match can_look && !error.code.is_refusal() {
            true => self.call("snapshot", json!({ "tabId": self.ran.tab_id })).await.ok(),
            false => None,
        };
        {
            let mut own = self.cx.reply.parts();
            (report.notices, report.view) = (std::mem::take(&mut own.report.notices), None);
            (own.report, own.has_read) = (report, true);
        }
        let advice = self.advice(&error, number + 1);
        let own = error.progress.as_ref().map(|own| format!(": {own}")).unwrap_or_default();
        let place = format!(
            "{} stopped at step {number} of {total} ({}){own}",
            one_line(&self.name),
            clip(&step.words, 400)
        );
        let (name, values, tabs) = (self.name, self.values, self.tabs);
        let stopped = StoppedRun {
            name,
            values,
            tabs,
            tab: self.ran.tab_id,
            outputs: self.ran.outputs.clone(),
        };
        self.cx.session().steps.stopped_runs.lock().push(stopped);
        let text = view.map(|(_, text)| text).unwrap_or_default();
        Outcome {
            text,
            data: self.ran,
            error: Some(Error { next_step: advice, ..error.progress(place) }),
        }
    }
}
