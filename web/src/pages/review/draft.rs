//! The review that is open. Its file's text is kept in this browser after every change.

use std::rc::Rc;
use std::sync::Arc;

use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use recount_messages::calls::{EditReview, ReadReview, ReportReview};
use recount_messages::edit::{ReportFormat, ReviewEdit};
use recount_messages::worksheet::Worksheet;

use super::undo::{self, Way};
use crate::ui::*;
use crate::worker::{Job, ask};
use crate::{browser, storage};

pub const TEXT: &str = "recount-review";
const FILE_NAME: &str = "recount-review-file";
const REVIEWER: &str = "recount-reviewer";

thread_local! {
    /// Each change starts from the text that the one before it left.
    static TURN: Rc<Mutex<()>> = Rc::default();
    static GUARD: WindowListenerHandle = window_event_listener_untyped("beforeunload", |event| {
        if storage::is_at_risk(TEXT) {
            event.prevent_default();
        }
    });
}

/// Nothing while no review is open.
pub type Sheet = Option<Arc<Worksheet>>;

/// The next worksheet, and the text that it was made from.
#[derive(Clone)]
pub struct Change {
    from: String,
    pub to: Arc<Worksheet>,
}

#[derive(Clone, Copy)]
pub struct Draft {
    pub sheet: RwSignal<Sheet>,
    pub reviewer: RwSignal<String>,
    /// How many calls are under way.
    pub busy: RwSignal<u32>,
    /// The edition that dossiers may be verified under.
    pub edition: RwSignal<Option<String>>,
    /// What is typed into the intake and not yet applied.
    pub unapplied: RwSignal<Option<ReviewEdit>>,
    /// Another tab has changed the draft since this one showed it.
    pub is_stale: RwSignal<bool>,
    /// Shown beside the reviewer's name.
    pub nameless: Problem,
}

impl Draft {
    pub fn new(edition: Option<String>) -> Self {
        GUARD.with(|_| ());
        let draft = Self {
            sheet: RwSignal::default(),
            reviewer: RwSignal::new(storage::get(REVIEWER).unwrap_or_default()),
            busy: RwSignal::new(0),
            edition: RwSignal::new(edition),
            unapplied: RwSignal::default(),
            is_stale: RwSignal::default(),
            nameless: Problem::default(),
        };
        let listeners = [
            window_event_listener_untyped("storage", move |_| _ = draft.check_current()),
            window_event_listener_untyped("beforeunload", move |event| {
                if draft.unapplied.read_untracked().is_some() {
                    event.prevent_default();
                }
            }),
        ];
        on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
        draft
    }

    fn check_current(self) -> Result<(), String> {
        let is_stale =
            storage::get(TEXT).zip(self.shown_text()).is_some_and(|(kept, shown)| kept != shown);
        self.is_stale.try_set(is_stale);
        match is_stale {
            true => Err(
                "Another tab has changed the draft, so this was not done. Load its changes first"
                    .to_owned(),
            ),
            false => Ok(()),
        }
    }

    /// Runs `work` once all earlier work has ended, and shows why if it fails.
    pub fn queue(self, problem: Problem, work: impl Future<Output = Result<(), String>> + 'static) {
        self.queue_boxed(problem, Box::pin(work));
    }

    fn queue_boxed(
        self,
        problem: Problem,
        work: futures::future::LocalBoxFuture<'static, Result<(), String>>,
    ) {
        self.busy.update(|busy| *busy += 1);
        spawn_local(async move {
            let turn = TURN.with(Rc::clone);
            let _mine = turn.lock().await;
            let result = work.await;
            if result.is_err() {
                // Puts back a control that shows the change that was refused.
                self.sheet.try_update(|_| ());
            }
            problem.try_set(result.err().unwrap_or_default());
            self.busy.try_update(|busy| *busy -= 1);
        });
    }

    pub async fn resume(self) -> Result<(), String> {
        let sheet = match storage::get(TEXT) {
            Some(text) => Some(ask(ReadReview {}).with_file(text).run().await?.into()),
            None => None,
        };
        if self.is_stale.try_update(std::mem::take) == Some(true) {
            undo::follow_storage();
        }
        self.sheet.try_set(sheet);
        Ok(())
    }

    /// Takes the place of any draft.
    pub fn replace(self, file_name: &str, sheet: Sheet) {
        match &sheet {
            Some(sheet) => {
                storage::set(TEXT, &sheet.text);
                storage::set(FILE_NAME, file_name);
                storage::set(REVIEWER, &self.reviewer.try_get_untracked().unwrap_or_default());
            }
            None => [TEXT, FILE_NAME].into_iter().for_each(storage::remove),
        }
        undo::forget();
        self.is_stale.try_set(false);
        self.sheet.try_set(sheet);
    }

    pub fn edit(self, edit: ReviewEdit, problem: Problem) {
        self.queue(problem, self.apply(edit));
    }

    pub async fn apply(self, edit: ReviewEdit) -> Result<(), String> {
        use ReviewEdit::{Decide, Exception, Pilot, Release};
        let signs = matches!(edit, Decide { .. } | Exception { .. } | Pilot | Release);
        if signs && self.unapplied.try_get_untracked().flatten().is_some() {
            return Err("The intake has changes that are not applied, and they could change the decision. Apply them first".to_owned());
        }
        let change =
            self.prepare(Box::new(|review, by| ask(EditReview { review, edit, by }))).await?;
        self.commit(change, None)
    }

    /// `job` gets the review's text and the reviewer's name, and asks for the next worksheet.
    pub async fn prepare(
        self,
        job: Box<dyn FnOnce(String, String) -> Job<Worksheet>>,
    ) -> Result<Change, String> {
        let by = self.reviewer.try_get_untracked().unwrap_or_default();
        let missing = by
            .trim()
            .is_empty()
            .then_some("Give your name first, so that the review records who did this");
        self.nameless.try_set(missing.unwrap_or_default().to_owned());
        missing.map_or(Ok(()), Err)?;
        let (from, edition) =
            (self.shown_text().unwrap_or_default(), self.edition.try_get_untracked().flatten());
        let to = job(from.clone(), by.clone()).under(edition).run().await?.into();
        storage::set(REVIEWER, &by);
        Ok(Change { from, to })
    }

    pub fn commit(self, Change { from, to }: Change, way: Option<Way>) -> Result<(), String> {
        self.check_current()?;
        if self.shown_text().is_some_and(|shown| shown != from) {
            return Err(
                "The draft has changed meanwhile, so this was not done. Do it again".to_owned()
            );
        }
        storage::set(TEXT, &to.text);
        if to.text != from {
            undo::record(from, way);
        }
        self.sheet.try_set(Some(to));
        Ok(())
    }

    pub fn step(self, way: Way, problem: Problem) {
        self.queue(problem, async move {
            let Some((from, text)) = self.shown_text().zip(undo::next(way)) else { return Ok(()) };
            let to = ask(ReadReview {}).with_file(text).run().await?.into();
            self.commit(Change { from, to }, Some(way))
        });
    }

    pub async fn apply_intake(self) -> Result<(), String> {
        match self.unapplied.try_get_untracked().flatten() {
            Some(edit) => self.apply(edit).await,
            None => Ok(()),
        }
    }

    /// A form that makes the edit which `read` takes from its fields.
    pub fn form(
        self,
        fields: Vec<AnyView>,
        label: &'static str,
        read: impl Fn() -> Result<ReviewEdit, String> + 'static,
    ) -> AnyView {
        form(fields, label, Box::new(move |problem| read().map(|edit| self.edit(edit, problem))))
    }

    pub fn save(self, problem: Problem) {
        self.queue(problem, async move {
            let (name, text) = self.file().await?;
            browser::download(&name, "application/toml", &text);
            Ok(())
        });
    }

    pub fn report(self, format: ReportFormat, problem: Problem) {
        let (ending, media_type) = match format {
            ReportFormat::Markdown => ("md", "text/markdown"),
            ReportFormat::Html => ("html", "text/html"),
        };
        self.queue(problem, async move {
            let (name, review) = self.file().await?;
            let report = ask(ReportReview { review, format }).run().await?;
            let name = format!("{}.{ending}", name.trim_end_matches(".toml"));
            browser::download(&name, media_type, &report);
            Ok(())
        });
    }

    fn shown_text(self) -> Option<String> {
        self.sheet.try_get_untracked().flatten().map(|sheet| sheet.text.clone())
    }

    /// The name and the text, with all that the page shows. A draft that could not be read can
    /// still be saved.
    async fn file(self) -> Result<(String, String), String> {
        self.check_current()?;
        self.apply_intake().await?;
        let name = storage::get(FILE_NAME).unwrap_or("review.toml".to_owned());
        Ok((name, self.shown_text().or_else(|| storage::get(TEXT)).unwrap_or_default()))
    }
}
