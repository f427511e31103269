//! The one file that Darkslide fetches. It gets its name only once it is whole and its hash is right.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::io;

const HUB: &str = "https://huggingface.co";
/// A server that says nothing for this long is given up on.
const SILENCE: Duration = Duration::from_secs(30);

pub static MODEL_FILE: KnownFile<'static> = KnownFile {
    name: "model.safetensors",
    folder: "facebook/sam2.1-hiera-tiny/resolve/de431c4043854a71d8101e17995dfe596bf101a5",
    bytes: 155_908_064,
    sha256: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
};

pub struct KnownFile<'a> {
    pub name: &'a str,
    /// On the hub.
    pub folder: &'a str,
    pub bytes: u64,
    pub sha256: &'a str,
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("there is no data folder to keep the model in. Name a copy with --model")]
    NoFolder,
    #[error("another Darkslide is fetching the model. Try again when it has finished")]
    Busy,
    #[error("cannot fetch the model from {host}: {problem}. What has come is kept, and another try goes on from there")]
    Network { host: String, problem: String },
    #[error("what {0} gave is not the model: its SHA-256 differs. It was not kept")]
    WrongFile(String),
    #[error("{}: {problem}", file.display())]
    Disk { file: PathBuf, problem: String },
    #[error("cancelled")]
    Cancelled,
}

fn disk_error(file: &Path, problem: impl ToString) -> DownloadError {
    DownloadError::Disk { file: file.to_owned(), problem: problem.to_string() }
}

/// Without a name and a password that the address may hold.
pub fn host_of(address: &str) -> String {
    url::Url::parse(address).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or("HF_ENDPOINT".to_owned())
}

impl KnownFile<'_> {
    pub fn address(&self) -> String {
        let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty()).unwrap_or(HUB.to_owned());
        format!("{}/{}/{}", hub.trim().trim_end_matches('/'), self.folder, self.name)
    }

    pub fn host(&self) -> String {
        host_of(&self.address())
    }

    pub fn megabytes(&self) -> u64 {
        self.bytes.div_ceil(1_000_000)
    }

    pub(super) fn is(&self, bytes: &[u8]) -> bool {
        Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256
    }

    pub(super) fn copy(&self, from: &Path, to: &Path) -> Result<(), DownloadError> {
        let bytes = io::read_limited(from, self.bytes).map_err(|error| disk_error(from, error))?;
        if !self.is(&bytes) {
            return Err(DownloadError::WrongFile(from.display().to_string()));
        }
        make_folder_of(to)?;
        io::write_file(to, &bytes, true).map_err(|error| disk_error(to, error))
    }

    pub(super) fn download(
        &self,
        address: &str,
        to: &Path,
        cancel: &AtomicBool,
        progress: impl FnMut(u64),
    ) -> Result<(), DownloadError> {
        let path = to.with_extension("part");
        let failed = |error: std::io::Error| disk_error(&path, error);
        make_folder_of(to)?;
        let mut part =
            File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(failed)?;
        if matches!(part.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(DownloadError::Busy);
        }
        let mut bytes = Vec::new();
        (&part).take(self.bytes).read_to_end(&mut bytes).map_err(failed)?;
        if (bytes.len() as u64) < self.bytes {
            Transfer { address, wanted: self.bytes, part: &mut part, path: &path, bytes: &mut bytes }
                .run(cancel, progress)?;
        }
        if !self.is(&bytes) {
            part.set_len(0).map_err(failed)?;
            return Err(DownloadError::WrongFile(host_of(address)));
        }
        part.set_len(self.bytes).and_then(|()| part.sync_all()).map_err(failed)?;
        std::fs::rename(&path, to).map_err(failed)
    }
}

fn make_folder_of(file: &Path) -> Result<(), DownloadError> {
    file.parent().map_or(Ok(()), |folder| std::fs::create_dir_all(folder).map_err(|error| disk_error(folder, error)))
}

/// The rest of a file, on its way to the end of `part` and of `bytes`.
struct Transfer<'a> {
    address: &'a str,
    wanted: u64,
    part: &'a mut File,
    path: &'a Path,
    bytes: &'a mut Vec<u8>,
}

impl Transfer<'_> {
    fn run(self, cancel: &AtomicBool, mut progress: impl FnMut(u64)) -> Result<(), DownloadError> {
        let network = |problem: &dyn std::fmt::Display| DownloadError::Network {
            host: host_of(self.address),
            problem: problem.to_string(),
        };
        let disk = |error| disk_error(self.path, error);
        let request = agent().get(self.address).header("Range", format!("bytes={}-", self.bytes.len()));
        let response = request.call().map_err(|error| network(&error))?;
        // A server may ignore the range, and send the file from its start.
        if response.status() != ureq::http::StatusCode::PARTIAL_CONTENT {
            self.bytes.clear();
            self.part.set_len(0).and_then(|()| self.part.rewind()).map_err(disk)?;
        }
        let mut body = response.into_body().into_reader().take(self.wanted - self.bytes.len() as u64);
        let mut buffer = vec![0; 1 << 16];
        while (self.bytes.len() as u64) < self.wanted {
            progress(self.bytes.len() as u64);
            if cancel.load(Ordering::Relaxed) {
                return Err(DownloadError::Cancelled);
            }
            let count = body.read(&mut buffer).map_err(|error| network(&error))?;
            if count == 0 {
                // The body ended as the server meant it to, so it is something else, such as a page to log in on.
                self.part.set_len(0).map_err(disk)?;
                return Err(DownloadError::WrongFile(host_of(self.address)));
            }
            self.part.write_all(&buffer[..count]).map_err(disk)?;
            self.bytes.extend(&buffer[..count]);
        }
        progress(self.wanted);
        Ok(())
    }
}

/// It takes its proxy from the environment, and trusts the system's certificates.
fn agent() -> ureq::Agent {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum keys, which a public file that is checked by its hash does not need"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("darkslide/", env!("CARGO_PKG_VERSION")));
    config.timeout_connect(Some(SILENCE)).timeout_per_read(Some(SILENCE)).build().into()
}
