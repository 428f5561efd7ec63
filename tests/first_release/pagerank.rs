//! PageRank of a graph with a `from to` on each line: `pagerank EDGES... -o DIR`
//!
//! The lines are `node<TAB>rank`. The edges are read again in each round, and may be any number.
//! The ranks are shared data, so the nodes must fit in memory.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use tallygram::mapreduce::{self, Outcome, Stage, Step};

const DAMPING: f64 = 0.85;

#[derive(clap::Args, Debug)]
struct Args {
    #[arg(required = true)]
    edges: Vec<PathBuf>,
    /// Stop when the ranks change by less than this in all
    #[arg(long, default_value_t = 1e-8)]
    tolerance: f64,
}

/// Each node's rank, and how many edges leave it.
type Nodes = HashMap<String, (f64, u64)>;

fn edge(line: &str) -> Outcome<Option<(&str, &str)>> {
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    match (words.next(), words.next(), words.next()) {
        (None, ..) => Ok(None),
        (Some(from), Some(to), None) => Ok(Some((from, to))),
        _ => Err("an edge is two nodes with white space between them".into()),
    }
}

fn read<T: serde::de::DeserializeOwned>(stage: &Stage) -> Outcome<Vec<(String, T)>> {
    stage.lines()?.iter().map(|line| Ok(serde_json::from_str(line)?)).collect()
}

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let degrees = Step::<String, u64>::lines(|line, out| {
            edge(line.text())?.map_or(Ok(()), |(from, to)| out.emit(from, 1).and_then(|()| out.emit(to, 0)))
        })
        .combine(|total, more| *total += more)
        .reduce(|node, counts, out| out.json(&(node, counts.sum::<u64>())));
        let all = flow.run(degrees, &args.edges)?;
        let degrees: Vec<(String, u64)> = read(&all)?;
        let even = 1.0 / degrees.len() as f64;
        let mut nodes: Arc<Nodes> =
            Arc::new(degrees.iter().map(|(node, degree)| (node.clone(), (even, *degree))).collect());

        let mut change = f64::INFINITY;
        while change >= args.tolerance.max(1e-13) {
            let before = Arc::clone(&nodes);
            let spread = Step::<String, f64>::lines(move |line, out| {
                let Some((from, to)) = edge(line.text())? else { return Ok(()) };
                let (rank, degree) = before[from];
                out.emit(to, rank / degree as f64)
            })
            .reduce(|node, shares, out| out.json(&(node, shares.sum::<f64>())));
            let received: HashMap<String, f64> = read(&flow.run(spread, &args.edges)?)?.into_iter().collect();

            // A node with no way out gives its rank to all. Sums go in one order, the same on every rank.
            let dangling: f64 = degrees.iter().filter(|(_, degree)| *degree == 0).map(|(node, _)| nodes[node].0).sum();
            let next = Arc::make_mut(&mut nodes);
            change = 0.0;
            for (node, _) in &degrees {
                let rank = (1.0 - DAMPING) * even + DAMPING * (dangling * even + received.get(node).unwrap_or(&0.0));
                change += (std::mem::replace(&mut next.get_mut(node).ok_or("a node is missing")?.0, rank) - rank).abs();
            }
        }

        let write = Step::<String, f64>::lines(move |line, out| {
            let (node, _): (String, u64) = line.json()?;
            out.emit(&node, nodes[&node].0)
        })
        .reduce(|node, rank, out| Ok(writeln!(out, "{node}\t{}", rank.sum::<f64>())?));
        Ok(flow.finish(write, &[all])?)
    })
}
