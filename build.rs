//! Gives the Windows program its icon, its manifest and its stack. Other systems need nothing from here.

use std::env;

/// As on Linux and macOS. Windows gives the main thread 1 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=assets/windows");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|linker| linker == "msvc") {
        println!("cargo::rustc-link-arg=/STACK:{STACK_BYTES}");
    } else {
        println!("cargo::rustc-link-arg=-Wl,--stack,{STACK_BYTES}");
    }
    winresource::WindowsResource::new()
        .set_icon("assets/windows/darkslide.ico")
        .set_manifest_file("assets/windows/darkslide.manifest")
        .set("ProductName", "Darkslide")
        // Explorer shows this as the program's name.
        .set("FileDescription", "Darkslide")
        .compile()
}
