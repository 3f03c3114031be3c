//! Every target on its seeds, and on the same mutations of them at every run.

use std::panic::catch_unwind;

use fastrand::Rng;

use crate::TARGETS;

fn seeds(name: &str) -> Vec<Vec<u8>> {
    let lines = std::fs::read_to_string(format!("seeds/{name}.txt")).unwrap();
    lines.lines().map(|line| line.replace('␊', "\n").replace('␍', "\r").into_bytes()).collect()
}

fn mutated(seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut input = rng.choice(seeds).unwrap().clone();
    for _ in 0..rng.u8(1..4) {
        let other = rng.choice(seeds).unwrap();
        let [cut, piece] = [input.len(), other.len()].map(|length| {
            let start = rng.usize(..=length);
            start..length.min(start + rng.usize(..12))
        });
        match rng.u8(..4) {
            0 => drop(input.drain(cut)),
            1 => input.insert(cut.start, rng.u8(..)),
            2 => drop(input.splice(cut.start..cut.start, other[piece].iter().copied())),
            _ => drop(input.splice(cut, other[piece].iter().copied())),
        }
    }
    input
}

fn run(name: &str, mutations: usize) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let (seeds, mut rng) = (seeds(name), Rng::with_seed(8));
    for input in seeds.iter().cloned().chain((0..mutations).map(|_| mutated(&seeds, &mut rng))) {
        let held = catch_unwind(|| (target.run)(&input)).is_ok();
        assert!(held, "on the input \"{}\"", input.escape_ascii());
    }
}

macro_rules! seeded {
    ($($target:ident: $mutations:literal,)*) => {
        $(#[test] fn $target() { run(stringify!($target), $mutations); })*
    };
}

seeded! {
    archives: 150,
    attestations: 1000,
    challenges: 2000,
    configs: 200,
    dossiers: 12,
    events: 2000,
    gateway: 200,
    guard: 1000,
    json: 2000,
    locks: 1000,
    pages: 60,
    robots: 500,
    security_txt: 500,
    test_artifacts: 60,
}
