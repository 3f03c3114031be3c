//! Text for a terminal. Whatever did not come from this program goes through [`Sheet::text`] or
//! [`paint`], which make it harmless.

pub mod assessment;
pub mod audit;
pub mod changes;
pub mod findings;
pub mod identity;
pub mod inside;
pub mod review;
pub mod runtime;
pub mod scorecard;
pub mod verification;

use anstyle::{AnsiColor, Style};
use recount_wording::visible;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", visible(text))
}

/// `1 tool`, `2 tools`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub struct Sheet {
    text: String,
    width: usize,
}

impl Default for Sheet {
    fn default() -> Self {
        let width = terminal_size::terminal_size().map_or(100, |(width, _)| usize::from(width.0));
        Self { text: String::new(), width: width.clamp(50, 110) }
    }
}

impl Sheet {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// A line made of our own words and of [`paint`]ed ones.
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end());
        self.text.push('\n');
    }

    pub fn blank(&mut self) {
        self.line("");
    }

    pub fn heading(&mut self, heading: &str) {
        self.blank();
        self.line(paint(STRONG, heading));
    }

    /// Any text, wrapped at spaces only, so that a path, a digest or a URL can be copied whole.
    pub fn text(&mut self, indent: usize, style: Style, text: &str) {
        self.labelled(&" ".repeat(indent), indent, style, text);
    }

    /// [`Self::text`] that hangs beside a `label` of that visible `width`.
    pub fn labelled(&mut self, label: &str, width: usize, style: Style, text: &str) {
        let options = textwrap::Options::new(self.width.saturating_sub(width).max(24))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let margin = " ".repeat(width);
        for (number, line) in textwrap::wrap(&visible(text), options).iter().enumerate() {
            self.line(format!(
                "{}{}",
                if number == 0 { label } else { &margin },
                paint(style, line)
            ));
        }
    }

    /// A row of a two-column table.
    pub fn field(&mut self, name: &str, style: Style, value: &str) {
        self.labelled(&format!("  {name:<18} "), 21, style, value);
    }
}
