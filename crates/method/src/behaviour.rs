//! What differs between editions and cannot be their data. This is the only place that looks at an
//! engine's number; all other code asks a [`Behaviour`] by name.

/// The newest engine. A change to code that could alter a published byte takes a field of
/// [`Behaviour`], and once this engine is released, a new number too.
pub const ENGINE: u32 = 2;

/// The newest wording of the feed, the CSV and the badges, which an edition names as `views`.
pub const VIEWS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// The version of `recount.edition` that an edition's folder becomes.
    pub edition_format: u32,
    /// The list of changes shows a new edition once, and not for each provider that it moves.
    pub folds_edition_changes: bool,
    /// Changed definitions are derived from the publication before, and their findings name the entries.
    pub derives_drift: bool,
    /// Histories only grow, outlive a provider's absence, and are sealed by the log. The list of
    /// changes folds mass events and pages older ones.
    pub keeps_whole_history: bool,
    /// A changed document goes to a new pack, and the pack that held it is left as it is.
    pub reuses_packs: bool,
    /// The method is also published without the rules, so that a first view need not fetch those.
    pub publishes_excerpt: bool,
    /// An assessment and its row say how many points were observed, and how many only stated.
    pub tells_observed_from_stated: bool,
    /// When a registry listing attributes nothing, its reason is given, and not the catalog's silence.
    pub prefers_listing_reason: bool,
    /// An issuer may differ from the advertised one by the final slash of an empty path, and any
    /// other mismatch gives both values.
    pub forgives_issuer_slash: bool,
    /// A security policy is also looked for as `security.md` and `SECURITY.rst`.
    pub tries_other_policy_names: bool,
    /// Receipts may hold a page's final URL, an advisory's last known bound, and the reasons
    /// `disallowed` and `placeholder`, none of which the first engine can parse.
    pub extends_receipts: bool,
    /// A package's archive, dependencies and provenance are read, and advisories are rated.
    pub looks_inside: bool,
    /// An entry holds its tests' artifacts, and a row says how many tests failed or have none.
    pub publishes_test_artifacts: bool,
    /// A result names the controls and steps that keep it from a rank, and a point of history says
    /// how its points became its score.
    pub explains_results: bool,
    /// Reviewed providers and the methodology have pages that need no script.
    pub publishes_pages: bool,
}

impl Behaviour {
    pub const fn of(engine: u32) -> Self {
        let since_second = engine >= 2;
        Self {
            edition_format: if since_second { 2 } else { 1 },
            folds_edition_changes: since_second,
            derives_drift: since_second,
            keeps_whole_history: since_second,
            reuses_packs: since_second,
            publishes_excerpt: since_second,
            tells_observed_from_stated: since_second,
            prefers_listing_reason: since_second,
            forgives_issuer_slash: since_second,
            tries_other_policy_names: since_second,
            extends_receipts: since_second,
            looks_inside: since_second,
            publishes_test_artifacts: since_second,
            explains_results: since_second,
            publishes_pages: since_second,
        }
    }
}
