use recount_method::edition::{Edition, EditionError, RELEASED};
use recount_method::{Cohort, Rulebook};

use crate::method;

#[test]
fn the_catalogs_have_the_method_s_size() {
    let size = |cohort| {
        let points = |advanced| -> u32 {
            method()
                .checks(cohort)
                .filter(|(control, _)| control.advanced == advanced)
                .map(|(_, c)| c.points)
                .sum()
        };
        let mut controls: Vec<_> =
            method().checks(cohort).map(|(control, _)| &control.id).collect();
        let checks = controls.len();
        controls.dedup();
        (controls.len(), checks, points(false), points(true))
    };
    assert_eq!(size(Cohort::Hosted), (20, 42, 100, 42));
    assert_eq!(size(Cohort::Package), (19, 37, 91, 36));
    assert_eq!(size(Cohort::Bridge), size(Cohort::Package));
    assert_eq!(method().categories.len(), 20);
}

#[test]
fn the_published_form_keeps_the_fingerprint() {
    let bytes = recount_base::canonical::serialize(Rulebook::current().edition());
    let read: Edition = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(read.fingerprint(), recount_base::Digest::of_bytes(&bytes));
}

#[test]
fn a_broken_edition_is_refused_with_its_file() {
    let refusal = |change: fn(&mut Edition)| {
        let mut edition = Edition::from_toml(RELEASED[0]).unwrap();
        change(&mut edition);
        Rulebook::new(edition).err().unwrap()
    };
    assert_eq!(refusal(|edition| edition.method.engine = 99), EditionError::NewerEngine(99));
    let message = |change| refusal(change).to_string();
    assert!(
        message(|edition| edition.method.budgets[0].points += 1)
            .starts_with("edition.toml: the budgets")
    );
    assert!(
        message(|edition| edition.method.controls[0].checks[0].points = 0)
            .contains("1 to 100 points")
    );
    assert!(
        message(|edition| edition.method.controls[0].budget.clear()).starts_with("controls.toml")
    );
    assert!(
        message(|edition| edition.method.controls.push(edition.method.controls[0].clone()))
            .contains("twice")
    );
    assert!(
        message(|edition| edition.method.controls[0].checks[0].documented = None)
            .starts_with("phrases.toml")
    );
}

/// The binary compiles their rules only when it needs them, and relies on this.
#[test]
fn released_editions_compile() {
    for (rulebook, files) in Rulebook::released().zip(recount_method::edition::RELEASED) {
        let compiled = Rulebook::new(Edition::from_toml(*files).unwrap()).unwrap();
        assert_eq!(compiled.edition(), rulebook.edition());
        assert_eq!(
            [rulebook.fingerprint(), rulebook.phrase_rules()],
            [compiled.fingerprint(), compiled.phrase_rules()],
            "an edition changed, so DIGESTS in rulebook.rs must too"
        );
    }
}
