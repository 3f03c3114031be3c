//! What the name of a variable, header, option or parameter says of its value.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suggests {
    Setting,
    Nothing,
    Perhaps,
    /// Called a key, which may also be the kind that indexes something.
    Key,
    Secret,
}

const SECRETS: &str = "token secret password passwd passphrase apikey accesskey secretkey \
    privatekey authorization bearer cookie";
const PERHAPS: &str = "key keys tokens secrets auth pat pwd pw pass credential credentials creds \
    cookies jwt sig signature session sessionid";
/// As the last word, these say that the value describes or locates something.
const SETTINGS: &str = "id ids file path dir directory url uri endpoint host name names type mode \
    method provider limit count length size ttl timeout expiry env var variable prefix scope \
    scopes command cmd helper source store storage format algorithm arn region domain user \
    username email audience issuer hash sha sha256 digest checksum fingerprint commit version \
    model address port project profile tenant bucket folder account sid ref vault \
    sheet spreadsheet document database";
/// As the first word, these make a switch or a quantity.
const SWITCHES: &str = "no use enable disable skip require allow max min with without show ask";
/// Before `key` or `token`, these say that it opens nothing.
const HARMLESS: &str = "public publishable anon project space cache sort partition primary row \
    idempotency page next host site pad eos bos ssh tag object issue ticket";
/// Before `key` or `pass`, these say that it opens something.
const OPENING: &str = "api access secret private license auth service master db smtp";

pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The lowercase words of `apiKey`, `API_KEY` or `--api-key`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub(super) fn suggests(name: &str) -> Suggests {
    let words = words(name);
    let Some((last, earlier)) = words.split_last() else { return Suggests::Nothing };
    let before = earlier.last().map_or("", String::as_str);
    // `PGPASSWORD` and `authtoken` have no break between their words.
    let is_secret = |word: &str| SECRETS.split(' ').any(|secret| word.ends_with(secret));
    let is_switch = earlier.first().is_some_and(|first| listed(SWITCHES, first));
    if listed(SETTINGS, last) || is_switch || listed(HARMLESS, before) && listed("key token", last)
    {
        Suggests::Setting
    } else if is_secret(last) || listed("key pass pwd", last) && listed(OPENING, before) {
        Suggests::Secret
    } else if listed("key pat pass", last) {
        Suggests::Key
    } else if words.iter().any(|word| is_secret(word) || listed(PERHAPS, word)) {
        Suggests::Perhaps
    } else {
        Suggests::Nothing
    }
}

pub(super) fn names_setting(name: &str) -> bool {
    suggests(name) == Suggests::Setting
}

/// Whether, in a path, the credential itself comes next. Routes are called `authorization` too.
pub(super) fn labels_credential(segment: &str) -> bool {
    suggests(segment) >= Suggests::Key && !listed("authorization cookie", &segment.to_lowercase())
}
