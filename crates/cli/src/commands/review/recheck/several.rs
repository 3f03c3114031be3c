//! Re-checking reviews side by side, and holding them against each other.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use recount_base::Time;
use recount_review::decision::{Standing, assess};
use recount_review::edit::Edit;
use recount_review::together::{self, Exposure, Member, Names};

use super::{Args, Checked, Row};
use crate::commands::review::files::Opened;
use crate::output;

/// Each may be an install and a running server.
const AT_ONCE: usize = 4;

/// The results are in the order of the inputs.
pub fn at_once<T: Sync, R: Send>(inputs: &[T], run: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claimed.map_while(|at| Some((at, run(inputs.get(at)?)))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..AT_ONCE.min(inputs.len())).map(|_| scope.spawn(work)).collect();
        let mut results = work();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Settles each review's `no_name_collisions`, and gives what the approved ones add up to.
pub fn compare(rows: &mut [Row], args: &Args, at: Time) -> Vec<Exposure> {
    let members = rows.iter().filter_map(|row| row.opened.as_ref());
    let members: Vec<_> = members.map(|opened| Member::new(&opened.review, at)).collect();
    let exposures = together::exposures(&members);
    if members.len() < rows.len() {
        output::note("Tool names were not compared, since a review could not be read.");
        return exposures;
    }
    let all: Vec<_> = members.iter().map(|own| together::names(own, &members)).collect();
    for (row, names) in rows.iter_mut().zip(all) {
        if let (Some(opened), Ok(checked), Some(names)) = (&mut row.opened, &mut row.checked, names)
            && let Err(error) = settle(opened, checked, names, args, at)
        {
            row.checked = Err(error);
        }
    }
    exposures
}

fn settle(
    opened: &mut Opened,
    checked: &mut Checked,
    names: Names,
    args: &Args,
    at: Time,
) -> Result<()> {
    let is_approved = |it: &Opened| assess(&it.review, at).standing == Standing::Current;
    let edited = opened.edited(&[Edit::Names(&names)], &args.again.who, at)?;
    checked.lost_approval = is_approved(opened) && !is_approved(&edited);
    checked.collisions = names.collisions;
    if !args.dry_run {
        edited.save_over(opened)?;
        *opened = edited;
    }
    Ok(())
}
