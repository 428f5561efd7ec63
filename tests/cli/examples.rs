//! Each example equals a plain computation: alone, on a tiny budget, on ranks, and with one killed.

use std::collections::{BTreeMap, BTreeSet};

use crate::sandbox::{Sandbox, assert_same};

/// Runs an example in every set-up, checks that all write the same parts, and returns their lines.
fn run_everywhere(sandbox: &Sandbox, program: &str, arguments: &str) -> String {
    let arguments = format!("{arguments} --parts 6");
    sandbox.shell(&format!("{program} {arguments} -o alone --overwrite")).ok();
    sandbox.shell(&format!("{program} {arguments} -o tiny --overwrite --memory 64K")).ok();
    assert!(sandbox.files("tiny") == sandbox.files("alone"), "{program} on a tiny budget");
    #[cfg(feature = "mpi")]
    {
        sandbox.shell(&format!("mpirun -np 4 {program} {arguments} -o ranks --overwrite")).ok();
        assert!(sandbox.files("ranks") == sandbox.files("alone"), "{program} on ranks");
        sandbox.strike(program, &format!("{arguments} --memory 64K"), 1, "-KILL", "rank 1 on").ok();
        assert!(sandbox.files("struck") == sandbox.files("alone"), "{program} with a rank killed");
    }
    assert!(!sandbox.names(".").iter().any(|name| name.ends_with(".steps")));
    sandbox.lines("alone")
}

fn sorted(lines: impl IntoIterator<Item = String>) -> String {
    BTreeSet::from_iter(lines).into_iter().map(|line| line + "\n").collect()
}

fn tally<K: Ord, V: Default + std::ops::AddAssign>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut sums: BTreeMap<K, V> = BTreeMap::new();
    pairs.into_iter().for_each(|(key, value)| *sums.entry(key).or_default() += value);
    sums
}

#[test]
fn word_count_and_inverted_index_equal_a_tally() {
    let (sandbox, documents) = Sandbox::with_documents(30, 60, 200);
    let text = sandbox.read("in.txt");
    let words = tally(text.split_whitespace().map(|word| (word, 1)))
        .into_iter()
        .map(|(word, count)| format!("{word}\t{count}"));
    assert_same(&run_everywhere(&sandbox, "word_count", "in.txt"), &sorted(words), "word_count");
    assert!(sandbox.run("info alone --json --verify").ok().contains("part-00005.tsv"));
    sandbox.shell("sort -c alone/part-00000.tsv").ok();
    let places = documents.iter().enumerate().flat_map(|(number, text)| {
        let words = text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation()).filter(|word| !word.is_empty());
        words.map(move |word| ((word.to_lowercase(), number), 1))
    });
    let index = tally(places).into_iter().map(|((word, number), count)| format!("{word}\td{number:03}\t{count}"));
    assert_same(&run_everywhere(&sandbox, "inverted_index", "in.txt"), &sorted(index), "inverted_index");
}

#[test]
fn matrix_products_equal_the_textbook_loops() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(31));
    let lower: BTreeMap<_, _> = (0..3000)
        .map(|_| rng.usize(1..=400))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|row| ((row, rng.usize(1..=row)), rng.i32(1..9)))
        .collect();
    let lines: String = lower.iter().map(|((row, column), value)| format!("{row} {column} {value}\n")).collect();
    sandbox.write(
        "a.mtx",
        format!("%%MatrixMarket matrix coordinate integer symmetric\n% a comment\n400 400 {}\n{lines}", lower.len()),
    );
    let a: BTreeMap<_, _> =
        lower.iter().flat_map(|(&(row, column), &value)| [((row, column), value), ((column, row), value)]).collect();
    let x: Vec<_> = (0..400).map(|_| f64::from(rng.i32(1..99)) / 4.0).collect();
    sandbox.write(
        "x.mtx",
        format!(
            "%%MatrixMarket matrix array real general\n400 1\n{}",
            String::from_iter(x.iter().map(|value| format!("{value:e}\n")))
        ),
    );
    let y = tally(a.iter().map(|(&(row, column), &value)| (row, f64::from(value) * x[column - 1])));
    assert_same(
        &run_everywhere(&sandbox, "matrix_vector", "a.mtx x.mtx"),
        &sorted(y.iter().map(|(row, value)| format!("{row}\t{value}"))),
        "Ax",
    );
    let square =
        tally(a.iter().flat_map(|(&(i, k), &left)| {
            a.range((k, 0)..(k + 1, 0)).map(move |(&(_, j), &right)| ((i, j), left * right))
        }));
    let expected = sorted(square.iter().map(|((row, column), value)| format!("{row}\t{column}\t{value}")));
    assert_same(&run_everywhere(&sandbox, "matrix_multiply", "a.mtx ./a.mtx"), &expected, "AA");
}

#[test]
fn relational_operations_equal_loops_over_sets() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(32));
    let cities = ["Oslo", "\"Washington, D.C.\"", "São Paulo"];
    let mut table = |name: &str, swap: bool| {
        let rows: Vec<_> = (0..4000).map(|_| (rng.u32(..2000), cities[rng.usize(..3)])).collect();
        let line = |a: &dyn ToString, b: &dyn ToString| {
            if swap { [b, a] } else { [a, b] }.map(ToString::to_string).join(",") + "\r\n"
        };
        sandbox.write(
            name,
            line(&"customer", &"city") + &String::from_iter(rows.iter().map(|(customer, city)| line(customer, city))),
        );
        rows
    };
    let (a, b) = (table("a.csv", false), table("b.csv", true));
    let sales: Vec<_> = (0..9000).map(|_| (rng.u32(..2500), rng.u32(..9999))).collect();
    sandbox.write(
        "sales.csv",
        "customer,amount\n".to_owned()
            + &String::from_iter(
                sales.iter().map(|(who, cents)| format!("{who},{}.{:02}\n", cents / 100, cents % 100)),
            ),
    );
    let spent = tally(sales);
    let totals = tally(a.iter().filter_map(|(customer, city)| Some((city, *spent.get(customer)?))));
    let check = |found: String, header: &str, rows: Vec<String>| {
        assert_eq!(found.lines().filter(|line| *line == header).count(), 6);
        assert_same(&found.replace(&format!("{header}\n"), ""), &sorted(rows), header);
    };
    let expected = totals.iter().map(|(city, cents)| format!("{city},{}.{:02}", cents / 100, cents % 100)).collect();
    check(run_everywhere(&sandbox, "sales_by_city", "a.csv sales.csv"), "city,total", expected);
    let (a, b) = (BTreeSet::from_iter(a), BTreeSet::from_iter(b));
    let oslo = a.iter().copied().filter(|row| row.1 == "Oslo").collect();
    for (flag, rows) in [
        ("--union b.csv", &a | &b),
        ("--intersect b.csv", &a & &b),
        ("--minus b.csv", &a - &b),
        ("--where city=Oslo", oslo),
    ] {
        let expected = rows.iter().map(|(customer, city)| format!("{customer},{city}")).collect();
        check(run_everywhere(&sandbox, "relational", &format!("a.csv {flag}")), "customer,city", expected);
    }
    check(run_everywhere(&sandbox, "relational", "a.csv --keep city"), "city", cities.map(String::from).to_vec());
}

fn graph(sandbox: &Sandbox) -> Vec<(usize, usize)> {
    let mut rng = fastrand::Rng::with_seed(33);
    // Nothing leaves the nodes from 250 on.
    let edges: Vec<_> = (0..3000).map(|number| (rng.usize(..250), number % 300)).collect();
    sandbox.write(
        "edges.txt",
        "# from to\n".to_owned() + &String::from_iter(edges.iter().map(|(from, to)| format!("{from}\t{to}\n"))),
    );
    edges
}

#[test]
fn pagerank_equals_power_iteration() {
    let sandbox = Sandbox::new();
    let edges = graph(&sandbox);
    let degrees = tally(edges.iter().map(|&(from, _)| (from, 1.0)));
    let mut ranks = vec![1.0 / 300.0; 300];
    for _ in 0..200 {
        let dangling: f64 = (0..300).filter(|node| !degrees.contains_key(node)).map(|node| ranks[node]).sum();
        let mut next = vec![(0.15 + 0.85 * dangling) / 300.0; 300];
        edges.iter().for_each(|&(from, to)| next[to] += 0.85 * ranks[from] / degrees[&from]);
        ranks = next;
    }
    let found = run_everywhere(&sandbox, "pagerank", "edges.txt");
    assert_eq!(found.lines().count(), 300);
    for (node, rank) in found.lines().map(|line| line.split_once('\t').unwrap()) {
        assert!((rank.parse::<f64>().unwrap() - ranks[node.parse::<usize>().unwrap()]).abs() < 1e-8, "node {node}");
    }
}

#[test]
fn a_flow_that_was_stopped_keeps_its_finished_steps() {
    let sandbox = Sandbox::new();
    graph(&sandbox);
    sandbox.shell("pagerank edges.txt -o clean").ok();
    sandbox.write("out/in-the-way", "");
    sandbox.shell("pagerank edges.txt -o out").fails(1, &["in-the-way"]);
    let ran = sandbox.shell("rm out/in-the-way; pagerank edges.txt -o out");
    assert!(ran.err.contains("out.steps/0005 is already written"), "{}", ran.err);
    assert!(sandbox.files("out") == sandbox.files("clean"));
}

#[test]
fn an_error_in_a_jobs_own_code_names_the_file_and_the_line() {
    let sandbox = Sandbox::new();
    sandbox.write("customers.csv", "customer,city\n1,Oslo\n");
    sandbox.write("sales.csv", "customer,amount\n1,2\n1,lots\n");
    sandbox.shell("sales_by_city customers.csv sales.csv -o out").fails(1, &["sales.csv:3:", "\"lots\""]);
    sandbox.shell("pagerank <(echo 1 2) -o out").fails(2, &["cannot be a pipe"]);
    sandbox.write("cut.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n2 2 1\n");
    sandbox.shell("matrix_multiply cut.mtx cut.mtx -o out").fails(1, &["cut.mtx", "3 entries"]);
    sandbox.shell("relational customers.csv --keep town -o out").fails(1, &["no column \"town\"", "\"city\""]);
}

#[test]
fn the_library_finds_the_same_top_phrases_as_the_command() {
    let sandbox = Sandbox::new();
    let printed = sandbox.shell("top_phrases $ROOT/samples by-library").ok();
    sandbox.run("count $ROOT/samples -o by-command").ok();
    assert_eq!(printed.lines().count(), 10);
    assert_eq!(printed, sandbox.run("top by-command -n 3 -k 10").ok());
}
