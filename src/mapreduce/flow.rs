//! Steps, one after another, in one launch.

use std::path::{Path, PathBuf};

use super::job::StepJob;
use super::{Datum, Step};
use crate::base::{Error, Result, refuse_url};
use crate::engine::{Destination, Existing, Resources, Setup, World};
use crate::store::input::{InputFile, Inputs, Opened};
use crate::store::output::{Checksum, Folder, Manifest, Snapshot, is_result_folder};

/// Runs steps. Every rank runs the same steps in the same order.
///
/// The results of all steps but the last lie in the folder `DIR.steps`, beside the result `DIR`,
/// until the last has finished. So a flow that was stopped goes on where it was.
pub struct Flow<'a> {
    world: &'a mut World,
    identity: String,
    /// Of all shared data so far.
    shared: Vec<Checksum>,
    destination: Destination,
    resources: Resources,
    steps_folder: PathBuf,
    steps: usize,
    /// The pipes that a step has read.
    drained: Vec<PathBuf>,
}

/// The result of a step. It is a path, so it can be the input of the next.
#[derive(Clone, Debug)]
pub struct Stage {
    folder: PathBuf,
    manifest: Manifest,
    parts: Vec<PathBuf>,
}

impl Stage {
    fn open(folder: &Path) -> Result<Self> {
        let result = Snapshot::open(folder)?;
        let parts = result.manifest().parts.iter().map(|part| result.path(&part.file)).collect();
        Ok(Self { folder: folder.to_owned(), manifest: result.manifest().clone(), parts })
    }

    /// The sum of what `map` and `reduce` added to this counter, on all ranks.
    pub fn counter(&self, name: &str) -> u64 {
        self.manifest.input.get(name)
    }

    /// The manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// All lines of the result, for use as shared data. They must fit in every rank's memory.
    pub fn lines(&self) -> Result<Vec<String>> {
        let texts: Vec<_> = self.parts.iter().map(|part| read_text(part)).collect::<Result<_>>()?;
        Ok(texts.iter().flat_map(|text| text.lines()).map(str::to_owned).collect())
    }
}

impl AsRef<Path> for Stage {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::io::copy(&mut Opened::new(&InputFile::at(path)?.into(), &Default::default())?.decompress()?.1, &mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::data(format!("{} is not UTF-8. Convert it with iconv", path.display()))),
    }
}

impl<'a> Flow<'a> {
    /// A flow to a result folder. `identity` stands for the program and its arguments: a flow goes
    /// on only from one that had the same.
    pub fn new(world: &'a mut World, identity: &str, destination: Destination, resources: Resources) -> Result<Self> {
        let folder =
            destination.path().ok_or_else(|| Error::usage("a flow writes to a folder. Name one with -o DIR"))?;
        refuse_url(folder)?;
        let steps_folder = std::path::absolute(folder)?.components().collect::<PathBuf>().with_added_extension("steps");
        Ok(Self {
            world,
            identity: identity.to_owned(),
            shared: Vec::new(),
            destination,
            resources,
            steps_folder,
            steps: 0,
            drained: Vec::new(),
        })
    }

    /// Reads a small file, on every rank, for later steps to use. If it changes, they are not resumed.
    pub fn shared(&mut self, path: impl AsRef<Path>) -> Result<String> {
        read_text(path.as_ref()).inspect(|text| self.shared.push(Checksum::of(text.as_bytes())))
    }

    /// Runs a step whose result is for later steps. `inputs` are files, folders and earlier results.
    pub fn run<K: Datum, V: Datum>(&mut self, step: Step<K, V>, inputs: &[impl AsRef<Path>]) -> Result<Stage> {
        // The last step would find that out, but only after all the others.
        if let Destination::Folder { path, existing: Existing::Refuse, .. } = &self.destination {
            Folder::refuse_result(path)?;
        }
        let path = self.steps_folder.join(format!("{:04}", self.steps + 1));
        let parts = if let Destination::Folder { parts, .. } = self.destination { parts } else { None };
        self.run_to(step, inputs, Destination::Folder { path, existing: Existing::Reuse, parts })
    }

    /// Runs the last step, which writes the flow's result, and removes the results of the others.
    pub fn finish<K: Datum, V: Datum>(&mut self, step: Step<K, V>, inputs: &[impl AsRef<Path>]) -> Result<Stage> {
        let stage = self.run_to(step, inputs, self.destination.clone())?;
        if self.world.is_leader() && self.steps > 1 {
            for folder in std::fs::read_dir(&self.steps_folder)?
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| is_result_folder(path))
            {
                Folder::remove_result(&folder)?;
            }
            // This fails, as it should, if the folder holds anything of the user's.
            let _ = std::fs::remove_dir(&self.steps_folder);
        }
        Ok(stage)
    }

    fn run_to<K: Datum, V: Datum>(
        &mut self,
        step: Step<K, V>,
        inputs: &[impl AsRef<Path>],
        destination: Destination,
    ) -> Result<Stage> {
        let inputs: Vec<_> = inputs.iter().map(|input| input.as_ref().to_owned()).collect();
        let mut paths = Vec::new();
        for input in &inputs {
            match is_result_folder(input) {
                true => paths.extend(Stage::open(input)?.parts),
                false => paths.push(input.clone()),
            }
        }
        for input in
            inputs.iter().filter(|input| !input.is_dir() && InputFile::at(input).is_ok_and(|file| file.size.is_none()))
        {
            if self.drained.contains(input) {
                return Err(Error::usage(format!(
                    "{} is read by two steps, so it cannot be a pipe. Save it as a file",
                    input.display()
                )));
            }
            self.drained.push(input.clone());
        }
        self.steps += 1;
        let options = serde_json::json!({ "flow": self.identity, "step": self.steps, "shared": self.shared });
        let setup = Setup { inputs: Inputs::new(paths), destination, resources: self.resources.clone() };
        self.world.run(StepJob::new(step, &inputs, options)?, &setup)?;
        let stage = Stage::open(setup.destination.path().expect("a flow writes to folders"))?;
        // A later step may use this result as shared data, where its list of files would not show it.
        let parts = stage.manifest.parts.iter().map(|part| part.file.checksum);
        let sums: Vec<u8> = self.shared.iter().copied().chain(parts).flat_map(|sum| sum.0.to_le_bytes()).collect();
        self.shared = vec![Checksum::of(&sums)];
        Ok(stage)
    }
}
