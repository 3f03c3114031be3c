//! Running one command of an install to its end.

use std::ffi::OsStr;
use std::io::{Read as _, Seek as _, SeekFrom};
use std::process::Stdio;
use std::time::{Duration, Instant};

use recount_base::text::shorten;
use recount_collect::capture::Process;

use super::Job;
use crate::error::Error;
use crate::jail::Jail;

const MAX_SECONDS: u64 = 300;
const MAX_LOG_BYTES: u64 = 16 << 20;
const TAIL_BYTES: u64 = 8 << 10;

impl Job<'_> {
    /// The inner error is what the program said about its failure.
    pub(super) fn attempt(
        &self,
        jail: &Jail,
        words: &[impl AsRef<OsStr>],
    ) -> Result<Result<(), String>, Error> {
        let (mut log, mut command) = (tempfile::tempfile_in(&jail.scratch)?, jail.command(words));
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let (mut process, began) = (Process::spawn(command)?, Instant::now());
        let status = loop {
            match process.child.try_wait()? {
                Some(status) => break status,
                None if began.elapsed().as_secs() >= MAX_SECONDS => {
                    return Ok(Err(format!("it took over {MAX_SECONDS} seconds; try again later")));
                }
                None if log.metadata()?.len() > MAX_LOG_BYTES => {
                    return Ok(Err("it printed over 16 MiB".into()));
                }
                None => std::thread::sleep(Duration::from_millis(25)),
            }
        };
        if status.success() {
            return Ok(Ok(()));
        }
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        log.take(TAIL_BYTES).read_to_end(&mut tail)?;
        Ok(Err(self.complaint(&String::from_utf8_lossy(&tail))))
    }

    pub(super) fn run(&self, jail: &Jail, words: &[impl AsRef<OsStr>]) -> Result<(), Error> {
        self.attempt(jail, words)?.map_err(|cause| self.failed(cause))
    }

    /// npm's and pip's first errors, or else the last lines.
    fn complaint(&self, log: &str) -> String {
        let lines: Vec<_> = log.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
        let errors = lines.iter().filter_map(|line| {
            ["npm error ", "npm ERR! ", "ERROR: "].iter().find_map(|it| line.strip_prefix(it))
        });
        let mut telling: Vec<_> = errors.take(3).collect();
        if telling.is_empty() {
            telling = lines[lines.len().saturating_sub(5)..].to_vec();
        }
        let credentials = self.registries.iter().filter_map(|it| it.authorization.as_ref());
        let credentials = credentials.filter_map(|it| it.split_whitespace().nth(1));
        let text = credentials.fold(telling.join("; "), |text, it| text.replace(it, "REDACTED"));
        let word = |word: &str| match word.contains("://") {
            true => recount_secrets::redact_url(word).text,
            false => word.to_owned(),
        };
        shorten(&text.split(' ').map(word).collect::<Vec<_>>().join(" "), 600).into_owned()
    }
}
