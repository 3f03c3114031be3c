//! How a server is started or reached: as a review records it, and as a config or a client has it.

mod compare;
pub(crate) mod entry;
mod fill;
mod guarded;
mod mask;
mod pattern;
mod runs;
mod spelling;
mod subject;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use recount_base::is_default;
use serde::{Deserialize, Serialize};

pub use self::compare::Difference;
pub use self::fill::{Filled, Unfilled};
pub(crate) use self::guarded::Guarded;
pub use self::pattern::{Piece, pieces};
pub use self::runs::{Fetch, NotInstallable, Runs, Wanted};

/// How a reviewed server may be started or reached. It holds no secret.
///
/// Any value may have placeholders. `{{secret}}` and `{{any}}` stand for any one value, and
/// `{{name}}` for one word or one folder's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// The program and its arguments, a container's mounts among them, as they were written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub command: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub url: Option<String>,
    /// The OAuth scopes that the client asks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scopes: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
    /// The entry's other settings that can change what it does, such as `cwd` or `headersHelper`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: BTreeMap<String, String>,
}

/// A launch with its secrets still in it. Only [`Invocation::record`] and a [`Difference`] show any
/// of it, and they leave the secrets out.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Invocation {
    pub(crate) raw: Launch,
    /// A client has expanded its references, and has mixed its variables with inherited ones.
    pub(crate) is_started: bool,
    pub(crate) default_registries: Vec<String>,
}

impl Invocation {
    pub(crate) fn written(raw: Launch) -> Self {
        Self { raw, ..Self::default() }
    }

    /// Naming one of these, which a runner would use anyway, is then the same as naming none.
    pub fn with_default_registries(self, urls: &[String]) -> Self {
        Self { default_registries: urls.to_vec(), ..self }
    }

    /// The command that a client really starts, with the whole environment that it will have.
    ///
    /// A recorded `${NAME}` then matches what the client put in its place. A variable that is not
    /// recorded is a difference only if it loads code, chooses a registry or turns TLS off.
    pub fn started(command: &[String], env: impl IntoIterator<Item = (String, String)>) -> Self {
        let (command, env) = (command.to_vec(), env.into_iter().collect());
        Self {
            raw: Launch { command, env, ..Launch::default() },
            is_started: true,
            ..Self::default()
        }
    }

    /// The URL that is really connected to, with every header that the user chose to send.
    pub fn connected(url: &str, headers: impl IntoIterator<Item = (String, String)>) -> Self {
        let (url, headers) = (Some(url.to_owned()), headers.into_iter().collect());
        Self {
            raw: Launch { url, headers, ..Launch::default() },
            is_started: true,
            ..Self::default()
        }
    }

    /// Whether the client connects to a URL itself, and starts no command.
    pub fn is_remote(&self) -> bool {
        self.raw.url.is_some()
    }

    /// Whether it has neither a command nor a URL.
    pub fn is_empty(&self) -> bool {
        self.raw.command.is_empty() && !self.is_remote()
    }

    /// Whether a URL is all there is to it.
    pub fn is_only_a_url(&self) -> bool {
        self.is_remote() && self.raw == Launch { url: self.raw.url.clone(), ..Launch::default() }
    }

    pub(crate) fn mentions(&self, text: &str) -> bool {
        let Launch { command, url, env, headers, .. } = &self.raw;
        let mut values = command.iter().chain(url).chain(env.values()).chain(headers.values());
        values.any(|value| value.contains(text))
    }

    /// The launch for a review to keep, with `{{secret}}` in the place of each secret.
    pub fn record(&self) -> Launch {
        mask::launch(&self.raw)
    }
}

impl fmt::Debug for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Invocation")
    }
}

impl Launch {
    /// How `actual` departs from this launch. With no difference, it is the same launch, perhaps in
    /// another harmless spelling.
    ///
    /// ```
    /// use recount_config::{Invocation, Launch};
    /// let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
    /// let launch = Launch { command: words("npx -y tides@1.2.0 ."), ..Launch::default() };
    /// let against = |line| launch.differences(&Invocation::started(&words(line), []));
    /// assert!(against("cmd /c npx tides@1.2.0 .").is_empty());
    /// assert_eq!(
    ///     against("npx -y tides@1.2.0 /")[0].to_string(),
    ///     "the command has `/` where the review has `.`"
    /// );
    /// ```
    pub fn differences(&self, actual: &Invocation) -> Vec<Difference> {
        compare::differences(self, actual)
    }

    /// The same launch, with `{{secret}}` in the place of any secret that someone wrote into it.
    pub fn without_secrets(&self) -> Self {
        mask::launch(self)
    }

    /// Whether a shell's whole script is one secret, so that any script would match.
    pub fn hides_a_script(&self) -> bool {
        let is_flag =
            |word: &str| ["-c", "-lc", "-ic", "/c", "-command"].contains(&&*word.to_lowercase());
        self.command.windows(2).any(|pair| is_flag(&pair[0]) && pair[1] == pattern::SECRET)
    }

    /// Each part as a label and one line, for people to read.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let pairs = |label, map: &BTreeMap<String, String>, between: &str| -> Vec<_> {
            map.iter().map(|(name, value)| (label, format!("{name}{between}{value}"))).collect()
        };
        let mut lines = Vec::new();
        lines.extend((!self.command.is_empty()).then(|| ("Command", command_line(&self.command))));
        lines.extend(self.url.clone().map(|url| ("URL", url)));
        lines.extend(pairs("Variable", &self.env, "="));
        lines.extend(pairs("Header", &self.headers, ": "));
        lines.extend(self.scopes.iter().map(|scope| ("Scope", scope.clone())));
        lines.extend(pairs("Setting", &self.settings, " = "));
        lines
    }
}

/// Words with a space in them are quoted, so that a reader sees where each ends.
fn command_line(words: &[String]) -> String {
    let quoted = words.iter().map(|word| match word.is_empty() || word.contains([' ', '"']) {
        true => format!("\"{}\"", word.replace('"', "\\\"")),
        false => word.clone(),
    });
    quoted.collect::<Vec<_>>().join(" ")
}
