//! Drawing parts of the worksheet, each again only when it changes.

use leptos::prelude::*;
use recount_messages::worksheet::Worksheet;

use super::draft::{Draft, Sheet};
use crate::ui::live;

type Draw = Box<dyn Fn(&Worksheet) -> AnyView + Send>;
type Same = Box<dyn Fn(&Worksheet, &Worksheet) -> bool + Send + Sync>;

impl Draft {
    /// Draws again after every change.
    pub fn whole(self, draw: fn(&Worksheet) -> AnyView) -> AnyView {
        live(move || self.sheet.read().as_deref().map(draw).into_any())
    }

    /// Draws one part, and again only when it changes, so that what is being typed elsewhere stays.
    pub fn part<T: PartialEq + 'static>(
        self,
        pick: fn(&Worksheet) -> &T,
        draw: impl Fn(&T) -> AnyView + Send + 'static,
    ) -> AnyView {
        self.keep_while(
            Box::new(move |old, new| pick(old) == pick(new)),
            Box::new(move |sheet| draw(pick(sheet))),
        )
    }

    /// As [`Draft::part`], for one row of a list.
    pub fn row<T: PartialEq + 'static>(
        self,
        pick: fn(&Worksheet) -> &[T],
        position: usize,
        draw: impl Fn(&T) -> AnyView + Send + 'static,
    ) -> AnyView {
        self.keep_while(
            Box::new(move |old, new| pick(old).get(position) == pick(new).get(position)),
            Box::new(move |sheet| pick(sheet).get(position).map(&draw).into_any()),
        )
    }

    /// As [`Draft::part`], for a list that is drawn again only when a row's `key` changes.
    pub fn rows<T: 'static, K: PartialEq + 'static>(
        self,
        pick: fn(&Worksheet) -> &[T],
        key: fn(&T) -> &K,
        draw: impl Fn(&[T]) -> AnyView + Send + 'static,
    ) -> AnyView {
        self.keep_while(
            Box::new(move |old, new| pick(old).iter().map(key).eq(pick(new).iter().map(key))),
            Box::new(move |sheet| draw(pick(sheet))),
        )
    }

    fn keep_while(self, same: Same, draw: Draw) -> AnyView {
        let sheet = Memo::new_owning(move |before: Option<Sheet>| {
            let now = self.sheet.get();
            let is_same =
                before.flatten().zip(now.as_ref()).is_some_and(|(old, new)| same(&old, new));
            (now, !is_same)
        });
        live(move || {
            let sheet = sheet.get();
            untrack(|| sheet.as_deref().map(&draw).into_any())
        })
    }
}
