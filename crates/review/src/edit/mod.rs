//! Every change to a review, as a function from the file's text to new text. Comments and layout
//! are kept, and the history gains who did what and when. An edit that fails changes nothing.

mod answer;
mod editor;
mod intake;
mod lifecycle;
mod names;
mod refresh;
mod tested;
mod tools;

use recount_base::{Format, Time};
use recount_definitions::ToolClass;

pub use self::answer::Reply;
pub use self::editor::Actor;
use self::editor::Editor;
pub use self::lifecycle::ROLLBACK_STEPS;
pub use self::tools::Selection;
use crate::answers::Answers;
use crate::error::{Error, require};
use crate::prefill::Sources;
use crate::record::{Action, Intake, Review, Stage};
use crate::rubric::Domain;
use crate::together::Names;

const HEADER: &str = "\
# A Recount trust review. It is private, and never feeds a public score.
# Comments that you add are kept. `recount review status FILE` says where it stands.
# An answer may also be written here: a table [items.ID] with state, evidence, by and at.

";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// Replaces the intake. To move to another version, use [`Edit::Refresh`].
    Intake(Box<Intake>),
    /// Gives an exact version to a package that was named without one.
    Pin(String),
    Answer(Vec<Reply>),
    /// Copies in the organisation's and this vendor's answers, where the review has none of its own.
    Reuse(&'a Answers),
    /// Settles `no_name_collisions`. A person's answer still comes first.
    Names(&'a Names),
    /// Gives tools a class; with none, each one's suggested class. A tool that is classed for the
    /// first time is allowed if its class is within the intake's reach.
    Class(Selection, Option<ToolClass>),
    /// Allows or blocks classed tools.
    Allow(Selection, bool),
    /// Dismisses findings, by their IDs or the start of them.
    Dismiss {
        findings: Vec<String>,
        reason: String,
    },
    /// Brings dismissed findings back.
    Restore {
        findings: Vec<String>,
    },
    /// Changes a domain's score; with none, goes back to the proposal.
    Score {
        domain: Domain,
        score: Option<u8>,
        reason: String,
    },
    /// Signs the decision that the evidence gives. An approval lasts as long as its reach allows,
    /// unless `expires` is sooner.
    Decide {
        expires: Option<Time>,
    },
    Pilot,
    Release,
    Rollback {
        reason: String,
    },
    Exception {
        reason: String,
        expires: Time,
    },
    /// Ends any approval or exception until there is a new snapshot.
    Trigger {
        reasons: Vec<String>,
    },
    /// Takes a new snapshot, and reopens what was answered about the old one.
    Refresh(Sources<'a>),
    /// Keeps a verified artifact of the reviewed version, and its results.
    Tests(&'a recount_runtime::Artifact),
}

/// The text of a new review.
///
/// ```
/// use recount_allowlist::Reach;
/// use recount_review::record::{Intake, Review};
/// use recount_review::{Sources, decision, edit};
///
/// let actor = edit::Actor { by: "Ann", at: "2026-12-01".parse().unwrap() };
/// let intake = Intake::new("npm:@tides/mcp@1.2.0".parse()?, "Ann", Reach::Internal);
/// let text = edit::start(intake, Sources::default(), actor)?;
/// let status = decision::assess(&Review::parse(&text)?, actor.at);
/// assert_eq!(status.headline(), "awaiting evidence");
/// # Ok::<(), recount_review::Error>(())
/// ```
pub fn start(mut intake: Intake, sources: Sources, actor: Actor) -> Result<String, Error> {
    let snapshot = sources.snapshot(&intake, actor.at)?;
    require!(
        !intake.subject.is_exact() || intake.subject.same_as(&snapshot.subject),
        "the evidence is about {}, and the review is of {}; use one version for both",
        snapshot.subject,
        intake.subject
    );
    sources.check_installed(&snapshot)?;
    // The tools that are reviewed are those of the command that was captured.
    let captured = sources.capture.and_then(|capture| capture.launch.as_ref());
    if let Some(launch) = captured.filter(|it| !it.command.is_empty() && intake.launches.is_empty())
    {
        intake.launches.extend(match launch.subject() {
            Some(runs) if runs.same_as(&snapshot.subject) => Some(launch.clone()),
            Some(_) => launch.moved_to(&snapshot.subject),
            None => snapshot.subject.is_local_program().then(|| launch.clone()),
        });
    }
    intake.move_to(snapshot.subject.clone());
    let mut review = Review {
        format: Format::default(),
        stage: Stage::Intake,
        intake,
        decision: None,
        exception: None,
        lapse: None,
        items: Default::default(),
        scores: Default::default(),
        tools: Default::default(),
        dismissed: Default::default(),
        history: Vec::new(),
        snapshot,
        artifacts: Vec::new(),
    };
    let mut editor = Editor::new(&mut review, actor)?;
    editor.check_intake()?;
    editor.log(Action::Intake, format!("started, with {} as owner", editor.review.intake.owner));
    if sources.dossier.is_some() || sources.capture.is_some() {
        editor.note_snapshot();
    }
    Ok(format!("{HEADER}{}", recount_files::to_toml(&review)?))
}

/// The review's text after all of the edits, in order.
pub fn apply(text: &str, edits: &[Edit], actor: Actor) -> Result<String, Error> {
    let before = Review::parse(text)?;
    let mut after = before.clone();
    let mut editor = Editor::new(&mut after, actor)?;
    edits.iter().try_for_each(|edit| editor.apply(edit))?;
    crate::rewrite::rewrite(text, &before, &after)
}

impl Editor<'_> {
    fn apply(&mut self, edit: &Edit) -> Result<(), Error> {
        match edit {
            Edit::Intake(intake) => self.intake(intake),
            Edit::Pin(version) => self.pin(version),
            Edit::Answer(replies) => self.answer(replies),
            Edit::Reuse(answers) => self.reuse(answers),
            Edit::Names(names) => {
                self.names(names);
                Ok(())
            }
            Edit::Class(selection, class) => self.class(selection, *class),
            Edit::Allow(selection, allowed) => self.allow(selection, *allowed),
            Edit::Dismiss { findings, reason } => self.dismiss(findings, Some(reason)),
            Edit::Restore { findings } => self.dismiss(findings, None),
            Edit::Score { domain, score, reason } => self.score(*domain, *score, reason),
            Edit::Decide { expires } => self.decide(*expires),
            Edit::Pilot => self.roll_out(Stage::Pilot),
            Edit::Release => self.roll_out(Stage::Release),
            Edit::Rollback { reason } => self.rollback(reason),
            Edit::Exception { reason, expires } => self.exception(reason, *expires),
            Edit::Trigger { reasons } => self.trigger(reasons),
            Edit::Refresh(sources) => self.refresh(sources),
            Edit::Tests(artifact) => self.add_tests(artifact),
        }
    }
}
