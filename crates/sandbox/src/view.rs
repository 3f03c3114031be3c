//! Which of this machine's files exist inside the sandbox. Each is seen at its own path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: u32 = 40;

/// Under each of [`PREFIXES`]. Not `etc`, `src` or `var`, where people keep things of their own.
const SOFTWARE: &str = "bin sbin lib lib32 lib64 libexec share include Cellar opt";
const PREFIXES: &str = "/usr /usr/local /opt/homebrew /home/linuxbrew/.linuxbrew";
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ld.so.cache \
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/resolv.conf /etc/localtime \
    /etc/os-release /etc/mime.types /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf \
    /etc/pki/tls/certs /etc/pki/ca-trust /etc/ca-certificates /etc/crypto-policies \
    /System/Library /System/Volumes/Preboot/Cryptexes /Library/Frameworks /Library/Developer/CommandLineTools";
/// These hold other people's and other programs' things.
const SHARED: &str = "/tmp /var /var/tmp /var/lib /etc /root /mnt /media /Volumes /private /private/tmp /private/var /private/etc";
/// These hold sockets and devices, which a read-only mount does not protect.
const LIVE: &str = "/run /proc /sys /dev /private/var/run";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// A new folder in its place.
    Empty,
    Read,
    Write,
}

#[derive(Clone, Debug)]
pub struct View {
    pub home: PathBuf,
    /// By real path, so that a folder comes before what is in it.
    mounts: BTreeMap<PathBuf, Access>,
    links: BTreeMap<PathBuf, PathBuf>,
    /// Where its programs are, for its `PATH`.
    pub program_folders: Vec<PathBuf>,
    /// What it sees of the user's own files.
    pub named: BTreeSet<PathBuf>,
    /// What its command names, and it does not see.
    pub withheld: BTreeSet<PathBuf>,
}

impl View {
    /// The system's software, and nothing of the user's.
    pub fn system(home: Option<&str>) -> Self {
        let mut view = Self {
            home: "/home/sandbox".into(),
            mounts: [("/tmp".into(), Access::Empty)].into(),
            links: BTreeMap::new(),
            program_folders: Vec::new(),
            named: BTreeSet::new(),
            withheld: BTreeSet::new(),
        };
        let software =
            paths(PREFIXES).flat_map(|prefix| paths(SOFTWARE).map(move |it| prefix.join(it)));
        for path in software.chain(paths(SYSTEM).map(Path::to_owned)) {
            view.show(&path, Access::Read);
        }
        let home = home.map(Path::new).filter(|it| it.is_absolute() && it.is_dir());
        let home = home.and_then(|home| view.follow(home));
        // A service's account may have `/` or `/usr/sbin` for its home.
        let is_free = |home: &PathBuf| home.parent().is_some() && !view.mounts.contains_key(home);
        view.home = home.filter(is_free).unwrap_or(view.home);
        view.mounts.insert(view.home.clone(), Access::Empty);
        view
    }

    /// Shows a file or a folder, with the links that lead to it, and gives its real path.
    pub fn show(&mut self, path: &Path, access: Access) -> Option<PathBuf> {
        let real = self.follow(path).filter(|real| real.is_file() || real.is_dir())?;
        let held = self.mounts.entry(real.clone()).or_insert(access);
        *held = access.max(*held);
        Some(real)
    }

    /// [`Self::show`], for something that the user should be told of.
    pub fn name(&mut self, path: &Path, access: Access) {
        let real = self.show(path, access);
        self.withheld.retain(|it| Some(it) != real.as_ref());
        self.named.extend(real);
    }

    /// Makes a path that is otherwise absent lead to an empty folder.
    pub fn stand_in(&mut self, path: &Path) {
        let is_plain = !path.components().any(|part| part == Component::ParentDir);
        let real = self.follow(path).or_else(|| is_plain.then(|| path.components().collect()));
        let is_free = |real: &PathBuf| {
            real.parent().is_some()
                && !paths(LIVE).any(|live| real.starts_with(live))
                && !real.ancestors().any(|it| self.links.contains_key(it))
                && self.access_at(real).is_none_or(|it| it == Access::Empty)
        };
        if let Some(real) = real.filter(is_free) {
            self.mounts.insert(real, Access::Empty);
        }
    }

    /// Whether a real path is too wide or too private to be shown without being asked for.
    pub fn is_too_wide(&self, real: &Path) -> bool {
        self.home.starts_with(real)
            || real.parent().is_some_and(|it| paths("/home /Users").any(|homes| it == homes))
            || paths(SHARED).chain(paths("/home /Users")).any(|it| it == real)
            || paths(LIVE).any(|live| real.starts_with(live))
            || std::env::temp_dir().canonicalize().is_ok_and(|it| it == real)
    }

    /// How far a real path lies inside one of the home folder's hidden entries, where 0 is that
    /// entry itself. Programs keep their credentials there.
    pub fn hidden_depth(&self, real: &Path) -> Option<usize> {
        let mut parts = real.strip_prefix(&self.home).ok()?.iter();
        parts.next()?.as_encoded_bytes().starts_with(b".").then(|| parts.count())
    }

    /// In the order in which to mount them, without those that a folder above already gives.
    pub fn mounts(&self) -> impl Iterator<Item = (&Path, Access)> {
        let adds = |(path, access): &(&Path, Access)| {
            let above = path.parent().and_then(|parent| self.access_at(parent));
            match access {
                Access::Empty => *path == self.home || above.is_none_or(|it| it == Access::Empty),
                _ => above.is_none_or(|above| above < *access),
            }
        };
        self.mounts.iter().map(|(path, access)| (path.as_path(), *access)).filter(adds)
    }

    /// Each link that no mount brings along, and its target.
    pub fn links(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.links
            .iter()
            .filter(|(link, _)| self.access_at(link).is_none_or(|it| it == Access::Empty))
    }

    fn access_at(&self, path: &Path) -> Option<Access> {
        let mut above = path.ancestors().filter_map(|it| Some((it, *self.mounts.get(it)?)));
        // Only the home stays empty inside a folder that is shown.
        let nearest =
            above.clone().find(|(it, access)| *access != Access::Empty || *it == self.home);
        nearest.or_else(|| above.next()).map(|(_, access)| access)
    }

    /// The real path of what exists. The links on the way are kept, so that it is found inside too.
    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let (mut walked, mut rest, mut followed) = (PathBuf::new(), path.to_owned(), 0);
        while let Some(part) = rest.components().next() {
            let after: PathBuf = rest.components().skip(1).collect();
            match part {
                Component::ParentDir => drop(walked.pop()),
                Component::CurDir => {}
                _ => walked.push(part),
            }
            rest = match walked.read_link() {
                Ok(target) if followed < MAX_LINKS => {
                    followed += 1;
                    self.links.insert(walked.clone(), target.clone());
                    walked.pop();
                    target.join(after)
                }
                _ => after,
            };
        }
        Some(real)
    }
}

fn paths(list: &'static str) -> impl Iterator<Item = &'static Path> {
    list.split_whitespace().map(Path::new)
}
