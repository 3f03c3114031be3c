//! A remote server.

use recount_secrets::{exact_url, redact_url};

/// A URL without its secrets. It keeps the settings and IDs that tell it from another.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    url: String,
    redacted: String,
}

impl Endpoint {
    /// Nothing if `written` is no URL with a host.
    pub fn new(written: &str) -> Option<Self> {
        let url = exact_url(written)?;
        let redacted = redact_url(address_and_query(&url).0).text;
        Some(Self { url, redacted })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Without its query and IDs: what all settings of one server have in common.
    pub fn redacted(&self) -> &str {
        &self.redacted
    }

    /// What could be a secret is not stored, so only the URL as it was typed can reach the server.
    pub fn hides_a_part(&self) -> bool {
        ["/REDACTED", "=REDACTED", "?REDACTED", "&REDACTED"].iter().any(|it| self.url.contains(it))
    }

    pub(crate) fn host(&self) -> &str {
        self.redacted.split('/').nth(2).unwrap_or(&self.redacted)
    }

    pub(crate) fn same_as(&self, other: &Self) -> bool {
        address_and_query(&self.url) == address_and_query(&other.url)
    }
}

/// A secret that no rule knows could be among the settings.
impl std::fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.redacted)
    }
}

fn address_and_query(url: &str) -> (&str, &str) {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    (address.trim_end_matches('/'), query)
}
