//! Logs a run of `osgish drive`: the camera's pose at each frame and, with `--probes`, the
//! manipulator's collision queries.
//!
//! A *step* is one update of the drive manipulator. Every frame event and pointer event causes one.
//! A *probe* is a collision query that the manipulator makes during a step.

use std::path::Path;

use osgish::io::Pager;
use osgish::{Contact, Event, EventKind, Globe, Pilot, Probe, StepRecord, Vector3};

use super::DriveFlags;
use super::outputs::DriveOutputs;
use crate::args::values::has_extension;
use crate::error::Result;
use crate::output::Output;
use crate::output::table::{Cell, Excerpt, MISSING_COLUMN, Table};
use crate::scene::world::World;
use crate::terminal;
use crate::timing::Timing;

const CAMERA_HEADER: &str = "time,x,y,z,fx,fy,fz,ux,uy,uz,speed,contact";
const PROBE_HEADER: &str = "time,probe,x0,y0,z0,x1,y1,z1,hit,x,y,z,nx,ny,nz";

/// The output tables of a drive, and the totals for its summary.
pub(crate) struct DriveLog<'a> {
    flags: &'a DriveFlags,
    /// The destination of `camera_table`, held here until [`start`](Self::start) creates the table.
    camera_output: Option<Output>,
    camera_table: Option<Table>,
    probe_table: Option<Table>,
    final_outputs: DriveOutputs<'a>,
    probes: usize,
    hits: usize,
    frames: usize,
    blocked_frames: usize,
    airborne_frames: usize,
    /// The length of the eye's path so far.
    distance: f64,
    last_eye: Option<Vector3<f64>>,
}

impl<'a> DriveLog<'a> {
    /// Opens the output tables.
    ///
    /// The camera's poses go to `output`: as an OSG camera path if the extension is `.path`, and
    /// otherwise as a table.
    pub(crate) fn create(flags: &'a DriveFlags, output: Option<&'a Path>) -> Result<Self> {
        let path_file = output.filter(|file| has_extension(file, "path"));
        let table_file = output.filter(|_| path_file.is_none());
        let probe_output = flags.probes.as_deref().map(Output::create).transpose()?;
        Ok(Self {
            flags,
            camera_output: table_file.map(Output::create).transpose()?,
            camera_table: None,
            probe_table: probe_output
                .map(|output| Table::new(output, PROBE_HEADER.split(','), Excerpt::First)),
            final_outputs: DriveOutputs::new(flags, path_file)?,
            probes: 0,
            hits: 0,
            frames: 0,
            blocked_frames: 0,
            airborne_frames: 0,
            distance: 0.0,
            last_eye: None,
        })
    }

    /// Starts the camera table. This must wait until the scene is loaded, because the table's
    /// header depends on whether the scene is paged. Only a paged scene needs the `missing` column,
    /// which names files that could not be loaded.
    ///
    /// Also warns if the scene's up direction is ambiguous.
    pub(crate) fn start(&mut self, world: &World) {
        if world.scene().globe().is_some_and(Globe::is_ambiguous) {
            terminal::print_message(
                "warning: the scene has several globes, so up is taken from the first",
            );
        }
        if let Some(output) = self.camera_output.take() {
            let missing_column = world.pager().map(|_| MISSING_COLUMN);
            let header = CAMERA_HEADER.split(',').chain(missing_column);
            self.camera_table = Some(Table::new(output, header, Excerpt::EvenlySpread));
        }
    }

    /// Records the state of `pilot`, which has just handled `event`.
    pub(crate) fn record(
        &mut self,
        event: &Event,
        pilot: &Pilot,
        pager: Option<&Pager>,
    ) -> Result<()> {
        use EventKind::{Drag, Frame, Move, Push, Release};

        let causes_step = matches!(event.kind(), Frame | Move | Drag | Push | Release);
        if causes_step {
            for probe in pilot.last_step().into_iter().flat_map(StepRecord::probes) {
                self.record_probe(event.time(), probe)?;
            }
            self.final_outputs.record_step(pilot);
        }
        if event.kind() == Frame {
            self.final_outputs.record_frame(event.time(), pilot);
            self.record_camera(event.time(), pilot, pager)?;
        }
        Ok(())
    }

    fn record_probe(&mut self, time: f64, probe: &Probe) -> Result<()> {
        let hit = probe.found.as_ref();
        self.probes += 1;
        self.hits += usize::from(hit.is_some());

        let Some(table) = &mut self.probe_table else {
            return Ok(());
        };
        let cells = [Cell::Number(time), Cell::Text(probe.kind.label())]
            .into_iter()
            .chain(Cell::xyz(probe.segment.start.coords))
            .chain(Cell::xyz(probe.segment.end.coords))
            .chain([Cell::Count(hit.is_some().into())])
            .chain(Cell::xyz(hit.map(|hit| hit.point.coords)))
            .chain(Cell::xyz(hit.map(|hit| *hit.normal)));
        table.write_row(cells)
    }

    fn record_camera(&mut self, time: f64, pilot: &Pilot, pager: Option<&Pager>) -> Result<()> {
        let pose = pilot.pose();
        let eye = pose.translation.vector;
        let idle_step = StepRecord::default();
        let step = pilot.last_step().unwrap_or(&idle_step);

        self.frames += 1;
        self.blocked_frames += usize::from(step.is_blocked());
        self.airborne_frames += usize::from(step.contact() == Contact::Air);
        if let Some(last_eye) = self.last_eye.replace(eye) {
            self.distance += (eye - last_eye).norm();
        }

        let Some(table) = &mut self.camera_table else {
            return Ok(());
        };
        let forward = pose.rotation * -Vector3::z();
        let up = pose.rotation * Vector3::y();
        let contact = step.label();
        let missing = pager.map(Pager::take_missing);
        let cells = [Cell::Number(time)]
            .into_iter()
            .chain(Cell::xyz(eye))
            .chain(Cell::xyz(forward))
            .chain(Cell::xyz(up))
            .chain([Cell::Number(pilot.speed()), Cell::Text(&contact)])
            .chain(missing.as_ref().map(|file| Cell::File(file.as_deref())));
        table.write_row(cells)
    }

    /// Finishes the tables, writes the camera path, plot and film, and prints the `--timing` line.
    pub(crate) fn finish(self, world: &World, mut timing: Timing) -> Result<()> {
        if let Some(table) = self.probe_table {
            table.finish(&format!("probes: {}, hits: {}", self.probes, self.hits))?;
        }
        if let Some(table) = self.camera_table {
            table.finish(&format!(
                "frames: {} ({} blocked, {} in the air), distance: {:.1}",
                self.frames, self.blocked_frames, self.airborne_frames, self.distance
            ))?;
        }
        self.final_outputs.finish(world)?;

        if self.flags.run.timing {
            timing.segments = self.probes;
            timing.hits = self.hits;
            world.report_timing(&timing);
        }
        Ok(())
    }
}
