//! A job of several stages.
//!
//! The output of each stage but the last is a result folder of its own, beside the job's result: `DIR.steps/0001`,
//! `DIR.steps/0002` and so on. So every stage recovers and resumes as a job of one stage does. When a job that was
//! stopped is run again, each finished stage finds its result, checks it, and returns at once.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::input_log::InputLog;
use super::operator::Operator;
use super::resources::Resources;
use super::setup::{Destination, StageSetup};
use super::world::World;
use crate::base::{Error, ErrorKind, Result, Setting, message};
use crate::runs::Partition;
use crate::store::input::Inputs;
use crate::store::output::{Checksum, Existing, Folder, Manifest, Snapshot, StagesLock, stage_folder};

/// What a stage reads.
pub enum StageInput {
    /// Files, which rank 0 lists and hands to [`Operator::plan`].
    Files(Inputs),
    /// Only the [`StageOutput`]s that its operator holds.
    EarlierStages,
}

/// Runs stages, one after another. Every rank runs the same stages in the same order.
pub struct Job<'a> {
    world: &'a mut World,
    destination: Destination,
    resources: Resources,
    stages: usize,
    /// See [`StageSetup::history`].
    history: Option<Checksum>,
    input_log: Arc<Mutex<InputLog>>,
    /// Rank 0 holds this from the first stage that is not the last.
    lock: Option<StagesLock>,
}

impl<'a> Job<'a> {
    pub fn new(world: &'a mut World, destination: Destination, resources: Resources) -> Result<Self> {
        if destination.path().is_none() {
            return Err(Error::usage("a job of several stages cannot print its result")
                .remedy(message!["name a result folder with ", Setting::Output.set_to("DIR")]));
        }
        destination.check(world.size())?;
        Ok(Self { world, destination, resources, stages: 0, history: None, input_log: Arc::default(), lock: None })
    }

    fn folder(&self) -> &Path {
        self.destination.path().expect("a job has a folder")
    }

    /// Notes a value that later stages depend on. They are resumed only if it is the same as before, and run only if
    /// it is the same on all ranks.
    pub fn depend_on(&mut self, value: &[u8]) {
        let sums = [self.history.map_or(0, |history| history.0), Checksum::of(value).0];
        self.history = Some(Checksum::of(sums.map(u64::to_le_bytes).as_flattened()));
    }

    /// The same for the parts and the counters of a stage. Those of this job's own stages are noted anyway.
    pub fn depend_on_output(&mut self, output: &StageOutput) {
        let Manifest { parts, input, .. } = output.manifest();
        self.depend_on(&serde_json::to_vec(&(parts, &input.counts)).expect("a manifest is plain data"));
    }

    /// Runs a stage whose output is for later stages.
    pub fn stage(&mut self, operator: impl Operator, input: StageInput) -> Result<StageOutput> {
        // The last stage would fail for this too, but only after all the others had run.
        if let Destination::Folder { path, existing: Existing::Refuse, .. } = &self.destination {
            Folder::refuse_result(path)?;
        }
        let path = stage_folder(self.folder(), self.stages + 1)?;
        if self.world.is_leader() && self.lock.is_none() {
            self.lock = Some(
                StagesLock::take(self.folder(), self.world.durability).map_err(|error| self.world.give_up(error))?,
            );
        }
        self.run(
            operator,
            input,
            Destination::Folder { path, existing: Existing::Reuse, parts: self.destination.parts() },
        )
    }

    /// Runs the last stage, which writes the job's result, and removes the output of the others.
    pub fn finish(&mut self, operator: impl Operator, input: StageInput) -> Result<StageOutput> {
        let output = self.run(operator, input, self.destination.clone())?;
        self.lock.take().map_or(Ok(()), StagesLock::remove_results).map(|()| output)
    }

    fn run(&mut self, operator: impl Operator, input: StageInput, destination: Destination) -> Result<StageOutput> {
        self.lock.as_ref().map_or(Ok(()), StagesLock::check).map_err(|error| self.world.give_up(error))?;
        self.stages += 1;
        let folder = destination.path().expect("a stage has a folder").clone();
        let inputs = if let StageInput::Files(inputs) = input { Some(inputs) } else { None };
        let (number, history, resources) = (self.stages, self.history, self.resources.clone());
        let input_log = Some(Arc::clone(&self.input_log));
        let written = self
            .world
            .run_stage(operator, StageSetup { number, inputs, history, input_log, destination, resources })?;
        let output = StageOutput(Arc::new(Snapshot::open(&folder)?));
        // Only rank 0 can tell. If another rank has opened another result, its history differs in the next stage.
        if written.is_some_and(|written| written.id != output.manifest().id) {
            let problem = format!("another job has replaced the result in {}", folder.display());
            return Err(Error::new(ErrorKind::Host, problem).remedy("give each job a folder of its own"));
        }
        self.depend_on_output(&output);
        Ok(output)
    }
}

/// The output of a stage, which every rank has: its parts, and the manifest with its counters.
#[derive(Clone)]
pub struct StageOutput(Arc<Snapshot>);

impl StageOutput {
    pub fn snapshot(&self) -> &Snapshot {
        &self.0
    }

    pub fn manifest(&self) -> &Manifest {
        self.0.manifest()
    }

    /// Calls `read` with the bytes of one part, which it must read to their end: only then is the checksum known.
    ///
    /// Damaged bytes can make `read` fail, or even panic, before that. So after a failure the part is checked, and any
    /// damage is the error.
    pub fn read_with<T>(&self, partition: Partition, read: impl FnOnce(Box<dyn Read>) -> Result<T>) -> Result<T> {
        let open = || self.0.reader(&self.manifest().parts[partition.0].file);
        Error::catching(|| read(Box::new(open()?))).or_else(|error| {
            if matches!(error.kind(), ErrorKind::Data | ErrorKind::Bug) {
                std::io::copy(&mut open()?, &mut std::io::sink())?;
            }
            Err(error)
        })
    }
}
