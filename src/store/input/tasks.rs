//! Cuts the input into tasks. The cuts depend on the files alone, and never on who will read them,
//! because they are also the cuts between per-document parts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::InputFile;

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
    /// The file's place among all files.
    pub number: usize,
    /// The slice is the lines or records that start in this range, or else the whole file.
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

struct Cut {
    files: Range<usize>,
    range: Option<Range<u64>>,
    weight: u64,
}

/// All the tasks of a job.
pub struct Tasks {
    files: Vec<InputFile>,
    cuts: Vec<Cut>,
}

fn weight(file: &InputFile) -> u64 {
    file.size.unwrap_or(0) * file.expansion() + FILE_WEIGHT
}

impl Tasks {
    /// Groups small files, and cuts large ones where they `can_be_cut`. Tasks get smaller towards
    /// the end, unless about `count` equal ones are asked for. There is always at least one.
    pub fn new(files: Vec<InputFile>, count: Option<usize>, can_be_cut: impl Fn(&InputFile) -> bool) -> Self {
        let total: u64 = files.iter().map(weight).sum();
        let target = |left: u64| match count {
            Some(count) => total.div_ceil(count as u64),
            None => (left / 64).clamp(SMALLEST_TASK, LARGEST_TASK),
        };
        let (mut cuts, mut left) = (Vec::<Cut>::new(), total);
        let mut may_join = false;
        for (number, file) in files.iter().enumerate() {
            let (weight, files) = (weight(file), number..number + 1);
            match (file.size, cuts.last_mut()) {
                (Some(size), _) if weight > target(left) && can_be_cut(file) => {
                    let mut start = 0;
                    while start < size {
                        let end = size.min(start + target(left).div_ceil(file.expansion()));
                        let weight = (end - start) * file.expansion();
                        cuts.push(Cut { files: files.clone(), range: Some(start..end), weight });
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
                _ => cuts.push(Cut { files, range: None, weight }),
            }
            may_join = file.size.is_some();
            left -= weight;
        }
        if cuts.is_empty() {
            cuts.push(Cut { files: 0..0, range: None, weight: 0 });
        }
        Self { files, cuts }
    }

    /// A task for each file, of which there is at least one.
    pub fn one_each(files: Vec<InputFile>) -> Self {
        let cuts = files.iter().enumerate().map(|(number, file)| Cut {
            files: number..number + 1,
            range: None,
            weight: weight(file),
        });
        Self { cuts: cuts.collect(), files }
    }

    /// The files.
    pub fn files(&self) -> &[InputFile] {
        &self.files
    }

    /// The id of each task.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = TaskId> + use<> {
        (0..self.cuts.len()).map(TaskId)
    }

    /// A guess at the bytes of text in a task, or `None` if it holds a stream.
    pub fn weight(&self, id: TaskId) -> Option<u64> {
        let cut = &self.cuts[id.0];
        self.files[cut.files.clone()].iter().all(|file| file.size.is_some()).then_some(cut.weight)
    }

    /// A guess at the bytes of text in all tasks, unless some come from a stream.
    pub fn total_weight(&self) -> Option<u64> {
        self.ids().map(|id| self.weight(id)).sum()
    }

    /// The bytes that a task reads, not counting streams.
    pub fn bytes(&self, id: TaskId) -> u64 {
        match &self.cuts[id.0] {
            Cut { range: Some(range), .. } => range.end - range.start,
            Cut { files, .. } => self.files[files.clone()].iter().filter_map(|file| file.size).sum(),
        }
    }

    /// The task with this id.
    pub fn task(&self, id: TaskId) -> Task {
        let cut = &self.cuts[id.0];
        let slice = |number: usize| Slice { file: self.files[number].clone(), number, range: cut.range.clone() };
        Task { id, slices: cut.files.clone().map(slice).collect() }
    }
}
