//! Completions and man pages.

use crate::sandbox::Sandbox;

#[test]
fn bash_completes_a_flag_of_count() {
    let complete = "source <(tallygram completions bash); COMP_WORDS=(tallygram count --pret) COMP_CWORD=2; \
                    _tallygram tallygram --pret count; echo ${COMPREPLY[@]}";
    assert_eq!(Sandbox::new().shell(complete).ok(), "--pretokenized\n");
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
