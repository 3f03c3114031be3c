//! What verification has refused of this publication. Every page says so, even after a reload.

use leptos::prelude::*;
use recount_base::Digest;
use recount_method::ProviderId;
use recount_verify::{Verdict, Verification};

use crate::site::own_address;
use crate::storage;
use crate::ui::unknown_edition;

/// Beside the IDs of providers, which never have this form.
const LOG: &str = "(log)";
const INDEX: &str = "(index)";

#[derive(Clone, Copy)]
pub struct Refusals {
    root: Digest,
    refused: RwSignal<Vec<String>>,
}

fn storage_key() -> String {
    format!("recount-refused {}", own_address())
}

impl Refusals {
    /// They are kept as the root, followed by a word for each.
    pub fn of(root: Digest) -> Self {
        let kept = storage::get(&storage_key()).unwrap_or_default();
        let own = kept.strip_prefix(&root.to_string()).unwrap_or_default();
        Self { root, refused: RwSignal::new(own.split_whitespace().map(str::to_owned).collect()) }
    }

    pub fn holds(self, id: &ProviderId) -> bool {
        self.refused.read().iter().any(|it| it == id.as_str())
    }

    /// Where the reason can be seen, if anything was refused.
    pub fn href(self) -> Option<String> {
        let refused = self.refused.read();
        let provider = refused.iter().find_map(|it| it.parse::<ProviderId>().ok());
        let href = provider.map_or("#/verify".to_owned(), |id| format!("#/provider/{id}"));
        (!refused.is_empty()).then_some(href)
    }

    /// Only the same check, or that of the whole index, lifts a refusal.
    pub fn note(self, provider: Option<&ProviderId>, verification: &Verification) {
        let Some(mut refused) = self.refused.try_get_untracked() else { return };
        if verification.scope.root.is_some_and(|root| root != self.root) {
            return;
        }
        let checked = provider.map_or(INDEX, ProviderId::as_str);
        match verification.verdict {
            Verdict::Verified => {
                refused.retain(|it| provider.is_some() && it != checked && it != LOG)
            }
            Verdict::Failed if unknown_edition(verification).is_none() => {
                let failures =
                    verification.failures.iter().filter(|it| it.verdict == Verdict::Failed);
                let named =
                    failures.map(|it| it.provider.as_ref().map_or(checked, ProviderId::as_str));
                let named: Vec<_> = named.collect();
                for name in named.is_empty().then_some(LOG).into_iter().chain(named) {
                    refused.retain(|it| it != name);
                    refused.push(name.to_owned());
                }
            }
            _ => return,
        }
        match refused.is_empty() {
            true => storage::remove(&storage_key()),
            false => storage::set(&storage_key(), &format!("{} {}", self.root, refused.join(" "))),
        }
        self.refused.set(refused);
    }
}
