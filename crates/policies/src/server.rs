//! One server as products know it: by a name, whatever its version.

use std::collections::{BTreeMap, BTreeSet};

use recount_allowlist::{Allowed, Launch, Listing, Piece, pieces};
use recount_identity::ServerId;
use recount_secrets::shown;

use crate::guard::{Guard, variable};
use crate::{Approved, Export};

pub(crate) struct Server<'a> {
    /// Letters, digits, `_` and `-` only.
    pub name: String,
    /// The version whose approval lasts longest.
    pub newest: &'a Allowed,
    /// Of every version, the newest's first.
    pub launches: Vec<Launch>,
    /// Nothing allows any.
    pub tools: Option<BTreeSet<&'a str>>,
    /// The allowed tools that may write.
    pub confirmed: BTreeSet<&'a str>,
    pub denied: BTreeSet<&'a str>,
}

/// A server chooses its tools' names, and each product has wildcards, variables and quoting of its own.
pub(crate) fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c))
}

pub(crate) fn word(name: &str, filler: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c), filler)
}

pub(crate) fn gather<'a>(
    approved: &'a [Approved],
    guard: Option<&Guard>,
    notes: &mut Vec<String>,
) -> Vec<Server<'a>> {
    let mut by_name = BTreeMap::<_, Vec<&Approved>>::new();
    for it in approved {
        by_name.entry(word(&it.entry.name, "-")).or_default().push(it);
    }
    let mut servers = Vec::new();
    for (name, mut versions) in by_name {
        versions.sort_by_key(|it| std::cmp::Reverse((it.entry.expires, &it.entry.subject)));
        let newest = &versions[0].entry;
        if name.is_empty() || versions.iter().any(|it| it.entry.name != newest.name) {
            notes.push(format!(
                "Left out {name}: several servers would have this name; rename one."
            ));
            continue;
        }
        let denied: BTreeSet<_> =
            versions.iter().flat_map(|it| &it.denied).map(String::as_str).collect();
        let (mut tools, mut confirmed) = (None::<BTreeSet<_>>, BTreeSet::new());
        for (version, allowed) in
            versions.iter().filter_map(|it| Some((it, it.entry.tools.as_ref()?)))
        {
            let tools = tools.get_or_insert_default();
            for tool in allowed.keys().filter(|tool| !denied.contains(tool.as_str())) {
                if !is_plain(tool) {
                    notes.push(format!(
                        "Left out the tool `{}` of {name}: its name could be misread.",
                        shown(tool)
                    ));
                    continue;
                }
                tools.insert(tool.as_str());
                confirmed.extend((!version.readers.contains(tool)).then_some(tool.as_str()));
            }
        }
        if versions.len() > 1 {
            notes.push(format!(
                "{name} has {} approvals. A tool that one denies is denied for all, and where only one launch fits, it is that of {}.",
                versions.len(),
                newest.subject
            ));
        }
        let launches = versions.iter().flat_map(|it| launches(&it.entry));
        let guarded = |launch: Launch| {
            guard.map_or(launch.clone(), |it| it.around(&newest.name, &launch, &[]))
        };
        servers.push(Server {
            launches: launches.map(guarded).collect(),
            name,
            newest,
            tools,
            confirmed,
            denied,
        });
    }
    servers
}

fn launches(entry: &Allowed) -> Vec<Launch> {
    match &entry.subject {
        ServerId::Endpoint(endpoint) if entry.launches.is_empty() && !endpoint.hides_a_part() => {
            vec![Launch { url: Some(endpoint.url().to_owned()), ..Launch::default() }]
        }
        _ => entry.launches.clone(),
    }
}

pub(crate) fn is_literal(value: &str) -> bool {
    pieces(value).iter().all(|piece| matches!(piece, Piece::Text(_)))
}

/// The value with `${NAME}` in the place of each placeholder, for the user's environment to fill.
pub(crate) fn referring(value: &str, name: &str) -> String {
    let piece = |piece| match piece {
        Piece::Text(text) | Piece::Reference(text) => text.to_owned(),
        Piece::Any | Piece::Name => format!("${{{name}}}"),
    };
    pieces(value).into_iter().map(piece).collect()
}

impl Server<'_> {
    /// The launches that can be written out word for word. `expands` says that the product fills in
    /// `${NAME}`.
    pub fn exact(&self, expands: bool, export: &mut Export) -> Vec<&Launch> {
        let fits = |piece: &Piece| {
            matches!(piece, Piece::Text(_)) || expands && matches!(piece, Piece::Reference(_))
        };
        let is_exact = |it: &&Launch| {
            it.command.iter().chain(&it.url).all(|word| pieces(word).iter().all(fits))
        };
        let exact: Vec<_> = self.launches.iter().filter(is_exact).collect();
        if self.launches.is_empty() {
            export.note(self, "its launch, which its review does not record. It is left out.");
        } else if exact.len() < self.launches.len() {
            export.note(
                self,
                "a launch with a placeholder in its command or URL. Write that entry yourself.",
            );
        }
        exact
    }

    pub fn env(&self, launch: &Launch) -> BTreeMap<String, String> {
        launch.env.iter().map(|(name, value)| (name.clone(), referring(value, name))).collect()
    }

    pub fn header_variable(&self, header: &str) -> String {
        variable(&format!("{}_{header}", self.name))
    }

    pub fn headers(&self, launch: &Launch) -> BTreeMap<String, String> {
        let header = |(name, value): (&String, &String)| {
            (name.clone(), referring(value, &self.header_variable(name)))
        };
        launch.headers.iter().map(header).collect()
    }

    pub fn readers(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().flatten().copied().filter(|tool| !self.confirmed.contains(tool))
    }

    /// The reviewed prompts or resources whose names are safe to write.
    pub fn listed(&self, listing: Listing) -> impl Iterator<Item = &str> {
        let names = self.newest.digests(listing).into_iter().flat_map(BTreeMap::keys);
        names.map(String::as_str).filter(|name| is_plain(name))
    }
}
