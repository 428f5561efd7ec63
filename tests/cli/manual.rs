//! Completions, man pages, and the examples in the docs.

use crate::sandbox::{ROOT, Sandbox};

#[test]
fn bash_completes_a_flag_of_count() {
    let complete = "source <(tallygram completions bash); COMP_WORDS=(tallygram count --pret) COMP_CWORD=2; \
                    _tallygram tallygram --pret count; echo ${COMPREPLY[@]}";
    assert_eq!(Sandbox::new().shell(complete).ok(), "--pretokenized\n");
}

#[test]
fn the_help_of_count_starts_with_its_input() {
    let help = Sandbox::new().run("count --help").ok();
    let headings = help.lines().filter(|line| line.ends_with(':') && !line.starts_with(' ') && *line != "Options:");
    assert_eq!(Vec::from_iter(headings.take(3)), ["Arguments:", "Input:", "What to count:"]);
    assert!(help.find("Arguments:") < help.find("Options:"), "{help}");
}

#[test]
fn each_subcommand_has_a_man_page_with_its_flags() {
    let sandbox = Sandbox::new();
    sandbox.run("man share/man1").ok();
    for (page, text) in [
        ("tallygram", "Exit status"),
        ("tallygram-count", r"\-\-per\-doc"),
        ("tallygram-top", r"tallygram top counts \-n 3"),
    ] {
        assert!(sandbox.read(format!("share/man1/{page}.1")).contains(text), "{page}");
    }
    sandbox.write("file", "");
    sandbox.run("man file").fails(1, &["cannot write in file"]);
}

/// The commands of a `console` block, each with the output that is shown for it.
///
/// A command starts with `$ `. It continues in lines that start with `> `, as a shell's prompt shows them.
fn commands_of(block: &str) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for line in block.lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            commands.push((command.to_owned(), String::new()));
            continue;
        }
        let (command, output) = commands.last_mut().expect("a console block starts with a command");
        match line.strip_prefix("> ").or((line == ">").then_some("")) {
            Some(more) if output.is_empty() => command.extend(["\n", more]),
            _ => output.extend([line, "\n"]),
        }
    }
    commands
}

#[test]
fn the_examples_in_the_docs_print_what_they_show() {
    let mut examples = 0;
    for page in ["docs/text.md", "docs/input.md"] {
        let text = std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
        for rest in text.split("```console\n").skip(1) {
            let (block, _) = rest.split_once("```").expect("the block is closed");
            let sandbox = Sandbox::new();
            for (command, shown) in commands_of(block) {
                let ran = sandbox.shell(&command);
                assert_eq!((ran.out, ran.status), (shown, Some(0)), "{page}: {command}\n{}", ran.err);
                examples += 1;
            }
        }
    }
    assert!(examples > 0, "no example was found");
}
