//! Cuts the input into tasks.
//!
//! The tasks depend only on the files, and never on the number of ranks or threads. In a per-document job each task
//! becomes a part, and the parts must be the same however the job is run.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::file::InputFile;

const SMALLEST_TASK: u64 = 1 << 20;
const LARGEST_TASK: u64 = 32 << 20;
/// Opening a file takes as long as counting this many bytes.
const FILE_WEIGHT: u64 = 512;

/// The number of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskId(pub usize);

/// A file, or a range of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    /// The file.
    pub file: InputFile,
    /// The file's position in the listing, from 0.
    pub number: usize,
    /// The slice holds the lines or records that start in this byte range. `None` is the whole file.
    pub range: Option<Range<u64>>,
}

/// A piece of the input for one rank to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    /// The task's number.
    pub id: TaskId,
    /// What to read, in order.
    pub slices: Vec<Slice>,
}

/// The files of one task, or a byte range of one file.
struct TaskBounds {
    files: Range<usize>,
    range: Option<Range<u64>>,
    weight: u64,
}

/// All the tasks of a job.
pub struct Tasks {
    files: Vec<InputFile>,
    bounds: Vec<TaskBounds>,
}

/// An estimate of the work of reading a file, in bytes of text.
fn weight(file: &InputFile) -> u64 {
    file.size.unwrap_or(0) * file.expansion() + FILE_WEIGHT
}

impl Tasks {
    /// Groups small files, and cuts each large file that `can_be_cut`. There is always at least one task.
    ///
    /// With a `count`, there are about that many tasks of equal size. Otherwise each task is a 64th of the work that
    /// is left, within limits. So the last tasks are small, and all ranks finish at about the same time.
    pub fn new(files: Vec<InputFile>, count: Option<usize>, can_be_cut: impl Fn(&InputFile) -> bool) -> Self {
        let total: u64 = files.iter().map(weight).sum();
        let target = |left: u64| match count {
            Some(count) => total.div_ceil(count as u64),
            None => (left / 64).clamp(SMALLEST_TASK, LARGEST_TASK),
        };
        let (mut bounds, mut left) = (Vec::<TaskBounds>::new(), total);
        // Whether the last task can take another file. A range of a file, or a stream, stays alone.
        let mut may_join = false;
        for (number, file) in files.iter().enumerate() {
            let (weight, files) = (weight(file), number..number + 1);
            match (file.size, bounds.last_mut()) {
                (Some(size), _) if weight > target(left) && can_be_cut(file) => {
                    let mut start = 0;
                    while start < size {
                        let end = size.min(start + target(left).div_ceil(file.expansion()));
                        let weight = (end - start) * file.expansion();
                        bounds.push(TaskBounds { files: files.clone(), range: Some(start..end), weight });
                        (start, left) = (end, left - weight);
                    }
                    may_join = false;
                    continue;
                }
                (_, Some(last))
                    if count == Some(1)
                        || (may_join && file.size.is_some() && last.weight + weight / 2 < target(left)) =>
                {
                    last.files.end += 1;
                    last.weight += weight;
                }
                _ => bounds.push(TaskBounds { files, range: None, weight }),
            }
            may_join = file.size.is_some();
            left -= weight;
        }
        if bounds.is_empty() {
            bounds.push(TaskBounds { files: 0..0, range: None, weight: 0 });
        }
        Self { files, bounds }
    }

    /// One task for each file. There must be at least one file.
    pub fn one_each(files: Vec<InputFile>) -> Self {
        let bounds = files.iter().enumerate().map(|(number, file)| TaskBounds {
            files: number..number + 1,
            range: None,
            weight: weight(file),
        });
        Self { bounds: bounds.collect(), files }
    }

    /// The files.
    pub fn files(&self) -> &[InputFile] {
        &self.files
    }

    /// The id of each task.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = TaskId> + use<> {
        (0..self.bounds.len()).map(TaskId)
    }

    /// An estimate of the bytes of text in a task, or `None` if it holds a stream.
    pub fn weight(&self, id: TaskId) -> Option<u64> {
        let task = &self.bounds[id.0];
        self.files[task.files.clone()].iter().all(|file| file.size.is_some()).then_some(task.weight)
    }

    /// An estimate of the bytes of text in all tasks, unless some come from a stream.
    pub fn total_weight(&self) -> Option<u64> {
        self.ids().map(|id| self.weight(id)).sum()
    }

    /// The bytes that a task reads, not counting streams.
    pub fn bytes(&self, id: TaskId) -> u64 {
        match &self.bounds[id.0] {
            TaskBounds { range: Some(range), .. } => range.end - range.start,
            TaskBounds { files, .. } => self.files[files.clone()].iter().filter_map(|file| file.size).sum(),
        }
    }

    /// The task with this id.
    pub fn task(&self, id: TaskId) -> Task {
        let task = &self.bounds[id.0];
        let slice = |number: usize| Slice { file: self.files[number].clone(), number, range: task.range.clone() };
        Task { id, slices: task.files.clone().map(slice).collect() }
    }
}
