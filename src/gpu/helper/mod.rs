//! A second copy of this program, which calls the driver in our place, so that a crash or a hang ends only that copy.
//!
//! This file is the asking side. `serve` is what the helper runs, and `messages` is what passes between the two.

pub mod idle;
mod messages;
mod serve;

use std::io::{self, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use messages::Heard;
pub(super) use messages::{BuildRequest, Reply, Request};
pub use serve::serve;

/// The argument that makes the program a helper.
pub const ARGUMENT: &str = "--driver-helper";
/// Seconds after which a driver counts as hung, in place of the usual limits.
const TIMEOUT_VARIABLE: &str = "DARKSLIDE_DRIVER_TIMEOUT";
const START_LIMIT: Duration = Duration::from_secs(30);
/// Waiting is added up in steps of at most this, so that a computer's sleep or Ctrl+Z is not taken for a hang.
const TICK: Duration = Duration::from_millis(100);

/// Why a helper gave no reply. Its text follows "the driver".
#[derive(Debug, thiserror::Error)]
pub enum Breakdown {
    #[error("crashed ({0})")]
    Crashed(ExitStatus),
    #[error("gave no answer for {} s", .0.as_secs_f64())]
    Hung(Duration),
    /// By the user, or by the system for want of memory.
    #[error("was killed")]
    Killed,
}

impl Breakdown {
    pub fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
            if let Some(SIGHUP | SIGINT | SIGKILL | SIGTERM) = std::os::unix::process::ExitStatusExt::signal(&status) {
                return Self::Killed;
            }
        }
        // Task Manager and taskkill end a program with this status. A crash gives its exception's code.
        if cfg!(windows) && status.code() == Some(1) {
            return Self::Killed;
        }
        Self::Crashed(status)
    }
}

/// Dropping it ends the process. So does our own end, however that comes, because its input closes.
pub(super) struct Helper {
    process: Child,
    heard: Receiver<Heard>,
}

impl Helper {
    /// A failure here is not the driver's: none has been loaded yet.
    pub fn start() -> io::Result<Self> {
        Self::start_with(|_| {})
    }

    /// `prepare` may change its environment.
    pub fn start_with(prepare: impl FnOnce(&mut Command)) -> io::Result<Self> {
        let (output, output_end) = io::pipe()?;
        let mut command = this_program()?;
        make_helper(&mut command);
        super::listing::installed::pass_on_libraries(&mut command);
        prepare(&mut command);
        let process = command.stdin(Stdio::piped()).stdout(output_end.try_clone()?).stderr(output_end).spawn()?;
        // It holds the pipe open.
        drop(command);
        let (outbox, heard) = channel();
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            while let Some(heard) = messages::hear(&mut output)
                && outbox.send(heard).is_ok()
            {}
        });
        let mut helper = Self { process, heard };
        match helper.next_reply(START_LIMIT) {
            Ok((Reply::Ready { version }, _)) if version == env!("CARGO_PKG_VERSION") => Ok(helper),
            Ok(_) => Err(io::Error::other("it is another version of the program")),
            Err(breakdown) => Err(io::Error::other(format!("it {breakdown}"))),
        }
    }

    /// The reply, and the bytes that came with it. After a breakdown the helper is of no more use.
    pub fn ask(&mut self, request: &Request, usual_limit: Duration) -> Result<(Reply, Vec<u8>), Breakdown> {
        if let Some(input) = &mut self.process.stdin {
            // If it has died, waiting for the reply tells how.
            let _ = input.write_all(&messages::line(request));
        }
        let seconds = std::env::var(TIMEOUT_VARIABLE).ok().and_then(|seconds| seconds.parse().ok());
        self.next_reply(seconds.filter(|&seconds| seconds > 0).map_or(usual_limit, Duration::from_secs))
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    fn next_reply(&mut self, limit: Duration) -> Result<(Reply, Vec<u8>), Breakdown> {
        let mut waited = Duration::ZERO;
        while waited < limit {
            let since = Instant::now();
            match self.heard.recv_timeout(TICK) {
                Ok(Heard::Reply(reply, bytes)) => return Ok((reply, bytes)),
                Ok(Heard::Other(line)) => log::info!("the driver printed: {line}"),
                // Its output may stay open after its end, in a linker that the driver started.
                Err(silence) => {
                    if let Ok(Some(status)) = self.process.try_wait() {
                        return Err(Breakdown::of(status));
                    }
                    if silence == RecvTimeoutError::Disconnected {
                        std::thread::sleep(TICK / 20);
                    }
                }
            }
            waited += since.elapsed().min(TICK);
        }
        Err(Breakdown::Hung(limit))
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.process.kill();
        // One that is stuck inside the system's own driver cannot even be killed, so it is not waited for long.
        for _ in 0..1000 {
            if self.has_ended() {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A command that starts this program again, out of reach of the terminal's Ctrl+C and with no console of its own.
pub fn this_program() -> io::Result<Command> {
    // This path still leads to the running program after an upgrade has replaced its file.
    let path = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(path);
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        command.arg0("darkslide").process_group(0);
    }
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    Ok(command)
}

#[cfg(not(test))]
fn make_helper(command: &mut Command) {
    command.arg(ARGUMENT);
}

/// In the library's tests this program is the test harness, which is asked to run the one test that serves.
#[cfg(test)]
fn make_helper(command: &mut Command) {
    command.args(["--exact", "gpu::helper::tests::a_helper_serves_until_its_input_closes"]).env(tests::SERVE, "1");
}

#[cfg(test)]
mod tests {
    use super::*;

    pub const SERVE: &str = "DARKSLIDE_TEST_HELPER";

    #[test]
    fn a_helper_serves_until_its_input_closes() {
        if std::env::var_os(SERVE).is_some() {
            serve();
        }
        let mut helper = Helper::start().unwrap();
        let Ok((Reply::Platforms(names), _)) = helper.ask(&Request::NamePlatforms, START_LIMIT) else { panic!() };
        assert!(names.contains(&crate::gpu::list()[0].platform), "{names:?}");
        helper.process.stdin = None;
        assert!(helper.process.wait().unwrap().success());
    }
}
