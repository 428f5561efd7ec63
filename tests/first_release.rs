//! Uses each item that the first release exported from the crate root, as that release's documentation did.
//! If this stops compiling, so do the programs of users.

use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;
use std::time::Duration;

use tallygram::{
    Answer, BadInput, CountOptions, Counts, Destination, Entry, Error, ErrorKind, Existing, Format, InputFormat,
    Inputs, Manifest, MergeOptions, Orders, Ranking, ReadOptions, Resources, Result, Scope, Setup, Tally, TextOptions,
    World,
};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn counting_and_queries() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("counts");
    let mut world = World::join()?;
    assert!(world.is_leader() && world.size() == 1);
    tallygram::count(&mut world, &CountOptions::default(), &Setup::new(["samples"], &folder))?;

    let counts = Counts::open(&folder)?;
    let best = &counts.top(1, "2".parse()?, Ranking::Count)?[0];
    assert_eq!(counts.lookup(&[&best.ngram])?, [Answer::Counted(best.tally)]);
    assert_eq!(counts.lookup(&["end of the"])?, [Answer::Counted(Tally::of(7))]);
    assert_eq!(counts.lookup(&["no such phrase"])?, [Answer::Counted(Tally::SILENT)]);
    let Entry { document: None, ngram, tally: Tally { count, repeats: 0 } } = best.clone() else { panic!("{best:?}") };
    let mut extensions = Vec::new();
    counts.extensions(&ngram, |ngram: &[u8], tally: Tally| {
        extensions.push((ngram.to_vec(), tally.count));
        Ok(())
    })?;
    assert_eq!(extensions[0], (ngram.into_bytes(), count));
    assert_eq!((counts.folder(), counts.options()), (&*folder, &CountOptions::default()));
    assert!(counts.top(1, Orders::ALL, Ranking::Documents).is_err());
    Ok(counts.verify()?)
}

#[test]
fn merging_and_the_manifest() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let [may, june, both, few] = ["may", "june", "both", "few"].map(|name| scratch.path().join(name));
    let mut world = World::join()?;
    for month in [&may, &june] {
        tallygram::count(&mut world, &CountOptions::default(), &Setup::new(["samples"], month))?;
    }
    let options = MergeOptions { format: Format::Model, ..MergeOptions::default() };
    tallygram::merge(&mut world, &options, &Setup::new([&may, &june], &both))?;
    let words = |folder| Counts::open(folder).map(|counts| counts.manifest().orders[0].total);
    assert_eq!(words(&both)?, words(&may)? + words(&june)?);

    let options = MergeOptions { orders: Orders::new(1, 1), min_count: 3, document: None, format: Format::TsvGz };
    let written: Option<Manifest> = tallygram::merge(&mut world, &options, &Setup::new([&may], &few))?;
    assert_eq!(Counts::open(&few)?.lookup(&["zebra"])?, [Answer::Below(3)]);

    let manifest = Manifest::read(&few)?;
    manifest.verify(&few)?;
    assert_eq!(written.map(|written| written.parts), Some(manifest.parts.clone()));
    assert_eq!(manifest.to_json(), std::fs::read_to_string(few.join("_manifest.json"))?);
    let (bytes, distinct) = (manifest.bytes(), manifest.distinct());
    let Manifest {
        format_version,
        tallygram,
        options,
        job,
        input,
        orders,
        parts,
        seconds,
        passes,
        resumed_parts,
        ranks,
        ..
    } = manifest;
    assert!(format_version >= 1 && !tallygram.is_empty() && job.is_some() && seconds >= 0.0);
    assert_eq!((options["min_count"].as_u64(), input.get("documents"), passes, resumed_parts), (Some(3), 3, 1, 0));
    assert_eq!((orders[0].n, orders[0].distinct, orders[0].once), (1, distinct, 0));
    assert_eq!((parts[0].file.bytes, parts[0].files().count()), (bytes, parts[0].indexes.len() + 1));
    assert!(ranks[0].rank == 0 && ranks[0].lost.is_none() && ranks[0].threads > 0 && !ranks[0].host.is_empty());
    Ok(())
}

#[test]
fn options_and_documents() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let (input, folder) = (scratch.path().join("table"), scratch.path().join("counts"));
    std::fs::write(&input, "name;body\nfirst;A a\nsecond;b\n")?;
    let read = ReadOptions {
        input_format: Some(InputFormat::Csv),
        text_field: Some("body".to_owned()),
        id_field: Some("name".to_owned()),
        delimiter: Some(';'),
        no_quoting: true,
        doc_per_line: false,
        encoding: None,
        bad_input: BadInput::Stop,
    };
    let text = TextOptions {
        pretokenized: true,
        lowercase: true,
        markers: false,
        abbreviations: Vec::new(),
        ..Default::default()
    };
    let options =
        CountOptions { orders: Orders::ALL, min_count: 1, scope: Scope::PerDoc, format: Format::Parquet, text, read };
    options.check(true)?;
    assert!(options.to_json()["orders"] == "all" && options.partitions_for(Some(1)) == 1);
    let setup = Setup {
        inputs: Inputs { paths: vec![input], files_from: None, include: Vec::new(), exclude: Vec::new() },
        destination: Destination::Folder { path: folder.clone(), existing: Existing::Replace, parts: Some(1) },
        resources: Resources { memory: Some(64 << 20), threads: Some(1), tmp: None, patience: Duration::from_secs(10) },
    };
    let (mut world, (report, _reports)) = (World::alone(), channel());
    world.on_progress(move |progress| report.send((progress.pass, progress.done, progress.total)).unwrap());
    tallygram::count(&mut world, &options, &setup)?;

    let (counts, mut names) = (Counts::open(&folder)?, Vec::new());
    counts.for_each_name(|name| {
        names.push(name.to_owned());
        Ok(())
    })?;
    assert_eq!(names, ["first", "second"]);
    assert_eq!(counts.document("first")?.lookup(&["a"])?, [Answer::Counted(Tally::of(2))]);

    std::fs::write(scratch.path().join("empty.txt"), "")?;
    let (inputs, read) = (Inputs::new([scratch.path().join("empty.txt")]), ReadOptions::default());
    assert_eq!(tallygram::tokenize(&mut world, inputs, &read, &TextOptions::default(), false)?.get("words"), 0);
    Ok(())
}

#[test]
fn small_types() -> Outcome {
    let orders: Orders = "2-4".parse()?;
    assert_eq!((orders.min(), orders.max(), orders.contains(3), orders.to_string()), (2, 4, true, "2-4".to_owned()));
    assert_eq!(Orders::ALL.within(orders)?, Orders::try_from(String::from(orders))?);
    let formats = [Format::Tsv, Format::TsvGz, Format::TsvZst, Format::Parquet, Format::Model];
    assert_eq!(formats.map(Format::name), ["tsv", "tsv.gz", "tsv.zst", "parquet", "model"]);
    let scopes = [Scope::Corpus, Scope::DocFreq, Scope::PerDoc, Scope::OneFileEach];
    assert_eq!(scopes.map(Scope::is_per_doc), [false, false, true, true]);
    let forms = [InputFormat::Text, InputFormat::Wiki, InputFormat::Jsonl, InputFormat::Tsv, InputFormat::Parquet];
    assert_eq!(serde_json::from_str::<[InputFormat; 5]>(&serde_json::to_string(&forms)?)?, forms);
    assert!(![BadInput::Replace, BadInput::Skip].contains(&BadInput::default()));
    assert!(matches!(Destination::default(), Destination::Stdout));
    assert_eq!(Destination::folder("out").path(), Some(&PathBuf::from("out")));
    assert_ne!(Existing::Refuse, Existing::Reuse);
    let mut tally = Tally { count: 3, repeats: 1 };
    tally += Tally::of(1);
    assert_eq!(tally.documents(), 3);
    let _: fn(&World) -> Result<()> = World::stop_on_signals;
    Ok(())
}

#[test]
fn errors() {
    let missing = std::io::Error::from(std::io::ErrorKind::NotFound);
    let errors = [
        (Error::usage("wrong"), ErrorKind::Usage),
        (Error::data("wrong").at("here"), ErrorKind::Data),
        (Error::io("read", Path::new("file"), &missing), ErrorKind::Host),
        (Error::new(ErrorKind::Interrupted, "stopped"), ErrorKind::Interrupted),
        (std::io::Error::from(std::io::ErrorKind::BrokenPipe).into(), ErrorKind::ClosedPipe),
        (std::io::Error::from(Error::new(ErrorKind::Elsewhere, "failed")).into(), ErrorKind::Elsewhere),
        (Error::catching::<()>(|| panic!("on purpose")).unwrap_err(), ErrorKind::Bug),
    ];
    assert_eq!(errors[1].0.to_string(), "here: wrong");
    errors.iter().for_each(|(error, kind)| assert_eq!(error.kind(), *kind));
    assert_eq!(World::alone().give_up(Error::data("wrong")), Error::data("wrong"));
}

/// The examples of the first release that have changed since, exactly as they were then. They need only compile.
#[cfg(feature = "cli")]
#[path = "first_release"]
#[expect(dead_code, reason = "each has a `main` that is not called")]
mod examples {
    mod matrix_multiply;
    mod pagerank;
    mod sales_by_city;
}
