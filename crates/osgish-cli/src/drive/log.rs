//! What a drive prints: the camera at each frame and, if asked, each step's probes.

use osgish::io::Pager;
use osgish::{Contact, DriveManipulator, Event, EventKind, Manipulator, Probe, Vector3};

use crate::failure::Result;
use crate::output::Output;
use crate::table::{Cell, Excerpt, MISSING, Table};

const CAMERA_HEADER: &str = "time,x,y,z,fx,fy,fz,ux,uy,uz,speed,contact";
const PROBE_HEADER: &str = "time,probe,x0,y0,z0,x1,y1,z1,hit,x,y,z,nx,ny,nz";

pub(super) struct Log<'a> {
    /// If there is one, each frame says whether it lacked a file.
    pager: Option<&'a Pager>,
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

impl<'a> Log<'a> {
    pub(super) fn new(cameras: Output, probes: Option<Output>, pager: Option<&'a Pager>) -> Self {
        let header = CAMERA_HEADER.split(',').chain(pager.map(|_| MISSING));
        Self {
            pager,
            probe_table: probes.map(|it| Table::new(it, PROBE_HEADER.split(','), Excerpt::First)),
            camera_table: Table::new(cameras, header, Excerpt::EvenlySpread),
            probes: 0,
            hits: 0,
            frames: 0,
            blocked_frames: 0,
            airborne_frames: 0,
            distance: 0.0,
            last_eye: None,
        }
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
            Some(found) => [Cell::xyz(found.point.coords), Cell::xyz(*found.normal)],
            None => [[Cell::Empty; 3]; 2],
        };
        let row = [
            &[Cell::Number(time), Cell::Text(probe.kind.label())][..],
            &Cell::xyz(probe.segment.start.coords),
            &Cell::xyz(probe.segment.end.coords),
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
            &Cell::xyz(eye),
            &Cell::xyz(pose.rotation * -Vector3::z()),
            &Cell::xyz(pose.rotation * Vector3::y()),
            &[Cell::Number(drive.speed()), Cell::Text(&contact)],
        ];
        let missing = self.pager.map(Pager::take_missing);
        let missing = missing.as_ref().map(|file| Cell::File(file.as_deref()));
        self.camera_table
            .row(row.into_iter().flatten().copied().chain(missing))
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
