//! What to install or set, where there is no GPU to use.

use std::sync::LazyLock;

use super::listing;

const WINDOWS_HELP: &str = "Install the current graphics driver from NVIDIA, AMD or Intel, which includes OpenCL. \
    Without a GPU, install the Intel CPU Runtime for OpenCL Applications.";
/// Apple's OpenCL loads no other drivers, so Homebrew's PoCL is of no use without Homebrew's loader.
const MACOS_HELP: &str = "OpenCL is part of macOS, but a virtual machine may have no device. There, run \
    `brew install pocl opencl-icd-loader`, and set OPENCL_DYLIB_PATH=$(brew --prefix opencl-icd-loader)/lib/\
    libOpenCL.dylib and OCL_ICD_VENDORS=$(brew --prefix)/etc/OpenCL/vendors.";

/// What to install where there is no OpenCL, by system.
pub const INSTALL_HELP: [(&str, &str); 3] = [
    (
        "Linux",
        "Install the loader (ocl-icd-libopencl1) and your GPU's runtime: nvidia-opencl-icd, intel-opencl-icd, or \
         mesa-opencl-icd with RUSTICL_ENABLE=radeonsi for AMD. Without a GPU, install pocl-opencl-icd (on Fedora and \
         Arch: ocl-icd and pocl).",
    ),
    ("Windows", WINDOWS_HELP),
    ("macOS", MACOS_HELP),
];

/// A maker of GPUs, and what makes OpenCL work on them under Linux.
struct Maker {
    name: &'static str,
    pci_id: &'static str,
    /// In the order of [`FAMILIES`].
    packages: [&'static str; 3],
    /// Its driver's name in Mesa, if that is worth using.
    rusticl: Option<&'static str>,
    /// Whether the packages are Mesa's, which shows no device until it is asked to.
    needs_rusticl: bool,
}

/// As `/etc/os-release` names them.
const FAMILIES: [&str; 3] = ["debian", "fedora", "arch"];
const MAKERS: [Maker; 3] = [
    Maker {
        name: "NVIDIA",
        pci_id: "0x10de",
        packages: [
            "NVIDIA's own driver, with nvidia-opencl-icd (on Ubuntu the driver includes it)",
            "NVIDIA's own driver, with xorg-x11-drv-nvidia-cuda from RPM Fusion",
            "NVIDIA's own driver, with opencl-nvidia",
        ],
        rusticl: None,
        needs_rusticl: false,
    },
    Maker {
        name: "AMD",
        pci_id: "0x1002",
        packages: ["mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"],
        rusticl: Some("radeonsi"),
        needs_rusticl: true,
    },
    Maker {
        name: "Intel",
        pci_id: "0x8086",
        packages: ["intel-opencl-icd", "intel-compute-runtime", "intel-compute-runtime"],
        rusticl: Some("iris"),
        needs_rusticl: false,
    },
];

struct LinuxSystem {
    os_release: String,
    /// The PCI ids of the makers of its graphics cards.
    graphics: Vec<String>,
    has_rusticl: bool,
    rusticl_enable: String,
}

impl LinuxSystem {
    fn this() -> Self {
        let read = |path| std::fs::read_to_string(path).unwrap_or_default();
        let cards = std::fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().flatten().map(|card| card.path());
        // The class of display controllers.
        let graphics = cards.filter(|card| read(card.join("class")).starts_with("0x03"));
        Self {
            os_release: read("/etc/os-release".into()),
            graphics: graphics.map(|card| read(card.join("vendor")).trim().to_owned()).collect(),
            has_rusticl: listing::found().platforms.iter().any(|name| name == "rusticl"),
            rusticl_enable: std::env::var("RUSTICL_ENABLE").unwrap_or_default(),
        }
    }

    fn advice(&self) -> Vec<String> {
        let makers = MAKERS.iter().filter(|maker| self.graphics.iter().any(|id| id == maker.pci_id));
        let mut advice: Vec<String> = makers.map(|maker| self.advice_for(maker)).collect();
        if advice.is_empty() && self.has_rusticl && self.rusticl_enable.is_empty() {
            advice.push(
                "Mesa's OpenCL shows no device until RUSTICL_ENABLE names its driver, such as radeonsi, iris, \
                 panfrost or asahi."
                    .to_owned(),
            );
        }
        advice
    }

    fn advice_for(&self, maker: &Maker) -> String {
        let ids = self.os_release.lines().filter(|line| line.starts_with("ID")).collect::<String>();
        let package = maker.packages[FAMILIES.iter().position(|family| ids.contains(family)).unwrap_or(0)];
        let remedy = match maker.rusticl {
            Some(driver) if self.has_rusticl && self.rusticl_enable.contains(driver) => {
                "update Mesa, and check that you may open /dev/dri, as the group render may".to_owned()
            }
            Some(driver) if self.has_rusticl && maker.needs_rusticl => format!("set RUSTICL_ENABLE={driver}"),
            Some(driver) if self.has_rusticl => format!("install {package}, or set RUSTICL_ENABLE={driver}"),
            Some(driver) if maker.needs_rusticl => format!("install {package} and set RUSTICL_ENABLE={driver}"),
            _ => format!("install {package}"),
        };
        format!("To use this computer's {} graphics, {remedy}.", maker.name)
    }
}

/// What would give this system a GPU to use. It is empty if there is one, or if there is no such hardware.
pub fn gpu_advice() -> &'static [String] {
    static ADVICE: LazyLock<Vec<String>> = LazyLock::new(find_advice);
    &ADVICE
}

fn find_advice() -> Vec<String> {
    if listing::found().has_gpu() {
        return Vec::new();
    }
    match std::env::consts::OS {
        "linux" => LinuxSystem::this().advice(),
        // Without any device, `INSTALL_HELP` is shown, and says as much.
        "windows" if !listing::list().is_empty() => {
            vec!["To use a GPU, install the current graphics driver from NVIDIA, AMD or Intel.".to_owned()]
        }
        "macos" if std::env::var_os("OPENCL_DYLIB_PATH").is_some() => {
            vec!["To use this Mac's GPU, unset OPENCL_DYLIB_PATH: only Apple's own OpenCL drives it.".to_owned()]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_fits_the_graphics_the_distribution_and_what_is_installed() {
        let advice = |os_release: &str, card: &str, has_rusticl| {
            let graphics = vec![card.to_owned()];
            LinuxSystem { os_release: os_release.to_owned(), graphics, has_rusticl, rusticl_enable: String::new() }
                .advice()
                .concat()
        };
        let mint = "NAME=Mint\nID=linuxmint\nID_LIKE=\"ubuntu debian\"";
        assert!(advice(mint, "0x1002", false).ends_with("install mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi."));
        assert!(advice(mint, "0x1002", true).ends_with("AMD graphics, set RUSTICL_ENABLE=radeonsi."));
        assert!(advice("ID=fedora", "0x8086", false).ends_with("install intel-compute-runtime."));
        assert!(advice("ID=manjaro\nID_LIKE=arch", "0x10de", true).ends_with("opencl-nvidia."));
        assert!(advice(mint, "0x1234", true).contains("RUSTICL_ENABLE"));
        assert_eq!(advice(mint, "0x1234", false), "");
    }
}
