//! A PostgreSQL server that one test may stop and start.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// It is stopped and removed when dropped.
pub(crate) struct OwnPostgres {
    shell: Child,
    answers: Lines<BufReader<ChildStdout>>,
    pub(crate) url: String,
}

impl OwnPostgres {
    pub(crate) fn start() -> Self {
        let script = r#". ../.ci/postgres && echo "$DEMESNE_TEST_POSTGRES" &&
                        while read -ra words && postgres_ctl "${words[@]}"; do echo done; done"#;
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).current_dir(env!("CARGO_MANIFEST_DIR"));
        let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(shell.stdout.take().unwrap()).lines();
        Self { url: answers.next().unwrap().unwrap(), shell, answers }
    }

    /// Runs `pg_ctl` with these words.
    pub(crate) fn control(&mut self, words: &str) {
        writeln!(self.shell.stdin.as_ref().unwrap(), "{words}").unwrap();
        assert_eq!(self.answers.next().unwrap().unwrap(), "done");
    }
}

impl Drop for OwnPostgres {
    /// Waiting closes the shell's input, on which it stops PostgreSQL and ends.
    fn drop(&mut self) {
        _ = self.shell.wait();
    }
}
