//! From a recorded launch back to a command that can be started.

use recount_secrets::{is_secret, names_secret, shown};

use super::Launch;
use super::pattern::{Piece, pieces};
use crate::leaks::option_before;

/// Not `Debug`, since it holds secrets.
#[derive(Default)]
pub struct Filled {
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub working_folder: Option<String>,
    /// The values to keep out of whatever is shown.
    pub secrets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfilled {
    #[error("it needs the variable {0}, which is not set; export it")]
    Variable(String),
    #[error("its command has a placeholder where a value must go; give the command after `--`")]
    Placeholder,
}

impl Launch {
    /// Expands references as a client would. A variable whose value the review does not hold gets
    /// that of the variable of the same name, and `{{name}}` in the command is the user's login name.
    pub fn filled(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Filled, Unfilled> {
        let mut secrets = Vec::new();
        // `holder` is the variable or the option that the text is given to.
        let mut fill = |holder: &str, text: &str| -> Result<String, Unfilled> {
            let piece = |piece| match piece {
                Piece::Text(text) => Ok(text.to_owned()),
                Piece::Any => Err(Unfilled::Placeholder),
                Piece::Name => variable("USER").ok_or(Unfilled::Placeholder),
                Piece::Reference(written) => {
                    let (name, value) = expand(written, &variable)?;
                    let is_hidden = names_secret(holder) || is_secret(name, &value);
                    secrets.extend(is_hidden.then(|| value.clone()));
                    Ok(value)
                }
            };
            pieces(text).into_iter().map(piece).collect()
        };
        let earlier = std::iter::once("").chain(self.command.iter().map(String::as_str));
        let command = self.command.iter().zip(earlier).map(|(word, previous)| {
            let own = word.split_once('=').map(|(option, _)| option);
            fill(own.or(option_before(previous, word)).unwrap_or_default(), word)
        });
        let command = command.collect::<Result<_, _>>()?;
        let working_folder = self.settings.get("cwd").map(|it| fill("", it)).transpose()?;
        let (mut environment, mut passed_on) = (Vec::new(), Vec::new());
        for (name, recorded) in &self.env {
            let value = fill(name, recorded).or_else(|why| {
                variable(name).ok_or_else(|| match why {
                    Unfilled::Placeholder => Unfilled::Variable(shown(name)),
                    unset => unset,
                })
            })?;
            // As for `capture --env`, so that both give the same definitions.
            passed_on.extend((value != *recorded).then(|| value.clone()));
            environment.push((name.clone(), value));
        }
        secrets.append(&mut passed_on);
        Ok(Filled { command, environment, working_folder, secrets })
    }
}

/// The name in `${NAME}`, `${env:NAME}`, `{env:NAME}` or `${NAME:-default}`, and its value.
fn expand(
    written: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<(&str, String), Unfilled> {
    let inner = written.trim_start_matches(['$', '{']).trim_end_matches('}').trim();
    let inner = inner.strip_prefix("env:").unwrap_or(inner);
    let (name, default) = inner.split_once(":-").map_or((inner, None), |(a, b)| (a, Some(b)));
    let value = match name {
        "workspaceFolder" | "workspaceRoot" => Some(".".to_owned()),
        "userHome" => variable("HOME"),
        // Such as `${input:token}`, which the client asks its user for.
        _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
            return Err(Unfilled::Placeholder);
        }
        _ => variable(name).or(default.map(str::to_owned)),
    };
    Ok((name, value.ok_or_else(|| Unfilled::Variable(shown(name)))?))
}
