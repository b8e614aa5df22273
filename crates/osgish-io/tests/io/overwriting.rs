//! Outputs, which must cost no file but the one that they replace.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};

use osgish_io::internal::{AtomicFile, LinkedFiles};
use osgish_io::{Externals, ReadOptions, read, write};

use crate::outside_files::{Disk, TRIANGLE, gltf, proxy};

const MATERIALS: &str = "newmtl paint\nKd 1 0 0\nmap_Kd wall.png\nmap_Bump -bm 2 bumps.png\n";

fn painted(library: &str) -> String {
    format!("mtllib {library}\nusemtl paint\n{TRIANGLE}")
}

#[test]
fn a_material_file_is_replaced_only_with_the_obj_that_names_it_and_never_if_it_is_an_input() {
    let disk = Disk::new();
    disk.write("house.mtl", MATERIALS);
    disk.write("house.obj", painted("house.mtl"));
    let copy = read(disk.write("copy.obj", painted("house.mtl")))
        .unwrap()
        .scene;
    write(&copy, disk.path("house.obj")).unwrap();
    assert!(disk.path("house_2.mtl").exists());

    // Now house.mtl is neither an input nor named by house.obj.
    disk.write("other.mtl", MATERIALS);
    let other = read(disk.write("other.obj", painted("other.mtl")))
        .unwrap()
        .scene;
    write(&other, disk.path("house.obj")).unwrap();
    assert_eq!(
        fs::read_to_string(disk.path("house.mtl")).unwrap(),
        MATERIALS
    );
    assert!(!disk.path("house_3.mtl").exists());
}

#[test]
fn every_file_that_a_scene_names_is_known_whether_or_not_it_is_used_or_loaded() {
    let disk = Disk::new();
    symlink(disk.write("maps/bricks.png", ""), disk.path("wall.png")).unwrap();
    disk.write("bumps.png", "");
    disk.write("house.mtl", MATERIALS);
    disk.write("house.obj", painted("house.mtl"));
    disk.write("shed.gltf", gltf("shed.bin").0);
    disk.write("shed.bin", gltf("").1);
    disk.write(
        "plot.osg",
        proxy("house.obj") + &proxy("shed.gltf") + &proxy("site.osg"),
    );
    let site = disk.write("site.osg", proxy("plot.osg"));

    let loaded = LinkedFiles::new(&read(&site).unwrap().scene);
    let unloaded = ReadOptions::new()
        .with_externals(Externals::None)
        .read(&site)
        .unwrap()
        .scene;
    for name in [
        "maps/bricks.png",
        "wall.png",
        "bumps.png",
        "house.mtl",
        "house.obj",
        "shed.bin",
    ] {
        assert!(loaded.contains(&disk.path(name)), "{name}");
        assert!(
            LinkedFiles::is_named_by_unloaded(&unloaded, &disk.path(name)),
            "{name}"
        );
    }
    let unrelated = disk.write("unrelated.png", "");
    assert!(
        !loaded.contains(&unrelated) && !LinkedFiles::is_named_by_unloaded(&unloaded, &unrelated)
    );
}

#[test]
fn a_link_stays_a_link_even_if_its_target_is_new() {
    let disk = Disk::new();
    disk.write("runs/earlier.txt", "");
    symlink("runs/today.txt", disk.path("latest.txt")).unwrap();
    let mut output = AtomicFile::create(&disk.path("latest.txt")).unwrap();
    output.write_all(b"new").unwrap();
    output.finish().unwrap();
    assert!(disk.path("latest.txt").is_symlink());
    assert_eq!(fs::read(disk.path("runs/today.txt")).unwrap(), b"new");

    symlink("loop.txt", disk.path("loop.txt")).unwrap();
    assert!(AtomicFile::create(&disk.path("loop.txt")).is_err());
}

/// Root may write to any file, and then so may a replacement.
#[test]
fn a_read_only_file_is_refused_just_when_it_cannot_be_opened_for_writing() {
    let disk = Disk::new();
    let file = disk.write("final.txt", "old");
    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    let is_writable = File::options().write(true).open(&file).is_ok();
    assert_eq!(AtomicFile::create(&file).is_ok(), is_writable);
    assert_eq!(fs::read(&file).unwrap(), b"old");
    assert_eq!(fs::read_dir(disk.path(".")).unwrap().count(), 1);
}

#[test]
fn a_name_for_an_open_file_adds_to_that_file() {
    let disk = Disk::new();
    let mut log = File::options()
        .append(true)
        .open(disk.write("log", "before "))
        .unwrap();
    let mut output = AtomicFile::create(format!("/dev/fd/{}", log.as_raw_fd()).as_ref()).unwrap();
    output.write_all(b"ours ").unwrap();
    output.finish().unwrap();
    log.write_all(b"after").unwrap();
    assert_eq!(fs::read(disk.path("log")).unwrap(), b"before ours after");
}
