//! Starting a review or opening one, which never replaces a draft without asking.

use leptos::prelude::*;
use recount_messages::calls::{ReadReview, StartReview};
use recount_messages::edit::NewReview;
use recount_method::ProviderId;
use wasm_bindgen::JsValue;
use web_sys::File;

use super::draft::{self, Draft, Sheet};
use super::intake::{OWNER_HINT, REACHES};
use crate::pages::provider;
use crate::route::Router;
use crate::shell::Visit;
use crate::ui::*;
use crate::verifying::{Verified, verify};
use crate::worker::ask;
use crate::{browser, storage};

#[derive(Clone, Copy)]
struct Start {
    draft: Draft,
    router: Router,
    /// The file's name and the worksheet that would replace the draft.
    proposed: RwSignal<Option<(String, Sheet)>>,
}

#[derive(Clone)]
enum Evidence {
    Blank,
    Dropped(File),
    /// The text of its dossier.
    Provider(String),
}

impl Start {
    fn propose(self, name: String, sheet: Sheet) {
        if storage::get(draft::TEXT).is_none() {
            return self.accept(&name, sheet);
        }
        self.proposed.try_set(Some((name, sheet)));
        browser::focus("draft");
    }

    fn accept(self, name: &str, sheet: Sheet) {
        self.draft.replace(name, sheet);
        // The visitor may have gone to another page meanwhile.
        if self.proposed.try_set(None).is_none() {
            self.router.replace(&[("from", ""), ("start", "")]);
            browser::focus("main");
        }
    }

    /// `server` is left out where the evidence names it.
    fn form(self, server: Option<Line>, evidence: Box<dyn Fn() -> Evidence>) -> AnyView {
        let (owner, reach) = (Line::new("Owner", OWNER_HINT), Choice::new("Reach", REACHES, None));
        let submit = move |problem| {
            let request = NewReview {
                subject: server.map(Line::text).unwrap_or_default(),
                owner: owner.text(),
                reach: reach.get().ok_or("Choose the reach: what this server may touch")?,
            };
            self.draft.queue(problem, self.begin(request, evidence()));
            Ok(())
        };
        let fields = server.map(Line::view).into_iter().chain([
            owner.view(),
            name_line(self.draft).view(),
            reach.view(),
        ]);
        form(fields.collect(), "Start the review", Box::new(submit))
    }

    async fn begin(self, request: NewReview, evidence: Evidence) -> Result<(), String> {
        let evidence = match evidence {
            Evidence::Blank => JsValue::NULL,
            Evidence::Dropped(file) => browser::read_file(&file).await?.into(),
            Evidence::Provider(dossier) => dossier.into(),
        };
        let by = self.draft.reviewer.try_get_untracked().filter(|name| !name.trim().is_empty());
        let by = by.ok_or("Give your own name too, so that the review records who did this")?;
        let edition = self.draft.edition.try_get_untracked().flatten();
        let job = ask(StartReview { request, by }).with_file(evidence);
        let sheet = job.under(edition).run().await?;
        let name = sheet.intake.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.propose(format!("{}.review.toml", name.trim_matches('-')), Some(sheet.into()));
        Ok(())
    }
}

pub fn name_line(draft: Draft) -> Line {
    Line::bound("Your name", "Recorded with each change", draft.reviewer)
}

pub fn page(draft: Draft, router: Router, visit: Option<Visit>, unreadable: Problem) -> AnyView {
    let start = Start { draft, router, proposed: RwSignal::new(None) };
    let problem = Problem::default();
    let open = move |file: File| {
        draft.queue(problem, async move {
            let content = browser::read_file(&file).await?;
            let sheet = ask(ReadReview {}).with_file(content).run().await?;
            start.propose(file.name(), Some(sheet.into()));
            Ok(())
        });
    };
    let from = router.parameter("from");
    let source = live(move || match visit.zip(from.read().parse::<ProviderId>().ok()) {
        Some((visit, id)) => untrack(|| from_provider(start, visit, id)),
        None => untrack(|| from_scratch(start, visit)),
    });
    join([
        page_head(
            "Trust review",
            "May your agents connect to this server, on what conditions, and until when? The review is private, and nothing leaves your browser.",
        ),
        view! { <div id="draft" tabindex="-1">{kept_draft(start, unreadable)}</div> }.into_any(),
        source,
        section(
            "open",
            "Open a review",
            "A file saved here, or by recount review.",
            join([file_drop("Drop a review here, or choose one", open), problem_line(problem)]),
        ),
    ])
}

fn kept_draft(start: Start, problem: Problem) -> AnyView {
    live(move || {
        let name =
            start.draft.sheet.get().map(|sheet| sheet.intake.name.clone()).unwrap_or_default();
        let proposed = start.proposed.get();
        if storage::get(draft::TEXT).is_none() {
            return ().into_any();
        }
        let title = if name.is_empty() { "a draft".to_owned() } else { format!("a draft: {name}") };
        let save = button("Save the draft's file", move || start.draft.save(problem));
        let Some((file, sheet)) = proposed else {
            let buttons = vec![
                (!name.is_empty())
                    .then(|| link_button("Go on with it", "#/review".to_owned()))
                    .into_any(),
                save,
                button("Discard it", move || start.propose(String::new(), None)),
            ];
            return callout(
                "",
                &format!("You have {title}"),
                join([problem_line(problem), actions(buttons)]),
            );
        };
        let verb = if sheet.is_none() { "Discard the draft" } else { "Replace the draft" };
        let buttons = vec![
            save,
            button(verb, move || start.accept(&file, sheet.clone())),
            button("Keep the draft", move || start.proposed.set(None)),
        ];
        let warning =
            format!("This browser holds {title}. What you have not saved to a file would be lost.");
        callout("caution", &format!("{verb}?"), join([say(&warning), actions(buttons)]))
    })
}

fn from_scratch(start: Start, visit: Option<Visit>) -> AnyView {
    let file = RwSignal::new_local(None::<File>);
    let chosen = live(move || {
        let Some(name) = file.read().as_ref().map(File::name) else { return ().into_any() };
        actions(vec![code(&name), button("Start without it", move || file.set(None))])
    });
    let evidence = move || file.get_untracked().map_or(Evidence::Blank, Evidence::Dropped);
    let listed = visit.map(|visit| {
        let choose = move |id: &ProviderId| start.router.push(&[("from", id.as_str())]);
        let picker = provider_picker(visit, "Provider", choose);
        section("listed", "From this index", "Its verified evidence fills in what it can.", picker)
    });
    join([
        listed.into_any(),
        section(
            "new",
            "From a dossier, or blank",
            "A dossier names its own server. Without one, every item starts open.",
            join([
                file_drop("Optional: a dossier, a capture or a tool list", move |it| {
                    file.set(Some(it))
                }),
                chosen,
                disclosure(
                    text("For a dossier under an operator's own edition"),
                    edition_drop(start.draft.edition),
                ),
                start.form(
                    Some(Line::new("Server", "A URL, or npm:NAME@VERSION")),
                    Box::new(evidence),
                ),
            ]),
        ),
    ])
}

fn from_provider(start: Start, visit: Visit, id: ProviderId) -> AnyView {
    let own = StoredValue::new(id.clone());
    let draw = move |found: &Option<Verified>| {
        let dossier = match provider::usable(visit, &own.read_value(), found) {
            Ok(dossier) => dossier,
            Err(why) => return why,
        };
        let written = String::from_utf8_lossy(&dossier.to_file()).into_owned();
        if let Some(edition) = visit.trusted_edition.get_untracked() {
            start.draft.edition.set(Some(edition));
        }
        join([
            subhead(&dossier.collection.entry.name),
            code(&dossier.subject.to_string()),
            start.form(None, Box::new(move || Evidence::Provider(written.clone()))),
        ])
    };
    let loaded = load(Some(visit), "Verifying its evidence…", move || verify(visit, &id), draw);
    section("listed", "From this index", "Its verified evidence fills in what it can.", loaded)
}
