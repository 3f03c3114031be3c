//! The piece of a page that a receipt keeps.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) const HEADING_SEPARATOR: &str = " › ";
/// A line without a full stop that is longer than this is no title of what follows.
const TITLE_BYTES: usize = 60;

/// A few whole sentences of a page, with all the context that the rules need to judge them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Passage {
    /// The headings above the text, outermost first and joined by ` › `. May be empty.
    pub heading: String,
    /// One sentence, list item or table row a line. Code stands between backticks.
    pub text: String,
    /// What the rest of the page showed. An edition without a `[reader]` keeps none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setting: Option<Setting>,
}

/// Where on its page a passage stood.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub about: Subject,
    /// The kind of text that claims nothing, such as `quotation`, to which the passage belongs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aside: Option<String>,
    /// The topics for which a page about the MCP server linked to this general page.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub linked_for: BTreeSet<String>,
    /// Which line makes the claim, from 0; the others are its context. Left out, any line may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// What a page or a section is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The provider's MCP server.
    Mcp,
    /// The page is general, but this section or sentence names MCP.
    McpSection,
    /// It does not name MCP, and shows no sign of another subject.
    Unstated,
    /// Something else of the provider's. It counts only for the topics that it was linked for.
    General,
    /// Other people's servers, as in a client's guide or a checklist.
    Unrelated,
}

impl Passage {
    /// Whether the text holds `quote`, whatever its white space, case, punctuation and Markdown
    /// marks. A quote without a letter or digit is in no passage.
    pub fn contains(&self, quote: &str) -> bool {
        let quote = fold(quote);
        !quote.is_empty() && fold(&self.text).contains(&quote)
    }
}

/// The letters and digits of a text, in lower case, without link targets and step numbers.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for line in text.lines() {
        let mut may_be_step = true;
        for word in line.split_whitespace() {
            if !(may_be_step && is_step_number(word)) {
                fold_word(word, &mut folded);
            }
            may_be_step = word.ends_with(['.', ':']);
        }
    }
    folded
}

fn fold_word(word: &str, folded: &mut String) {
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return folded.push_str(word);
    }
    let (mut previous, mut in_target) = (' ', false);
    let mut characters = word.chars().peekable();
    while let Some(character) = characters.next() {
        let decimal_point = character == '.'
            && previous.is_ascii_digit()
            && characters.peek().is_some_and(char::is_ascii_digit);
        if in_target || (previous, character) == (']', '(') {
            in_target = character != ')';
        } else if character.is_alphanumeric() || decimal_point {
            folded.extend(character.to_lowercase());
        }
        previous = character;
    }
}

pub(crate) fn is_step_number(word: &str) -> bool {
    word.strip_suffix(['.', ')']).is_some_and(|number| {
        (1..=3).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit())
    })
}

pub(crate) fn is_item(line: &str) -> bool {
    line.split(' ').next().is_some_and(|word| word == "-" || is_step_number(word))
}

/// A line of a code block gives context, but states nothing by itself.
pub(crate) fn is_code(line: &str) -> bool {
    line.strip_prefix('`')
        .and_then(|rest| rest.strip_suffix('`'))
        .is_some_and(|code| !code.contains('`'))
}

/// Whether a line announces what follows: by a colon, or as a short title or question.
pub(crate) fn is_opener(line: &str) -> bool {
    line.ends_with(':')
        || (line.len() <= TITLE_BYTES
            && !line.ends_with(['.', '!'])
            && !is_item(line)
            && !is_code(line))
}
