//! Cookies, and a page's local and session storage.

use super::prelude::*;
use crate::{
    browser::{Cookie, NewCookie},
    driver::StorageArea,
};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<CookiesGet>(),
        entry::<CookiesSet>(),
        entry::<CookiesRemove>(),
        entry::<StorageGet>(),
        entry::<StorageSet>(),
    ]
}

/// List the cookies of a domain and its subdomains, HttpOnly ones too.
///
/// `expires` is in Unix seconds, or -1 for a cookie that ends with the browser.
#[derive(Deserialize, JsonSchema)]
struct CookiesGet {
    #[schemars(length(min = 1))]
    domain: String,
    #[schemars(length(min = 1))]
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Cookies {
    cookies: Vec<Cookie>,
}

impl Command for CookiesGet {
    const SPEC: Spec = Spec::reads("cookies_get", EventType::Cookie, "Read the cookies of")
        .access(Access::Browser)
        .risk(Risk::Cookies)
        .secret_reply();
    type Data = Cookies;

    fn add_facts(&self, facts: &mut Facts) {
        facts.cookie_domain = Some(self.domain.clone());
    }

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Cookies>> {
        let mut cookies = cx.browser()?.cookies(&self.domain, self.name.as_deref()).await?;
        cookies
            .retain(|cookie| cx.caller.browser.hosts.check_cookie_domain(&cookie.domain).is_ok());
        Outcome::new(cx.reply.show_json("cookies", &cookies), Cookies { cookies })
    }
}

/// Set a cookie, as the URL's server could.
#[derive(Deserialize, JsonSchema)]
struct CookiesSet {
    #[serde(flatten)]
    cookie: NewCookie,
}

impl Command for CookiesSet {
    const SPEC: Spec = Spec::changes("cookies_set", EventType::Cookie, "Set a cookie for")
        .risk(Risk::Cookies)
        .urls(&["url"])
        .private(&["value"]);
    type Data = Done;

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let cookie = NewCookie {
            expires: self.cookie.expires.filter(|expires| *expires >= 0.0),
            ..self.cookie
        };
        cx.browser()?.set_cookie(&cookie).await?;
        Outcome::done(format!("set cookie {}", quote(&clip(&cookie.name, 80))))
    }
}

/// Remove a cookie, if it is there.
#[derive(Deserialize, JsonSchema)]
struct CookiesRemove {
    #[schemars(length(min = 1))]
    url: String,
    #[schemars(length(min = 1))]
    name: String,
}

impl Command for CookiesRemove {
    const SPEC: Spec = Spec::changes("cookies_remove", EventType::Cookie, "Removed a cookie for")
        .risk(Risk::Cookies)
        .urls(&["url"]);
    type Data = Done;

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        cx.browser()?.remove_cookie(&self.url, &self.name).await?;
        Outcome::done(format!("that address now has no cookie {}", quote(&clip(&self.name, 80))))
    }
}

/// Read the page's local or session storage.
#[derive(Deserialize, JsonSchema)]
struct StorageGet {
    r#type: StorageArea,
    /// Default all
    keys: Option<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Stored {
    data: Map<String, Value>,
}

impl Command for StorageGet {
    const SPEC: Spec = Spec::reads("storage_get", EventType::Cookie, "Read the storage")
        .risk(Risk::Storage)
        .secret_reply();
    type Data = Stored;

    async fn run(self, cx: &Context) -> Result<Outcome<Stored>> {
        let stored = Stored {
            data: cx.page().await?.read_storage(self.r#type, self.keys.as_deref()).await?,
        };
        Outcome::new(cx.reply.show_json("storage", &stored.data), stored)
    }
}

/// Write keys to the page's local or session storage. Other keys stay.
#[derive(Deserialize, JsonSchema)]
struct StorageSet {
    r#type: StorageArea,
    /// Each key with its text
    data: Map<String, Value>,
}

impl Command for StorageSet {
    const SPEC: Spec = Spec::changes("storage_set", EventType::Cookie, "Wrote to the storage")
        .risk(Risk::Storage)
        .access(Access::Page)
        .private(&["data"]);
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        cx.page().await?.write_storage(self.r#type, &self.data).await?;
        Outcome::done(format!("stored {}", count(self.data.len(), "key")))
    }
}
