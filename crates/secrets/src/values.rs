//! Whether a value is a secret, going by its name and its shape.

use crate::names::Suggests;
use crate::placeholders::with_defaults;
use crate::shapes::{has_key, is_path};
use crate::{names, placeholders, shapes};

/// Whether `value`, stored under `name` (which may be empty), is a secret written out.
pub fn is_secret(name: &str, value: &str) -> bool {
    let value = with_defaults(value);
    let value = value.trim().trim_matches(['"', '\'']);
    let (credential, has_scheme) = without_scheme(value);
    let literal = placeholders::without_references(credential);
    if shapes::has_issued_key(&literal) {
        return true;
    }
    if is_path(credential) || credential.contains("://") {
        return false;
    }
    let least = if has_scheme { Suggests::Key } else { Suggests::Setting };
    let suggests = names::suggests(name).max(least);
    if placeholders::is_stand_in(&literal) {
        return suggests >= Suggests::Perhaps && has_key(&literal);
    }
    if literal != credential {
        // Either a prefix before a reference, or a password that has `$` or brackets in it.
        let is_prefix = literal.ends_with(['-', '_', ':', ' ']) && !has_key(&literal);
        return suggests >= Suggests::Perhaps && !is_prefix && shapes::could_be_key(&literal);
    }
    match suggests {
        Suggests::Secret => !shapes::is_setting(credential),
        Suggests::Key if shapes::is_ticket(credential) => false,
        Suggests::Key if credential.len() >= 12 && !credential.contains(' ') => true,
        Suggests::Key | Suggests::Perhaps => shapes::could_be_key(credential),
        Suggests::Nothing => shapes::is_bare_key(credential),
        Suggests::Setting => false,
    }
}

/// Whether a name has a word such as `key` or `password`.
pub fn names_secret(name: &str) -> bool {
    names::suggests(name) >= Suggests::Perhaps
}

/// The credential of an `Authorization` value, and whether it had a scheme.
pub(crate) fn without_scheme(value: &str) -> (&str, bool) {
    let is_scheme =
        |word: &str| ["bearer", "basic", "token", "apikey"].contains(&&*word.to_lowercase());
    match value.split_once(' ') {
        Some((word, rest)) if is_scheme(word) && !rest.trim().contains(' ') => (rest.trim(), true),
        _ => (value, false),
    }
}
