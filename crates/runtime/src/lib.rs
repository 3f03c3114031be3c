//! Runtime tests, without the world. A [`Plan`] and a seed give each test's [`Script`]. Playing a
//! script against a server gives a transcript and a result, and playing it against that transcript
//! gives the result again, which is how an [`Artifact`] is verified.
//!
//! Published artifacts are verified by this code, so a script's steps and their judgement change
//! only with a new version of the artifact's format. Sentences for people may change at any time.

mod artifact;
mod kind;
mod plan;
mod script;
pub mod template;
mod transcript;
mod valid;

pub use self::artifact::{Artifact, BadArtifact, MAX_ARTIFACT_BYTES, Origin, Run};
pub use self::kind::Kind;
pub use self::plan::{Approval, Call, Plan, Server, Test};
pub use self::script::{Fixture, Judgement, Purpose, REDIRECT_PATH, Script, Step, TestResult};
pub use self::transcript::{Account, Action, Answer, Decision, Exchange, Listener, Reply};
pub use self::valid::BadPlan;
