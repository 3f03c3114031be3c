//! What a sign-in showed.

use recount_review::record::State;
use recount_review::sign_in::{Shown, SignIn};

use super::{BAD, GOOD, NOTICE, PLAIN, Sheet};

pub fn sign_in(sheet: &mut Sheet, seen: &SignIn) {
    sheet.field("Issuer", PLAIN, &seen.issuer);
    sheet.field("Signed in", PLAIN, &format!("{}, with {}", seen.at.date(), seen.client.label()));
    sheet.field("Scopes", PLAIN, &seen.scopes());
}

pub fn results(sheet: &mut Sheet, all: &[Shown]) {
    for Shown { item, state, evidence, .. } in all {
        let label = match *item {
            "pkce_and_issuer" => "PKCE and issuer",
            "client_registration" => "Registration",
            "token_lifetime" => "Token lifetime",
            "tokens_in_headers" => "Token in a URL",
            _ => "Audience binding",
        };
        let style = match state {
            State::Pass => GOOD,
            State::Fail => BAD,
            _ => NOTICE,
        };
        sheet.field(label, style, &format!("{}: {evidence}", state.label()));
    }
}
