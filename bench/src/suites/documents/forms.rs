//! The time per byte of each input form, compared with plain text.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::command::args;
use crate::files::create_once;
use crate::report::page::Target;
use crate::suites::inputs::{documents_in, megabytes, size_of};
use crate::suites::timing::Bench;

/// Writes one document, given its number and its text.
type Writer = fn(&mut dyn Write, usize, &str) -> std::io::Result<()>;

/// For each form: its name, its extension, what starts and ends a file, and how a document is written.
const FORMS: [(&str, &str, [&str; 2], Writer); 8] = [
    ("a JSON array", "json", ["[\n", "{\"text\": \"\"}]\n"], json),
    ("WET", "wet", ["", ""], wet),
    ("HTML", "html", ["<!DOCTYPE html>\n", ""], markup),
    ("TEI", "xml", ["<TEI><text>\n", "</text></TEI>\n"], markup),
    ("SRT", "srt", ["", ""], cues),
    ("WebVTT", "vtt", ["WEBVTT\n\n", ""], cues),
    ("CoNLL-U", "conllu", ["", ""], conllu),
    ("a vertical file", "vert", ["", ""], vertical),
];

/// Adds a row for each form. Every file holds the text of the corpus's first file, with synthetic markup.
pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let text = std::fs::read_to_string(&bench.plain()?[0])?;
    let documents = documents_in(&text);
    let plain = bench.input_file("form.txt", |out| Ok(out.write_all(documents.concat().as_bytes())?))?;
    let mut files: Vec<(&str, PathBuf)> = Vec::new();
    for (name, extension, [start, end], write) in FORMS {
        let file = bench.input_file(&format!("form.{extension}"), |out| {
            out.write_all(start.as_bytes())?;
            documents.iter().enumerate().try_for_each(|(number, text)| write(out, number, text))?;
            Ok(out.write_all(end.as_bytes())?)
        })?;
        files.push((name, file));
    }
    let (python, array) = (PathBuf::from(&bench.tool("polars")?.start.0[0]), files[0].1.clone());
    let to_arrow = "import polars, sys; polars.read_json(sys.argv[1]).write_ipc_stream(sys.argv[2])";
    files.push((
        "Arrow",
        create_once(array.with_extension("arrow"), |path| {
            args![python, "-c", to_arrow, array, path].output().map(drop)
        })?,
    ));
    // With single words, reading is the largest share of the work.
    let base = bench.count(args![plain, "-n", "1"]);
    for (name, file) in files {
        let times = bench.time_alternately(&[&bench.count(args![file, "-n", "1"]), &base], 5)?;
        let ratio = times[0].median / times[1].median * size_of([&plain])? as f64 / size_of([&file])? as f64;
        let what = format!(
            "`-n 1`, per byte, {} of {name} relative to {} of plain text",
            megabytes([&file])?,
            megabytes([&plain])?
        );
        bench.add_ratio(&what, format!("{}; {}", times[0], times[1]), ratio, Target::AtMost(2.0));
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split_inclusive(". ")).filter(|sentence| !sentence.trim().is_empty())
}

fn json(out: &mut dyn Write, number: usize, text: &str) -> std::io::Result<()> {
    writeln!(out, "{:#},", serde_json::json!({ "id": format!("d{number}"), "text": text }))
}

fn wet(out: &mut dyn Write, number: usize, text: &str) -> std::io::Result<()> {
    let header = format!("WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://example.org/{number}");
    write!(out, "{header}\r\nContent-Length: {}\r\n\r\n{text}\r\n\r\n", text.len())
}

/// A paragraph for each line, and an inline element around every tenth word.
fn markup(out: &mut dyn Write, number: usize, text: &str) -> std::io::Result<()> {
    writeln!(out, "<div id=\"d{number}\">")?;
    for line in escaped(text).lines().filter(|line| !line.is_empty()) {
        write!(out, "<p>")?;
        for (at, word) in line.split(' ').enumerate() {
            if at % 10 == 9 { write!(out, "<hi rend=\"italic\">{word}</hi> ")? } else { write!(out, "{word} ")? }
        }
        writeln!(out, "</p>")?;
    }
    writeln!(out, "</div>")
}

/// Cues of two lines of seven words, with times that both SRT and WebVTT accept.
fn cues(out: &mut dyn Write, _: usize, text: &str) -> std::io::Result<()> {
    for (number, cue) in escaped(text).split_whitespace().collect::<Vec<_>>().chunks(14).enumerate() {
        let time = format!("{:02}:{:02}:{:02}", number / 3600, number / 60 % 60, number % 60);
        let (first, second) = cue.split_at(cue.len().min(7));
        writeln!(out, "{}\n{time}.000 --> {time}.900\n{}\n{}\n", number + 1, first.join(" "), second.join(" "))?;
    }
    Ok(())
}

fn conllu(out: &mut dyn Write, number: usize, text: &str) -> std::io::Result<()> {
    writeln!(out, "# newdoc id = d{number}")?;
    for sentence in sentences(text) {
        for (at, word) in sentence.split_whitespace().enumerate() {
            writeln!(out, "{}\t{word}\t{word}\tNOUN\t_\t_\t{at}\tdep\t_\t_", at + 1)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn vertical(out: &mut dyn Write, number: usize, text: &str) -> std::io::Result<()> {
    writeln!(out, "<doc id=\"d{number}\">")?;
    for sentence in sentences(&escaped(text)) {
        writeln!(out, "<s>")?;
        sentence.split_whitespace().try_for_each(|word| writeln!(out, "{word}\tNN\t{word}"))?;
        writeln!(out, "</s>")?;
    }
    writeln!(out, "</doc>")
}
