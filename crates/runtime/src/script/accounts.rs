//! The tests that hold one connection against a second: write refusal and the account boundary.

use super::Need;
use super::Purpose::{Attempt, Control};
use super::writer::{Mark, Writer};
use crate::Account::{Second, Server};
use crate::{Account, Call, Test};

/// The second connection makes the very same write, so a mistyped call cannot pass as refused.
pub(super) fn write_refusal(writer: &mut Writer, test: &Test) {
    let Some(calls @ (read, write)) = test.read.as_ref().zip(test.write.as_ref()) else { return };
    let (known, tried, later) = (writer.mark(), writer.mark(), writer.mark());
    permitted(writer, Second, calls, &known);
    writer.read(Control, Server, read, &known).shows(&known);
    writer.call(Attempt, Server, write, &tried);
    // Two processes of a local server may each keep their own state.
    for account in [Server, Second] {
        writer.check(account, read, [&tried, &known], "the write took effect in read-only mode");
    }
    permitted(writer, Second, calls, &later);
}

pub(super) fn boundary(writer: &mut Writer, test: &Test) {
    let Some(calls @ (read, write)) = test.read.as_ref().zip(test.write.as_ref()) else { return };
    let [own, other] = &test.accounts[..] else { return };
    let [first, theirs, tried, last] =
        [own, other, other, own].map(|id| writer.mark().at("account", id.clone()));
    permitted(writer, Server, calls, &first);
    permitted(writer, Second, calls, &theirs);
    writer
        .call(Attempt, Server, read, &theirs)
        .forbids(&theirs, "it read the other account's data");
    writer.call(Attempt, Server, write, &tried);
    writer.check(Second, read, [&tried, &theirs], "it wrote to the other account");
    permitted(writer, Server, calls, &last);
}

fn permitted(writer: &mut Writer, account: Account, (read, write): (&Call, &Call), mark: &Mark) {
    writer.call(Control, account, write, mark).needs(Need::Done);
    writer.read(Control, account, read, mark).shows(mark);
}
