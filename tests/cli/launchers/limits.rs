//! Under `ulimit -v` and `ulimit -d`, a job works or says what to change.
#![cfg(target_os = "linux")]

use crate::sandbox::Sandbox;

/// The smallest `ulimit -v`, in MiB and in steps of 4, under which the program starts.
fn size_of_program(sandbox: &Sandbox) -> usize {
    let starts = |size: &usize| sandbox.shell(&format!("ulimit -v {}; tallygram top -h", size << 10)).status == Some(0);
    (8..1000).step_by(4).find(starts).unwrap()
}

#[test]
fn the_default_budget_fits_the_limits_on_mappings() {
    let (sandbox, _) = Sandbox::with_documents(30, 300, 400);
    let program = size_of_program(&sandbox);
    for (options, limit, mebibytes) in [
        ("-n 1-3", "-v", program + 80),
        ("--doc-freq -n 1-6 --threads 32", "-v", program + 500),
        ("--per-doc -n 2", "-d", 100),
    ] {
        // The size of a pipe is not known, so every buffer gets the size that the budget allows.
        let count = format!("cat in.txt | tallygram count - {options} --parts 4 --overwrite");
        sandbox.shell(&format!("{count} -o free --memory 256M")).ok();
        sandbox.shell(&format!("ulimit {limit} {}; {count} -o limited", mebibytes << 10)).ok();
        assert!(sandbox.files("limited") == sandbox.files("free"), "{options}");
    }
}

#[test]
fn a_budget_that_cannot_fit_is_refused_with_one_that_can() {
    let sandbox = Sandbox::new();
    for limit in ["ulimit -v", "ulimit -d"] {
        let count = |memory| sandbox.shell(&format!("{limit} 500000; echo a | tallygram count - --memory {memory}"));
        let refused = count("1G".to_owned());
        let advised = refused.err.split_once("at most --memory ").unwrap().1.split_once(',').unwrap().0.to_owned();
        refused.fails(1, &[limit, "512 MB"]);
        assert_eq!(count(advised).ok(), "a\t1\n");
    }
}

#[test]
fn a_failed_allocation_is_an_error_with_a_remedy() {
    let sandbox = Sandbox::new();
    let record = r#"{ printf '{"text": "'; head -c 300M /dev/zero | tr '\0' a; } 2>/dev/null"#;
    sandbox
        .shell(&format!("{record} | (ulimit -d 80000; tallygram count - --input-format jsonl)"))
        .fails(1, &["out of memory", "ulimit -d"]);
    let pages = tallygram::Error::catching(|| Ok(tallygram::internals::Pages::<u8>::with_capacity(1 << 60).len()));
    assert!(pages.unwrap_err().to_string().starts_with("out of memory"));
}

#[test]
fn a_thread_that_cannot_start_is_an_error_with_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "word");
    sandbox.run("count in.txt --parts 4 -o out").ok();
    // Each thread asks for a stack of 1 GiB, so the limit says how many can start.
    let with_threads = |threads: usize, command: &str| {
        let limit = (threads * 1024 + 900) << 10;
        sandbox.shell(&format!("ulimit -v {limit}; RUST_MIN_STACK={} timeout 100 tallygram {command}", 1 << 30))
    };
    for threads in 0..4 {
        let ran = with_threads(threads, "count in.txt --threads 2");
        assert!(matches!(ran.status, Some(1 | 2)) && ran.err.contains("--threads"), "{threads}: {}", ran.err);
    }
    assert!(with_threads(0, "top out").ok().contains("word"));
}
