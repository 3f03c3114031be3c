//! Every change that was made, with its date.

use leptos::prelude::*;
use recount_method::score::Timeline;

use super::Bench;
use super::editor::label;
use crate::ui::*;

pub fn changes(bench: Bench) -> AnyView {
    live(move || {
        let (timeline, method) = (bench.timeline.get(), &bench.visit.site.method);
        let mut all = Vec::new();
        for day in timeline.collections {
            all.push(line(
                bench,
                day,
                text("Collected again"),
                Box::new(move |it| _ = it.collections.remove(&day)),
            ));
        }
        for (key, supposition) in timeline.checks {
            let what = join([
                check_link(method, key.1.as_str()),
                text(&format!(": {}", label(supposition))),
            ]);
            all.push(line(bench, key.0, what, Box::new(move |it| _ = it.checks.remove(&key))));
        }
        for toggle @ (day, reason) in timeline.toggles {
            let what = text(&format!("Switched: {}", reason.explain()));
            all.push(line(bench, day, what, Box::new(move |it| _ = it.toggles.remove(&toggle))));
        }
        all.sort_by_key(|(day, _)| *day);
        let lines: Vec<_> = all.into_iter().map(|(_, line)| line).collect();
        (!lines.is_empty())
            .then(|| view! { <h2>"Your changes"</h2><ul class="dated">{lines}</ul> })
            .into_any()
    })
}

fn line(bench: Bench, day: u32, what: AnyView, undo: Box<dyn Fn(&mut Timeline)>) -> (u32, AnyView) {
    let later = move || (bench.day.get() < day).then_some("Not yet, on the date shown");
    let line = view! {
        <li>
            <time>{bench.date(day)}</time>
            <span>{what}<small>{later}</small></span>
            {button("Undo", move || bench.change(|timeline, _| undo(timeline)))}
        </li>
    };
    (day, line.into_any())
}
