//! The user's own browsers.

use super::prelude::*;
use crate::{browser, link::Link};

const USUAL_WAIT: u32 = 30_000;
const LONGEST_WAIT: u32 = 120_000;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Browsers>(), entry::<UseBrowser>(), entry::<LaunchBrowser>()]
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Connected {
    key: String,
    name: String,
    browser: String,
    browser_version: Option<String>,
    os: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile_email: Option<String>,
    extension_version: String,
    connected_at: u64,
    paired: bool,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    browsers: Vec<Connected>,
}

fn describe(cx: &Context, link: &Link) -> Connected {
    let info = &link.info;
    let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
    Connected {
        key: cx.caller.peers().key(link),
        name: info.browser_name.clone(),
        browser: info.browser.clone(),
        browser_version: given(&info.browser_version),
        os: given(&info.os),
        profile_email: given(&info.profile_email),
        extension_version: info.version.clone(),
        connected_at: link.connected_at,
        paired: link.is_paired,
    }
}

fn listing(
    cx: &Context,
    heading: String,
    links: &[std::sync::Arc<Link>],
) -> Result<Outcome<Listed>> {
    let labels: Vec<_> = links.iter().map(|link| cx.caller.peers().label(link)).collect();
    let browsers = links.iter().map(|link| describe(cx, link)).collect();
    Outcome::new(lines([heading, cx.reply.show_lines(&labels)]), Listed { browsers })
}

/// List the user's browsers that are connected, each with its key.
#[derive(Deserialize, JsonSchema)]
struct Browsers {}

impl Command for Browsers {
    const SPEC: Spec =
        Spec::reads("browsers", EventType::Tab, "Listed the browsers").access(Access::Session);
    type Data = Listed;

    async fn run(self, cx: &Context) -> Result<Outcome<Listed>> {
        listing(cx, String::new(), &cx.caller.peers().all(cx.config().extension).await?)
    }
}

/// Choose which of the user's connected browsers this session works in.
///
/// The choice holds across restarts. The session's tabs in another browser stay there for it.
#[derive(Deserialize, JsonSchema)]
struct UseBrowser {
    /// Its key, or part of its name or its profile's e-mail address
    #[schemars(length(min = 1))]
    browser: String,
}

impl Command for UseBrowser {
    const SPEC: Spec = Spec::manages("use_browser", EventType::Tab, "Chose a browser");
    type Data = Connected;

    fn claim(&self, _: Claim) -> Claim {
        Claim::choosing()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Connected>> {
        let link = cx.session().choose_browser(&cx.caller.browser, &self.browser).await?;
        Outcome::new(format!("Now driving {}", cx.caller.peers().label(&link)), describe(cx, &link))
    }
}

/// Start the user's own browser, and wait for its extension to connect.
///
/// It does nothing if one is connected and none is named. Without a name it starts
/// `browser.executable_path`, or else the first that is installed. Pilotfish never closes it.
#[derive(Deserialize, JsonSchema)]
struct LaunchBrowser {
    /// chrome, chromium, brave, edge, or part of a name
    #[schemars(length(min = 1))]
    browser: Option<String>,
    /// Default 30000, at most 120000
    wait_ms: Option<i32>,
}

impl LaunchBrowser {
    fn wait(&self) -> u32 {
        self.wait_ms.map_or(USUAL_WAIT, |wait| wait.max(0).cast_unsigned().min(LONGEST_WAIT))
    }
}

impl Command for LaunchBrowser {
    const SPEC: Spec = Spec::manages("launch_browser", EventType::Tab, "Started a browser");
    type Data = Listed;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.wait(), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Listed>> {
        let (peers, config) = (cx.caller.peers(), cx.config());
        peers.let_gather(config.extension).await;
        let connected = || peers.connected(config.extension);
        if self.browser.is_none() && !connected().is_empty() {
            return listing(
                cx,
                "started nothing, since a browser is connected:".into(),
                &connected(),
            );
        }
        let program = browser::launch_user_browser(&config.browser, self.browser.as_deref())?;
        let has_come = peers
            .until(Duration::from_millis(self.wait().into()), || !connected().is_empty())
            .await;
        let result = if has_come {
            "connected:".into()
        } else {
            format!("no extension connected within {} ms", self.wait())
        };
        listing(cx, format!("started {}; {result}", program.display()), &connected())
    }
}
