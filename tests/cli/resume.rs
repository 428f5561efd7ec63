//! A stopped job resumes.

use crate::sandbox::{Sandbox, signal};

const COUNT: &str = "count in.txt --pretokenized -n 1-4";

/// Leaves an unfinished job with some parts in `out`, and returns the path of one.
fn interrupt(sandbox: &Sandbox, options: &str, name: &str) -> String {
    for _ in 0..10 {
        let mut job =
            sandbox.start(&format!("rm -rf out; exec tallygram {COUNT} {options} -o out -v --threads 1 --memory 1M"));
        assert!(job.until("wrote part-"));
        signal(name, job.child.id());
        job.finish();
        if !sandbox.path("out/_manifest.json").exists() {
            let listed = "sed -n 2p out/_unfinished.jsonl | grep -o '\"part-[^\"]*' | cut -c 2-";
            return sandbox.shell(&format!("ls out/_staged-*/$({listed})")).ok().trim().to_owned();
        }
    }
    panic!("the job was always over before the signal came");
}

#[test]
fn the_same_command_keeps_intact_parts_and_writes_the_others() {
    let (sandbox, _) = Sandbox::with_documents(9, 200, 300);
    for (options, name) in [("--parts 200", "-KILL"), ("--per-doc --parts 40", "-TERM"), ("--parts 90", "-HUP")] {
        sandbox.run(&format!("{COUNT} {options} -o clean --overwrite")).ok();
        for damage in [false, true] {
            let part = interrupt(&sandbox, options, name);
            sandbox.run("top out").fails(1, &["is not complete"]);
            let before = sandbox.path(&part).metadata().unwrap().modified().unwrap();
            if damage {
                sandbox.shell(&format!("sed -i '1s/.$/X/' {part}")).ok();
            }
            sandbox.run(&format!("{COUNT} {options} -o out")).ok();
            assert!(sandbox.files("out") == sandbox.files("clean"), "{options}");
            let kept = sandbox.path("out").join(part.rsplit('/').next().unwrap());
            assert_eq!(kept.metadata().unwrap().modified().unwrap() != before, damage);
            for field in ["input", "orders", "parts"] {
                assert_eq!(sandbox.manifest("out")[field], sandbox.manifest("clean")[field], "{options}");
            }
        }
    }
}

#[test]
fn a_changed_input_or_option_is_named_and_nothing_is_mixed() {
    let (sandbox, _) = Sandbox::with_documents(10, 200, 300);
    interrupt(&sandbox, "--parts 200", "-KILL");
    sandbox.run(&format!("{COUNT} --parts 200 -o out --lowercase")).fails(1, &["lowercase was false", "--overwrite"]);
    sandbox.run(&format!("{COUNT} --parts 3 -o out")).fails(1, &["200 parts"]);
    sandbox.write("in.txt", "new\n");
    sandbox.run(&format!("{COUNT} --parts 200 -o out")).fails(1, &["the input has changed"]);
    sandbox.run(&format!("{COUNT} -o out --overwrite")).ok();
    assert_eq!((sandbox.lines("out"), sandbox.names("out").len()), ("new\t1\n".to_owned(), 3));
}

#[test]
fn a_file_that_was_replaced_with_its_size_and_time_kept_is_counted_again() {
    let (sandbox, _) = Sandbox::with_documents(11, 200, 300);
    interrupt(&sandbox, "--parts 200", "-KILL");
    sandbox.shell("tr 1 2 < in.txt > other && touch -r in.txt other && mv other in.txt").ok();
    sandbox.run(&format!("{COUNT} --parts 200 -o out && tallygram {COUNT} --parts 200 -o clean")).ok();
    assert!(sandbox.files("out") == sandbox.files("clean"));
}
