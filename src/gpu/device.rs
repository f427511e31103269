//! Finding devices and choosing one.

use std::sync::OnceLock;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, Device as ClDevice};
use opencl3::platform::{Platform, get_platforms};

use super::Error;

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    Cpu,
}

impl DeviceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Cpu => "CPU",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Device {
    pub index: usize,
    pub name: String,
    pub platform: String,
    pub driver: String,
    pub kind: DeviceKind,
    pub memory_bytes: u64,
    pub max_buffer_bytes: u64,
    pub local_bytes: u64,
    pub max_group: usize,
    pub has_doubles: bool,
    pub(super) handle: ClDevice,
}

impl Device {
    /// `None` for a device that is switched off or has no compiler.
    fn query(index: usize, platform: &Platform, handle: ClDevice) -> opencl3::Result<Option<Self>> {
        if !handle.available()? || !handle.compiler_available()? {
            return Ok(None);
        }
        let kind = if handle.dev_type()? & CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else if handle.host_unified_memory().unwrap_or(false) {
            DeviceKind::Integrated
        } else {
            DeviceKind::Discrete
        };
        let widest = handle.max_work_item_sizes()?.first().copied().unwrap_or(1);
        Ok(Some(Self {
            index,
            name: handle.name()?.trim().to_owned(),
            platform: platform.name()?.trim().to_owned(),
            driver: handle.driver_version()?.trim().to_owned(),
            kind,
            memory_bytes: handle.global_mem_size()?,
            max_buffer_bytes: handle.max_mem_alloc_size()?,
            local_bytes: handle.local_mem_size()?,
            max_group: handle.max_work_group_size()?.min(widest),
            has_doubles: handle.extensions()?.contains("cl_khr_fp64"),
            handle,
        }))
    }
}

/// All that a bug report needs to know about it.
impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { index, name, platform, driver, .. } = self;
        let kind = self.kind.name();
        write!(f, "device {index}, {name} ({kind}, {} MiB, {platform}, driver {driver})", self.memory_bytes >> 20)
    }
}

/// Every usable device, in platform order. A broken driver hides only its own devices.
pub fn list() -> &'static [Device] {
    // Once, because some loaders are not safe to initialise from two threads.
    static DEVICES: OnceLock<Vec<Device>> = OnceLock::new();
    DEVICES.get_or_init(find_all)
}

fn find_all() -> Vec<Device> {
    let mut devices = Vec::new();
    let platforms = get_platforms().inspect_err(|status| log::warn!("OpenCL lists no platforms: {status}"));
    for platform in platforms.unwrap_or_default() {
        let name = platform.name().unwrap_or_default();
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL);
        for id in ids.inspect_err(|status| log::info!("{name} lists no devices: {status}")).unwrap_or_default() {
            match Device::query(devices.len(), &platform, ClDevice::new(id)) {
                Ok(Some(device)) => {
                    log::info!("found {device}");
                    devices.push(device);
                }
                Ok(None) => log::info!("a device of {name} is unavailable or has no compiler"),
                Err(status) => log::warn!("a device of {name} cannot be queried: {status}"),
            }
        }
    }
    devices
}

/// The device with this index or with this text in its name, or else the best one.
pub fn choose(wanted: Option<&str>) -> Result<Device, Error> {
    choose_among(list(), wanted).cloned()
}

fn choose_among<'a>(devices: &'a [Device], wanted: Option<&str>) -> Result<&'a Device, Error> {
    if devices.is_empty() {
        return Err(Error::NoDevice);
    }
    let wanted = wanted.unwrap_or_default().trim();
    let text = wanted.to_lowercase();
    let found = match wanted.parse::<usize>() {
        // A long number is a model, such as 4090.
        Ok(index) if wanted.len() < 3 => devices.get(index),
        _ => devices
            .iter()
            .filter(|device| format!("{} {}", device.name, device.platform).to_lowercase().contains(&text))
            .min_by_key(|device| device.kind),
    };
    found.ok_or_else(|| Error::NoSuchDevice {
        wanted: wanted.to_owned(),
        known: devices.iter().map(|d| format!("{} ({})", d.index, d.name)).collect::<Vec<_>>().join(", "),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_kind_wins_unless_one_is_named() {
        let real = choose(None).unwrap();
        let devices: Vec<Device> =
            [("cores", DeviceKind::Cpu), ("Iris", DeviceKind::Integrated), ("RTX 4090", DeviceKind::Discrete)]
                .into_iter()
                .enumerate()
                .map(|(index, (name, kind))| Device { index, name: name.into(), kind, ..real.clone() })
                .collect();
        let chosen = |wanted| choose_among(&devices, wanted).map(|device| device.index).ok();
        assert_eq!(chosen(None), Some(2));
        assert_eq!(chosen(Some("0")), Some(0));
        assert_eq!(chosen(Some("iris")), Some(1));
        assert_eq!(chosen(Some("4090")), Some(2));
        assert_eq!(chosen(Some("7")), None);
        assert!(matches!(choose_among(&[], None), Err(Error::NoDevice)));
    }
}
