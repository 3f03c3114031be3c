use std::path::PathBuf;

use recount_config::NotInstallable;

const WITHOUT: &str = "pass --no-sandbox to run the server with your own permissions";

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("no sandbox is available: {0}, or {WITHOUT}")]
    Unavailable(String),
    #[error("the sandbox cannot start this command, as {0}; {WITHOUT}")]
    Unsupported(NotInstallable),
    #[error("there is no program `{0}` to start; install it, or give its path")]
    NoProgram(String),
    #[error("there is no folder {}; name one that exists", .0.display())]
    NoFolder(PathBuf),
    #[error("the sandbox cannot pass on the variable {0}; a name may have letters, digits and `_`")]
    Variable(String),
    #[error("could not install {package}: {cause}")]
    Install { package: String, cause: String },
    #[error(
        "{package} came with the hash {found}, which is not a reviewed one, so it was not started; find out why the registry has other bytes"
    )]
    Integrity { package: String, found: String },
    #[error("cannot write the sandbox's files ({0}); check TMPDIR and its free space")]
    Scratch(std::io::Error),
}

impl From<NotInstallable> for Error {
    fn from(why: NotInstallable) -> Self {
        Self::Unsupported(why)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Scratch(error)
    }
}
