//! Judges files in a child process, because a driver may crash or hang.
//!
//! The child is this program again. It reads one path a line and answers with one marked line each,
//! so that a driver starts once for many files and may print what it likes in between.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::known::Known;
use crate::{Options, Verdict, judge};

const MARK: &str = "verdict:";

/// The child's side.
pub(crate) fn serve(options: &Options, known: &Known) -> Result<()> {
    for path in std::io::stdin().lines() {
        let (kind, detail) = match judge::judge(Path::new(&path?), options, known) {
            Verdict::Pass => ("pass", String::new()),
            Verdict::Skip(reason) => ("skip", reason),
            Verdict::Fail(problem) => ("fail", problem),
        };
        println!("\n{MARK}{kind} {}", detail.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    Ok(())
}

pub(crate) struct Worker {
    child: Child,
    verdicts: Receiver<Verdict>,
}

impl Worker {
    fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).arg("--worker");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("the child has no output")?);
        let (sender, verdicts) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = output.split(b'\n').map_while(Result::ok);
            lines
                .filter_map(|line| read_verdict(&String::from_utf8_lossy(&line)))
                .try_for_each(|it| sender.send(it))
        });
        Ok(Self { child, verdicts })
    }

    /// Starts a child if `slot` has none, and leaves none there if it died.
    pub(crate) fn judge(slot: &mut Option<Self>, file: &Path, limit: Duration) -> Result<Verdict> {
        let mut worker = slot.take().map_or_else(Self::start, Ok)?;
        writeln!(worker.child.stdin.as_ref().context("the child has no input")?, "{}", file.display())?;
        Ok(match worker.verdicts.recv_timeout(limit) {
            Ok(verdict) => {
                *slot = Some(worker);
                verdict
            }
            Err(RecvTimeoutError::Timeout) => Verdict::Fail(format!("no result after {limit:?}")),
            Err(RecvTimeoutError::Disconnected) => {
                Verdict::Fail(format!("crashed: {}", worker.child.wait()?))
            }
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if it has gone already.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn read_verdict(line: &str) -> Option<Verdict> {
    Some(match line.strip_prefix(MARK)?.split_once(' ')? {
        ("pass", _) => Verdict::Pass,
        ("skip", reason) => Verdict::Skip(reason.to_owned()),
        (_, problem) => Verdict::Fail(problem.to_owned()),
    })
}
