//! What a helper process does: it answers requests, one at a time, until its input closes.

use std::io::Write;
use std::sync::mpsc::channel;

use opencl3::platform::get_platforms;
use signal_hook::low_level::exit;

use super::messages::{BuildRequest, Reply, Request, encode};
use crate::gpu::device::find_all;
use crate::gpu::{Area, DeviceKind, Error, Faults, Gpu};

pub fn serve() -> ! {
    let (outbox, requests) = channel();
    // On a thread of its own, so that a helper which hangs still ends with the program that started it.
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let Ok(request) = serde_json::from_str::<Request>(&line) else { break };
            let _ = outbox.send(request);
        }
        // At once, because a driver's own clean-up can hang too.
        exit(0)
    });
    send(Reply::Ready { version: env!("CARGO_PKG_VERSION").to_owned() }, &[]);
    let mut open: Option<Gpu> = None;
    for request in requests {
        match request {
            Request::NamePlatforms => {
                let platforms = get_platforms().unwrap_or_default();
                let names = platforms.iter().map(|platform| platform.name().unwrap_or_default().trim().to_owned());
                send(Reply::Platforms(names.collect()), &[]);
            }
            Request::TryDevices { skipped_platforms } => {
                for device in find_all(&skipped_platforms).devices {
                    // An error is no danger: whoever opens the device gets it too, and reports it.
                    let opened = Gpu::open(device, Faults::default()).ok();
                    // A card takes long to open, and the first build will most likely be for it.
                    open = open.or(opened.filter(|gpu| gpu.device.kind == DeviceKind::Discrete));
                }
                send(Reply::Tried, &[]);
            }
            Request::Build(request) => {
                if open.as_ref().is_none_or(|gpu| gpu.device.identity() != request.device) {
                    open = open_device(&request);
                }
                match open.as_ref().filter(|gpu| responds(gpu)).map(|gpu| build(gpu, &request)) {
                    Some(Ok((reply, binary))) => send(reply, &binary),
                    Some(Err(Error::Build { log, .. })) => send(Reply::Refused { log }, &[]),
                    Some(Err(_)) | None => send(Reply::NoDevice, &[]),
                }
            }
        }
    }
    exit(0)
}

fn send(reply: Reply, bytes: &[u8]) {
    let mut output = std::io::stdout().lock();
    if output.write_all(&encode(reply, bytes)).and_then(|()| output.flush()).is_err() {
        exit(0);
    }
}

fn open_device(request: &BuildRequest) -> Option<Gpu> {
    let devices = find_all(&request.skipped_platforms).devices;
    let device = devices.into_iter().find(|device| device.identity() == request.device)?;
    Gpu::open(device, Faults::default()).ok()
}

/// A device that has been reset, as after a computer's sleep, would make every program look wrong.
fn responds(gpu: &Gpu) -> bool {
    let mut bytes = [0; 4];
    let all = Area::flat(bytes.len());
    gpu.constant(&bytes).and_then(|buffer| gpu.read(&buffer, all, &mut bytes, all)).is_ok()
}

/// Takes the program through every step at which a driver may compile.
fn build(gpu: &Gpu, request: &BuildRequest) -> Result<(Reply, Vec<u8>), Error> {
    let compiler = gpu.compiler();
    let launch = |program| request.empty_launch.iter().all(|empty| gpu.launch_on_nothing(&program, empty).is_ok());
    let compiled = compiler.compile(&request.text, &request.options)?;
    // Before the binary is taken, because PoCL puts into it what it compiles for the launch.
    let mut has_launched = launch(compiler.kernels(&compiled, &request.kernels)?);
    let binary = compiled.get_binaries().unwrap_or_default().into_iter().next().unwrap_or_default();
    drop(compiled);
    // Some binaries are only half compiled, and loading one is what the program that asked will do.
    let binary = match compiler.load(&binary, &request.options, &request.kernels) {
        Ok(program) => {
            has_launched &= launch(program);
            binary
        }
        Err(_) => Vec::new(),
    };
    Ok((Reply::Built { launch_failed: !has_launched }, binary))
}
