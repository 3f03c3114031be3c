//! Verifying one provider of a publication.

use recount_base::Time;
use recount_dossier::{Claims, Dossier};
use recount_method::{ProviderId, Rulebook};
use recount_publication::{
    Files, PAGE_ROWS, Publication, Published, Row, Standing, Table, is_within_limits, object_path,
};
use serde::{Deserialize, Serialize};

use super::receipts::{check_definitions, check_receipts};
use super::{Claim, Failure, Step, Verification, open_scope};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProviderVerification {
    pub verification: Verification,
    /// What the publisher claims, and the provider's history.
    pub published: Option<Standing>,
    /// Its row of the published table.
    pub row: Option<Row>,
    /// What follows from the receipts. Absent if they could not be read, or the edition is unknown.
    pub dossier: Option<Dossier>,
    /// The rank that the recomputed score has in the published table.
    pub rank: Option<u32>,
}

impl ProviderVerification {
    pub(crate) fn stopped(verification: Verification, published: Option<Standing>) -> Self {
        Self { verification, published, row: None, dossier: None, rank: None }
    }
}

/// All five steps for one provider, or nothing if the index does not list it.
pub async fn verify_provider<F: Files>(
    publication: &Publication<'_, F>,
    id: &ProviderId,
    supplied: &[&Rulebook],
) -> Option<ProviderVerification> {
    let (mut scope, rulebook) = open_scope(publication, supplied);
    let stopped = |scope, failure, published| {
        let verification = Verification::new(scope, vec![failure], Step::Rank);
        Some(ProviderVerification::stopped(verification, published))
    };
    let published = match publication.provider(id).await {
        Ok(published) => published?,
        Err(error) => return stopped(scope, error.into(), None),
    };
    let rulebook = match rulebook {
        Ok(rulebook) => rulebook,
        Err(failure) => return stopped(scope, failure, Some(published.standing)),
    };
    let claims = Vec::from_iter(Claim::of(&published.collection, &object_path(&published.pack)));
    let (dossier, standing, mut failures) =
        recompute(rulebook, publication.root.published_at, published);
    (scope.providers, scope.asserted) = (1, dossier.assessment.asserted.into());

    let table =
        publication.root.tables.get(&dossier.collection.entry.cohort).cloned().unwrap_or_default();
    let rank =
        dossier.assessment.unranked.is_empty().then(|| table.rank_of(dossier.assessment.score));
    let mut row = None;
    if failures.is_empty() {
        let expected = Row { rank, ..Row::of(&dossier) };
        failures.extend(
            check_row(publication, &table, expected, &mut row).await.err().map(|f| f.about(id)),
        );
    }
    let verification = Verification::new(scope, failures, Step::Rank).deferring(rulebook, claims);
    Some(ProviderVerification {
        verification,
        published: Some(standing),
        row,
        dossier: Some(dossier),
        rank,
    })
}

/// Steps 3 and 4.
pub(super) fn recompute(
    rulebook: &Rulebook,
    at: Time,
    published: Published,
) -> (Dossier, Standing, Vec<Failure>) {
    let Published { collection, standing, pack, definitions } = published;
    let fail = |step, digest, message: &str| Failure::new(step, object_path(&digest), message);
    let mut failures = Vec::new();
    failures.extend(
        check_receipts(rulebook, &collection)
            .err()
            .map(|problem| fail(Step::Evidence, pack, &problem)),
    );
    if let Err(problem) = check_definitions(&collection, definitions.map(|(digest, _)| digest)) {
        failures.push(fail(Step::Evidence, definitions.map_or(pack, |(_, pack)| pack), &problem));
    }

    let dossier = Dossier::assess(rulebook, collection, at);
    let (claimed, claims) = (&standing.claims, Claims::of(&dossier));
    let states = |claims: &Claims| -> Vec<_> {
        claims.checks.iter().map(|(id, (state, _))| (id.clone(), *state)).collect()
    };
    if *claimed != claims {
        let failure = if claimed.subject != claims.subject {
            fail(
                Step::Evidence,
                pack,
                "the published subject is not the one that the receipts are about",
            )
        } else if states(claimed) != states(&claims) {
            fail(Step::Evidence, pack, "the published states do not follow from the receipts")
        } else {
            fail(
                Step::Assessment,
                pack,
                "the published assessment does not follow from the evidence",
            )
        };
        failures.push(failure.showing(claimed, &claims));
    } else if !is_within_limits(&standing.history) {
        failures.push(fail(Step::Assessment, pack, "the history is over the limits of its format"));
    } else if !standing.history.last().is_some_and(|last| last.describes(&dossier)) {
        failures.push(fail(
            Step::Assessment,
            pack,
            "the history does not end at the current assessment",
        ));
    }
    let failures =
        failures.into_iter().map(|failure| failure.about(&dossier.collection.entry.id)).collect();
    (dossier, standing, failures)
}

/// Step 5: the row is the recomputed one, and its whole page agrees with the table's distribution.
async fn check_row<F: Files>(
    publication: &Publication<'_, F>,
    table: &Table,
    mut expected: Row,
    found: &mut Option<Row>,
) -> Result<(), Failure> {
    let root_file = object_path(&publication.digest);
    if expected.sample && !publication.root.sample {
        return Err(Failure::new(
            Step::Rank,
            root_file,
            "the index holds a sample provider, and does not say so",
        ));
    }
    let number = table.page_of(&expected.position());
    let page = table
        .pages
        .get(number)
        .ok_or_else(|| Failure::new(Step::Rank, root_file, "the cohort has no table"))?;
    let fail = |message: &str| Failure::new(Step::Rank, object_path(&page.digest), message);
    let rows = publication.page(&page.digest).await?;
    let row = rows.iter().find(|row| row.id == expected.id);
    let row = found
        .insert(row.ok_or_else(|| fail("the table has no row where this score belongs"))?.clone());
    expected.take_movement(row);
    if *row != expected {
        return Err(
            fail("the published row does not follow from the assessment").showing(row, &expected)
        );
    }
    let in_place = |(offset, row): (usize, &Row)| {
        let place = (number * PAGE_ROWS + offset + 1) as u64;
        let tied = u64::from(table.distribution.get(row.score as usize).copied().unwrap_or(0));
        match row.rank {
            Some(rank) => {
                rank == table.rank_of(row.score)
                    && (rank.into()..u64::from(rank) + tied).contains(&place)
            }
            None => place > u64::from(table.ranked),
        }
    };
    if rows.iter().enumerate().all(in_place) {
        Ok(())
    } else {
        Err(fail("the ranks on this page do not follow from its scores"))
    }
}
