//! How a command ends when it cannot do its job.

use std::io::{self, Write};

/// The cause of an early end, which sets the exit status.
pub enum Failure {
    /// The input was refused: status 1.
    Refused(String),
    /// The input is past the size limit, and was not read to its end: status 1.
    TooLarge(unfray::Error),
    /// The input was refused, and the output already says why: status 1.
    Reported,
    /// Wrong usage or an I/O fault: status 2.
    Fault(String),
    /// The reader of our output has gone, as `head` does: status 0.
    PipeClosed,
}

impl Failure {
    /// Prints the cause and gives the exit status.
    pub fn report(self) -> u8 {
        let (status, message) = match self {
            Self::PipeClosed => return 0,
            Self::Reported => return 1,
            Self::TooLarge(error) => return Self::from(error).report(),
            Self::Refused(message) => (1, message),
            Self::Fault(message) => (2, message),
        };
        let _ = writeln!(io::stderr(), "unfray: {}", crate::io::printable(&message));
        status
    }
}

impl From<unfray::Error> for Failure {
    fn from(error: unfray::Error) -> Self {
        Self::Refused(format!("{}: {error}", error.kind().name()))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::PipeClosed,
            _ => Self::Fault(error.to_string()),
        }
    }
}
