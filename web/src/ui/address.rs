//! Saying which parts of the address a page could not use.

use leptos::prelude::*;
use recount_base::text::shorten;

use super::{callout, live, say};
use crate::route::Router;

/// `unusable` takes a key and its value, which is not empty, and gives the part that is left out.
pub fn left_out_of_address(
    router: Router,
    unusable: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static,
) -> AnyView {
    notice(router, Box::new(unusable))
}

type Unusable = Box<dyn Fn(&str, &str) -> Option<String> + Send + Sync>;

fn notice(router: Router, unusable: Unusable) -> AnyView {
    let parts = Memo::new(move |_| {
        let all = router.parameters().into_iter().filter(|(_, value)| !value.is_empty());
        let left =
            all.filter_map(|(key, value)| Some(format!("{key}={}", unusable(&key, &value)?)));
        left.collect::<Vec<_>>().join(", ")
    });
    live(move || {
        let words = format!("This page has no use for {}.", shorten(&parts.read(), 300));
        let shown = || callout("caution", "Part of the address was left out", say(&words));
        (!parts.read().is_empty()).then(shown).into_any()
    })
}

/// For a value that is used whole or not at all.
pub fn unless(is_usable: bool, value: &str) -> Option<String> {
    (!is_usable).then(|| value.to_owned())
}

/// For a value that is a list with commas.
pub fn those_not(list: &str, mut is_usable: impl FnMut(&str) -> bool) -> Option<String> {
    let left: Vec<_> = list.split(',').filter(|it| !it.is_empty() && !is_usable(it)).collect();
    (!left.is_empty()).then(|| left.join(","))
}
