//! Fuzz targets. Each takes any bytes, and panics if one of its invariants does not hold.
//!
//! `scripts/fuzz` runs one under libFuzzer, and `cargo test` runs them all on mutated seeds. A
//! target's seeds are the lines of `seeds/NAME.txt`, with `␊` and `␍` for line ends. An input that
//! showed a fault is added there.

mod archives;
mod attestations;
mod challenges;
mod configs;
mod dossiers;
mod edits;
mod events;
mod gateway;
mod guard;
mod json;
mod locks;
mod outside;
mod pages;
mod robots;
mod security_txt;
#[cfg(test)]
mod seeded;
mod test_artifacts;

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
}

pub static TARGETS: [Target; 14] = [
    Target { name: "archives", run: archives::run },
    Target { name: "attestations", run: attestations::run },
    Target { name: "challenges", run: challenges::run },
    Target { name: "configs", run: configs::run },
    Target { name: "dossiers", run: dossiers::run },
    Target { name: "events", run: events::run },
    Target { name: "gateway", run: gateway::run },
    Target { name: "guard", run: guard::run },
    Target { name: "json", run: json::run },
    Target { name: "locks", run: locks::run },
    Target { name: "pages", run: pages::run },
    Target { name: "robots", run: robots::run },
    Target { name: "security_txt", run: security_txt::run },
    Target { name: "test_artifacts", run: test_artifacts::run },
];
