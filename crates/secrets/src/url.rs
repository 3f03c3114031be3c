use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use recount_base::Digest;
use url::Host;

use crate::names::{labels_credential, listed, names_setting, words};
use crate::placeholders::{has_reference, with_defaults, without_references};
use crate::shapes::{could_be_key, has_issued_key, has_key, host_has_key, is_opaque, is_setting};
use crate::values::{is_secret, names_secret};

pub(crate) const MASK: &str = "REDACTED";

/// After these path segments, a random one names a thing and opens nothing.
const COLLECTIONS: &str = "tenant tenants project projects workspace workspaces org orgs \
    organizations account accounts team teams subscriptions environments servers runtimes agents \
    apps spaces commit archive blob raw tree packages";

/// After `/token/` or `/key/`, these are a route and not the credential.
const ROUTES: &str = "mcp message messages stream http streamable-http introspect introspection \
    revoke revocation refresh exchange info validate verify create list rotate reset";
/// Anything shorter after such a word is hidden, but is too often a route to be reported.
const PASSPHRASE_BYTES: usize = 16;

/// A URL that is safe to show and store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RedactedUrl {
    /// The scheme, host, port and path. User, password, query and fragment are always left out,
    /// and a path segment that could be a key reads `REDACTED`, as does all that is not a URL.
    pub text: String,
    /// Whether what was removed looks like a secret, rather than a placeholder or a setting.
    pub had_secret: bool,
    /// `None` if there is no telling: the host is malformed, or a variable.
    pub host: Option<Host>,
}

impl RedactedUrl {
    /// Whether traffic leaves this machine unencrypted.
    pub fn is_plain_http(&self) -> bool {
        let is_remote = match &self.host {
            Some(Host::Domain(name)) => {
                let name = name.trim_end_matches('.');
                name != "localhost"
                    && !name.ends_with(".localhost")
                    && name != "host.docker.internal"
            }
            Some(Host::Ipv4(address)) => !address.is_loopback() && !address.is_unspecified(),
            Some(Host::Ipv6(address)) => {
                !address.to_canonical().is_loopback() && !address.is_unspecified()
            }
            None => false,
        };
        is_remote && (self.text.starts_with("http://") || self.text.starts_with("ws://"))
    }
}

/// Removes every part of a URL that could hold a secret. It accepts any text, since the URLs that
/// fail to parse are often those with an unescaped password.
///
/// ```
/// let url = recount_secrets::redact_url("https://ann:opensesame@Tides.example/mcp?region=eu");
/// assert_eq!(url.text, "https://tides.example/mcp");
/// assert!(url.had_secret);
/// ```
pub fn redact_url(url: &str) -> RedactedUrl {
    let url = with_defaults(url.trim());
    let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) else {
        return RedactedUrl { text: MASK.into(), had_secret: has_issued_key(&url), host: None };
    };
    let scheme = scheme.to_ascii_lowercase();
    let (authority, tail) = rest.split_at(rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len()));
    let (user, address) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (path, parameters) = tail.split_at(tail.find(['?', '#']).unwrap_or(tail.len()));
    let (path, secret_in_path) = redact_path(path);
    let had_secret = secret_in_path || user_has_secret(user) || has_secret_parameter(parameters);

    // In `user:pa/ss@host`, the start of the credentials reads as a host.
    let has_late_user = tail.contains('@');
    let is_certain = |host: &Host| match host {
        _ if authority.contains(':') && has_late_host(tail) => false,
        Host::Domain(name) => name.contains('.') || name == "localhost" || !has_late_user,
        _ => address.contains(['.', '[']) || !has_late_user,
    };
    match host_and_port(address).filter(|(host, _)| is_certain(host)) {
        Some((host, port)) => {
            let port = match (&*scheme, port) {
                (_, None) | ("https", Some(443)) | ("http", Some(80)) => String::new(),
                (_, Some(port)) => format!(":{port}"),
            };
            RedactedUrl {
                text: format!("{scheme}://{host}{port}{path}"),
                had_secret,
                host: Some(host),
            }
        }
        None => {
            let late_user = &rest[..tail.find('@').map_or(0, |at| authority.len() + at)];
            let had_secret = had_secret || authority.contains(':') && user_has_secret(late_user);
            RedactedUrl { text: format!("{scheme}://{MASK}"), had_secret, host: None }
        }
    }
}

/// Whether the path has `x@host.example` in it, unlike `/@scope` and `name@1.2.3`.
fn has_late_host(tail: &str) -> bool {
    let path = tail.split('=').next().unwrap_or_default();
    path.split_once('@').is_some_and(|(before, after)| {
        let ending = after.split(['/', ':', '@']).next().and_then(|host| host.rsplit_once('.'));
        !before.ends_with('/')
            && ending.is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
    })
}

fn is_scheme(text: &str) -> bool {
    (1..=24).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
        && !has_key(text)
}

fn host_and_port(address: &str) -> Option<(Host, Option<u16>)> {
    let (host, port) = match address.rsplit_once(':').filter(|_| !address.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().ok()?)),
        None => (address, None),
    };
    if host_has_key(host) || has_reference(host) || host.contains(['&', '=', ';', ',', '"', '\'']) {
        return None;
    }
    Some((Host::parse(host).ok()?, port))
}

fn decoded(text: &str) -> Cow<'_, str> {
    if has_reference(text) { text.into() } else { percent_decode_str(text).decode_utf8_lossy() }
}

fn user_has_secret(user: &str) -> bool {
    let literal = without_references(user);
    let (name, password) = literal.split_once(':').unwrap_or((&literal, ""));
    has_key(name) || password != "x-oauth-basic" && is_secret("password", &decoded(password))
}

fn has_secret_parameter(parameters: &str) -> bool {
    parameters.split(['?', '#', '&', ';']).any(|parameter| {
        let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
        let value = decoded(value);
        // A parameter may hold JSON or another URL, with names of its own.
        let pieces: Vec<&str> =
            value.split(|c| "{}\":,?&= ".contains(c)).filter(|p| !p.is_empty()).collect();
        let is_nested = value.contains(['"', '?']);
        is_secret(&decoded(name), &value)
            || name == "code" && has_key(&value)
            || is_nested && pieces.windows(2).any(|pair| is_secret(pair[0], pair[1]))
    })
}

/// What one segment of a path is. Every redaction of a path goes by this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Word,
    /// It names a thing, or holds settings. It is kept where one URL must be told from another.
    Id,
    /// It could be a key, so it is never shown or stored. It is not reported either.
    Doubtful,
    Secret,
}

fn classify(previous: &str, segment: &str) -> Segment {
    let plain = decoded(segment);
    let literal = without_references(&plain);
    let (is_of_collection, has_parameters) =
        (listed(COLLECTIONS, &previous.to_lowercase()), segment.contains(['=', ';', '&']));
    let is_named = names_secret(previous) && could_be_key(&literal);
    let follows_label = labels_credential(previous)
        && is_secret(previous, &plain)
        && !listed(ROUTES, &plain.to_lowercase());
    let is_random = has_key(&plain) || is_opaque(&plain);
    if has_issued_key(&literal)
        || is_named && is_secret(previous, &plain)
        || follows_label && literal.len() >= PASSPHRASE_BYTES
        || has_key(&literal) && literal.len() >= 20 && !is_of_collection
        || has_parameters && has_secret_parameter(segment)
    {
        Segment::Secret
    } else if is_named || follows_label || is_random && !is_of_collection {
        Segment::Doubtful
    } else if is_random
        || has_parameters
        || segment.contains(|c: char| !c.is_ascii_graphic() || c == '"')
    {
        Segment::Id
    } else {
        Segment::Word
    }
}

/// The segments after the first slash. What follows a key may be more of it: base64 has slashes.
fn segments(path: &str) -> impl Iterator<Item = (&str, Segment)> {
    let mut before = ("", Segment::Word);
    path.split(['/', '\\']).skip(1).map(move |segment| {
        let continues_key = before.1 >= Segment::Doubtful
            && segment.len() > 3
            && segment.contains(|c: char| !c.is_ascii_lowercase());
        let least = if continues_key { Segment::Doubtful } else { Segment::Word };
        let kind =
            if is_mask(segment) { Segment::Word } else { classify(before.0, segment).max(least) };
        before = (segment, kind);
        before
    })
}

/// Whether it is what [`fingerprinted`] leaves.
fn is_mask(text: &str) -> bool {
    let is_digest = |rest: &str| rest.len() == 12 && rest.bytes().all(|it| it.is_ascii_hexdigit());
    text.strip_prefix(MASK)
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_digest))
}

/// A long random value may also be a tenant's ID, so it leaves the start of its digest. Words could
/// be guessed from theirs.
fn fingerprinted(value: &str) -> String {
    match value.len() >= 16 && (has_key(value) || is_opaque(value)) {
        true => format!("{MASK}-{}", &Digest::of_bytes(value.as_bytes()).hex()[..12]),
        false => MASK.to_owned(),
    }
}

/// Whether the user part or the query holds a secret. The path is left aside, since links to
/// documents often have random segments.
pub(super) fn has_credentials(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    authority.rsplit_once('@').is_some_and(|(user, _)| user_has_secret(user))
        || rest.split_once('?').is_some_and(|(_, query)| has_secret_parameter(query))
}

/// A URL without its secrets, but with all else that tells it from another: settings in the query,
/// sorted, and IDs in the path.
pub fn exact_url(url: &str) -> Option<String> {
    let redacted = redact_url(url);
    redacted.host?;
    let origin = redacted.text.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let url = with_defaults(url.trim());
    let rest = url.split_once("://")?.1.split('#').next()?;
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut exact = origin;
    for (segment, kind) in segments(address) {
        exact.push('/');
        exact +=
            &if kind >= Segment::Doubtful { fingerprinted(segment) } else { segment.to_owned() };
    }
    let is_credential = |parameter: &str| {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        has_secret_parameter(parameter) || names_secret(&decoded(name)) && !is_setting(value)
    };
    let masked = |parameter: &str| match parameter.split_once('=') {
        Some((name, value)) if is_doubtful(name, value) => {
            format!("{name}={}", fingerprinted(value))
        }
        None if is_doubtful("", parameter) => fingerprinted(parameter),
        _ => parameter.to_owned(),
    };
    let mut kept: Vec<_> =
        query.split('&').filter(|p| !p.is_empty() && !is_credential(p)).map(masked).collect();
    // By name only: of a repeated parameter, the order decides which one counts.
    kept.sort_by(|a, b| a.split('=').next().cmp(&b.split('=').next()));
    Some(if kept.is_empty() { exact } else { format!("{exact}?{}", kept.join("&")) })
}

/// Whether a parameter could be a key, though its name says neither that nor anything else.
fn is_doubtful(name: &str, value: &str) -> bool {
    let is_named = names_setting(name) || words(name).iter().any(|word| listed(COLLECTIONS, word));
    !is_named && !is_mask(value) && value.len() >= 16 && has_key(&decoded(value))
}

fn redact_path(path: &str) -> (String, bool) {
    let (mut shown, mut had_secret) = (String::new(), false);
    for (segment, kind) in segments(path) {
        had_secret |= kind == Segment::Secret;
        shown.push('/');
        shown.push_str(if kind == Segment::Word && !is_mask(segment) { segment } else { MASK });
    }
    (shown, had_secret)
}
