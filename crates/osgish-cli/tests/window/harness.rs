//! Starts the viewer, sends it input with `xdotool`, and takes screenshots with `xwd`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use osgish::Point3;
use tempfile::TempDir;

/// The longest wait for the window to react. Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The size of the window, and of the rendered pictures that screenshots are compared with.
pub(crate) const SIZE_FLAG: &str = "--size 480x320";

/// The file in the test's folder that receives the viewer's standard error.
pub(crate) const STDERR_FILE: &str = "stderr.txt";

/// A running `osgish view` process and its window.
pub(crate) struct Window {
    process: Child,
    /// The X11 window id.
    pub(crate) id: String,
    /// The viewer's working directory.
    folder: TempDir,
}

impl Window {
    /// Starts the viewer, waits for its window, and gives the window the keyboard focus.
    pub(crate) fn open(folder: TempDir, arguments: &str) -> Self {
        // Move the pointer outside the window, so that it does not steer the camera.
        xdotool("mousemove 1000 700");
        let stderr = fs::File::create(folder.path().join(STDERR_FILE)).unwrap();
        let process = osgish(folder.path(), &format!("view {arguments} {SIZE_FLAG}"))
            .stderr(stderr)
            .spawn()
            .unwrap();
        let mut window = Self {
            process,
            id: String::new(),
            folder,
        };

        // Search by process id, because the previous test's window may still be open.
        let search = format!(
            "search --all --onlyvisible --pid {} --name osgish",
            window.process.id()
        );
        window.id = window.wait_for("a window", || {
            Some(xdotool(&search)).filter(|id| !id.is_empty())
        });
        xdotool(&format!("windowfocus --sync {}", window.id));
        window
    }

    /// Returns the path of a file in the viewer's working directory.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Stops the viewer's process for a time, as Ctrl-Z in a shell would.
    pub(crate) fn suspend_for(&self, time: Duration) {
        let send = |signal: &str| {
            let command = format!("kill -{signal} {}", self.process.id());
            let status = Command::new("sh").args(["-c", &command]).status();
            assert!(status.unwrap().success());
        };
        send("STOP");
        sleep(time);
        send("CONT");
    }

    /// Reads a text file from the viewer's working directory.
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn screenshot(&self) -> RgbImage {
        let dump = Command::new("xwd")
            .args(["-silent", "-id", &self.id])
            .output()
            .unwrap()
            .stdout;

        // An XWD file has a header of big-endian `u32`s, a colour map, and then the pixels.
        const COLOR_MAP_ENTRY_BYTES: u32 = 12;
        let header_field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let header_bytes = header_field(0);
        let width = header_field(4);
        let height = header_field(5);
        let bytes_per_pixel = header_field(11) / 8;
        let bytes_per_row = header_field(12);
        let color_map_len = header_field(19);

        let pixels_start = header_bytes + COLOR_MAP_ENTRY_BYTES * color_map_len;
        RgbImage::from_fn(width, height, |x, y| {
            let offset = (pixels_start + y * bytes_per_row + x * bytes_per_pixel) as usize;
            // The channels are stored as blue, green, red.
            Rgb([dump[offset + 2], dump[offset + 1], dump[offset]])
        })
    }

    /// Returns a reference picture from `osgish render`.
    pub(crate) fn render(&self, arguments: &str) -> RgbImage {
        let arguments = format!("render {arguments} -o reference.png");
        let status = osgish(self.folder.path(), &arguments).status().unwrap();
        assert!(status.success());
        image::open(self.folder.path().join("reference.png"))
            .unwrap()
            .to_rgb8()
    }

    /// Calls `poll` until it returns a value. Panics with `description` after [`TIMEOUT`].
    #[track_caller]
    pub(crate) fn wait_for<T>(&self, description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(value) = poll() {
                return value;
            }
            assert!(
                start.elapsed() < TIMEOUT,
                "timed out waiting for {description}: {}",
                self.read(STDERR_FILE)
            );
            sleep(POLL_INTERVAL);
        }
    }

    /// Takes screenshots until one satisfies `condition`, and returns that screenshot.
    #[track_caller]
    pub(crate) fn wait_to_see(
        &self,
        description: &str,
        condition: impl Fn(&RgbImage) -> bool,
    ) -> RgbImage {
        self.wait_for(description, || Some(self.screenshot()).filter(&condition))
    }

    /// Waits for the viewer to exit, and asserts that it succeeded.
    pub(crate) fn wait_for_success(&mut self) {
        let start = Instant::now();
        while self.process.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < TIMEOUT, "the viewer did not exit");
            sleep(POLL_INTERVAL);
        }
        let status = self.process.wait().unwrap();
        assert!(status.success(), "{}", self.read(STDERR_FILE));
    }

    /// Replays the recording `input.csv` with `osgish drive` and no other flags, and asserts that
    /// the camera's poses equal those that the viewer wrote to `live.csv`. Returns the eye's final
    /// position.
    pub(crate) fn check_replay(&self, scene: &str) -> Point3<f64> {
        let arguments = format!("drive {scene} --events input.csv");
        let replay = osgish(self.folder.path(), &arguments).output().unwrap();
        let live = self.read("live.csv");
        assert!(
            replay.stdout == live.as_bytes(),
            "the replay took a different path"
        );

        // A row starts with `time,x,y,z`.
        let last_row: Vec<&str> = live.lines().last().unwrap().split(',').collect();
        Point3::from([1, 2, 3].map(|column| last_row[column].parse::<f64>().unwrap()))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        // Release any key or button that a failed test left pressed.
        xdotool("keyup w keyup s mouseup 1");
    }
}

pub(crate) fn osgish(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_osgish"));
    command
        .current_dir(folder)
        .args(arguments.split_whitespace());
    command
}

/// Runs `xdotool` and returns its output. A trailing space in `arguments` adds an empty argument.
pub(crate) fn xdotool(arguments: &str) -> String {
    let output = Command::new("xdotool")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}
