//! Sending a valid token in a way that the server must refuse. Each trial has controls: the right
//! token must be accepted, and a server that lists its tools to anyone shows nothing by listing.

use std::collections::BTreeSet;

use recount_collect::Network;
use recount_collect::login::{Answer, Credentials};
use recount_review::capture::TokenTest::{self, Accepted, Inconclusive, Refused};
use recount_review::sign_in::Trial;
use recount_wording::listing;
use url::Url;

use crate::grants::Issued;
use crate::http::{Http, said};
use crate::jwt::{claims, strings};
use crate::server::covers;
use crate::{brief, clock, now};

/// Nothing can be at this address, so a token for it opens nothing.
pub const OTHER_RESOURCE: &str = "https://audience-test.recount.example/mcp";
const OPEN_TO_ALL: &str = "the server lists its tools without any token";

pub(crate) struct Trials<'a> {
    pub http: &'a Http,
    pub url: &'a Url,
}

pub(crate) fn trial(result: TokenTest, answer: String) -> Trial {
    Trial { result, answer, at: now() }
}

/// What became of a token that the user says is valid for another resource, and the server's answer.
/// `own` are the credentials that it has accepted.
pub fn given_token(
    network: Network,
    url: &Url,
    own: &Credentials,
    token: &str,
) -> (TokenTest, String) {
    let trials = Trials { http: &Http(network), url };
    trials.attempt(&own.with_other_token(Some(token)), &own.with_other_token(None), &[401])
}

impl Trials<'_> {
    pub fn query(&self, token: &str) -> Trial {
        let (result, answer) =
            self.attempt(&Credentials::in_query(token), &Credentials::default(), &[401, 403]);
        // Afterwards, so that it also shows that the token had not expired.
        let control = self.http.probe(self.url, &Credentials::bearer(token));
        let sent = "A valid token in the query string, with no header,";
        match (result, &control) {
            (Accepted, _) => trial(Accepted, format!("{sent} was accepted.")),
            (Refused, Answer::Listed) => trial(Refused, format!("{sent} was refused ({answer}).")),
            (Refused, _) => trial(
                Inconclusive,
                format!(
                    "A token in the query string was refused, but so it was in a header: {}.",
                    said(&control)
                ),
            ),
            (Inconclusive, _) => trial(Inconclusive, format!("{sent} proved nothing: {answer}.")),
        }
    }

    /// `other` has just been issued on a request that named `resource` alone. The caller has seen
    /// `own` accepted.
    pub fn audience(&self, resource: &str, other: &Issued, own: &str) -> Trial {
        let sent = format!("A token that was obtained for {}", brief(resource));
        let inconclusive =
            |why: &str| trial(Inconclusive, format!("{sent} proved nothing: {why}."));
        if let Some(why) = is_not_for_another(&other.access, own, self.url) {
            return inconclusive(&why);
        }
        match self.attempt(&Credentials::bearer(&other.access), &Credentials::default(), &[401]) {
            (Refused, _) if other.has_expired(clock()) => {
                inconclusive("it had expired by the time that it was refused")
            }
            (Refused, answer) => trial(
                Refused,
                format!("{sent} was refused ({answer}), and the server's own was accepted."),
            ),
            (Accepted, _) => trial(Accepted, format!("{sent} was accepted by this server.")),
            (Inconclusive, answer) => inconclusive(&answer),
        }
    }

    fn attempt(
        &self,
        wrong: &Credentials,
        none: &Credentials,
        refusals: &[u16],
    ) -> (TokenTest, String) {
        match self.http.probe(self.url, wrong) {
            Answer::Refused(it) if refusals.contains(&it.status) => (Refused, it.to_string()),
            Answer::Refused(it) => (Inconclusive, format!("the server answered {it}, and not 401")),
            answer @ Answer::Failed(_) => (Inconclusive, said(&answer)),
            Answer::Listed => match self.http.probe(self.url, none) {
                Answer::Refused(_) => (Accepted, said(&Answer::Listed)),
                Answer::Listed => (Inconclusive, OPEN_TO_ALL.to_owned()),
                answer => (
                    Inconclusive,
                    format!(
                        "it was accepted, but a request with no token failed otherwise: {}",
                        said(&answer)
                    ),
                ),
            },
        }
    }
}

/// Why a token shows that the authorization server did not issue it for another resource.
fn is_not_for_another(other: &str, own: &str, url: &Url) -> Option<String> {
    let audience =
        |token| strings(&claims(token)["aud"]).map(str::to_owned).collect::<BTreeSet<_>>();
    let (theirs, ours) = (audience(other), audience(own));
    if other == own {
        return Some("the authorization server gave the same token again".to_owned());
    }
    let is_ours =
        theirs.iter().any(|it| covers(it, url)) || !ours.is_empty() && ours.is_subset(&theirs);
    is_ours.then(|| {
        format!(
            "the authorization server ignored `resource`, and gave it this server's audience ({})",
            listing(&theirs)
        )
    })
}

#[cfg(test)]
mod tests {
    use base64::Engine as _;
    use base64::prelude::BASE64_URL_SAFE_NO_PAD;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_token_that_names_this_server_tests_nothing() {
        let url = "https://tides.example/mcp".parse().unwrap();
        let token = |id: u8, aud: &Value| {
            format!(
                "e30.{}.x",
                BASE64_URL_SAFE_NO_PAD.encode(json!({"jti": id, "aud": aud}).to_string())
            )
        };
        for (other, own, is_useless) in [
            (json!("https://reefs.example/mcp"), json!("https://tides.example/mcp"), false),
            (json!(["https://reefs.example/mcp", "https://tides.example"]), json!("x"), true),
            (json!("account"), json!("account"), true),
            (json!(["reefs", "account"]), json!(["tides", "account"]), false),
            (json!(null), json!(null), false),
        ] {
            assert_eq!(
                is_not_for_another(&token(1, &other), &token(2, &own), &url).is_some(),
                is_useless,
                "{other}"
            );
        }
        assert!(is_not_for_another("opaque", "opaque", &url).is_some());
        assert!(is_not_for_another("opaque", "another", &url).is_none());
    }
}
