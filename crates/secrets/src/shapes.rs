//! What a value looks like, whatever its name.

use crate::names::listed;
use crate::placeholders::is_stand_in;

/// How issuers begin their keys. `eyJ` begins every JSON Web Token.
const PREFIXES: &str = "sk- sk_ rk_live_ rk_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxb- xoxp- xoxa- xoxc- xoxd- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- hf_ sbp_ \
    sb_secret_ ntn_ secret_ lin_api_ figd_ tvly- pplx- fc- gsk_ xai- ctx7sk- dop_v1_ shpat_ \
    sntrys_ sntryu_ glsa_ dapi ATATT PMAK- phx_ whsec_ eyJ";
const SETTINGS: &str = "true false yes no on off none null nil undefined auto default required \
    enabled disabled env oauth oauth2 basic latest unused empty";
const FILE_ENDINGS: &str = "json pem key txt p12 pfx p8 crt env yaml yml toml js mjs ts py sh exe";

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// Whether letters and digits alternate as no words do, or run on with too few vowels.
fn is_random(run: &str, shortest: usize) -> bool {
    let bytes = run.as_bytes();
    let changes = |differ: fn(u8, u8) -> bool| {
        bytes.windows(2).filter(|pair| differ(pair[0], pair[1])).count()
    };
    let digit_changes = changes(|a, b| a.is_ascii_digit() != b.is_ascii_digit());
    let humps = changes(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let vowels = bytes.iter().filter(|byte| b"aeiouyAEIOUY".contains(byte)).count();
    let letters = bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let varied = changes(|a, b| a != b) * 2 > run.len();
    run.len() >= shortest
        && varied
        && (digit_changes > 3
            || (digit_changes + humps) * 4 > run.len()
            || letters >= 14 && vowels * 5 < letters
            || run.len() >= 20 && digit_changes > 0 && vowels * 3 < run.len())
}

fn is_uuid(text: &str) -> bool {
    let groups = text.rsplit('-').take(5);
    groups.clone().map(str::len).eq([12, 4, 4, 4, 8])
        && groups.flat_map(str::bytes).all(|byte| byte.is_ascii_hexdigit())
}

/// A key with its issuer's prefix, or a private key.
pub(super) fn has_issued_key(text: &str) -> bool {
    tokens(text).any(|token| is_issued(token) || ends_in_issued(token))
        || text.contains("PRIVATE KEY-----") && has_key(text)
}

/// A missing separator, or a shell's quotes, can join a key to the word before it.
fn ends_in_issued(token: &str) -> bool {
    token.contains('_')
        && PREFIXES.split(' ').filter(|prefix| prefix.ends_with('_')).any(|prefix| {
            token.split(prefix).skip(1).any(|body| runs(body).next().is_some_and(is_bare_key))
        })
}

fn is_issued(token: &str) -> bool {
    let mut bodies = PREFIXES.split(' ').filter_map(|prefix| token.strip_prefix(prefix));
    let is_long = |body: &str| runs(body).any(|run| run.len() >= 20) && !is_stand_in(body);
    bodies.any(|body| body.len() >= 16 && (is_key(body) || is_long(body)))
}

fn is_key(token: &str) -> bool {
    // A base64url key may be broken into short runs by its own hyphens.
    let is_broken_key = || {
        let joined: String = runs(token).collect();
        let humps = joined.as_bytes().windows(2);
        let humps =
            humps.filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        humps.count() > 1 && is_random(&joined, 20)
    };
    is_uuid(token) || runs(token).any(|run| is_random(run, 12)) || is_broken_key()
}

/// Whether any part could be a key. Such text is not shown, though it may be only an identifier.
pub fn has_key(text: &str) -> bool {
    tokens(text).any(|token| is_key(token) || is_issued(token))
}

/// Long, random and in mixed case, unlike the hexadecimal that identifiers and hashes use.
pub(super) fn is_bare_key(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_alphanumeric() || "-_+=".contains(c))
        && value.contains(char::is_lowercase)
        && value.contains(char::is_uppercase)
        && runs(value).any(|run| is_random(run, 24))
}

/// Hosts often have random labels in lower case, so only an issued key or mixed case gives one away.
pub fn host_has_key(host: &str) -> bool {
    has_issued_key(host)
        || host.split('.').any(has_issued_key)
        || runs(host).any(is_bare_key)
        || !host.contains(['.', '[']) && has_key(host)
}

/// Too long or too mixed for a word of a URL's path, even if it is not random.
pub(super) fn is_opaque(segment: &str) -> bool {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    runs(segment).any(|run| run.len() >= 24 || run.len() >= 16 && has_digit(run))
        || segment.len() >= 16
            && segment.bytes().filter(u8::is_ascii_digit).count() > 2
            && segment.contains(char::is_uppercase)
}

pub(super) fn could_be_key(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    has_key(value)
        || value.len() >= 8
            && has_digit
            && value.contains(char::is_alphabetic)
            && !value.contains([' ', ','])
}

/// As issue trackers number them: `SECURITY-1234`.
pub(super) fn is_ticket(value: &str) -> bool {
    value.split_once('-').is_some_and(|(project, number)| {
        (2..=16).contains(&project.len())
            && (1..=7).contains(&number.len())
            && project
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .bytes()
                .all(|it| it.is_ascii_uppercase())
            && project.starts_with(char::is_alphabetic)
            && number.bytes().all(|it| it.is_ascii_digit())
            && !has_key(project)
    })
}

pub(super) fn is_setting(value: &str) -> bool {
    value.len() < 4
        || listed(SETTINGS, &value.to_lowercase())
        || value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_path(value: &str) -> bool {
    // Base64 may begin with a slash too.
    let is_base64 = || {
        value.chars().all(|c| c.is_ascii_alphanumeric() || "/+=".contains(c))
            && value.split('/').nth(1).is_some_and(|first| is_random(first, 8))
    };
    value == "."
        || ["./", "../", "~/", "~\\", ".\\", "..\\", "\\\\"].iter().any(|s| value.starts_with(s))
        || value.starts_with('/') && !is_base64()
        || matches!(value.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..])
        || value.rsplit_once('.').is_some_and(|(_, ending)| listed(FILE_ENDINGS, ending))
}
