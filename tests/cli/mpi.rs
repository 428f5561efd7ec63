//! Under the real `mpirun`.

use crate::exact::random_case;
use crate::sandbox::{Sandbox, assert_same};

#[test]
fn any_number_of_ranks_writes_the_same_bytes_as_one() {
    for (seed, ranks) in (100..112).zip([1, 2, 5, 16].into_iter().cycle()) {
        let (sandbox, options, expected) = random_case(seed);
        let options = format!(
            "{options} --parts {} --format {}",
            [1, 9, 40][ranks % 3],
            if seed % 3 == 0 { "model" } else { "tsv" }
        );
        sandbox.run(&format!("{options} -o alone")).ok();
        let memory = if seed < 106 { "64K" } else { "100M" };
        sandbox.shell(&format!("mpirun -np {ranks} tallygram {options} -o ranks --memory {memory}")).ok();
        assert!(sandbox.files("ranks") == sandbox.files("alone"), "seed {seed}");
        assert_same(&sandbox.run("merge ranks").ok(), &expected, &options);
        assert_eq!(sandbox.manifest("ranks")["ranks"].as_array().unwrap().len(), ranks);
    }
}

#[test]
fn one_large_file_is_split_between_ranks_and_standard_input_reaches_rank_0() {
    let (sandbox, _) = Sandbox::with_documents(20, 600, 400);
    sandbox.run("count in.txt -o alone").ok();
    sandbox.shell("cluster $ROOT/hostfiles/localhost count in.txt -o ranks").ok();
    assert!(sandbox.files("ranks") == sandbox.files("alone"));
    for rank in sandbox.manifest("ranks")["ranks"].as_array().unwrap() {
        assert!(["tasks", "parts", "bytes_sent"].iter().all(|field| rank[field].as_u64() > Some(0)), "{rank}");
    }
    sandbox.shell("mpirun -np 3 tallygram merge ranks --parts 5 -o merged").ok();
    assert_same(&sandbox.lines("merged"), &sandbox.lines("alone"), "merge");
    sandbox.shell("echo a b | cluster $ROOT/hostfiles/localhost count /dev/stdin -o piped").ok();
    assert_eq!(sandbox.lines("piped"), "a\t1\na b\t1\nb\t1\n");
}

#[test]
fn a_failure_on_any_rank_is_one_message_and_no_result() {
    let (sandbox, _) = Sandbox::with_documents(21, 300, 400);
    sandbox.write("z.txt", b"\xFF");
    for launcher in ["mpirun -np 4 tallygram", "cluster $ROOT/hostfiles/localhost"] {
        sandbox.shell(&format!("{launcher} count in.txt z.txt -o out")).fails(1, &["z.txt:1:"]);
        sandbox.shell(&format!("{launcher} count missing -o out")).fails(1, &["missing"]);
        sandbox.shell(&format!("{launcher} count in.txt -o out --abbreviations gone")).fails(1, &["gone"]);
        sandbox.shell(&format!("{launcher} count in.txt")).fails(2, &["-o DIR"]);
        sandbox.shell(&format!("{launcher} count in.txt -n 0")).fails(2, &["--orders"]);
        assert_eq!(sandbox.names("."), ["in.txt", "z.txt"]);
    }
}

#[test]
fn a_rank_that_does_not_see_what_rank_0_sees_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "a");
    sandbox.shell("mkdir apart").ok();
    let count = "tallygram count in.txt -o out";
    let launch = |other: &str| sandbox.shell(&format!("mpirun -np 2 {count} : -np 1 sh -c '{other}'"));
    launch(&format!("cd apart && exec {count}")).fails(1, &["rank 2 on", "in.txt", "same path"]);
    sandbox.write("apart/in.txt", "a");
    launch(&format!("cd apart && exec {count}")).fails(1, &["rank 2 on", "not the folder that rank 0 writes to"]);
    launch(&format!("exec {count} --newer-flag")).fails(1, &["rank 2 on", "--newer-flag"]);
    launch(&format!("exec {count} --abbreviations gone")).fails(1, &["rank 2 on", "gone"]);
    launch(&format!("exec {count} --lowercase")).fails(1, &["rank 2 on", "options differ"]);
}

#[test]
fn ranks_that_have_different_inputs_are_refused() {
    let sandbox = Sandbox::new();
    for name in ["in/a.txt", "b.txt", "apart/in/a.txt"] {
        sandbox.write(name, "a");
    }
    let launch = |first: &str, second: &str| {
        let count = format!("tallygram count -o {} --overwrite", sandbox.path("out").display());
        sandbox.shell(&format!("mpirun -np 1 {count} {first} : -np 1 sh -c 'cd {second}'").replace("COUNT", &count))
    };
    for other in ["b.txt", "in b.txt", "in --exclude a.txt"] {
        launch("in", &format!(". && exec COUNT {other}")).fails(1, &["rank 1 on", "the inputs or the options differ"]);
    }
    launch("in", "apart && exec COUNT in").ok();
    sandbox.write("apart/in/only-here.txt", "a");
    launch("in", "apart && exec COUNT in").fails(1, &["rank 1 on", "other files here than on rank 0"]);
    sandbox.write("apart/in/a.txt", "b");
    launch("in/a.txt", "apart && exec COUNT in/a.txt").fails(1, &["rank 1 on", "in/a.txt has other content"]);
}

#[test]
fn ranks_that_have_different_streams_are_refused_and_copies_of_one_are_counted_once() {
    let sandbox = Sandbox::new();
    for command in ["cat $F | tallygram count -", "tallygram count - < $F", "tallygram count <(cat $F)"] {
        sandbox.write("rank", format!("F=text-${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}; {command} --parts 1 -o out"));
        sandbox.shell("rm -rf out; echo a > text-0; echo b > text-1").ok();
        sandbox.shell("mpirun -np 2 bash rank").fails(1, &["rank 1 on", "other text here than on rank 0"]);
        assert!(!sandbox.path("out").exists());
    }
    sandbox.shell("cp text-0 text-1; mpirun -np 2 bash rank").ok();
    assert_eq!(sandbox.lines("out"), "a\t1\n");
}

#[test]
fn the_job_is_finished_when_a_rank_is_killed_or_frozen() {
    let (sandbox, _) = Sandbox::with_documents(22, 500, 400);
    let count = "count in.txt --pretokenized --parts 96 --memory 2M";
    sandbox.run(&format!("{count} -o clean")).ok();
    let recovers = sandbox.shell("mpirun --version").ok().contains("Open");
    for (rank, signal, moment) in [
        (2, "-KILL", "rank 2 on"),
        (1, "-KILL", "wrote part-"),
        (3, "-STOP", "wrote part-"),
        (0, "-KILL", "wrote part-"),
    ] {
        let ran = sandbox.strike("tallygram", count, rank, signal, moment);
        assert_eq!(ran.status, Some(0), "{}", ran.err);
        assert!(sandbox.files("struck") == sandbox.files("clean"), "{signal} to rank {rank}");
        let manifest = sandbox.manifest("struck");
        if rank == 0 {
            assert!(manifest["resumed_parts"].as_u64() > Some(0), "{}", ran.err);
        } else if recovers {
            assert!(manifest["ranks"][rank]["lost"].is_string(), "{}", ran.err);
        } else {
            let is_lost = manifest["ranks"][rank]["lost"].is_string();
            assert!(is_lost || ran.err.contains("launching again"), "{}", ran.err);
        }
    }
}

#[test]
fn a_launch_whose_outcome_is_lost_succeeds_only_with_a_new_result() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "old");
    sandbox.run("count in.txt -o out").ok();
    sandbox.write("hosts", "localhost");
    sandbox.write("rank", "#!/bin/sh\ntallygram \"$@\" 2>&1 | grep -v tallygram-outcome >&2\n");
    let cluster =
        "chmod +x rank; TALLYGRAM_PROGRAM=./rank TALLYGRAM_LAUNCHES=1 cluster hosts count in.txt -o out --overwrite";
    sandbox.write("in.txt", b"\xFF");
    assert_eq!(sandbox.shell(cluster).status, Some(1));
    sandbox.write("in.txt", "new");
    sandbox.shell(cluster).ok();
    assert_eq!(sandbox.lines("out"), "new\t1\n");
}

#[test]
fn input_that_is_cut_off_by_stopping_the_launcher_gives_no_result() {
    let sandbox = Sandbox::new();
    let mut job = sandbox.start("exec mpirun -np 2 -host localhost:2 tallygram count - --parts 1 -o out -v");
    let mut input = job.child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, b"the start of a long text\n").unwrap();
    assert!(job.until("rank 0 on"));
    crate::sandbox::signal("-INT", job.child.id());
    job.finish();
    assert!(!sandbox.path("out/_manifest.json").exists());
}
