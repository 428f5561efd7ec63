//! The threads that call the operator, and the one that syncs their parts.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use crate::base::{Error, Result};
use crate::engine::context::Context;
use crate::engine::network::{Report, Work};
use crate::engine::operator::Operator;
use crate::engine::scheduler::{Assignment, Scheduler};
use crate::runs::Run;
use crate::store::output::Written;

/// Starts the threads. They run until the scheduler is stopped.
pub fn start<O: Operator>(operator: &Arc<O>, context: Context) -> Result<Arc<Scheduler<O::Source>>> {
    let scheduler = Arc::new(Scheduler::new(context));
    let spawn = |name: &str, body: Box<dyn FnOnce() + Send>| {
        std::thread::Builder::new().name(name.into()).spawn(body).map(drop).map_err(|_| {
            scheduler.stop();
            Error::no_thread()
        })
    };
    for _ in 0..scheduler.context.budget().threads {
        let (operator, scheduler) = (Arc::clone(operator), Arc::clone(&scheduler));
        spawn("compute", Box::new(move || compute(&*operator, &scheduler)))?;
    }
    let (parts, own) = (scheduler.context.sync_queue.open(), Arc::clone(&scheduler));
    spawn("sync", Box::new(move || sync_parts(parts, &own)))?;
    Ok(scheduler)
}

/// Syncs each finished part, and then reports it. The other threads go on computing meanwhile.
fn sync_parts<S>(parts: Receiver<Written>, scheduler: &Scheduler<S>) {
    let context = &scheduler.context;
    for written in parts {
        let sync = || context.stop.check().and_then(|()| context.target().close(&written.part));
        if let Err(error) = Error::catching(sync) {
            return scheduler.fail(Some(Work::Partition(written.partition)), error);
        }
        context.sync_queue.note_synced();
        context.outbox.report(Report::Written(Box::new(written)));
    }
}

fn compute<O: Operator>(operator: &O, scheduler: &Scheduler<O::Source>) {
    let (mut mapper, mut last_task) = (None, None);
    while let Some(assignment) = scheduler.next(last_task, mapper.is_some()) {
        let (work, run_bytes) = match &assignment {
            Assignment::Open(task) => (Some(Work::Task(*last_task.insert(task.id))), None),
            Assignment::Read(task, _) => (Some(Work::Task(*last_task.insert(*task))), None),
            Assignment::Flush => (None, None),
            Assignment::Reduce(partition, runs) => {
                (Some(Work::Partition(*partition)), Some(runs.iter().map(Run::size).sum::<u64>()))
            }
        };
        let started = Instant::now();
        let outcome = Error::catching(|| perform(operator, &mut mapper, assignment, scheduler));
        scheduler.update_stats(|stats| match run_bytes {
            Some(bytes) => {
                stats.reduce_time += started.elapsed();
                stats.bytes_reduced += bytes;
            }
            None => stats.map_time += started.elapsed(),
        });
        if let Err(error) = outcome {
            scheduler.fail(work, error);
            break;
        }
    }
    // This comes before the mapper is dropped, so the end of the stage does not wait for its memory to be freed.
    scheduler.note_thread_ended();
}

fn perform<O: Operator>(
    operator: &O,
    mapper: &mut Option<O::Mapper>,
    assignment: Assignment<O::Source>,
    scheduler: &Scheduler<O::Source>,
) -> Result<()> {
    let context = &scheduler.context;
    let source = match assignment {
        Assignment::Open(task) => scheduler.guard(task.id, operator.open(task, context)?),
        Assignment::Read(task, source) => scheduler.guard(task, source),
        Assignment::Flush => {
            scheduler.note_flushed(&operator.flush(mapper.take().expect("only a mapper is flushed"), context)?);
            return Ok(());
        }
        Assignment::Reduce(partition, mut runs) => {
            runs.iter_mut().for_each(|run| run.count_reads_in(&context.bytes_merged));
            context.commit(operator.reduce(partition, runs, context)?);
            return Ok(());
        }
    };
    let mapper = mapper.get_or_insert_with(|| operator.mapper(context));
    if scheduler.is_aborting_pass() {
        source.finish();
        return Ok(());
    }
    operator.map(mapper, source, context)
}
