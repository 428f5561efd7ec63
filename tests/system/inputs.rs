//! An input file that changes while it is read.

use crate::sandbox::Sandbox;
use crate::shim::{self, PRELOAD, SHIM};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(PRELOAD => any_change_to_a_file_that_is_being_read_fails_the_job, new_permissions_and_links_do_not_count_as_changes)
}

fn sandbox() -> Sandbox {
    let (sandbox, _) = Sandbox::with_documents(41, 300, 400);
    shim::build(&sandbox);
    sandbox.shell("mv in.txt plain && gzip -1 < plain > packed && echo old | tallygram count -o out --parts 1").ok();
    sandbox
}

fn count_during(change: &str, original: &str, arguments: &str) -> String {
    format!("rm -f in; cp {original} in; SHIM_READ=$PWD/in SHIM_FAULT='{change}' {SHIM} tallygram {arguments}")
}

fn any_change_to_a_file_that_is_being_read_fails_the_job() {
    let sandbox = sandbox();
    let rewrite = "printf x | dd of=in bs=1 seek=200000 conv=notrunc status=none";
    let changes = [
        "truncate -s 150000 in",
        "echo more >> in",
        rewrite,
        &format!("touch -r in time && {rewrite} && touch -r time in"),
        "tr 0 1 < in > other && touch -r in other && mv other in",
        "tr 0 1 < in > other && touch -r in other && chmod 600 other && mv other in",
        "rm in",
    ];
    for (original, arguments) in [
        ("plain", "count in -n 1"),
        ("plain", "count in -n 1 --per-doc -o out --overwrite"),
        ("packed", "count in -n 1 --skip-bad -o out --overwrite"),
    ] {
        for change in changes {
            let ran = sandbox.shell(&count_during(change, original, arguments));
            assert_eq!(ran.out, "", "{change}");
            ran.fails(1, &["error: in ", "while the job read its input"]);
            assert_eq!((sandbox.lines("out"), sandbox.names("out").len()), ("old\t1\n".to_owned(), 3), "{change}");
        }
    }
    sandbox.shell(&count_during(rewrite, "plain", "count -n 1 < in")).fails(1, &["standard input was rewritten"]);
}

fn new_permissions_and_links_do_not_count_as_changes() {
    let sandbox = sandbox();
    let expected = sandbox.run("count plain -n 1").ok();
    for change in ["chmod 400 in && touch done", "ln in link && touch done"] {
        assert_eq!(sandbox.shell(&(count_during(change, "plain", "count in -n 1") + " && rm done")).ok(), expected);
    }
}
