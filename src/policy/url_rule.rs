//! Which URLs a command may load. The causes are worded as FoxxyCode words them.

use url::{Host, Origin, ParseError, Url};

use crate::base::error::{Code, Error, Result};

/// Passes http and https addresses that have a host and no user name, except the hub's own.
pub fn check_url(address: &str, hub_port: u16) -> Result<()> {
    let refuse = |cause: String| {
        Err(Error::new(Code::BadUrl, cause)
            .next_step("Give an address such as https://example.com/."))
    };
    let wrong_scheme =
        |scheme: &str| refuse(format!("unsupported url scheme {scheme:?} (use http or https)"));
    let no_host = || refuse("url must include a host".into());

    let address = address.trim();
    let url = match Url::parse(address) {
        Ok(url) => url,
        Err(_) if address.is_empty() => return refuse("url is required".into()),
        Err(ParseError::RelativeUrlWithoutBase) => return wrong_scheme(""),
        Err(ParseError::EmptyHost) => return no_host(),
        Err(cause) => return refuse(format!("invalid url: {cause}")),
    };
    if url.scheme() == "file" {
        let next_step = "Serve the file over HTTP, or ask the user for --allow-files.";
        return wrong_scheme("file").map_err(|error: Error| error.next_step(next_step));
    }
    if !matches!(url.scheme(), "http" | "https") {
        return wrong_scheme(url.scheme());
    }
    // A browser drops an empty user name, and reads `http:///a` as the host `a`.
    let after_scheme = address.split_once(':').and_then(|(_, rest)| rest.strip_prefix("//"));
    let authority = after_scheme.and_then(|rest| rest.split(['/', '\\', '?', '#']).next());
    let authority = authority.unwrap_or_default();
    if authority.contains('@') {
        return refuse("url must not contain userinfo credentials".into());
    }
    if authority.trim().is_empty() {
        return no_host();
    }
    if is_own_control(address, hub_port) {
        return Err(Error::new(Code::BadUrl, "that address is Pilotfish's own hub")
            .next_step("A session cannot load its own controls."));
    }
    Ok(())
}

/// Whether one of those causes says that it is no address, and not that it is a forbidden one.
pub fn is_no_address(message: &str) -> bool {
    ["url is required", "scheme \"\"", "must include a host", "invalid url"]
        .iter()
        .any(|cause| message.contains(cause))
}

/// `localhost:3000` or `example.com/cart` as a browser's address bar would take it.
pub fn with_scheme(address: &str) -> Option<String> {
    let address = address.trim().trim_start_matches("//");
    let authority = address.split(['/', '?', '#']).next().filter(|it| !it.contains('@'))?;
    let url =
        Url::parse(&format!("http://{address}")).ok().filter(|_| !authority.ends_with(':'))?;
    // `tel:5550` has the form of a host and a port.
    let is_app = ["tel", "sms", "javascript", "data", "about", "file"].contains(&url.host_str()?);
    let has_port = url.port().is_some() || authority.ends_with(":80");
    let is_local = match url.host()? {
        Host::Domain(name) if name.contains('.') => {
            [".localhost", ".local", ".test"].iter().any(|end| name.ends_with(end))
        }
        Host::Domain(name) if name == "localhost" || (has_port && !is_app) => true,
        Host::Domain(_) => return None,
        _ => true,
    };
    let is_plain = (is_local || has_port) && url.port() != Some(443);
    let is_host =
        !address.starts_with(['.', '/']) && authority.contains(|c: char| !c.is_ascii_digit());
    is_host.then(|| format!("{}://{address}", if is_plain { "http" } else { "https" }))
}

/// Whether a page is the hub's or an extension's, where the user answers questions.
pub fn is_own_control(address: &str, hub_port: u16) -> bool {
    Url::parse(address).is_ok_and(|url| match url.origin() {
        Origin::Tuple(_, host, port) => port == hub_port && is_this_machine(host),
        Origin::Opaque(_) => url.scheme().ends_with("-extension"),
    })
}

fn is_this_machine(host: Host) -> bool {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Host::Ipv4(ip) => ip.is_loopback() || ip.is_unspecified(),
        Host::Ipv6(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_without_a_scheme_gets_the_likely_one() {
        for (address, scheme) in [
            ("localhost:3000/a?b=c", Some("http")),
            ("127.0.0.1", Some("http")),
            ("[::1]:80", Some("http")),
            ("web:8080", Some("http")),
            ("example.com/cart", Some("https")),
            ("example.com:443", Some("https")),
            ("https://example.com", None),
            ("javascript:alert(1)", None),
            ("mailto:kim@example.com", None),
            ("tel:5550", None),
            ("file:///a", None),
            ("/cart", None),
            ("./a.html", None),
            ("cart", None),
            ("42", None),
        ] {
            let wanted = scheme.map(|scheme| format!("{scheme}://{address}"));
            assert_eq!(super::with_scheme(address), wanted);
        }
    }

    #[test]
    fn addresses_pass_or_are_refused_with_their_cause() {
        let own = Some("that address is Pilotfish's own hub");
        let userinfo = Some("url must not contain userinfo credentials");
        for (address, cause) in [
            ("http://localhost:3000/a?b=c@d", None),
            ("  HTTPS://example.com  ", None),
            ("http://example.com:23151/", None),
            ("", Some("url is required")),
            ("http://exa mple.com", Some("invalid url: invalid international domain name")),
            ("example.com", Some(r#"unsupported url scheme "" (use http or https)"#)),
            ("file:///a", Some(r#"unsupported url scheme "file" (use http or https)"#)),
            ("http://kim:secret@example.com", userinfo),
            ("http://@example.com", userinfo),
            ("http://", Some("url must include a host")),
            ("http:///path", Some("url must include a host")),
            ("http:kim@example.com", Some("url must include a host")),
            ("http://127.1:23151/v1", own),
            ("http://app.localhost.:23151", own),
            ("http://[::ffff:127.0.0.1]:23151", own),
        ] {
            let refusal = super::check_url(address, 23151).err().map(|error| error.cause);
            assert_eq!(refusal.as_deref(), cause, "{address}");
        }
    }
}
