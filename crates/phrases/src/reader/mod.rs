//! What an edition's `[reader]` adds to its rules: a judgement of what a page and its sections are
//! about, and weights that judge the sentences which the rules let through.

mod asides;
mod features;
mod language;
mod links;
mod rules;
mod subject;
mod weights;

use memchr::memmem::Finder;
use recount_patterns::Compiler;

pub(crate) use self::features::{Concepts, Features};
pub use self::links::LinkTopic;
pub use self::rules::ReaderRules;
pub use self::weights::{Grounds, damping};
use crate::passage::{Passage, Setting, Subject, fold};
use crate::scan::{Grammar, Scan};
use crate::{Page, RuleError};

pub(crate) struct Reader {
    asides: asides::Asides,
    pub(crate) concepts: features::Concepts,
    pub(crate) language: language::Language,
    pub(crate) links: links::Topics,
    pub(crate) subject: subject::Signs,
    pub(crate) weights: Vec<weights::Weights>,
    examples: Vec<Finder<'static>>,
    copied_at: usize,
}

impl Reader {
    pub(crate) fn new(rules: &ReaderRules, compiler: &mut Compiler) -> Result<Self, RuleError> {
        let weights = rules.weights.iter().map(|(name, text)| weights::Weights::new(name, text));
        Ok(Self {
            asides: asides::Asides::new(rules, compiler)?,
            concepts: features::Concepts::new(rules, compiler)?,
            language: language::Language::new(&rules.language),
            links: links::Topics::new(rules, compiler)?,
            subject: subject::Signs::new(&rules.subject, compiler)?,
            weights: weights.collect::<Result<_, _>>()?,
            examples: rules.examples.iter().map(|it| Finder::new(&fold(it)).into_owned()).collect(),
            copied_at: rules.copied_at as usize,
        })
    }

    /// The setting of each line of a page.
    pub(crate) fn survey(&self, grammar: &Grammar, page: &Page) -> Vec<Setting> {
        let whole = self.subject.of_page(grammar, page);
        let mut settings = Vec::with_capacity(page.line_count());
        let mut asides = self.asides.start(page);
        for section in page.sections() {
            let trail = page.heading(section.start).split(crate::passage::HEADING_SEPARATOR);
            let headings: Vec<_> = trail.map(|text| Scan::new(grammar, text)).collect();
            let lines: Vec<_> =
                section.clone().map(|at| Scan::new(grammar, page.text(at))).collect();
            asides.read(section, &headings, &lines);
            settings.extend(lines.iter().map(|line| {
                let about = self.subject.of_line(whole, &headings, line);
                // Only a person's choice of a page stands in for its naming the server.
                let is_unvouched = about == Subject::Unstated && page.linked_for().is_some();
                let about = if is_unvouched { Subject::General } else { about };
                let linked_for =
                    page.linked_for().into_iter().flatten().filter(|_| about == Subject::General);
                Setting {
                    about,
                    aside: None,
                    linked_for: linked_for.cloned().collect(),
                    line: None,
                }
            }));
        }
        for (setting, aside) in settings.iter_mut().zip(asides.finish()) {
            setting.aside = aside.map(str::to_owned);
        }
        settings
    }

    /// Why nothing in this setting counts for the check, worded to follow "because".
    pub(crate) fn objection(&self, setting: &Setting, check: &str) -> Option<&str> {
        let is_linked = || setting.linked_for.iter().any(|topic| self.links.covers(topic, check));
        match (&setting.aside, setting.about) {
            (Some(aside), _) => Some(self.asides.meaning(aside)),
            (None, Subject::Mcp | Subject::McpSection | Subject::Unstated) => None,
            (None, Subject::General) if is_linked() => None,
            (None, Subject::General | Subject::Unrelated) => {
                Some("neither the page nor this section is about the provider's MCP server")
            }
        }
    }

    /// How many of the edition's examples the passages repeat, if that is enough to report.
    pub(crate) fn copied(&self, passages: &[Passage]) -> Option<u32> {
        let text: String = passages.iter().map(|passage| fold(&passage.text)).collect();
        let copied =
            self.examples.iter().filter_map(|example| example.find(text.as_bytes())).count();
        (copied >= self.copied_at).then_some(copied as u32)
    }
}
