//! PageRank of a graph with a `from to` on each line: `pagerank EDGES... -o DIR`
//!
//! The lines are `node<TAB>rank`. The edges are sorted once, into a table. Each round joins that with the table of
//! ranks. Neither is ever held in memory, so the graph may have any size.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tallygram::mapreduce::{self, Flow, Outcome, Step, Table, Values};

const DAMPING: f64 = 0.85;
/// The change shrinks by the damping factor in each round. After so many, only rounding errors are left.
const MOST_ROUNDS: usize = 200;

/// Ranks are whole numbers, which add up to this. Unlike floating-point numbers, those have the same sum in any
/// order. So a combiner can add them, and the result is still the same bytes in every run.
const WHOLE: f64 = (1_u64 << 62) as f64;

#[derive(clap::Args, Debug)]
struct Args {
    /// Files with two nodes on each line
    #[arg(required = true)]
    edges: Vec<PathBuf>,
    /// Stop when the total change of the ranks is less than this
    #[arg(long, default_value_t = 1e-8)]
    tolerance: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Node {
    /// It is 0 before the first round, when all nodes have the same rank.
    rank: u64,
    /// How many edges leave it.
    degree: u64,
}

/// What a node is sent in a round: shares of rank from other nodes, and its own state from itself.
#[derive(Default, Serialize, Deserialize)]
struct Received {
    shares: u64,
    own: Node,
}

impl Received {
    fn add(&mut self, other: Self) {
        self.shares += other.shares;
        self.own.rank += other.own.rank;
        self.own.degree += other.own.degree;
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is from 0 to WHOLE")]
fn whole_number(rank: f64) -> u64 {
    (rank + 0.5) as u64
}

fn edge(line: &str) -> Outcome<Option<(&str, &str)>> {
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    match (words.next(), words.next(), words.next()) {
        (None, ..) => Ok(None),
        (Some(from), Some(to), None) => Ok(Some((from, to))),
        _ => Err("an edge is two nodes with white space between them".into()),
    }
}

/// One round. `dangling` is the rank of all nodes with no edge out, which is spread over all `count` nodes.
fn round(
    flow: &mut Flow<'_>,
    tables: (&Table<String, Node>, &Table<String, String>),
    count: f64,
    dangling: f64,
) -> Outcome<Table<String, Node>> {
    let (first_rank, from_all) = (whole_number(WHOLE / count), ((1.0 - DAMPING) * WHOLE + DAMPING * dangling) / count);
    let step = Step::<String, Received>::join(
        move |name: String, mut node: Values<Node>, mut targets: Values<String>, out| {
            let Node { rank, degree } = node.next().ok_or("a node is missing")?;
            let rank = if rank == 0 { first_rank } else { rank };
            let shares = whole_number(rank as f64 / degree.max(1) as f64);
            out.emit(&name, Received { shares: 0, own: Node { rank, degree } })?;
            targets.try_for_each(|target| out.emit(&target, Received { shares, ..Received::default() }))
        },
    )
    .combine(Received::add)
    .reduce_to_table::<Node>(move |_, received, out| {
        let mut all = Received::default();
        received.for_each(|more| all.add(more));
        let rank = whole_number(from_all + DAMPING * all.shares as f64);
        out.count("change", rank.abs_diff(all.own.rank));
        if all.own.degree == 0 {
            out.count("dangling rank", rank);
        }
        out.push(&Node { rank, ..all.own })
    });
    Ok(flow.run(step, tables)?)
}

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let find_nodes = Step::<String, u64>::lines(|line, out| {
            edge(line.text())?.map_or(Ok(()), |(from, to)| out.emit(from, 1).and_then(|()| out.emit(to, 0)))
        })
        .combine(|total, more| *total += more)
        .reduce_to_table::<Node>(|_, edges, out| {
            let degree = edges.sum();
            out.count("nodes", 1);
            out.count("dangling nodes", u64::from(degree == 0));
            out.push(&Node { rank: 0, degree })
        });
        let mut nodes = flow.run(find_nodes, &args.edges)?;

        let sort_edges = Step::<String, String>::lines(|line, out| {
            edge(line.text())?.map_or(Ok(()), |(from, to)| out.emit(from, to.to_owned()))
        })
        .reduce_to_table::<String>(|_, mut targets, out| targets.try_for_each(|target| out.push(&target)));
        let edges = flow.run(sort_edges, &args.edges)?;

        let count = nodes.counter("nodes") as f64;
        let mut dangling = WHOLE * nodes.counter("dangling nodes") as f64 / count;
        for _ in 0..MOST_ROUNDS {
            nodes = round(flow, (&nodes, &edges), count, dangling)?;
            dangling = nodes.counter("dangling rank") as f64;
            if nodes.counter("change") as f64 <= args.tolerance * WHOLE {
                break;
            }
        }

        let write = Step::<String, u64>::table(|name: String, mut node: Values<Node>, out| {
            node.try_for_each(|node| out.emit(&name, node.rank))
        })
        .reduce(|name, rank, out| Ok(writeln!(out, "{name}\t{}", rank.sum::<u64>() as f64 / WHOLE)?));
        Ok(flow.finish(write, &nodes)?)
    })
}
