//! Moves logins out of a session's browser and into it, in Playwright's `storageState` format.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{BrowserRequest, Session};
use crate::{
    base::{
        deadline::UserTime,
        error::{Code, Error, Result},
        options::BrowserChoice,
        tabs::BLANK,
    },
    browser::{Cookie, NewCookie, SameSite},
    driver::{Driver, Limits, StorageArea},
    engine::{Glob, Header, Mock, MockAnswer, Page},
    policy::site_of,
};

const TIME_FOR_AN_ORIGIN: Duration = Duration::from_secs(10);
const EMPTY_PAGE: &str = "/pilotfish-storage-state";

#[derive(Serialize, Deserialize)]
pub struct StorageState {
    pub cookies: Vec<StoredCookie>,
    #[serde(default)]
    pub origins: Vec<StoredOrigin>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    /// In Unix seconds, or -1 for one that ends with the browser.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<SameSite>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredOrigin {
    origin: String,
    local_storage: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl Session {
    /// A browser that others use too gives only the cookies of the `visited` addresses.
    pub async fn save_state(
        &self,
        request: &BrowserRequest,
        visited: Vec<String>,
    ) -> Result<StorageState> {
        let (tabs, placement) = (self.tabs()?, &request.placement);
        let open =
            tabs.browser.tabs().await?.into_iter().filter(|tab| tab.is_own).map(|tab| tab.url);
        let sites = visited.into_iter().chain(open).filter(|url| url.starts_with("http"));
        let sites: BTreeSet<_> = sites
            .filter_map(|url| site_of(&url))
            .filter(|it| request.hosts.check(it).is_ok())
            .collect();
        let mut cookies = Vec::new();
        if placement.browser == BrowserChoice::Managed || placement.is_ephemeral {
            cookies = tabs.browser.cookies("", None).await?;
        } else {
            for domain in sites.iter().flat_map(|site| domains_of(site)).collect::<BTreeSet<_>>() {
                let of_it = tabs.browser.cookies(domain.trim_start_matches('.'), None).await?;
                cookies.extend(of_it.into_iter().filter(|cookie| cookie.domain == domain));
            }
        }
        let mut origins = Vec::new();
        for origin in sites {
            let read = async |page: &Page| page.read_storage(StorageArea::Local, None).await;
            let item = |(name, value): (String, Value)| Item {
                name,
                value: value.as_str().unwrap_or_default().into(),
            };
            let local_storage: Vec<_> =
                self.in_empty_page(&origin, read).await?.into_iter().map(item).collect();
            origins.extend(
                (!local_storage.is_empty()).then_some(StoredOrigin { origin, local_storage }),
            );
        }
        Ok(StorageState { cookies: cookies.into_iter().map(StoredCookie::from).collect(), origins })
    }

    /// Adds to what the browser has.
    pub async fn load_state(&self, state: &StorageState) -> Result<()> {
        if let Some(odd) = state
            .origins
            .iter()
            .find(|it| !it.origin.starts_with("http") || site_of(&it.origin).is_none())
        {
            return Err(Error::new(Code::BadArgument, format!("{:.80?} is no origin", odd.origin)));
        }
        self.store(|stored| stored.has_login = true)?;
        for cookie in &state.cookies {
            let set = self.tabs()?.browser.set_cookie(&cookie.to_set()).await;
            set.map_err(|error| {
                error.progress(format!("stopped at the cookie {:.80?}", cookie.name))
            })?;
        }
        for StoredOrigin { origin, local_storage } in &state.origins {
            let items =
                local_storage.iter().map(|item| (item.name.clone(), item.value.clone().into()));
            let items: Map<_, _> = items.collect();
            let write = async |page: &Page| page.write_storage(StorageArea::Local, &items).await;
            self.in_empty_page(&site_of(origin).unwrap_or_default(), write).await?;
        }
        Ok(())
    }

    /// Only a page of an origin reaches its storage. This one is mocked, so no server hears of it.
    async fn in_empty_page<T>(
        &self,
        origin: &str,
        work: impl AsyncFnOnce(&Page) -> Result<T>,
    ) -> Result<T> {
        let (tabs, url) = (self.tabs()?, format!("{origin}{EMPTY_PAGE}"));
        let headers = vec![Header { name: "content-type".into(), value: "text/html".into() }];
        let answer = MockAnswer::Response {
            status: 200,
            headers,
            body: "<link rel=icon href=data:,>".into(),
        };
        let mock = Mock {
            url: Glob::new(&url)?,
            answer,
            delay: Duration::ZERO,
            times_left: None,
            hits: 0,
        };
        let opening = async { Ok(tabs.take_in(tabs.browser.open_tab(BLANK, false).await?, false)) };
        let id = tabs.making(usize::MAX, opening).await?;
        self.request_rules.add_mock(mock);
        let done = async {
            let limits = Limits {
                give_up: UserTime::default().deadline(TIME_FOR_AN_ORIGIN),
                timeout: None,
                approved_page: None,
            };
            let page = Page::new(tabs.get(id).await?, Arc::clone(&self.refs), limits);
            page.tab.follow_rules().await?;
            page.navigate(&url, None).await?;
            match site_of(&page.tab.url()).as_deref() == Some(origin) {
                true => work(&page).await,
                false => Err(Error::new(
                    Code::NavigationFailed,
                    format!("the browser will not stay at {origin}"),
                )),
            }
        };
        let done = done.await;
        self.request_rules.remove_mocks(Some(&url));
        tabs.close(id).await.and(done)
    }
}

/// The domains of the cookies that a site is sent.
fn domains_of(site: &str) -> Vec<String> {
    let host =
        Url::parse(site).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or_default();
    let dotted = format!(".{host}");
    let parents = dotted.match_indices('.').map(|(at, _)| dotted[at..].to_owned());
    parents.filter(|domain| domain[1..].contains('.')).chain([host]).collect()
}

impl From<Cookie> for StoredCookie {
    fn from(
        Cookie { name, value, domain, path, expires, http_only, secure, same_site }: Cookie,
    ) -> Self {
        // Playwright wants it said, and Chromium takes an unsaid one for this.
        let same_site = same_site.or(Some(SameSite::Lax));
        Self {
            name,
            value,
            domain,
            path,
            expires: expires.as_f64().or(Some(-1.0)),
            http_only,
            secure,
            same_site,
        }
    }
}

impl StoredCookie {
    fn to_set(&self) -> NewCookie {
        let scheme = if self.secure { "https" } else { "http" };
        NewCookie {
            url: format!("{scheme}://{}/", self.domain.trim_start_matches('.')),
            name: self.name.clone(),
            value: self.value.clone(),
            domain: self.domain.starts_with('.').then(|| self.domain.clone()),
            path: Some(self.path.clone()),
            expires: self.expires.filter(|expires| *expires >= 0.0),
            http_only: Some(self.http_only),
            secure: Some(self.secure),
            // Chromium refuses `None` for a cookie that is not secure.
            same_site: self.same_site.filter(|it| self.secure || *it != SameSite::None),
        }
    }
}
