// Generated from the Rust types by tests/types.rs.

/** A passage that the phrase rules miss. It counts only while one of the pages still holds it. */
export type AcceptedPassage = {
  check: CheckId;
  passage: string;
  reason: string;
};

export type Action = "intake" | "snapshot" | "answer" | "tools" | "dismissal" | "score" | "decision" | "exception" | "pilot" | "release" | "rollback" | "trigger";

/** One advisory, merged with its aliases, or one incident. */
export type AdvisoryMatch = {
  aliases?: Array<string>;
  /** Malware, or an incident marked as a compromise. It is active only while `exposure` is [`Exposure::Affected`]. */
  compromise?: boolean;
  /** The earliest publication among the aliases. */
  disclosed_at?: Time | null;
  exposure: Exposure;
  id: string;
  /** The range that holds this release, else the nearest before it, such as `>=1.3.0, <1.25.2`. */
  range?: string | null;
  /** The gravest among the aliases. */
  rating?: Rating | null;
  summary?: string | null;
};

export type AdvisoryQuery = {
  /** What was asked about: `npm:NAME` with no version, or the endpoint's URL. */
  about: string;
  dependencies?: TreeRecords | null;
  /** Its digest is that of the manifest. */
  outcome: Outcome8;
  source: AdvisorySource;
};

/** An OSV record, cut down to one package. */
export type AdvisoryRecord = {
  aliases?: Array<string>;
  id: string;
  malware?: boolean;
  published?: Time | null;
  /** The events of each SemVer or ecosystem range. */
  ranges?: Array<Array<RangeEvent>>;
  rating?: Rating | null;
  /** The digest of the whole record as the source gave it. */
  revision: Digest;
  summary?: string | null;
  versions?: Array<string>;
  withdrawn?: boolean;
};

export type AdvisorySeverity = "low" | "medium" | "high" | "critical";

export type AdvisorySource = "osv_api" | "osv_corpus" | "incidents";

export type Archive = {
  read: ArchiveSummary;
} | {
  refused: Refused;
} | {
  failed: Fault;
};

export type ArchiveKind = "npm_tarball" | "wheel" | "sdist";

export type ArchiveSummary = {
  addresses?: Listed3;
  binaries?: Listed2;
  /** Unpacked. */
  bytes: number;
  dependencies?: Listed4;
  /** Of the archive. */
  digest: Digest;
  /** How many files have each role. Their paths and digests are only in the full record. */
  files: Record<string, number>;
  hosts?: Listed3;
  kind: ArchiveKind;
  mentions?: Listed3;
  name: string;
  reader: number;
  /** Of the full record, which anyone with the archive and this reader can make again. */
  record: Digest;
  scripts?: Listed;
  unread?: Listed5;
  uses?: Record<string, Listed3>;
  version: string;
};

export type ArtifactVerification = {
  /** Each test's check, and `passed`, `failed` or `inconclusive` as recomputed. */
  results: Array<[string, string]>;
  /** What was tested, or else why the artifact does not verify. */
  summary: string;
  verdict: Verdict;
};

export type Assessment = {
  /** Thousandths of a baseline point that rest on the operator's word. */
  asserted: number;
  budgets: Array<BudgetResult>;
  /** Captured as a share of known. */
  capture_completeness: number;
  /** The known share of the whole catalog, advanced checks included. */
  catalog_known: number;
  /** The score if every unknown baseline check were verified in full. */
  ceiling: number;
  /** Every check of the cohort, advanced ones too. */
  checks: Record<string, CheckResult>;
  confidence: Confidence;
  coverage: Coverage;
  /** The required controls of which nothing is known. The first edition leaves them out. */
  missing_controls?: Array<string>;
  /** Those that the collector saw for itself. The first edition leaves this and `stated` out. */
  observed?: number | null;
  /** Runtime assurance: each tested check, and whether it passed. Empty means "Not tested". */
  runtime: Record<string, boolean>;
  score: number;
  /** Those that are only the provider's own statement. */
  stated?: number | null;
  /** Empty if the subject may rank. */
  unranked: Array<Unranked>;
};

export type Attempt = {
  outcome: Outcome4;
  url: string;
};

export type Attempt2 = {
  outcome: Outcome6;
  url: string;
};

export type Attempt3 = {
  outcome: Outcome7;
  url: string;
};

export type Attestation = {
  /** A Sigstore bundle. */
  bundle: unknown;
  publisher?: TrustedPublisher | null;
};

export type Attested = {
  attestations: Array<Attestation>;
  /** Deriving takes this as it is. A verifier computes it again from the attestations. */
  result: Provenance;
  /** The digest of the trust root that they were checked under. */
  trust_root: Digest;
};

/** The credential that the server takes. */
export type Auth = "oauth" | "key" | "none";

export type Baseline = {
  digest: Digest;
  /** With `recipe`, keeps an upgrade of ours from being reported as the provider's change. */
  protocol?: string | null;
  recipe: number;
};

export type Binary = "elf" | "mach_o" | "windows" | "wasm" | "bytecode" | "other" | "archive";

export type BinaryFile = {
  file: string;
  kind: Binary;
};

/** One budget's baseline checks, added up. All but `earned` are whole points. */
export type BudgetResult = {
  applicable: number;
  earned: number;
  failed: number;
  id: string;
  unknown: number;
  /** The lesser of the budget and `applicable`. */
  weight: number;
};

/** Whether any tool runs unconstrained input. Only a complete list can show that none does. */
export type CatchAllStatus = "found" | "not_found" | "unknown";

export type Cause = "provider_changed" | "advisory" | "evidence_expired" | "not_collected" | "collected_again" | "catalog_changed" | "edition_changed" | "returned" | "left" | "clock_corrected";

export type Change = {
  /** Likewise. For a new signal, the rule and its passage. */
  after?: string | null;
  /** One short line that is safe to display, or nothing if the field was absent. */
  before?: string | null;
  /** The entry's name, as its author wrote it. */
  entry?: string | null;
  kind: ChangeKind;
  /** A JSON pointer into the entry, with its author's keys; empty for the whole entry. */
  path: string;
};

/** In the order in which changes are listed. */
export type ChangeKind = "new_signal" | "added_entry" | "wider_schema" | "flipped_annotation" | "narrower_schema" | "text_changed" | "removed_entry" | "other";

export type CheckChange = {
  cause: Cause;
  check: CheckId;
  /** The change in thousandths of a point. */
  earned: number;
  from: State;
  to: State;
};

/** A control's ID, followed by `/` and a name if the control has several checks. */
export type CheckId = string;

export type CheckResult = {
  /** Beside the score, not in it. */
  advanced?: boolean;
  asserted?: boolean;
  captured?: boolean;
  earned: number;
  /** The last moment at which the evidence counts. */
  expires_at?: Time | null;
  points: number;
  reason?: Reason | null;
  /** The state that counted. */
  state: State;
};

/** How current an advisory source was. Every subject that one run matched against it shares this. */
export type Checkpoint = {
  /** When the run began asking, or the date of a local corpus. */
  at: Time;
  /** The digest of a local corpus's listing, or of the incident list. */
  revision?: Digest | null;
};

/** What the publisher says follows from a provider's receipts. It holds no time, so it stays the same from hour to hour; the whole [`Dossier`] is recomputed by whoever reads it. */
export type Claims = {
  asserted: number;
  ceiling: number;
  /** The state and the thousandths earned of each check that is not unknown. */
  checks: Record<string, [State, number]>;
  confidence: Confidence;
  coverage: Coverage;
  findings: Array<Finding>;
  score: number;
  subject: Subject;
  unranked: Array<Unranked>;
};

export type Cohort = "hosted" | "package" | "bridge";

export type Collection = {
  continuity?: Continuity;
  definitions?: Definitions | null;
  entry: Entry;
  receipts: Receipts;
  times: Times;
};

export type Condition = {
  id: string;
  text: string;
};

export type Confidence = "low" | "medium" | "high";

export type ConfigAudit = {
  findings: Array<ConfigFinding>;
  servers: Array<ConfigServer>;
};

export type ConfigFinding = {
  kind: ConfigFindingKind;
  line: number;
  /** The cause, then the remedy. */
  message: string;
  /** The entry's name. */
  server: string;
  severity: Severity;
  title: string;
};

/** What a finding is about. Its JSON name is also its SARIF rule. */
export type ConfigFindingKind = "unpinned" | "static_secret" | "secret_in_url" | "unresolved" | "plain_http" | "lookalike" | "skipped_confirmation" | "registry_override" | "duplicate_key" | "advisory" | "index_score" | "name_collision" | "unapproved" | "expired" | "different_pin" | "exception" | "different_launch" | "launch_not_recorded" | "privileged" | "host_mount" | "loaded_code" | "tls_off";

export type ConfigServer = {
  disabled: boolean;
  line: number;
  name: string;
  pinned: boolean;
  /** The project that the entry belongs to, in a file that holds several. */
  project?: string;
  /** What it runs or connects to. A bridge comes before what it leads to. */
  subjects: Array<string>;
};

/** What is known from comparing one collection with those before it. */
export type Continuity = {
  /** The last complete form of each surface: `opening`, a list, or a discovery document. */
  baselines?: Record<string, Baseline>;
  /** Recent changes of a baseline, newest first. */
  drift?: Array<Drift>;
  /** A later collection met a passing fault, so this one stands. */
  setback?: Setback | null;
  /** The content of each baseline that this collection did not see whole. */
  shelved?: Record<string, unknown>;
};

/** Shares of the applicable baseline points. */
export type Coverage = {
  /** Known, and backed by a qualified receipt. */
  captured: number;
  /** Verified, documented or failed. */
  known: number;
  verified: number;
};

export type Cpu = "x64" | "arm64";

/** What a server says about itself, whole. All of it is untrusted. */
export type Definitions = {
  /** Every complete or partial list, in the order of [`recount_definitions::sort_entries`]. */
  lists: {
    prompts?: Array<unknown>;
    resource_templates?: Array<unknown>;
    resources?: Array<unknown>;
    tools?: Array<unknown>;
  };
  /** The opening result, without what varies by request (`ttlMs`, `cacheScope`, `resultType`). */
  opening: unknown;
};

export type Dependency = {
  kind: DependencyKind;
  /** A Python name is normalised. */
  name: string;
  /** The rest of the declaration: a range, an alias or a URL, with any extras and markers. */
  requirement?: string;
  /** The URL, repository, path or other package that is installed in place of `name`. */
  source?: string | null;
};

export type DependencyKind = "required" | "peer" | "optional" | "build" | "bundled" | "locked" | "extra";

export type Difference = {
  field: string;
  published: string;
  recomputed: string;
};

export type Digest = string;

export type DigestConflict = {
  file: string;
  now: string;
  was: string;
};

export type Discovery = {
  /** In the order of [`crate::plan::next_discovery`]. */
  attempts: Array<DiscoveryAttempt>;
};

export type DiscoveryAttempt = {
  kind: DocumentKind;
  /** A JSON object; for `security_txt`, a [`super::SecurityContact`]. A home page, a 401 or a 403 in a document's place is `not_found`. */
  outcome: Outcome2;
  url: string;
};

export type Dismissal = {
  at: Time;
  by: string;
  reason: string;
};

export type DocumentKind = "manifest" | "resource_metadata" | "server_metadata" | "security_txt";

export type DomainScore = {
  /** A critical item has failed or is open, so the score is 0 and cannot be changed. */
  critical: boolean;
  domain: ReviewDomain;
  /** What the reach needs. */
  least: number;
  proposed: number;
  /** The reviewer's reason, where their score counts in place of the proposal. */
  reason: string | null;
  score: number;
};

/** All but `collection` follows from it, under `edition` and at `at`. It holds no prose of ours, so a verifier compares all of it. */
export type Dossier = {
  /** The advisories that affect this subject or an earlier release. */
  advisories: Array<AdvisoryMatch>;
  assessment: Assessment;
  at: Time;
  catch_all: CatchAllStatus;
  collection: Collection;
  dependencies?: TreeMatch | null;
  /** In a file, the digest of the document without this member. */
  digest?: Digest | null;
  documentation: PagesRead;
  /** The edition's fingerprint. */
  edition: Digest;
  engine: number;
  evidence: Array<Evidence>;
  findings: Array<Finding>;
  format: "recount.dossier/1";
  steps: {
    advisory_match?: boolean;
    artifact_integrity?: boolean;
    identity_resolved?: boolean;
    remote_transport?: boolean;
  };
  subject: Subject;
};

export type DossierVerification = {
  /** What follows from the receipts, if verification got that far. */
  dossier: Dossier | null;
  verification: Verification;
};

export type Drift = {
  after: Digest;
  at: Time;
  before: Digest;
  /** The riskiest of the changes. */
  changes: Array<Change>;
  /** How many earlier slight changes of the same fields it also stands for. */
  repeats?: number;
  /** Only numbers and a few words differ, as when a date moves on. */
  slight?: boolean;
  surface: string;
  /** How many there were in all. */
  total: number;
};

export type Ecosystem = "npm" | "pypi";

/** One of the two archives. */
export type Edge = {
  digest: Digest;
  kind: ArchiveKind;
  version: string;
};

export type Endpoint = {
  /** Its `WWW-Authenticate` values. */
  challenges?: Array<string>;
  /** The digest of the [`Definitions`], which are published apart. */
  definitions?: Digest | null;
  /** Chosen security headers, by lowercase name. Never a cookie or a session ID. */
  headers?: Record<string, string>;
  /** All four, once the opening succeeded. */
  lists?: {
    prompts?: ListReading;
    resource_templates?: ListReading;
    resources?: ListReading;
    tools?: ListReading;
  };
  /** An anonymous request that gets 401 is `login_required`. */
  opening: Outcome;
  /** The HTTP status of the opening request that settled the outcome. */
  status?: number | null;
  tls: Tls;
  url: string;
  /** Whether the edition's wide limits were in force instead of its ordinary ones. */
  wide?: boolean;
};

export type Entry = {
  accept?: Array<AcceptedPassage>;
  /** A test whose artifact is not here is only asserted. The first edition leaves them out. */
  artifacts?: Array<TestArtifact>;
  /** Whether to publish a badge. */
  badge?: boolean;
  /** The ID of one of the edition's categories. Imported entries have none. */
  category?: string | null;
  cohort: Cohort;
  /** What a bridge connects to what, such as "stdio client to a remote HTTP server". */
  connection_model?: string | null;
  description?: string | null;
  /** First-party documentation pages. */
  docs?: Array<string>;
  /** A hosted service's MCP endpoint. */
  endpoint?: string | null;
  exclusions?: Array<Exclusion>;
  format?: "recount.provider/1";
  id: ProviderId;
  name: string;
  /** The subject of a package or bridge entry; for a hosted service, its public package. */
  package?: PackageRef | null;
  permit?: Permit;
  publisher?: Publisher | null;
  /** Its name in the MCP Registry. */
  registry_name?: string | null;
  reject?: Array<RejectedMatch>;
  /** A fictional provider. It may live on loopback, and is labelled wherever it is shown. */
  sample?: boolean;
  tests?: Array<ScopedTest>;
};

export type Evidence = {
  /** It rests on the operator's word. */
  asserted?: boolean;
  /** The time of the qualified receipt behind it, if there is one. */
  captured_at?: Time | null;
  check: CheckId;
  heading?: string | null;
  /** It outlasts the advisory clock: a stale source can still show that a subject is affected. */
  lasting?: boolean;
  observed_at: Time;
  /** The passage, the value observed, the particulars of a fault or the reviewer's reason. Untrusted text. */
  quote?: string | null;
  /** Why it is unknown or failed. */
  reason?: Reason | null;
  /** The slowest fix of an advisory. */
  remediation_seconds?: number | null;
  /** The phrase rule that matched. */
  rule?: string | null;
  source: Source;
  state: State;
  url?: string | null;
};

/** A check that does not apply to this provider. It expires like any other evidence. */
export type Exclusion = {
  check: CheckId;
  reason: string;
  reviewed_at: Time;
};

export type Exposure = {
  kind: "affected";
} | {
  at: Time;
  kind: "fixed";
  /** From disclosure to the fix, and zero if the fix came first. */
  seconds: number;
  /** Absent for an incident. */
  version?: string | null;
} | {
  kind: "timing_unconfirmed";
} | {
  kind: "version_unclear";
};

/** All of its text is safe to display. */
export type Failure = {
  differences: Array<Difference>;
  file: string;
  message: string;
  provider?: ProviderId | null;
  step: Step;
  verdict: Verdict;
};

export type Fault = {
  /** The particular: a host, a `Location`, a status, a limit or a setting. Untrusted text. */
  detail?: string | null;
  reason: Reason;
};

export type FileCounts = {
  added: number;
  changed: number;
  removed: number;
};

export type FileKind = "pnpm_lock" | "yarn_lock" | "uv_lock" | "poetry_lock" | "pylock" | "cyclonedx" | "spdx" | "npm_lock" | "requirements";

export type Finding = {
  /** A catch-all's class: `code`, `shell`, `sql`, `dispatch` or `request`. */
  class?: string | null;
  kind: FindingKind;
  label: Label;
  /** The list that holds the entry, if it is not the tools. */
  list?: ListKind | null;
  /** The text or the value in question. Untrusted. */
  passage?: string | null;
  /** A JSON pointer into that entry or into the opening reply, or the name of a surface. */
  path?: string | null;
  /** A text signal's rule, an advisory's ID, or the kind of a change or a failure. */
  rule?: string | null;
  /** Where it differs from one finding of a kind to the next. See [`Finding::gravity`]. */
  severity?: AdvisorySeverity | null;
  /** The name of the tool, or of the entry of another list. */
  tool?: string | null;
  url?: string | null;
};

export type FindingKind = "text_signal" | "catch_all" | "definition_change" | "duplicate_name" | "malformed_entry" | "resource_differs" | "unsafe_advertisement" | "issuer_mismatch" | "issuer_slash" | "identity_scopes_only" | "digest_conflict" | "advisory_conflict" | "withdrawn_release" | "install_scripts" | "young_release" | "copied_examples" | "digest_mismatch" | "refused_archive" | "malware_dependency" | "provenance_failed" | "manifest_differs" | "risky_release" | "dependency_advisory" | "startup_script" | "unresolved_dependency" | "more_findings";

/** Why weights credited a sentence. */
export type Grounds = {
  /** By how much it passed: 1 is barely, and 100 or more is as clear as a training sentence. */
  margin: number;
  /** The words that weighed most, in the sentence's order. */
  words: Array<string>;
};

/** Where a provider stood from one publication on. A point is added only when something changed. */
export type HistoryPoint = {
  /** The advisories that match for the first time. */
  advisories?: Array<string>;
  at: Time;
  /** Empty for a first listing. */
  causes?: Array<Cause>;
  checks?: Array<CheckChange>;
  confidence: Confidence;
  /** On the oldest point of a full history, the seal of the points that have gone. */
  earlier?: Digest | null;
  /** The edition's ID. */
  edition: string;
  /** The first few of the tools, or other entries, that changed in them. Untrusted text. */
  entries?: Array<string>;
  incomplete_steps?: Array<RequiredStep>;
  /** What those reasons are about, as in a row. */
  missing_controls?: Array<string>;
  /** Its score does not compare with earlier points: the edition or the cohort is another kind. */
  new_baseline?: boolean;
  /** The first few risky changes of a new release. */
  release?: Array<RiskyChange>;
  score: number;
  /** That of the publication that added it. Unlike the time, it never goes back. */
  sequence?: number;
  /** The surfaces whose definitions changed. */
  surfaces?: Array<string>;
  /** How the checks gave that score. The first edition leaves it out. */
  total?: Total | null;
  unranked?: Array<Unranked>;
  version?: string | null;
};

export type Hit = {
  /** Its exposure is `affected` or `version_unclear`. */
  advisory: AdvisoryMatch;
  /** A shortest path, which ends at the dependency. The middle of a long one is `…`. */
  path: Array<string>;
};

/** A reviewed incident at a hosted service. */
export type Incident = {
  compromise?: boolean;
  disclosed_at: Time;
  /** The endpoints that it concerns. */
  endpoints: Array<string>;
  id: string;
  /** Absent while it is open. */
  resolved_at?: Time | null;
  /** A public account of it. */
  source: string;
  summary: string;
};

export type IncidentReview = {
  at: Time;
  by: string;
};

export type Inside = {
  archive: Archive;
  /** Absent for a first release. */
  change?: ReleaseChange | null;
  /** The one of the release's files that was looked at, if an installer would take any. */
  file?: string | null;
  /** Absent if the registry declares none for this file. */
  provenance?: Outcome9 | null;
  /** The account or the workflow that uploaded it, by the registry's word. */
  publisher?: string | null;
  /** Absent if it was not tried. */
  tree?: Tree | null;
  /** The registry did not answer for some of the tree. */
  tree_fault?: Fault | null;
};

export type InspectedTool = {
  /** The tool's own annotations claim otherwise. */
  annotation_disagrees: boolean;
  /** A suggestion, for a person to confirm. */
  class: ToolClass;
  digest: Digest;
  /** Empty if it has none. */
  name: string;
};

/** A saved tool list's digests, findings and suggested classes. */
export type Inspection = {
  catch_all: CatchAllStatus;
  definitions: Lists;
  findings: Array<Finding>;
  /** In the list's order. */
  tools: Array<InspectedTool>;
};

/** What is left out stays as it is. Null withdraws `operator`, `auth` or `registry`. */
export type IntakeChanges = {
  agents?: Array<string> | null;
  aliases?: Array<string> | null;
  auth?: Auth | null;
  bridges?: Array<string> | null;
  destinations?: Array<string> | null;
  name?: string | null;
  operator?: Operator | null;
  owner?: string | null;
  reach?: ReviewReach | null;
  registry?: string | null;
  scopes?: Array<string> | null;
  use_case?: string | null;
  users?: string | null;
  vendor?: string | null;
};

export type ItemWording = {
  domain: ReviewDomain;
  id: string;
  /** What a pass does not prove. */
  limit: string | null;
  passes: string;
  title: string;
};

export type Label = "review" | "observed" | "unknown";

export type LaunchLine = {
  /** Command, URL, Variable, Header, Scope or Setting. */
  part: string;
  value: string;
};

/** What was cut to keep the tree within its limits. The farthest packages go first. */
export type LeftOut = {
  links: number;
  packages: number;
  unresolved: number;
};

/** A page that the entry does not list. */
export type LinkedPage = {
  outcome: Outcome4;
  reached: Reached;
  url: string;
};

export type ListKind = "tools" | "prompts" | "resources" | "resource_templates";

export type ListReading = {
  /** Entries kept. Absent when the list was not seen, which is not the same as empty. */
  count?: number | null;
  /** Only a complete list has one. */
  digest?: Digest | null;
  /** Why it is not complete. */
  fault?: Fault | null;
  status: ListStatus;
};

export type ListStatus = "complete" | "partial" | "unknown";

/** As much of a list as fits, and how many items did not. */
export type Listed = {
  items: Array<Script>;
  left_out?: number;
};

/** As much of a list as fits, and how many items did not. */
export type Listed2 = {
  items: Array<BinaryFile>;
  left_out?: number;
};

/** As much of a list as fits, and how many items did not. */
export type Listed3 = {
  items: Array<Sighting>;
  left_out?: number;
};

/** As much of a list as fits, and how many items did not. */
export type Listed4 = {
  items: Array<Dependency>;
  left_out?: number;
};

/** As much of a list as fits, and how many items did not. */
export type Listed5 = {
  items: Array<Unread>;
  left_out?: number;
};

/** The latest version of an MCP Registry entry. */
export type Listing = {
  name: string;
  /** Its npm and PyPI packages. */
  packages?: Array<PackageRef>;
  remotes?: Array<string>;
  repository?: string | null;
  /** `active`, `deprecated` or `deleted`. */
  status: string;
  version: string;
};

export type Lists = {
  prompts: ListReading;
  protocol?: string | null;
  resource_templates: ListReading;
  resources: ListReading;
  tools: ListReading;
  transport?: Transport | null;
};

export type LogReport = {
  /** The file at fault. */
  file: string | null;
  /** What was found, and what it does and does not show. Safe to display. */
  message: string;
  /** What to remember for the next check. Present only if this one verified. */
  seen: Seen | null;
  status: LogStatus;
};

export type LogStatus = "verified" | "wrong_key" | "bad_signature" | "unsigned" | "unavailable" | "not_included" | "rollback" | "rewritten";

export type Manifest = {
  /** When the registry published each version that a record names as a fix. */
  fix_dates?: Record<string, Time>;
  incidents?: Array<Incident>;
  /** Every record that names the package, for any version, by ID. */
  records?: Array<AdvisoryRecord>;
  /** The newest review of the incident list that covers this provider. */
  review?: IncidentReview | null;
};

export type Mark = "install_script" | "dev" | "optional" | "other_platform" | "bundled" | "shrinkwrapped" | "withdrawn" | "unlinked";

/** The passage that came nearest to meeting a check. */
export type NearMiss = {
  check: string;
  /** The margin that the rule's weights give it, if it has any. Zero or less fell short by that much; more was stopped for the reason given. */
  closeness?: number | null;
  passage: Passage;
  rule: string;
  /** One sentence: what the passage lacks, or what stopped it. */
  why: string;
};

export type NewReview = {
  owner: string;
  reach: ReviewReach;
  /** A URL, npm:NAME@VERSION, pypi:NAME@VERSION or local:NAME. The default is the evidence's own. */
  subject?: string;
};

export type Node = {
  id: PackageId;
  marks?: Array<Mark>;
  /** Places in the list of packages, in rising order. */
  needs?: Array<number>;
};

/** Why the changes may be incomplete, or may call something new that is not. */
export type NotCompared = "publisher" | "repository" | "provenance" | "unread_before" | "other_reader" | "other_kind";

export type Opening = {
  /** The negotiated revision, such as `2025-11-25`. */
  protocol: string;
  transport: Transport;
};

export type Operator = "first_party" | "third_party" | "self_hosted";

export type Os = "macos" | "windows" | "linux";

export type Outcome = {
  read: {
    content: Opening;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome10 = {
  read: {
    content: ReleaseDifference;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome2 = {
  read: {
    content: unknown;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome3 = {
  read: {
    content: Release;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome4 = {
  read: {
    content: PageReading;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome5 = {
  read: {
    content: Listing;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome6 = {
  read: {
    content: PublisherPage;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome7 = {
  read: {
    content: SecurityContact;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome8 = {
  read: {
    content: Manifest;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type Outcome9 = {
  read: {
    content: Attested;
    /** Of the reply's decoded bytes. */
    digest: Digest;
  };
} | {
  failed: Fault;
};

export type PackageChange = {
  after?: string | null;
  before?: string | null;
  kind: PackageChangeKind;
  /** In the newer release. */
  place?: Place | null;
  /** The host, address, script, dependency, file or use. Empty for the release as a whole. */
  subject?: string;
};

/** In the order in which they are shown. */
export type PackageChangeKind = "new_host" | "new_address" | "new_script" | "new_dependency" | "new_binary" | "changed_binary" | "changed_publisher" | "changed_repository" | "provenance_lost" | "new_mention" | "changed_requirement" | "removed_script" | "removed_dependency" | "changed_script" | "redirected_dependency" | "unread_change" | "new_capability" | "used_mention" | "new_use" | "new_extra";

/** `npm:NAME@VERSION` or `pypi:NAME@VERSION`. */
export type PackageId = string;

/** A package, with the version, tag or range that was asked for. Without one, the latest release. */
export type PackageRef = string;

export type PageMatch = {
  check: string;
  /** The margin and the words behind the match, if its rule has weights. */
  grounds?: Grounds | null;
  heading: string;
  passage: string;
  rule: string;
  state: State;
};

/** What is published of a page, made by [`Self::of`]. The page itself stays in the operator's store. */
export type PageReading = {
  /** Where the page was read, if a redirect, a meta refresh or a symbolic link led elsewhere. */
  final_url?: string | null;
  passages?: Array<Passage>;
  /** The digest of the phrase rules that chose the passages. */
  rules: Digest;
};

/** What the phrase rules find in one page. */
export type PageReport = {
  /** What the page is about, if the edition judges that. */
  about?: Subject2 | null;
  /** Passages that document catch-all execution; `check` is `catch_all/` and the class. */
  catch_alls: Array<PageMatch>;
  /** How many of the manual's example sentences it repeats, if they are several. */
  copied_examples?: number | null;
  matches: Array<PageMatch>;
  /** For each check with no match, the nearest passage and what it lacks. */
  near_misses: Array<NearMiss>;
  /** Why nothing could be read, which leaves every check unknown. */
  unreadable?: Unreadable | null;
};

export type PagesRead = {
  /** With none, "documentation not read" belongs beside the score. */
  read: number;
  tried: number;
};

/** A few whole sentences of a page, with all the context that the rules need to judge them. */
export type Passage = {
  /** The headings above the text, outermost first and joined by ` › `. May be empty. */
  heading: string;
  /** What the rest of the page showed. An edition without a `[reader]` keeps none. */
  setting?: Setting | null;
  /** One sentence, list item or table row a line. Code stands between backticks. */
  text: string;
};

/** Where requests may go, beyond the hosts of the URLs and domains that the entry itself names. */
export type Permit = {
  /** Registrable domains, each with every host under it. */
  domains?: Array<string>;
  hosts?: Array<string>;
  /** The public authorization servers that the provider's own metadata advertises. */
  issuers?: boolean;
};

export type Place = {
  file: string;
  /** From 1, or absent for the file as a whole. */
  line?: number | null;
};

export type Platform = {
  cpu: Cpu;
  os: Os;
};

export type Progress = {
  /** Providers recomputed so far. */
  done: number;
  total: number;
};

/** A `signer` is present only if the signature itself verified. */
export type Provenance = {
  result: "verified";
  signer: Signer;
} | {
  reason: ProvenanceDoubt;
  result: "declared";
  signer?: Signer | null;
} | {
  reason: ProvenanceFault;
  result: "failed";
  signer?: Signer | null;
};

export type ProvenanceDoubt = "no_attestation" | "unreadable" | "incomplete" | "too_large" | "unknown_format" | "unknown_algorithm" | "unknown_key" | "no_source" | "no_digest" | "future";

export type ProvenanceFault = "certificate" | "certificate_log" | "log_proof" | "log_entry" | "timestamp" | "signature" | "other_artifact" | "other_package" | "other_identity" | "other_issuer" | "other_repository" | "other_workflow" | "validity";

/** A provider's permanent name. Links and history hang on it, so it outlives releases. */
export type ProviderId = string;

export type ProviderVerification = {
  /** What follows from the receipts. Absent if they could not be read, or the edition is unknown. */
  dossier?: Dossier | null;
  /** What the publisher claims, and the provider's history. */
  published?: Standing | null;
  /** The rank that the recomputed score has in the published table. */
  rank?: number | null;
  /** Its row of the published table. */
  row?: Row | null;
  verification: Verification;
};

export type Publisher = {
  /** The operator has reviewed that the subject is this publisher's. A name alone earns nothing. */
  attributed?: boolean;
  /** The publisher's own domains. The first is asked for its security.txt. */
  domains?: Array<string>;
  name: string;
  /** A public page that names the publisher and the exact endpoint or package. */
  page?: string | null;
  repository?: string | null;
};

/** Short excerpts of the configured page, each holding what it must name; absent if it does not. */
export type PublisherPage = {
  /** As for a [`PageReading`]. */
  final_url?: string | null;
  names_publisher?: string | null;
  /** The exact endpoint, or the package's name. */
  names_subject?: string | null;
};

export type RangeEvent = {
  introduced: string;
} | {
  fixed: string;
} | {
  last_affected: string;
} | {
  limit: string;
} | {
  last_known_affected: string;
};

export type Rating = {
  basis: RatingBasis;
  severity: AdvisorySeverity;
  /** The CVSS base score: 98 for 9.8. */
  tenths?: number | null;
};

/** From the least preferred to the most. */
export type RatingBasis = "cvss3" | "cvss4" | "label";

/** How a page was found. */
export type Reached = {
  by: Way;
  /** The page or the `llms.txt` that names it. */
  from: string;
  /** What it was linked for. If it is not about the MCP server, it counts for nothing else. */
  topics?: Array<string>;
  /** The link's own words. Untrusted text. */
  words?: string;
};

export type ReadingGap = "too_large" | "not_text" | "syntax" | "too_many_findings" | "malformed" | "computed_dependencies";

export type Reason = "host_not_permitted" | "address_refused" | "not_loopback" | "insecure_url" | "invalid_url" | "not_configured" | "offline" | "not_tried" | "disallowed" | "name_not_resolved" | "unreachable" | "bad_certificate" | "tls_failed" | "timeout" | "too_large" | "redirect" | "login_required" | "blocked" | "not_found" | "rate_limited" | "server_error" | "placeholder" | "unexpected_status" | "invalid_reply" | "protocol_error" | "unsupported_protocol" | "not_advertised" | "method_not_found" | "list_limit" | "more_pages" | "never_run" | "cursor_loop" | "entry_left_out" | "no_evidence" | "no_documentation" | "script_shell" | "empty_page" | "other_language" | "no_passage_matched" | "anonymous_access" | "no_resource_metadata" | "no_server_metadata" | "unusable_issuer" | "issuer_mismatch" | "not_declared" | "no_provenance" | "no_tls" | "not_attributed" | "listing_unproven" | "third_party_host" | "domain_not_attributed" | "source_not_attributed" | "no_security_contact" | "nowhere_to_look" | "contact_expired" | "no_package" | "release_not_found" | "unpublished" | "digest_conflict" | "no_release_date" | "empty_source" | "version_unclear" | "timing_unconfirmed" | "no_incident_review" | "not_tested" | "other_release_tested" | "expired" | "future_dated" | "no_documented_rate" | "not_excludable" | "exclusion_without_reason" | "no_authorization_server" | "no_s256" | "resource_mismatch" | "contradicted" | "no_recent_release" | "affected" | "slow_fix" | "test_failed";

export type Receipt = {
  /** The collector's name and version. */
  collector: string;
  observed: Endpoint;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt10 = {
  /** The collector's name and version. */
  collector: string;
  observed: AdvisoryQuery;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt11 = {
  /** The collector's name and version. */
  collector: string;
  observed: Inside;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt2 = {
  /** The collector's name and version. */
  collector: string;
  observed: Discovery;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt3 = {
  /** The collector's name and version. */
  collector: string;
  observed: ReleaseLookup;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt4 = {
  /** The collector's name and version. */
  collector: string;
  observed: Outcome4;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt5 = {
  /** The collector's name and version. */
  collector: string;
  observed: Attempt;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt6 = {
  /** The collector's name and version. */
  collector: string;
  observed: LinkedPage;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt7 = {
  /** The collector's name and version. */
  collector: string;
  observed: RegistryLookup;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt8 = {
  /** The collector's name and version. */
  collector: string;
  observed: Attempt2;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

export type Receipt9 = {
  /** The collector's name and version. */
  collector: string;
  observed: Array<Attempt3>;
  /** The digest of the [`crate::Subject`] that this is about. */
  subject: Digest;
  vantage?: Array<Vantage>;
};

/** One subject's receipts. [`Self::called_for`] says which of them an entry must have. */
export type Receipts = {
  advisories?: Receipt10 | null;
  discovery?: Receipt2 | null;
  /** One for each of the entry's pages, in its order and under the URL that the entry gives. */
  docs?: Array<Receipt5>;
  endpoint?: Receipt | null;
  /** For a package or a bridge whose release was read, under an edition that looks inside. */
  inside?: Receipt11 | null;
  /** The pages that those led to, in the order in which they were asked for. */
  linked?: Array<Receipt6>;
  publisher_page?: Receipt8 | null;
  readme?: Receipt4 | null;
  registry_listing?: Receipt7 | null;
  release?: Receipt3 | null;
  /** In the order of [`crate::plan::next_contact`]; empty if there was nowhere to look. */
  security_contact?: Receipt9 | null;
};

/** The archive came, and may not be trusted or cannot be read safely. */
export type Refused = {
  /** Its digest is not the one that the registry lists. */
  mismatch?: boolean;
  why: string;
};

export type Registry = "npm" | "pypi";

export type RegistryLookup = {
  /** The name that was looked up. */
  name: string;
  /** Its digest is that of the listing. */
  outcome: Outcome5;
};

/** A wrong match: passages holding this text do not count for this check. */
export type RejectedMatch = {
  /** A check's ID, or a documented catch-all such as `catch_all/sql`. */
  check: string;
  passage: string;
  reason: string;
};

export type Release = {
  /** By file name. */
  files: Record<string, ReleaseFile>;
  /** The names of the scripts that installing would run. */
  install_scripts?: Array<string>;
  /** As the registry returned it, normalised. */
  name: string;
  /** When the package last published any release. */
  newest_release_at?: Time | null;
  published_at?: Time | null;
  /** The MCP Registry name that the package points back at. */
  registry_name?: string | null;
  repository?: string | null;
  version: string;
  /** The registry's word, and message if any, for a deprecated, yanked or archived release. */
  withdrawn?: string | null;
};

export type ReleaseChange = {
  /** Its digest is that of the older archive. */
  outcome: Outcome10;
  /** The version that was collected last, or else the one before this. */
  since: string;
};

export type ReleaseDifference = {
  changes?: Array<PackageChange>;
  files: FileCounts;
  from: Edge;
  /** How many changes of each kind [`Difference::bounded`] dropped. */
  left_out?: Record<string, number>;
  not_compared?: Array<NotCompared>;
  to: Edge;
};

export type ReleaseFile = {
  /** With its algorithm, as the registry lists it. */
  digest?: string | null;
  /** Declared by the registry. [`super::Inside`] has what checking it found. */
  provenance?: boolean;
};

export type ReleaseLookup = {
  /** Files whose digest has changed since `outcome`, which is then the earlier reading. */
  conflicts?: Array<DigestConflict>;
  outcome: Outcome3;
  /** As the entry asked for it. */
  package: PackageRef;
};

export type ReleasedEdition = {
  fingerprint: Digest;
  id: string;
};

/** A step that must complete before a subject may rank. */
export type RequiredStep = "identity_resolved" | "remote_transport" | "artifact_integrity" | "advisory_match";

/** How widely one answer holds. */
export type Reuse = "organisation" | "vendor";

export type ReviewDomain = "identity" | "permissions" | "provenance" | "change_control";

export type ReviewEdit = {
  changes: IntakeChanges;
  edit: "intake";
} | {
  edit: "pin";
  version: string;
} | {
  edit: "answer";
  evidence?: string | null;
  items: Array<string>;
  state: ReviewItemState;
} | {
  class?: ToolClass | null;
  edit: "class";
  tool?: string | null;
} | {
  allowed: boolean;
  edit: "allow";
  tool: string;
} | {
  edit: "dismiss";
  finding: string;
  reason?: string | null;
} | {
  edit: "restore";
  finding: string;
} | {
  domain: ReviewDomain;
  edit: "score";
  reason?: string | null;
  score?: number | null;
} | {
  edit: "decide";
  expires?: Time | null;
} | {
  edit: "pilot";
} | {
  edit: "release";
} | {
  edit: "rollback";
  reason?: string | null;
} | {
  edit: "exception";
  expires: Time;
  reason?: string | null;
};

export type ReviewEvent = {
  action: Action;
  at: Time;
  by: string;
  detail: string;
};

export type ReviewFinding = {
  dismissed: Dismissal | null;
  id: string;
  text: string;
  tool: string | null;
};

export type ReviewIntake = {
  agents: Array<string>;
  aliases?: Array<string>;
  auth?: Auth | null;
  bridges?: Array<string>;
  destinations?: Array<string>;
  /** Each way in which it may be started or reached. None of it holds a secret. */
  launches?: Array<Array<LaunchLine>>;
  name: string;
  operator?: Operator | null;
  owner: string;
  reach: ReviewReach;
  registry?: string | null;
  scopes?: Array<string>;
  subject: string;
  use_case: string;
  users: string;
  vendor?: string;
};

export type ReviewItem = {
  at: Time | null;
  /** Null if no person gave it. */
  by: string | null;
  /** Collected evidence that a person's answer sets aside. */
  contradicts: string | null;
  domain: ReviewDomain;
  /** For an open item, any lead. */
  evidence: string;
  id: string;
  /** Why no answer but `fail` would change it. */
  locked: string | null;
  reused: Reuse | null;
  state: ReviewItemState;
  weight: Weight;
};

export type ReviewItemState = "pass" | "fail" | "open" | "not_applicable";

export type ReviewOutcome = "approved" | "approved_with_conditions" | "approved_for_named_agents" | "awaiting_evidence" | "below_threshold" | "rejected";

export type ReviewReach = "public" | "internal" | "write" | "admin";

/** Whether the evidence's outcome is in force. */
export type ReviewStanding = "expired" | "rolled_back" | "current" | "not_approved" | "unsigned" | "lapsed";

export type ReviewStatus = {
  conditions: Array<Condition>;
  domains: Array<DomainScore>;
  /** The end of an exception that is in force. An exception is never an approval. */
  exception_until: Time | null;
  /** The end of a signed approval, or of its pilot. */
  expires: Time | null;
  items: Array<ReviewItem>;
  needed: number;
  /** What the evidence supports. Only `standing` says whether agents may connect. */
  outcome: ReviewOutcome;
  /** For the vendor. */
  questions: Array<string>;
  /** The intake's, or higher if an allowed tool needs that. */
  reach: ReviewReach;
  standing: ReviewStanding;
  /** What would get to an approval. */
  steps: Array<ReviewStep>;
  tools: Array<ToolStatus>;
  total: number;
};

export type ReviewStep = {
  kind: StepKind;
  text: string;
};

export type ReviewTransport = "local" | "remote";

export type RiskyChange = {
  kind: PackageChangeKind;
  /** The host, address, script, dependency, file or publisher. Untrusted text. */
  subject?: string;
};

export type Row = {
  /** Thousandths of a point that rest on the operator's word. */
  asserted?: number;
  /** The UTC date of the last full collection. */
  assessed_on: string;
  badge?: boolean;
  category?: string | null;
  ceiling: number;
  cohort: Cohort;
  confidence: Confidence;
  documentation_not_read?: boolean;
  findings?: Array<FindingKind>;
  id: ProviderId;
  incomplete_steps?: Array<RequiredStep>;
  /** The required controls of which nothing is known. The first edition leaves this out, with `incomplete_steps` and `reviewed`. */
  missing_controls?: Array<string>;
  name: string;
  /** It has a rank, and had none in this cohort at the root's `movement_since`. */
  newly_ranked?: boolean;
  /** Those that the collector saw for itself. The first edition leaves this and `stated` out. */
  observed?: number | null;
  /** At the root's `movement_since`, if it had another rank then. */
  previous_rank?: number | null;
  publisher?: string | null;
  /** Within the cohort. Equal scores share a rank. */
  rank?: number | null;
  /** The operator has reviewed that the subject is its publisher's. */
  reviewed?: boolean;
  /** How many, passed or failed, have no published artifact. */
  runtime_asserted?: number;
  /** How many of those failed. The first edition leaves this and `runtime_asserted` out. */
  runtime_failed?: number;
  /** How many checks have a current runtime test. */
  runtime_tests?: number;
  sample?: boolean;
  score: number;
  /** Those that are only the provider's own statement. */
  stated?: number | null;
  /** The endpoint, or the exact release. */
  subject: string;
  unranked?: Array<Unranked>;
};

export type Scenario = {
  /** Defaults to `at`. */
  assessed_at?: Time | null;
  at: Time;
  /** The ranking reasons that check states cannot express. */
  blocked_by?: Array<Unranked>;
  /** Unlisted checks are unknown. */
  checks?: Record<string, ScenarioCheck>;
  cohort: Cohort;
  format: "recount.scenario/1";
};

export type ScenarioCheck = {
  /** It rests on the operator's word. */
  asserted?: boolean;
  /** Defaults to `observed_at`; null means that there is no qualified receipt. */
  captured_at?: Time | null;
  /** A failure that outlasts the advisory clock, as a matched advisory does. */
  lasting?: boolean;
  /** Defaults to the scenario's `at`. */
  observed_at?: Time | null;
  /** Required for `not_applicable`. */
  reason?: string | null;
  /** The slowest fix of an advisory. */
  remediation_hours?: number | null;
  state: State;
};

/** What was verified, as far as it could be read. */
export type Scope = {
  /** Thousandths of a point, over all those providers, that rest on the operator's word. */
  asserted: number;
  /** How many releases' attestations were checked again. */
  attestations?: number;
  edition?: Digest | null;
  edition_id?: string | null;
  /** False for an operator's own edition, which the user supplied. */
  edition_released: boolean;
  providers: number;
  published_at?: Time | null;
  root?: Digest | null;
  sample: boolean;
  /** The build of the site, if each of its files was served as the publication lists it. */
  site?: Digest | null;
};

/** An authorized runtime test of an advanced check, or reviewed evidence about a deployment. */
export type ScopedTest = {
  /** What was attempted. */
  action: string;
  /** The digest of the log or recording that shows the result. */
  artifact: Digest;
  at: Time;
  /** Who ran it. */
  by: string;
  check: CheckId;
  configuration: string;
  passed: boolean;
  /** The release that was tested. It says nothing of any other. */
  version?: string | null;
};

/** Something that runs without being asked for, on installing or whenever Python starts. */
export type Script = {
  /** Shortened if it is long. */
  command?: string;
  /** Covers the whole command, and the files of the package that it names. */
  digest: Digest;
  kind: ScriptKind;
  /** Such as `postinstall`, or the file's name. */
  name: string;
  place: Place;
};

export type ScriptKind = "install" | "startup" | "build";

/** A security.txt, or the contacts that a SECURITY.md gives. */
export type SecurityContact = {
  /** Addresses, or for a SECURITY.md the sentence that says where to report. */
  contacts?: Array<string>;
  expires?: Time | null;
};

/** The last checkpoint that a reader verified at one place. It is the publisher's own signed word, so beside a contradicting one it is proof for anyone. */
export type Seen = {
  checkpoint: string;
  format: "recount.seen/1";
  key: string;
  /** An earlier checkpoint whose seal no whole verification has yet held against later histories. Verifying one provider cannot, and must not make the reader forget it. */
  unsettled?: string | null;
};

export type SeenTools = {
  complete: boolean;
  source: string;
};

export type Setback = {
  at: Time;
  fault: Fault;
  source: Source;
};

/** Where on its page a passage stood. */
export type Setting = {
  about: Subject2;
  /** The kind of text that claims nothing, such as `quotation`, to which the passage belongs. */
  aside?: string | null;
  /** Which line makes the claim, from 0; the others are its context. Left out, any line may. */
  line?: number | null;
  /** The topics for which a page about the MCP server linked to this general page. */
  linked_for?: Array<string>;
};

export type Severity = "low" | "medium" | "high";

/** A host, an address or a use, and the first place that has it. */
export type Sighting = {
  count: number;
  name: string;
  place?: Place | null;
};

export type Signature = {
  at: Time;
  by: string;
  outcome: ReviewOutcome;
};

/** What the certificate says. The signed statement's own account of the build is not used, since whoever signs can write anything there. */
export type Signer = {
  commit?: string | null;
  /** A workflow's address, or a mail address. */
  identity: string;
  /** The OIDC issuer that vouched for the identity. */
  issuer: string;
  /** The branch or tag, such as `refs/tags/v1.2.0`. */
  reference?: string | null;
  /** Its https address, if the issuer is the forge that holds it. The rest are absent without it. */
  repository?: string | null;
  /** The earliest time that a log or a timestamp authority attests. */
  signed_at: Time;
  /** Its path in the repository, or its address if it is kept elsewhere. */
  workflow?: string | null;
};

export type Source = "endpoint" | "discovery" | "release" | "readme" | "docs" | "registry_listing" | "publisher_page" | "security_contact" | "advisories" | "dependencies" | "archive" | "catalog";

export type Stage = "intake" | "automated_tests" | "manual_review" | "decision" | "pilot" | "release" | "rollback";

/** The part of a [`Record`] that the publisher computed. */
export type Standing = {
  claims: Claims;
  history: Array<HistoryPoint>;
};

/** In rising order of precedence: across sources, the last of these wins. */
export type State = "unknown" | "not_applicable" | "documented" | "verified" | "failed";

export type Step = "digests" | "edition" | "evidence" | "assessment" | "rank";

export type StepKind = "name_owner" | "name_operator" | "name_auth" | "name_agents" | "take_snapshot" | "pin" | "see_tools" | "class_tools" | "resolve_findings" | "answer_items" | "change_operator" | "fix_item" | "review_score" | "lower_reach" | "self_host";

export type StepResult = {
  status: StepStatus;
  step: Step;
};

export type StepStatus = "passed" | "failed" | "not_checked";

/** A resolved identity with one endpoint or one exact release. Receipts hold its digest. */
export type Subject = {
  kind: "endpoint";
  publisher?: string | null;
  url: string;
} | {
  /** One digest over the digests of the release's files. */
  artifact?: Digest | null;
  connection_model?: string | null;
  kind: "release";
  name: string;
  registry: Registry;
  /** Absent when a tag or range could not be resolved. */
  version?: string | null;
};

/** What a page or a section is about. */
export type Subject2 = "mcp" | "mcp_section" | "unstated" | "general" | "unrelated";

/** The record of a run of `recount test`. */
export type TestArtifact = {
  digest: Digest;
  /** A `recount.test-artifact` document, as text, since TOML has no null. */
  text: string;
};

/** An RFC 3339 time, or a date in UTC. */
export type Time = string;

/** When a subject's receipts were last really confirmed. */
export type Times = {
  advisories: Checkpoint;
  /** The last full collection. Advisory runs and publishing do not renew it. */
  assessed_at: Time;
  /** Sources last confirmed at another time: an earlier receipt that was kept, or a page that was read while the subject itself could not be. */
  kept?: Record<string, Time>;
};

export type Tls = "bad_certificate" | "not_reached" | "verified" | "not_used";

export type ToolClass = "read" | "write" | "destructive" | "admin";

export type ToolInputs = {
  /** Those at the top of its schema. */
  names: Array<string>;
  /** As indented JSON. */
  schema: string;
};

export type ToolStatus = {
  allowed: boolean;
  /** Absent until a person has classed this very definition. */
  class: ToolClass | null;
  description: string;
  digest: Digest;
  /** Untrusted text, as is the description. */
  name: string;
  suggested: ToolClass;
};

/** How the baseline checks add up. The score is 100 × `counted` ÷ `weight`, rounded. */
export type Total = {
  /** The points that are not excluded. */
  applicable: number;
  /** The thousandths that are left once each budget is scaled to its weight, rounded down. */
  counted: number;
  /** Thousandths of a point. */
  earned: number;
  weight: number;
};

export type Transport = "streamable_http" | "http_sse" | "stdio";

/** Each release is listed once, nearest first, and refers to others by their places in the list. A value of this type is always well formed, since reading one checks it. */
export type Tree = {
  /** How many of the first packages are asked for directly. */
  direct: number;
  left_out?: LeftOut;
  packages: Array<Node>;
  scope: TreeScope;
  unresolved?: Array<Unresolved>;
};

/** What the advisories say of a package's dependencies. */
export type TreeMatch = {
  /** Malware first, and then by severity. */
  hits: Array<Hit>;
  /** Matching records that did not fit. None is graver than one that did. */
  left_out?: number;
  /** How many releases the tree has besides the package's own. */
  releases: number;
  /** Why the source may hold more. */
  unchecked?: Fault | null;
};

export type TreeParts = {
  /** How many of the first packages are asked for directly. */
  direct: number;
  left_out?: LeftOut;
  packages: Array<Node>;
  scope: TreeScope;
  unresolved?: Array<Unresolved>;
};

/** Only the records that bear on a tree's releases, since a tree's whole history is too large. */
export type TreeRecords = {
  /** Why the source may hold more. */
  gap?: Fault | null;
  /** How many of the least grave did not fit. */
  left_out?: number;
  /** By `npm:NAME` or `pypi:NAME`. */
  records?: Record<string, Array<AdvisoryRecord>>;
  /** The digest of the tree that was asked about. */
  tree: Digest;
};

export type TreeScope = {
  made_by: "npm";
  node: string;
  platform: Platform;
} | {
  made_by: "pip";
  platform: Platform;
  python: string;
  /** Releases with no wheel for the platform were passed over. */
  wheels_only?: boolean;
} | {
  kind: FileKind;
  made_by: "file";
};

/** The workflow that the registry says it took the release from. Nobody signs this. */
export type TrustedPublisher = {
  /** Its path on the forge, such as `tides/mcp`. */
  repository: string;
  /** Its path in the repository. */
  workflow: string;
};

export type Unranked = "active_compromise" | "affected_release" | "assessment_expired" | "assessment_incomplete" | "below_evidence_floor" | "missing_required_evidence";

export type Unread = {
  file: string;
  gap: ReadingGap;
};

export type Unreadable = "script_shell" | "empty" | "other_language";

export type Unresolved = {
  cause: UnresolvedCause;
  ecosystem?: Ecosystem | null;
  /** As it was written, so it need not be a name that a registry could hold. */
  name: string;
  /** The place of the package that needs it. None if it was asked for directly, or if that package was left out. */
  needed_by?: number | null;
  /** The range, version or address that was asked for. */
  wanted?: string;
};

export type UnresolvedCause = "git" | "url" | "path" | "not_found" | "no_match" | "conflict" | "unavailable" | "invalid" | "source_build" | "archive_unread" | "unpinned" | "not_listed" | "other_ecosystem" | "too_much_work";

/** How the collector's view differed from the public's. Addresses and credentials are never kept. */
export type Vantage = "proxy" | "mirror" | "own_ca" | "resolve" | "loopback" | "private_network";

/** In rising order of precedence. */
export type Verdict = "verified" | "failed" | "unavailable" | "upgrade";

export type Verification = {
  /** The first 50. */
  failures: Array<Failure>;
  /** Things to know that are no failure. */
  notes: Array<string>;
  scope: Scope;
  steps: Array<StepResult>;
  verdict: Verdict;
};

export type Way = "link" | "llms_txt" | "english_version";

export type Weight = "critical" | "high" | "medium";

/** Its strings come from the server and from the file. Show them as text. */
export type Worksheet = {
  findings: Array<ReviewFinding>;
  /** One line that says "approved" only of an approval in force. */
  headline: string;
  history: Array<ReviewEvent>;
  /** The inputs of each of `status.tools`, in the same order. */
  inputs: Array<ToolInputs>;
  intake: ReviewIntake;
  /** Why an approval lapsed. */
  lapse: Array<string>;
  /** Null if the tools were not seen. */
  list: SeenTools | null;
  /** It is of a package, and names no exact version. */
  needs_version: boolean;
  /** What people must do, once it is rolled back. */
  rollback: Array<string>;
  /** The wording of each of `status.items`, in the same order. */
  rubric: Array<ItemWording>;
  /** The last decision that was signed, whether or not it still stands. */
  signed: Signature | null;
  stage: Stage;
  status: ReviewStatus;
  /** A line for each runtime test. A failure is among the findings too. */
  tests: Array<string>;
  /** The review file. */
  text: string;
  transport: ReviewTransport;
  /** What a reviewer must know, though it has no part in the decision. */
  warnings: Array<string>;
};
