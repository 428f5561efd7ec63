//! What `count`, `merge` and `tokenize` do on a terminal.

use crate::TERMINAL;
use crate::sandbox::Sandbox;

pub fn tests() -> Vec<libtest_mimic::Trial> {
    crate::tests!(TERMINAL =>
        a_terminal_is_not_read_by_default_and_gets_no_compressed_output,
        a_terminal_gets_the_most_frequent_n_grams_and_is_told_how_to_get_all,
        no_control_character_of_a_name_reaches_the_terminal,
    )
}

fn a_terminal_is_not_read_by_default_and_gets_no_compressed_output() {
    Sandbox::new().run("count < /dev/ptmx").fails(2, &["there is no input"]);
    Sandbox::new().pipe("a", "count --format tsv.gz > /dev/ptmx").fails(2, &["a terminal cannot show"]);
}

/// What a command shows on a terminal, with both its outputs.
pub fn on_terminal(sandbox: &Sandbox, command: &str) -> String {
    sandbox.write("command", command);
    sandbox.shell("NO_COLOR=1 TERM=dumb script -qc 'bash command' /dev/null < /dev/null").ok().replace("\r\n", "\n")
}

fn a_terminal_gets_the_most_frequent_n_grams_and_is_told_how_to_get_all() {
    let (sandbox, _) = Sandbox::with_documents(61, 10, 50);
    sandbox.run("count in.txt -n 1-2 -o out && mkdir spill").ok();
    let rows = |order| {
        let top = sandbox.run(&format!("top out -n {order} -k 5")).ok();
        Vec::from_iter(
            top.lines()
                .map(|line| line.split_once('\t').unwrap())
                .map(|(ngram, count)| format!("{order} {count} {ngram}")),
        )
    };
    for job in ["count in.txt -n 1-2", "merge out"] {
        let shown = on_terminal(&sandbox, &format!("tallygram {job} --tmp spill"));
        let lines = Vec::from_iter(
            shown.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ").replace(',', "")),
        );
        assert_eq!(lines[1..12], [vec!["order count n-gram".to_owned()], rows(1), rows(2)].concat(), "{shown}");
        assert!(lines.len() == 13 && lines[12].contains("-o DIR") && sandbox.names("spill").is_empty(), "{shown}");
        assert_eq!(on_terminal(&sandbox, &format!("tallygram {job} -o - -q")), sandbox.run(job).ok());
    }
    let shown = on_terminal(&sandbox, "echo a b c d e f g a | tallygram count -n 1");
    assert!(shown.lines().count() == 9 && !shown.contains("warning"), "{shown}");
    if cfg!(feature = "mpi") {
        let streamed = sandbox.shell("mpirun -np 1 tallygram count in.txt -n 1-2").ok();
        assert_eq!(streamed, sandbox.run("merge out").ok());
    }
}

fn no_control_character_of_a_name_reaches_the_terminal() {
    const NAME: &str = "a\x1b]0;title\x07\x7f\u{9b}\u{202e}b";
    let sandbox = Sandbox::new();
    sandbox.write(format!("in/{NAME}.txt"), b"bad \xFF");
    sandbox.write(format!("in/.{NAME}"), "hidden");
    sandbox.write("in/good.txt", "good");
    for command in [
        "count in",
        "count in --skip-bad",
        "count in --lossy --per-doc -o - -q",
        "tokenize in --lossy --keep-docs -q",
        "count in --lossy --per-doc",
        "count in/good.txt -o \"$N\"",
        "top \"no$N\"",
        "count \"--$N\"",
    ] {
        let shown = on_terminal(&sandbox, &format!("N='{NAME}'; tallygram {command}"));
        assert!(shown.contains("\\u{202e}b"), "{command}: {shown:?}");
        assert!(
            !shown.contains(|c: char| c == '\u{202e}' || (c.is_control() && !"\t\n".contains(c))),
            "{command}: {shown:?}"
        );
    }
}
