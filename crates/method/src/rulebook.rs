//! An edition made ready for use.

use std::sync::OnceLock;

use recount_base::json::{self, Limits};
use recount_base::{Digest, typed};
use recount_definitions::Scanner;
use recount_phrases::Matcher;

use crate::edition::{Edition, EditionError, Method, RELEASED_JSON};

const VALID: &str = "released editions are valid";
/// The fingerprint of each released edition, and the digest of its phrase rules. Knowing them saves
/// writing the edition out twice at every start, and a test holds them to it.
const DIGESTS: [[&str; 2]; RELEASED_JSON.len()] = [
    [
        "sha256:485d648ea01a3a24ca869fe995c2dce6f943825c81f235370ada368ba5e4a477",
        "sha256:b65a438c0d53c14900eaed82c9f3f876b7c14b63fffdab1e3bbc2a1600cb7c73",
    ],
    [
        "sha256:1a8f1efa6a44a90ebb3e243168050de067bff703284835b42e489eb65c8bf725",
        "sha256:b5510215857cacdc315fa834d17342522effdde04dd8471fe912773cf9add342",
    ],
];

pub struct Rulebook {
    edition: Edition,
    matcher: OnceLock<Matcher>,
    scanner: OnceLock<Scanner>,
    fingerprint: OnceLock<Digest>,
    phrase_rules: OnceLock<Digest>,
}

impl Rulebook {
    pub fn new(edition: Edition) -> Result<Self, EditionError> {
        edition.validate()?;
        let invalid = |file, message| EditionError::Invalid { file, message };
        let matcher = Matcher::new(&edition.phrases)
            .map_err(|error| invalid("phrases.toml", error.to_string()))?;
        let scanner = Scanner::new(&edition.definitions)
            .map_err(|error| invalid("definitions.toml", error.to_string()))?;
        Ok(Self { matcher: matcher.into(), scanner: scanner.into(), ..Self::uncompiled(edition) })
    }

    /// For a released edition, which a test has validated and compiled. Many commands need only some.
    fn uncompiled(edition: Edition) -> Self {
        let (matcher, scanner, fingerprint, phrase_rules) = Default::default();
        Self { edition, matcher, scanner, fingerprint, phrase_rules }
    }

    /// The newest released edition.
    pub fn current() -> &'static Self {
        Self::released_at(0)
    }

    /// Every released edition, newest first. Each is loaded when it is first reached.
    pub fn released() -> impl Iterator<Item = &'static Self> {
        (0..RELEASED_JSON.len()).map(Self::released_at)
    }

    /// The released edition with this fingerprint.
    pub fn released_as(fingerprint: Digest) -> Option<&'static Self> {
        DIGESTS.iter().position(|[own, _]| own.parse() == Ok(fingerprint)).map(Self::released_at)
    }

    fn released_at(index: usize) -> &'static Self {
        static LOADED: [OnceLock<Rulebook>; RELEASED_JSON.len()] =
            [const { OnceLock::new() }; RELEASED_JSON.len()];
        LOADED[index].get_or_init(|| {
            let document = json::parse(RELEASED_JSON[index].as_bytes(), Limits::FILE).expect(VALID);
            let [fingerprint, phrase_rules] =
                DIGESTS[index].map(|digest| digest.parse::<Digest>().expect(VALID).into());
            Self {
                fingerprint,
                phrase_rules,
                ..Self::uncompiled(typed::read(&document).expect(VALID))
            }
        })
    }

    pub fn edition(&self) -> &Edition {
        &self.edition
    }

    pub fn method(&self) -> &Method {
        &self.edition.method
    }

    pub fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| Matcher::new(&self.edition.phrases).expect(VALID))
    }

    pub fn scanner(&self) -> &Scanner {
        self.scanner.get_or_init(|| Scanner::new(&self.edition.definitions).expect(VALID))
    }

    pub fn fingerprint(&self) -> Digest {
        *self.fingerprint.get_or_init(|| self.edition.fingerprint())
    }

    /// The digest that a page's reading made under this edition holds.
    pub fn phrase_rules(&self) -> Digest {
        *self.phrase_rules.get_or_init(|| Digest::of(&self.edition.phrases))
    }
}
