//! A call's waits for the user, its approvals, and what follows from their answers.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value};
use tokio::time::timeout;
use uuid::Uuid;

use super::{
    Front, Questions,
    question::{Kind, LONGEST_SHOWN, NamedTab, Question, Reach, plainly, shorten},
    questions::Silence,
};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
        kept_copy,
        options::Approve,
        tabs::TabId,
    },
    driver::Limits,
    engine::{self, Page},
    journal::{Answer, Answerer, Decision, Story, WaitsFor, unix_milliseconds},
    policy::{Concern, Risk, grants},
    report::text::{clip, one_line},
    session::{LoginSource, RunState, Session},
};

/// A question goes out without the name of its element if the page is slow to give it.
const TIME_TO_NAME: Duration = Duration::from_secs(1);
const LONGEST_RECORDED_SCRIPT: usize = 4000;

/// How one call reaches the user.
pub struct Asker {
    pub session: Arc<Session>,
    pub home: Home,
    pub questions: Arc<Questions>,
    pub front: Front,
    pub approve: Approve,
    /// How long an approval, the end of a pause or a hand-back is waited for.
    pub patience: Duration,
}

impl Asker {
    /// Waits for the end of a pause and, if the command `gives_way`, for a person to hand back.
    /// Returns whether it had to wait.
    pub async fn until_free(&self, story: &Story, gives_way: bool) -> Result<bool> {
        let mut has_waited = false;
        while let Some(reason) = self.hold_up(gives_way) {
            let patience = self.front.time_for(self.patience);
            let _waiting = (self.front.wait_for_user(patience), story.wait(reason));
            let (mut run_state, is_paused) =
                (self.session.watch_run_state(), reason == WaitsFor::Pause);
            let ended = async {
                match is_paused {
                    true => _ = run_state.wait_for(|now| *now == RunState::Running).await,
                    false => self.session.control.until_free().await,
                }
            };
            if timeout(patience, ended).await.is_err() {
                let (cause, end) = match is_paused {
                    true => ("the user has paused this session", "resume"),
                    false => ("the user has taken control of the browser", "hand it back"),
                };
                return Err(Error::new(Code::Paused, cause)
                    .progress("not started")
                    .next_step(format!("Call it again, and it waits for them to {end}.")));
            }
            has_waited = true;
        }
        Ok(has_waited)
    }

    pub fn hold_up(&self, gives_way: bool) -> Option<WaitsFor> {
        match self.session.run_state() {
            RunState::Paused => Some(WaitsFor::Pause),
            _ => (gives_way && self.session.control.is_taken()).then_some(WaitsFor::Person),
        }
    }

    /// Finds what a waiting command is aimed at, for its card and its question. A tab that the
    /// session has not used yet is not looked into.
    pub async fn name_element(
        &self,
        story: &Story,
        tab: Option<TabId>,
        arguments: &Map<String, Value>,
    ) {
        let named = async {
            let selector =
                arguments.get("selector").or(arguments.get("sourceSelector"))?.as_str()?;
            let tabs = self.session.tabs().ok()?;
            let tab = tabs.attached(tab.or(tabs.current())?).filter(|tab| tab.is_responsive())?;
            let give_up = self.front.user_time.deadline(TIME_TO_NAME);
            let limits = Limits { give_up, timeout: None, approved_page: None };
            let page = Page::new(tab, Arc::clone(&self.session.refs), limits);
            let label = engine::describe(&page, selector).await?.plain_label(&page.refs);
            Some(plainly(&self.masked(&label)))
        };
        let element = timeout(TIME_TO_NAME, named).await.ok().flatten();
        story.note(|details| details.element = element);
    }

    pub(super) fn masked(&self, text: &str) -> String {
        self.session.masks_with_secrets(&self.home).mask(text)
    }

    pub(super) fn named_tab(&self, title: &str, url: &str) -> NamedTab {
        let url = self.session.address_to_show(&self.home, url);
        NamedTab { title: plainly(&clip(&self.masked(title), 200)), url: plainly(&clip(&url, 500)) }
    }

    /// What the agent is to tell the user when no screen is open.
    pub(super) fn way_to_a_screen(&self) -> String {
        let program = kept_copy::name_to_type(&self.home);
        format!("run `{program} transcript --session {}`", self.session.name)
    }
}

pub(super) fn no_answer(waited: Duration) -> String {
    format!("no answer came within {} s", waited.as_secs())
}

/// A command, as the user is shown it.
pub struct Request<'a> {
    pub asker: &'a Asker,
    pub story: &'a Story,
    pub command: String,
    pub arguments: &'a Map<String, Value>,
    pub script: Option<&'a str>,
    /// Its tab, and where that is.
    pub page: Option<(TabId, String)>,
    /// The user's own tabs that it would use.
    pub users_tabs: &'a [TabId],
    pub because: Option<LoginSource>,
    /// The page that is held, if the question is about where an action has led.
    pub led_to: Option<&'a str>,
}

impl Request<'_> {
    /// Returns once all of these are allowed on this site, and says whether the user was asked.
    pub async fn approve(&self, site: Option<&str>, concerns: &[Concern]) -> Result<bool> {
        let Asker { session, home, questions, front, approve, patience } = self.asker;
        let open = grants::still_open(home, site, concerns)?;
        let granted: Vec<_> =
            concerns.iter().filter(|each| !open.contains(each)).cloned().collect();
        self.note_decision(Answerer::Standing, None, &granted);
        if open.is_empty() || *approve == Approve::All {
            self.note_decision(Answerer::Option, None, &open);
            return Ok(false);
        }
        let reasons = open.iter().map(|concern| &*concern.text).collect::<Vec<_>>().join("; ");
        let place = site.map(|site| format!(" on {site}")).unwrap_or_default();
        let because = self.because.filter(|_| open.iter().any(Concern::is_for_logins));
        let since = match because {
            Some(LoginSource::Secret) => "; the rules are on since a secret was entered here",
            Some(LoginSource::Handover) => "; the rules are on since the user has worked here",
            None => "",
        };
        let needs = format!("it needs the user's approval{place} ({reasons}{since})");
        if *approve == Approve::None {
            self.note_decision(Answerer::Option, Some(Answer::No), &open);
            return Err(Error::new(Code::Denied, format!("{needs}, and --approve is none"))
                .next_step("Only the user changes that."));
        }

        let question = Question { because, ..self.approval(site, &open).await };
        let (posted, _) = questions.post(session, question);
        let waiting = self.story.wait(WaitsFor::Approval);
        let answered = posted.wait(front, *patience, false).await;
        drop(waiting);
        let (answer, by) = answered.map_err(|silence| {
            // Such a form stays on the user's screen, so their answer to it must still count.
            let is_kept = questions.has_page()
                && (silence != Silence::OutOfTime || front.asks_between_requests);
            if is_kept {
                posted.keep(home.clone());
            }
            self.unanswered(&needs, silence, is_kept)
        })?;
        self.note_decision(by, Some(answer), &open);
        if answer == Answer::No {
            return Err(Error::new(Code::Denied, format!("Denied by user: {reasons}"))
                .next_step("Do not try another way to the same end."));
        }
        let script = self.script.map(|it| clip(&self.asker.masked(it), LONGEST_RECORDED_SCRIPT));
        self.story.note(|details| details.script = script);
        if answer == Answer::Always {
            grants::add(home, site, &open)?;
        }
        Ok(true)
    }

    fn unanswered(&self, needs: &str, silence: Silence, is_kept: bool) -> Error {
        let why = match silence {
            Silence::NobodyThere => "there is nobody to ask".into(),
            Silence::CallEnds(waited) => no_answer(waited),
            _ => no_answer(self.asker.patience),
        };
        let screen = self.asker.way_to_a_screen();
        let error = Error::new(Code::Unanswered, format!("{needs}, and {why}"));
        // The action may have sent an order before it led there.
        if let Some(url) = self.led_to.filter(|_| self.asker.questions.has_page()) {
            return error.next_step(format!(
                "The action may have had its effect, so look before you repeat it. To be asked \
                 again, navigate to {}; the user can {screen} to answer.",
                one_line(&clip(url, 300))
            ));
        }
        error.next_step(match is_kept {
            true if silence != Silence::NobodyThere => format!(
                "The question is still open: call this again to wait on. The user can {screen} to see it."
            ),
            true => format!(
                "The question is still open: tell the user to {screen} and answer it, or to set \
                 --approve all. Then call it again."
            ),
            false if self.asker.questions.has_page() => {
                format!("Tell the user: they can {screen} to be asked there, or set --approve all.")
            }
            false => "Only the user changes that, with --approve all.".into(),
        })
    }

    pub(super) fn note_decision(&self, by: Answerer, answer: Option<Answer>, concerns: &[Concern]) {
        let rules: Vec<_> = concerns.iter().map(|concern| concern.rule.clone()).collect();
        if answer.is_some() || !rules.is_empty() {
            self.story.note(|details| details.allowed.push(Decision { by, answer, rules }));
        }
    }

    async fn approval(&self, site: Option<&str>, reasons: &[Concern]) -> Question {
        let mut tabs = Vec::new();
        if reasons.contains(&Risk::UsersTab.into()) {
            tabs = self.named_tabs(self.users_tabs).await;
        } else if !self.story.details().may_have_acted {
            let tab = self.page.as_ref().map(|(tab, _)| *tab);
            self.asker.name_element(self.story, tab, self.arguments).await;
        }
        Question {
            reasons: reasons.to_vec(),
            once: Reach::of(reasons),
            element: self.story.details().element,
            tabs,
            ..self.question(site, self.asker.patience)
        }
    }

    pub(super) async fn named_tabs(&self, ids: &[TabId]) -> Vec<NamedTab> {
        let Ok(tabs) = self.asker.session.tabs() else { return Vec::new() };
        // The question still has their site.
        let all = tabs.browser.tabs().await.unwrap_or_default();
        let meant = all.iter().filter(|tab| ids.contains(&tab.id));
        meant.map(|tab| self.asker.named_tab(&tab.title, &tab.url)).collect()
    }

    pub(super) fn question(&self, site: Option<&str>, patience: Duration) -> Question {
        let session = &self.asker.session;
        let channel = session.tabs().ok().and_then(|tabs| tabs.browser.channel());
        let mut arguments = Value::from(self.arguments.clone());
        shorten(&mut arguments, LONGEST_SHOWN);
        Question {
            id: Uuid::new_v4().to_string(),
            session: session.name.to_string(),
            kind: Kind::Approval,
            command: self.command.clone(),
            arguments: plainly(&arguments.to_string()),
            site: site.map(String::from),
            reasons: Vec::new(),
            message: None,
            expires_at: unix_milliseconds() + patience.as_millis() as u64,
            element: None,
            tabs: Vec::new(),
            once: Reach::Command,
            because: None,
            needs_live_view: false,
            browser: channel.map(|channel| channel.link.id.clone()),
            page: self.page.clone(),
            whole_arguments: self.arguments.clone().into(),
        }
    }
}
