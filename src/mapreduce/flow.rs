//! Steps, one after another, as the stages of one job.

use std::path::{Path, PathBuf};

use super::datum::Datum;
use super::input::{AnyInput, StepInput};
use super::operator::StepOperator;
use super::results::Stage;
use super::step::{Map, Mapped, Step};
use super::table_input::TableInput;
use super::text_input::TextInput;
use crate::base::{Error, Result};
use crate::engine::{Destination, Job, Operator, Resources, StageInput, StageOutput, World};
use crate::store::input::{Inputs, read_text};
use crate::store::is_stream;
use crate::store::output::{Snapshot, is_result_folder};

/// Runs steps. Every rank runs the same steps in the same order.
///
/// The results of all steps but the last are kept in the folder `DIR.steps`, beside the result `DIR`,
/// until the last has finished. So a flow that was stopped resumes where it was.
pub struct Flow<'a> {
    job: Job<'a>,
    identity: String,
    steps: usize,
    /// The pipes that a step has read.
    used_streams: Vec<PathBuf>,
}

impl<'a> Flow<'a> {
    /// A flow to a result folder. `identity` stands for the program and its arguments: a flow resumes
    /// only from one that had the same.
    pub fn new(world: &'a mut World, identity: &str, destination: Destination, resources: Resources) -> Result<Self> {
        let job = Job::new(world, destination, resources)?;
        Ok(Self { job, identity: identity.to_owned(), steps: 0, used_streams: Vec::new() })
    }

    /// Reads a small file, on every rank, for later steps to use. If it changes, they are not resumed.
    pub fn shared(&mut self, path: impl AsRef<Path>) -> Result<String> {
        read_text(path.as_ref()).inspect(|text| self.job.depend_on(text.as_bytes()))
    }

    /// Runs a step whose result is for later steps.
    pub fn run<K: Datum, V: Datum, I, O>(&mut self, step: Step<K, V, I, O>, input: impl StepInput<I>) -> Result<O> {
        self.run_step(step, input.into_input(), false)
    }

    /// Runs the last step, which writes the flow's result, and removes the results of the others.
    pub fn finish<K: Datum, V: Datum, I>(&mut self, step: Step<K, V, I>, input: impl StepInput<I>) -> Result<Stage> {
        self.run_step(step, input.into_input(), true)
    }

    fn run_step<K: Datum, V: Datum, I, O>(
        &mut self,
        step: Step<K, V, I, O>,
        input: AnyInput,
        is_last: bool,
    ) -> Result<O> {
        let Step { mapped: Mapped { map, combine, .. }, reduce, to_result } = step;
        self.steps += 1;
        let options = serde_json::json!({ "flow": self.identity, "step": self.steps });
        let output = match (map, input) {
            (Map::Records(kind, map), AnyInput::Paths(paths)) => {
                let (files, input) = (self.files_of(&paths)?, TextInput::new(kind, map, &paths)?);
                self.run_stage(StepOperator { input, combine, reduce, options }, StageInput::Files(files), is_last)
            }
            (Map::Groups(map), AnyInput::Tables(tables)) => {
                // A table of another flow is not in this job's history yet.
                tables.iter().for_each(|table| self.job.depend_on_output(table));
                let input = TableInput::new(map, tables)?;
                self.run_stage(StepOperator { input, combine, reduce, options }, StageInput::EarlierStages, is_last)
            }
            _ => unreachable!("the type of a step says what it reads"),
        };
        output.map(to_result)
    }

    fn run_stage(&mut self, operator: impl Operator, input: StageInput, is_last: bool) -> Result<StageOutput> {
        if is_last { self.job.finish(operator, input) } else { self.job.stage(operator, input) }
    }

    /// The inputs, with the parts of each result in its place. Fails if an earlier step has used up one of them.
    fn files_of(&mut self, paths: &[PathBuf]) -> Result<Inputs> {
        let mut files = Vec::new();
        for path in paths {
            if is_result_folder(path) {
                files.extend(Stage::new(&Snapshot::open(path)?).parts);
                continue;
            }
            if is_stream(path) {
                if self.used_streams.contains(path) {
                    let problem = format!("{} is read by two steps, so it cannot be a pipe", path.display());
                    return Err(Error::usage(problem).remedy("save it as a file"));
                }
                self.used_streams.push(path.clone());
            }
            files.push(path.clone());
        }
        Ok(Inputs::new(files))
    }
}
