//! What a drive prints: the camera at each frame and, if asked, each step's probes.

use std::path::Path;

use osgish::{Contact, DriveManipulator, Event, EventKind, Manipulator, Probe, Vector3};

use crate::failure::Result;
use crate::table::{Cell, Excerpt, Table};

const CAMERA_HEADER: &str = "time,x,y,z,fx,fy,fz,ux,uy,uz,speed,contact";
const PROBE_HEADER: &str = "time,probe,x0,y0,z0,x1,y1,z1,hit,x,y,z,nx,ny,nz";

pub(super) struct Log {
    camera_table: Table,
    probe_table: Option<Table>,
    pub(super) probes: usize,
    pub(super) hits: usize,
    frames: usize,
    blocked_frames: usize,
    airborne_frames: usize,
    distance: f64,
    last_eye: Option<Vector3<f64>>,
}

impl Log {
    pub(super) fn create(cameras: &Path, probes: Option<&Path>) -> Result<Self> {
        let probe_table = probes.map(|path| Table::create(path, PROBE_HEADER, Excerpt::First));
        Ok(Self {
            probe_table: probe_table.transpose()?,
            camera_table: Table::create(cameras, CAMERA_HEADER, Excerpt::EvenlySpread)?,
            probes: 0,
            hits: 0,
            frames: 0,
            blocked_frames: 0,
            airborne_frames: 0,
            distance: 0.0,
            last_eye: None,
        })
    }

    /// Takes down what `event` has made of `drive`.
    pub(super) fn record(&mut self, event: &Event, drive: &DriveManipulator) -> Result<()> {
        use EventKind::{Drag, Frame, Move, Push, Release};
        if matches!(event.kind(), Frame | Move | Drag | Push | Release) {
            drive
                .last_step()
                .probes()
                .try_for_each(|probe| self.probe(event.time(), probe))?;
        }
        if event.kind() == Frame {
            self.camera(event.time(), drive)?;
        }
        Ok(())
    }

    fn probe(&mut self, time: f64, probe: &Probe) -> Result<()> {
        self.probes += 1;
        self.hits += usize::from(probe.found.is_some());
        let Some(table) = &mut self.probe_table else {
            return Ok(());
        };
        let found = match &probe.found {
            Some(found) => [cells(found.point.coords), cells(*found.normal)],
            None => [[Cell::Empty; 3]; 2],
        };
        let row = [
            &[Cell::Number(time), Cell::Text(probe.kind.label())][..],
            &cells(probe.segment.start.coords),
            &cells(probe.segment.end.coords),
            &[Cell::Count(probe.found.is_some().into())],
            found.as_flattened(),
        ];
        table.row(row.into_iter().flatten().copied())
    }

    fn camera(&mut self, time: f64, drive: &DriveManipulator) -> Result<()> {
        let (pose, step) = (drive.pose(), drive.last_step());
        let eye = pose.translation.vector;
        self.frames += 1;
        self.blocked_frames += usize::from(step.is_blocked());
        self.airborne_frames += usize::from(step.contact() == Contact::Air);
        self.distance += self
            .last_eye
            .replace(eye)
            .map_or(0.0, |last| (eye - last).norm());

        let blocked = if step.is_blocked() { "blocked+" } else { "" };
        let contact = format!("{blocked}{}", step.contact().label());
        let row = [
            &[Cell::Number(time)][..],
            &cells(eye),
            &cells(pose.rotation * -Vector3::z()),
            &cells(pose.rotation * Vector3::y()),
            &[Cell::Number(drive.speed()), Cell::Text(&contact)],
        ];
        self.camera_table.row(row.into_iter().flatten().copied())
    }

    pub(super) fn finish(self) -> Result<()> {
        if let Some(table) = self.probe_table {
            table.finish(&format!("probes: {}, hits: {}", self.probes, self.hits))?;
        }
        self.camera_table.finish(&format!(
            "frames: {} ({} blocked, {} in the air), distance: {:.1}",
            self.frames, self.blocked_frames, self.airborne_frames, self.distance
        ))
    }
}

fn cells(vector: Vector3<f64>) -> [Cell<'static>; 3] {
    [vector.x, vector.y, vector.z].map(Cell::Number)
}
