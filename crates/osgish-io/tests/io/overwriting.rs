//! Tests that writing an output replaces that output and leaves every other file unchanged.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use osgish_io::internal::{AtomicFile, LinkedFiles};
use osgish_io::{Externals, ReadOptions, read, write};

use crate::outside_files::{OBJ_TRIANGLE, TempFolder, dotosg_proxy, gltf_buffer, gltf_triangle};

const MATERIAL_LIBRARY: &str =
    "newmtl paint\nKd 1 0 0\nmap_Kd wall.png\nmap_Bump -bm 2 bumps.png\n";

/// Returns an OBJ triangle that takes its material from the file `library`.
fn obj_using(library: &str) -> String {
    format!("mtllib {library}\nusemtl paint\n{OBJ_TRIANGLE}")
}

#[test]
fn an_mtl_file_is_overwritten_only_if_the_replaced_obj_names_it_and_it_is_not_an_input() {
    let folder = TempFolder::new();
    folder.write("house.mtl", MATERIAL_LIBRARY);
    let output = folder.write("house.obj", obj_using("house.mtl"));

    // Writing house.obj would normally also write house.mtl. But house.mtl is an input here,
    // because copy.obj takes its material from it. So the writer picks another name.
    let copy = folder.write("copy.obj", obj_using("house.mtl"));
    write(&read(copy).unwrap().scene, &output).unwrap();
    assert!(folder.path("house_2.mtl").exists());

    // The existing house.obj now refers to house_2.mtl, so the writer reuses that name. This time
    // the scene comes from other.obj, so house.mtl is not an input. It must still be left alone.
    folder.write("other.mtl", MATERIAL_LIBRARY);
    let other = folder.write("other.obj", obj_using("other.mtl"));
    write(&read(other).unwrap().scene, &output).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path("house.mtl")).unwrap(),
        MATERIAL_LIBRARY
    );
    assert!(!folder.path("house_3.mtl").exists());
}

#[test]
fn every_file_that_a_scene_references_is_tracked_even_if_unused_or_unloaded() {
    let folder = TempFolder::new();
    symlink(folder.write("maps/bricks.png", ""), folder.path("wall.png")).unwrap();
    folder.write("bumps.png", "");
    folder.write("house.mtl", MATERIAL_LIBRARY);
    folder.write("house.obj", obj_using("house.mtl"));
    folder.write("shed.gltf", gltf_triangle("shed.bin"));
    folder.write("shed.bin", gltf_buffer());
    let proxies = ["house.obj", "shed.gltf", "site.osg"].map(dotosg_proxy);
    folder.write("plot.osg", proxies.concat());
    let site = folder.write("site.osg", dotosg_proxy("plot.osg"));

    let linked_files = LinkedFiles::new(&read(&site).unwrap().scene);
    let root_only = ReadOptions::new().with_externals(Externals::None);
    let unloaded = root_only.read(&site).unwrap().scene;

    let referenced = [
        "maps/bricks.png",
        "wall.png",
        "bumps.png",
        "house.mtl",
        "house.obj",
        "shed.bin",
    ];
    for name in referenced {
        let path = folder.path(name);
        assert!(linked_files.contains(&path), "{name}");
        assert!(
            LinkedFiles::is_named_by_unloaded(&unloaded, &path),
            "{name}"
        );
    }
    let unrelated = folder.write("unrelated.png", "");
    assert!(!linked_files.contains(&unrelated));
    assert!(!LinkedFiles::is_named_by_unloaded(&unloaded, &unrelated));
}

#[test]
fn writing_to_a_dangling_symlink_creates_the_target_and_keeps_the_symlink() {
    let folder = TempFolder::new();
    folder.write("runs/earlier.txt", "");
    let link = folder.path("latest.txt");
    symlink("runs/today.txt", &link).unwrap();

    let mut output = AtomicFile::create(&link).unwrap();
    output.write_all(b"new").unwrap();
    output.finish().unwrap();

    assert!(link.is_symlink());
    assert_eq!(fs::read(folder.path("runs/today.txt")).unwrap(), b"new");
}

#[test]
fn writing_to_a_symlink_loop_is_an_error() {
    let folder = TempFolder::new();
    let link = folder.path("loop.txt");
    symlink("loop.txt", &link).unwrap();

    assert!(AtomicFile::create(&link).is_err());
}

/// The superuser can open a read-only file for writing, and so may also replace it.
#[test]
fn a_read_only_file_is_refused_unless_the_user_can_open_it_for_writing() {
    let folder = TempFolder::new();
    let path = folder.write("final.txt", "old");
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    let is_writable = File::options().write(true).open(&path).is_ok();

    assert_eq!(AtomicFile::create(&path).is_ok(), is_writable);

    // The output was never finished, so the old content remains and there is no temporary file.
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path(".")).unwrap().count(), 1);
}

#[test]
fn writing_to_a_dev_fd_path_appends_to_the_open_file() {
    let folder = TempFolder::new();
    let log_path = folder.write("log", "before ");
    let mut log = File::options().append(true).open(&log_path).unwrap();
    let descriptor_path = format!("/dev/fd/{}", log.as_raw_fd());

    let mut output = AtomicFile::create(Path::new(&descriptor_path)).unwrap();
    output.write_all(b"ours ").unwrap();
    output.finish().unwrap();
    log.write_all(b"after").unwrap();

    assert_eq!(fs::read(log_path).unwrap(), b"before ours after");
}
