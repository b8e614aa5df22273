//! What a drive prints: the camera at each frame and, if asked, each step's probes.

use std::path::Path;

use osgish::io::Pager;
use osgish::{Contact, Event, EventKind, Pilot, Probe, StepRecord, Vector3};

use super::DriveFlags;
use super::outputs::DriveOutputs;
use crate::args::values::has_extension;
use crate::error::Result;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN, Table};
use crate::scene::world::World;
use crate::timing::Timing;

const CAMERA_HEADER: &str = "time,x,y,z,fx,fy,fz,ux,uy,uz,speed,contact";
const PROBE_HEADER: &str = "time,probe,x0,y0,z0,x1,y1,z1,hit,x,y,z,nx,ny,nz";

pub(crate) struct DriveLog<'a> {
    flags: &'a DriveFlags,
    /// Until the table is started.
    cameras: Option<Output>,
    camera_table: Option<Table>,
    probe_table: Option<Table>,
    whole: DriveOutputs<'a>,
    probes: usize,
    hits: usize,
    frames: usize,
    blocked_frames: usize,
    airborne_frames: usize,
    distance: f64,
    last_eye: Option<Vector3<f64>>,
}

impl<'a> DriveLog<'a> {
    pub(crate) fn create(flags: &'a DriveFlags, output: Option<&'a Path>) -> Result<Self> {
        let path_file = output.filter(|it| has_extension(it, "path"));
        let cameras = output.filter(|_| path_file.is_none());
        let probes = flags.probes.as_deref().map(Output::create).transpose()?;
        Ok(Self {
            flags,
            cameras: cameras.map(Output::create).transpose()?,
            camera_table: None,
            probe_table: probes.map(|it| Table::new(it, PROBE_HEADER.split(','), Excerpt::First)),
            whole: DriveOutputs::new(flags, path_file)?,
            probes: 0,
            hits: 0,
            frames: 0,
            blocked_frames: 0,
            airborne_frames: 0,
            distance: 0.0,
            last_eye: None,
        })
    }

    /// In a paged world, each frame says whether it lacked a file.
    pub(crate) fn start(&mut self, world: &World) {
        let header = CAMERA_HEADER
            .split(',')
            .chain(world.pager().map(|_| MISSING_COLUMN));
        self.camera_table = self
            .cameras
            .take()
            .map(|it| Table::new(it, header, Excerpt::EvenlySpread));
    }

    /// Takes down what `event` has made of `pilot`.
    pub(crate) fn record(
        &mut self,
        event: &Event,
        pilot: &Pilot,
        pager: Option<&Pager>,
    ) -> Result<()> {
        use EventKind::{Drag, Frame, Move, Push, Release};
        if matches!(event.kind(), Frame | Move | Drag | Push | Release) {
            let mut probes = pilot.last_step().into_iter().flat_map(StepRecord::probes);
            probes.try_for_each(|probe| self.probe(event.time(), probe))?;
            self.whole.step(pilot);
        }
        if event.kind() == Frame {
            self.whole.frame(event.time(), pilot);
            self.camera(event.time(), pilot, pager)?;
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

    fn camera(&mut self, time: f64, pilot: &Pilot, pager: Option<&Pager>) -> Result<()> {
        let pose = pilot.pose();
        let none = StepRecord::default();
        let step = pilot.last_step().unwrap_or(&none);
        let eye = pose.translation.vector;
        self.frames += 1;
        self.blocked_frames += usize::from(step.is_blocked());
        self.airborne_frames += usize::from(step.contact() == Contact::Air);
        self.distance += self
            .last_eye
            .replace(eye)
            .map_or(0.0, |last| (eye - last).norm());

        let Some(table) = &mut self.camera_table else {
            return Ok(());
        };
        let contact = step.label();
        let row = [
            &[Cell::Number(time)][..],
            &Cell::xyz(eye),
            &Cell::xyz(pose.rotation * -Vector3::z()),
            &Cell::xyz(pose.rotation * Vector3::y()),
            &[Cell::Number(pilot.speed()), Cell::Text(&contact)],
        ];
        let missing = pager.map(Pager::take_missing);
        let missing = missing.as_ref().map(|file| Cell::File(file.as_deref()));
        table.row(row.into_iter().flatten().copied().chain(missing))
    }

    pub(crate) fn finish(self, world: &World, mut timing: Timing) -> Result<()> {
        if let Some(table) = self.probe_table {
            table.finish(&format!("probes: {}, hits: {}", self.probes, self.hits))?;
        }
        let summary = format!(
            "frames: {} ({} blocked, {} in the air), distance: {:.1}",
            self.frames, self.blocked_frames, self.airborne_frames, self.distance
        );
        self.camera_table.map_or(Ok(()), |it| it.finish(&summary))?;
        self.whole.finish(world)?;
        if self.flags.run.timing {
            (timing.segments, timing.hits) = (self.probes, self.hits);
            world.report_timing(&timing);
        }
        Ok(())
    }
}
