//! `darkslide select`, and masks from files.

mod program;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use image::{GrayImage, Rgb, RgbImage};
use program::Folder;

fn without_model(command: &mut Command) {
    for name in ["DARKSLIDE_MODEL", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
}

/// A server that refuses one request. The thread returns its first line.
fn refusing_server() -> (String, std::thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let refuse = move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut head: Vec<String> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n").unwrap();
        head.remove(0)
    };
    (address, std::thread::spawn(refuse))
}

#[test]
fn a_wrong_call_is_refused_before_anything_is_fetched() {
    let folder = Folder::new();
    folder.write("old.png", "kept");
    let cases = [
        ("-o m.png", 2, "--what"),
        ("--what sky --point 1,1 -o m.png", 2, "cannot be used with"),
        ("--point 3 -o m.png", 2, "2 numbers"),
        ("--point 64,10 -o m.png", 2, "outside the photo"),
        ("--box 30,30,10,10 -o m.png", 2, "LEFT,TOP"),
        ("--what sky -o m.json", 2, ".png"),
        ("--what sky -o old.png", 1, "--overwrite"),
        ("--what sky -o in.png --overwrite", 1, "never replaced"),
        ("--what sky -o m.png", 1, "cannot use the selection model"),
    ];
    for (arguments, status, words) in cases {
        folder.run(&format!("select in.png --model nowhere {arguments}")).fails(status, &[words]);
    }
    assert_eq!(folder.names(), ["in.png", "old.png"]);
}

#[test]
fn the_download_says_so_and_honours_the_endpoint_and_a_proxy() {
    let folder = Folder::new();
    let (hub, server) = refusing_server();
    let run = |hub: &str, proxy: Option<&str>| {
        folder.run_with("select in.png --what sky -o m.png", |command| {
            without_model(command);
            command.env("HF_ENDPOINT", format!("{hub}/")).envs(proxy.map(|proxy| ("HTTP_PROXY", proxy)));
        })
    };
    run(&hub, None).fails(1, &["Fetching the selection model", "156 MB", "503"]);
    assert!(server.join().unwrap().starts_with("GET /facebook/sam2.1-hiera-tiny/resolve/de431c40"));

    let (proxy, server) = refusing_server();
    run(&hub, Some(&proxy)).fails(1, &["cannot fetch"]);
    assert!(server.join().unwrap().contains(hub.trim_start_matches("http://")));
    assert!(!folder.path("m.png").exists());
}

#[test]
fn a_recipe_removes_what_its_mask_file_covers() {
    let folder = Folder::new();
    let is_thing = |x: u32, y: u32| (40..60).contains(&x) && (30..50).contains(&y);
    RgbImage::from_fn(120, 90, |x, y| Rgb(if is_thing(x, y) { [255, 0, 0] } else { [90, 140, 200] }))
        .save(folder.path("sky.png"))
        .unwrap();
    std::fs::create_dir(folder.path("edit")).unwrap();
    GrayImage::from_fn(120, 90, |x, y| [255 * u8::from(is_thing(x, y))].into())
        .save(folder.path("edit/hole.png"))
        .unwrap();
    let recipe = r#"{"version": 2, "steps": [{"filter": "remove", "mask": {"parts": [{"kind": "image", "params": {"file": "hole.png"}}]}}]}"#;
    folder.write("edit/r.json", recipe);
    folder.run("export sky.png --recipe edit/r.json -o out.png").succeeds();
    assert!(folder.image("out.png").pixels().all(|pixel| pixel.0 == [90, 140, 200]));

    std::fs::remove_file(folder.path("edit/hole.png")).unwrap();
    folder.run("export sky.png --recipe edit/r.json -o again.png").fails(1, &["hole.png"]);
}

#[test]
#[ignore = "needs DARKSLIDE_MODEL"]
fn model_selects_the_thing_at_a_point_and_no_sky_where_there_is_none() {
    let folder = Folder::new();
    let is_disc = |x: u32, y: u32| (f64::from(x) - 700.0).hypot(f64::from(y) - 500.0) < 300.0;
    let wood = |x: u32, y: u32| [110, 70, 40].map(|level| level + ((y + x / 90) * 37 % 29) as u8);
    RgbImage::from_fn(1800, 1200, |x, y| Rgb(if is_disc(x, y) { [30, 160, 60] } else { wood(x, y) }))
        .save(folder.path("table.png"))
        .unwrap();
    folder.run("select table.png --point 700,500 -o disc.png").succeeds();
    let mask = image::open(folder.path("disc.png")).unwrap();
    let mask = mask.as_luma8().unwrap();
    let wrong = mask.enumerate_pixels().filter(|&(x, y, level)| (level[0] > 127) != is_disc(x, y)).count();
    // Its outline is 1,885 pixels long.
    assert!(mask.dimensions() == (1800, 1200) && wrong < 600, "{wrong}");

    let outcome = folder.run("select table.png --what sky -o sky.png").succeeds();
    assert!(outcome.err.contains("No sky") && folder.image("sky.png").iter().all(|&level| level == 0));
}
