//! Standard output, standard error and the exit code.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;
use xigua_core::Error;
use xigua_report::terminal;

pub(crate) type Outcome = Result<(), Failure>;

/// Why a command ends early.
pub(crate) enum Failure {
    /// The arguments are wrong, or ask for help.
    Usage(clap::Error),
    Error(Error),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Failure {
    /// Prints it, and gives the exit code.
    pub(crate) fn report(self) -> u8 {
        match self {
            Self::Usage(usage) => {
                // There is nowhere left to report a failure to print.
                let _ = usage.print();
                if usage.use_stderr() { 2 } else { 0 }
            }
            Self::Error(error) => {
                remark(&format_args!("error: {error}\n"));
                if error.is_bad_input() { 2 } else { 1 }
            }
        }
    }
}

/// Lets `fill` write to standard output. A reader that has seen enough, like `head`, is no error.
pub(crate) fn stream(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    Ok(write(fill).map(drop)?)
}

/// As [`stream`], and returns whether the reader is still there.
pub(crate) fn write(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool, Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::Failed(format!("cannot write the output: {cause}"))),
    }
}

pub(crate) fn print(text: &dyn Display) -> Outcome {
    stream(|out| write!(out, "{text}"))
}

/// Prints `value` as JSON if that is asked for, and otherwise its `text`.
pub(crate) fn print_either(json: bool, value: &impl Serialize, text: &dyn Display) -> Outcome {
    if !json {
        return print(text);
    }
    stream(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints whole lines to standard error, if that is open.
pub(crate) fn remark(lines: &impl Display) {
    let _ = io::stderr().write_all(terminal::message(lines).as_bytes());
}

pub(crate) fn notes(notes: &[impl Display]) {
    notes.iter().for_each(|note| remark(&format_args!("note: {note}\n")));
}
