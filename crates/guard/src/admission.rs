//! Whether a server may start at all, and under which of its approvals.

use recount_allowlist::{Allowed, Allowlist, Condition, Invocation, Listing};
use recount_base::Time;
use recount_definitions::ListKind;
use recount_identity::ServerId;
use recount_secrets::shown;

use crate::policy::{Pins, Policy};

/// What a client asks the guard to stand in front of. It has no `Debug`, as it may hold secrets.
pub struct Applicant {
    pub server: String,
    pub agent: Option<String>,
    pub target: Target,
    /// The machine's own package registries, which an inherited variable may name.
    pub registries: Vec<String>,
}

pub enum Target {
    Command {
        words: Vec<String>,
        env: Vec<(String, String)>,
    },
    /// `scopes` are those of the stored login that will be sent, if there is one.
    Url {
        url: String,
        headers: Vec<(String, String)>,
        scopes: Vec<String>,
    },
}

/// How near an approval came to fitting. Of several, the nearest explains the refusal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    Launch(std::cmp::Reverse<usize>),
    Scopes,
    Agent,
    Expiry,
}

/// The policy of the longest-lasting approval that covers the applicant, or why none does.
pub fn admit(list: &Allowlist, applicant: &Applicant, now: Time) -> Result<Policy, String> {
    let judged: Vec<_> =
        list.named(&applicant.server).map(|it| (it, objection(it, applicant, now))).collect();
    let fitting = judged.iter().filter(|(_, objection)| objection.is_none());
    if let Some((allowed, _)) = fitting.max_by_key(|(allowed, _)| allowed.expires) {
        return Ok(policy(allowed));
    }
    let nearest = judged.into_iter().filter_map(|(_, objection)| objection).max();
    let absent =
        "it is not on the allowlist, or its approval was withdrawn; ask its owner for a review";
    Err(nearest.map_or(absent.to_owned(), |(_, why)| why))
}

fn objection(allowed: &Allowed, applicant: &Applicant, now: Time) -> Option<(Miss, String)> {
    let differences = differences(allowed, applicant);
    if !differences.is_empty() {
        let why = format!("this is not the approved launch, as {}", differences.join(", and "));
        return Some((Miss::Launch(std::cmp::Reverse(differences.len())), why));
    }
    if let Target::Url { scopes, .. } = &applicant.target
        && !allowed.scopes.is_empty()
        && let Some(extra) = scopes.iter().find(|scope| !allowed.scopes.contains(*scope))
    {
        let why = format!(
            "its login has the scope {}, which is not approved; run `recount login URL` with a --scope for each of {}",
            shown(extra),
            shown(&Vec::from_iter(allowed.scopes.iter().map(String::as_str)).join(", "))
        );
        return Some((Miss::Scopes, why));
    }
    let is_named = applicant.agent.as_ref().is_some_and(|agent| allowed.agents.contains(agent));
    if !is_named && !allowed.agents.is_empty() {
        let agents: Vec<_> = allowed.agents.iter().map(|agent| shown(agent)).collect();
        let why =
            format!("it is approved only for {}; name the agent with --agent", agents.join(", "));
        return Some((Miss::Agent, why));
    }
    let why = || format!("its approval expired on {}; review it again", allowed.expires.date());
    (now >= allowed.expires).then(|| (Miss::Expiry, why()))
}

fn differences(allowed: &Allowed, applicant: &Applicant) -> Vec<String> {
    let target = &applicant.target;
    let invocation = match target {
        Target::Command { words, env } => Invocation::started(words, env.iter().cloned()),
        Target::Url { url, headers, .. } => Invocation::connected(url, headers.iter().cloned()),
    };
    let invocation = invocation.with_default_registries(&applicant.registries);
    if let Some(differences) = allowed.launch_differences(&invocation) {
        return differences.iter().map(ToString::to_string).collect();
    }
    // A URL says all that is reached. A package's name says nothing of its arguments.
    let why = match target {
        Target::Url { url, .. } => match url.parse::<ServerId>() {
            Ok(id) if id.same_as(&allowed.subject) => return Vec::new(),
            _ => format!("the review is of {}", allowed.subject),
        },
        Target::Command { .. } => {
            "its review records none; start a review with `recount review new CONFIG#NAME`".into()
        }
    };
    vec![why]
}

fn policy(allowed: &Allowed) -> Policy {
    let is_unseen = allowed.tools.is_none();
    let kinds = [
        (ListKind::Tools, Listing::Tools),
        (ListKind::Prompts, Listing::Prompts),
        (ListKind::Resources, Listing::Resources),
        (ListKind::ResourceTemplates, Listing::ResourceTemplates),
    ];
    let lists = kinds.into_iter().filter_map(|(kind, listing)| match allowed.digests(listing) {
        Some(digests) => Some((kind, Pins::Only(digests.clone()))),
        None => is_unseen.then_some((kind, Pins::Any)),
    });
    let asks = allowed.conditions.iter().any(Condition::asks_a_person);
    Policy {
        lists: lists.collect(),
        instructions: allowed.instructions,
        any_instructions: is_unseen && allowed.instructions.is_none(),
        unconfirmed: asks.then(|| allowed.unconfirmed.clone()),
        expires: allowed.expires,
        stale: None,
    }
}
