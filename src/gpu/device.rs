//! Finding devices and choosing one.

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device as ClDevice};
use opencl3::platform::{Platform, get_platforms};

use super::{Error, list};

/// The oldest OpenCL that the kernels compile under.
const LEAST_VERSION: [u32; 2] = [1, 2];

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    Cpu,
    /// Such as Intel's FPGA emulator, which is far slower than the CPU that it runs on.
    Accelerator,
}

impl DeviceKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Cpu => "CPU",
            Self::Accelerator => "accelerator",
        }
    }

    pub fn is_gpu(self) -> bool {
        matches!(self, Self::Discrete | Self::Integrated)
    }
}

#[derive(Clone, Debug)]
pub struct Device {
    pub index: usize,
    pub name: String,
    pub platform: String,
    pub driver: String,
    /// Such as "OpenCL 3.0 CUDA".
    pub version: String,
    pub kind: DeviceKind,
    pub compute_units: usize,
    pub memory_bytes: u64,
    pub max_buffer_bytes: u64,
    pub local_bytes: u64,
    pub max_group: usize,
    pub has_doubles: bool,
    pub(super) optimizes: bool,
    pub(super) handle: ClDevice,
}

impl Device {
    fn query(index: usize, platform: &Platform, handle: ClDevice) -> opencl3::Result<Self> {
        let types = handle.dev_type()?;
        let kind = if types & CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else if types & CL_DEVICE_TYPE_GPU == 0 {
            DeviceKind::Accelerator
        } else if handle.host_unified_memory().unwrap_or(false) {
            DeviceKind::Integrated
        } else {
            DeviceKind::Discrete
        };
        let widest = handle.max_work_item_sizes()?.first().copied().unwrap_or(1);
        let platform_name = platform.name()?.trim().to_owned();
        // Apple's drivers keep one version for years. Its platform has the date of its build.
        let driver = if platform_name == "Apple" {
            format!("{}, {}", handle.driver_version()?.trim(), platform.version()?.trim())
        } else {
            handle.driver_version()?.trim().to_owned()
        };
        Ok(Self {
            index,
            name: handle.name()?.trim().to_owned(),
            platform: platform_name,
            driver,
            version: handle.version()?.trim().to_owned(),
            kind,
            compute_units: handle.max_compute_units()?.max(1) as usize,
            memory_bytes: handle.global_mem_size()?,
            max_buffer_bytes: handle.max_mem_alloc_size()?,
            local_bytes: handle.local_mem_size()?,
            max_group: handle.max_work_group_size()?.min(widest),
            has_doubles: handle.extensions()?.contains("cl_khr_fp64"),
            optimizes: true,
            handle,
        })
    }

    /// Mesa's driver for the CPU, which runs work items side by side as a GPU does.
    pub fn is_llvmpipe(&self) -> bool {
        self.name.starts_with("llvmpipe")
    }

    /// The lowest is the best. Some drivers reach their hardware through a graphics API, and come after its own driver.
    fn rank(&self) -> (DeviceKind, bool, usize) {
        let is_layered = self.is_llvmpipe() || self.name.starts_with("zink") || self.platform == "OpenCLOn12";
        (self.kind, is_layered, self.index)
    }

    /// The same device, on which every program is built without optimization.
    pub fn without_optimizer(&self) -> Self {
        Self { optimizes: false, ..self.clone() }
    }

    /// The same in every process, and different after a driver's update.
    pub(super) fn identity(&self) -> String {
        [&*self.platform, &self.name, &self.driver].join("\0")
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

/// What the drivers have to offer.
#[derive(Default)]
pub(super) struct Found {
    pub platforms: Vec<String>,
    pub devices: Vec<Device>,
    /// Why each of the other devices is not among them.
    pub passed_over: Vec<String>,
}

impl Found {
    pub fn has_gpu(&self) -> bool {
        self.devices.iter().any(|device| device.kind.is_gpu())
    }
}

/// Asks the drivers, which may crash. The platforms with these indices are not called at all.
pub(super) fn find_all(skipped_platforms: &[usize]) -> Found {
    let mut found = Found::default();
    let platforms = get_platforms().inspect_err(|status| log::warn!("OpenCL lists no platforms: {status}"));
    for (index, platform) in platforms.unwrap_or_default().iter().enumerate() {
        if skipped_platforms.contains(&index) {
            continue;
        }
        let name = platform.name().unwrap_or_default().trim().to_owned();
        let ids = platform.get_devices(CL_DEVICE_TYPE_ALL);
        for id in ids.inspect_err(|status| log::info!("{name} lists no devices: {status}")).unwrap_or_default() {
            let handle = ClDevice::new(id);
            match usable(found.devices.len(), platform, handle) {
                Ok(device) => {
                    log::info!("found {device}");
                    found.devices.push(device);
                }
                Err(reason) => {
                    let reason = format!("{} ({name}) {reason}", handle.name().unwrap_or_default().trim());
                    log::info!("{reason}");
                    found.passed_over.push(reason);
                }
            }
        }
        found.platforms.push(name);
    }
    found
}

/// The device, or why it cannot be used.
fn usable(index: usize, platform: &Platform, handle: ClDevice) -> Result<Device, String> {
    let unanswered = |status| format!("cannot be queried: {status}");
    for version in [handle.version(), handle.opencl_c_version()] {
        let version = version.map_err(unanswered)?;
        if is_too_old(&version) {
            return Err(format!("has only {}, and Darkslide needs 1.2", version.trim()));
        }
    }
    if !handle.available().map_err(unanswered)? {
        return Err("is switched off".to_owned());
    }
    if !handle.compiler_available().map_err(unanswered)? {
        return Err("has no compiler".to_owned());
    }
    Device::query(index, platform, handle).map_err(unanswered)
}

/// By the first number in a text such as "OpenCL C 1.1 Mesa 22.3".
fn is_too_old(version: &str) -> bool {
    let number = |word: &str| {
        let (major, minor) = word.split_once('.')?;
        Some([major.parse().ok()?, minor.parse().ok()?])
    };
    version.split_whitespace().find_map(number).is_some_and(|number: [u32; 2]| number < LEAST_VERSION)
}

/// The best device among those that come after this one in the order of preference.
pub fn next_after(device: &Device) -> Option<Device> {
    list().iter().filter(|other| other.rank() > device.rank()).min_by_key(|other| other.rank()).cloned()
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
            .min_by_key(|device| device.rank()),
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
    fn versions_are_compared_as_numbers() {
        for (text, is_older) in [
            ("OpenCL 1.1 Mesa 22.3.6", true),
            ("OpenCL C 1.0", true),
            ("OpenCL C 1.2 ", false),
            ("OpenCL 3.0 CUDA", false),
            ("", false),
        ] {
            assert_eq!(is_too_old(text), is_older, "{text}");
        }
    }

    #[test]
    fn the_best_kind_wins_unless_one_is_named() {
        let real = choose(None).unwrap();
        let named = [
            ("llvmpipe (LLVM 19)", DeviceKind::Cpu),
            ("cores", DeviceKind::Cpu),
            ("Iris", DeviceKind::Integrated),
            ("RTX 4090", DeviceKind::Discrete),
        ];
        let devices: Vec<Device> = (0..)
            .zip(named)
            .map(|(index, (name, kind))| Device {
                index,
                name: name.into(),
                kind,
                platform: "Any".into(),
                ..real.clone()
            })
            .collect();
        let chosen = |wanted| choose_among(&devices, wanted).map(|device| device.index).ok();
        assert_eq!(chosen(None), Some(3));
        assert_eq!(chosen(Some("0")), Some(0));
        assert_eq!(chosen(Some("iris")), Some(2));
        assert_eq!(chosen(Some("4090")), Some(3));
        assert_eq!(chosen(Some("7")), None);
        assert_eq!(choose_among(&devices[..2], None).unwrap().name, "cores");
        assert!(matches!(choose_among(&[], None), Err(Error::NoDevice)));
    }
}
