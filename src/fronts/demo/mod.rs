//! `pilotfish demo`: an agent's errand in a small shop, with every call and reply printed.

mod shop;

use serde_json::{Value, json};

use super::cli::say;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::{Home, SessionName},
        options::{BrowserChoice, Options, Toolset},
    },
    hub::{Call, Hub, unnamed},
};

/// The tutorial and the recipes name it, so that their commands can be pasted.
const MANUALS_PORT: u16 = 23180;

struct Agent<'a> {
    hub: &'a Hub,
    session: SessionName,
    options: Options,
}

pub async fn serve() -> Result<std::convert::Infallible> {
    let (url, note) = match shop::serve(MANUALS_PORT, say).await {
        Ok(url) => (url, String::new()),
        Err(_) => (
            shop::serve(0, say).await?,
            format!(
                "\nPort {MANUALS_PORT} is in use, so use this address where the manual has that port."
            ),
        ),
    };
    say(&format!(
        "Serving a shop at {url}{note}\n\
         It also has /account, /stock and /reviews. Sign in with any email and the password {}.\n\
         Orders and sign-ins are listed here. Press Ctrl+C to end it.",
        shop::PASSWORD
    ));
    std::future::pending().await
}

/// Runs in this process, so it leaves no hub behind.
pub async fn run(home: Home, options: Options) -> Result<()> {
    let url = shop::serve(0, |_| ()).await?;
    let hub = Hub::new(home, Options::default())?;
    let options =
        Options { tools: Some(Toolset::Core), browser: Some(BrowserChoice::Managed), ..options };
    let agent = Agent { hub: &hub, session: SessionName::unique("demo"), options };
    let folder = hub.home.session(&agent.session);
    let _claim =
        unnamed::claim(&hub.home, &agent.session).map_err(Error::storage("create", &folder))?;
    say(&format!("Serving a shop at {url}, and ordering a lamp from it."));
    let errand = order_a_lamp(&agent, &url).await;
    hub.end_session(&hub.session(&agent.session)?).await;
    hub.close_browsers().await;
    errand?;
    say(&format!(
        "\nThe order went through. The journal and screenshots are in {}",
        folder.display()
    ));
    Ok(())
}

/// Like an agent, it knows of the page only what the replies show.
async fn order_a_lamp(agent: &Agent<'_>, url: &str) -> Result<()> {
    let shop = agent.call("navigate", json!({ "url": url })).await?;
    agent
        .call("click", json!({ "selector": ref_of(&shop, r#"button "Only necessary""#)? }))
        .await?;
    agent.call("fill", json!({ "selector": ref_of(&shop, "searchbox")?, "text": "lamp" })).await?;
    let found = agent.call("find", json!({ "text": "Anglerfish lamp" })).await?;
    let added = agent
        .call("click", json!({ "selector": ref_of(&found, r#"button "Add to cart""#)? }))
        .await?;
    let form = agent.call("click", json!({ "selector": ref_of(&added, r#"link "Cart"#)? })).await?;

    let card = ref_of(&form, r#"textbox "Card number""#)?;
    let fields = json!([
        { "selector": ref_of(&form, r#"textbox "Email""#)?, "value": "kim@example.com" },
        { "selector": ref_of(&form, r#"combobox "Shipping""#)?, "value": "Courier" },
        { "selector": card, "value": "4242" },
    ]);
    agent.call("fill_form", json!({ "fields": fields, "submit": true })).await?;
    let receipt = agent
        .call("fill", json!({ "selector": card, "text": "4242 4242 4242 4242", "submit": true }))
        .await?;
    if !receipt.contains("Thank you") {
        return Err(Error::new(Code::NotFound, "the shop did not confirm the order"));
    }
    agent.call("screenshot", json!({})).await.map(drop)
}

impl Agent<'_> {
    async fn call(&self, command: &str, arguments: Value) -> Result<String> {
        say(&format!("\n> browser_{command} {arguments}"));
        let call = Call {
            session: self.session.clone(),
            command: command.into(),
            arguments,
            front: Default::default(),
            options: self.options.clone(),
        };
        let reply = self.hub.call(call).await;
        if let Some(failure) = reply.error {
            return Err(Error::new(failure.code, failure.message));
        }
        say(&reply.text);
        Ok(reply.text)
    }
}

/// The ref that stands just before these words in a reply.
fn ref_of<'a>(reply: &'a str, words: &str) -> Result<&'a str> {
    let before = reply.split_once(words).and_then(|(before, _)| before.split_whitespace().last());
    before
        .filter(|word| word.starts_with("@e"))
        .ok_or_else(|| Error::new(Code::NotFound, format!("the reply shows no {words}")))
}
