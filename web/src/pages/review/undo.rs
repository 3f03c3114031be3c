//! The texts that the draft had before, and those that were undone.

use std::cell::RefCell;

use crate::storage;

/// The latest also outlasts a reload.
const BEFORE: &str = "recount-review-before";
const MOST_STEPS: usize = 50;

#[derive(Clone, Copy)]
pub enum Way {
    Back,
    Forward,
}

thread_local! {
    static TEXTS: RefCell<[Vec<String>; 2]> = RefCell::new([Vec::from_iter(storage::get(BEFORE)), Vec::new()]);
}

fn with_texts(change: impl FnOnce(&mut [Vec<String>; 2])) {
    TEXTS.with_borrow_mut(|texts| {
        change(texts);
        let [back, _] = texts;
        back.drain(..back.len().saturating_sub(MOST_STEPS));
        // A stale one must not stay where the new one does not fit.
        storage::remove(BEFORE);
        back.last().inspect(|text| storage::set(BEFORE, text));
    });
}

pub fn next(way: Way) -> Option<String> {
    TEXTS.with_borrow(|texts| texts[way as usize].last().cloned())
}

pub fn is_possible(way: Way) -> bool {
    TEXTS.with_borrow(|texts| !texts[way as usize].is_empty())
}

/// The draft had the text `left`, and has gone this way, or with none, was changed.
pub fn record(left: String, way: Option<Way>) {
    with_texts(|[back, forward]| match way {
        Some(Way::Back) => {
            back.pop();
            forward.push(left);
        }
        Some(Way::Forward) => {
            forward.pop();
            back.push(left);
        }
        None => {
            forward.clear();
            back.push(left);
        }
    });
}

pub fn forget() {
    with_texts(|texts| *texts = Default::default());
}

/// After another tab's change, only its last step can be undone.
pub fn follow_storage() {
    TEXTS.set([Vec::from_iter(storage::get(BEFORE)), Vec::new()]);
}
