//! Tables, JSON, WET, `<doc>` documents and treebanks, as their producers write them.

use super::*;

#[test]
fn a_stray_quotation_mark_never_merges_rows() {
    let mut rng = fastrand::Rng::with_seed(0);
    for rows in ["1\t\"Stop\n2\tgo\n", "1\t\"Stop\n2\tgo\" now\n", "1\t\"Stop\" he said\n"] {
        let text = format!("id\ttext\n{rows}");
        let error = read(&mut rng, "a.tsv", text.as_bytes(), &ReadOptions::default(), false).unwrap_err();
        assert!(error.to_string().contains("a.tsv:2: a field starts with a quotation mark"), "{error}");
        let unquoted = ReadOptions { no_quoting: true, ..ReadOptions::default() };
        assert_eq!(read(&mut rng, "a.tsv", text.as_bytes(), &unquoted, false).unwrap().len(), rows.lines().count());
    }
}

#[test]
fn rows_that_could_be_read_in_two_ways_are_refused() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (name, text, problem) in [
        ("a.csv", "id,text,year\n1,first half\nsecond half,2020\n", "a.csv:2: the row does not have as many fields"),
        (
            "a.csv",
            "id,text,year\n1,hello, world,\n",
            "a.csv:2: the row does not have as many fields as the header (expected 3, found 4)",
        ),
        ("a.tsv", "id\ttext\n1\t\"Hello\n2\tmiddle\n3\tbye\"\n", "a.tsv:2: a quoted field spans lines"),
    ] {
        let error = read(&mut rng, name, text.as_bytes(), &ReadOptions::default(), false).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn files_that_were_joined_keep_their_documents() {
    let mut rng = fastrand::Rng::with_seed(0);
    for (name, one) in [
        ("a.csv", "\u{FEFF}id,text\n18446744073709551616,a\n"),
        ("a.jsonl", "\u{FEFF}{\"id\": 18446744073709551616, \"text\": \"a\"}\n"),
        ("wiki", "\u{FEFF}<doc title=\"18446744073709551616\">\na\n</doc>"),
    ] {
        let found = read(&mut rng, name, one.repeat(9).as_bytes(), &ReadOptions::default(), true).unwrap();
        assert_eq!(found, vec![("18446744073709551616".to_owned(), "a".to_owned()); 9], "{name}");
    }
}

#[test]
fn a_row_that_repeats_the_header_is_counted_and_noted() {
    let joined = totals("a.csv", "id,text\n1,a\nid,text\n,\n2,b\n", &ReadOptions::default());
    assert_eq!(["documents", "skipped_header_rows", "skipped_empty_rows"].map(|count| joined.get(count)), [2, 1, 1]);
    assert_eq!(Vec::from_iter(joined.notes), ["skipped a.csv:3: the row repeats the header"]);
    let words = "text\na\ntext\n\u{FEFF}text\n";
    assert_eq!(shown("a.csv", words, &ReadOptions::default()), "a.csv:1: a\na.csv:2: text");
    assert_eq!(totals("a.csv", words, &ReadOptions::default()).get("skipped_header_rows"), 1);
}

#[test]
fn a_note_has_the_whole_name_and_the_cause_but_no_remedy() {
    let notes = totals("Part 1: Mr. Fox.txt", b"caf\xE9", &on_bad_input(BadInput::Skip)).notes;
    let cause = "these bytes are not UTF-8 (or the encoding that a byte order mark names)";
    assert_eq!(Vec::from_iter(notes), [format!("skipped Part 1: Mr. Fox.txt:1: {cause}")]);
}

#[test]
fn checking_a_file_before_it_is_counted_reports_half_of_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "word\n".repeat(1 << 20)).unwrap();
    let slices = vec![Slice { file: InputFile::at(&folder.path().join("a.txt")).unwrap(), number: 0, range: None }];
    let corpus = Corpus::of_lines(&on_bad_input(BadInput::Skip), false).unwrap();
    let (_, bytes) = TaskReader::new(Task { id: TaskId(0), slices }).read(&corpus, &mut Chunk::default()).unwrap();
    assert!((5 << 19..3 << 20).contains(&bytes), "{bytes}");
}

#[test]
fn a_path_leads_through_records_and_lists() {
    for (path, record, text) in [
        ("data.text", r#"{"text": "no", "data": {"text": "a"}}"#, "a"),
        ("a.b", r#"{"a": {"c": 1}, "a.b": "dotted"}"#, "dotted"),
        ("m[].content", r#"{"m": [{"content": "a"}, {"tool": 1}, {"content": null}, {"content": "b"}]}"#, "a|b"),
        ("m[].c[].text", r#"{"m": [{"c": "a"}, {"c": [{"url": "x"}, {"text": "b"}]}]}"#, "a|b"),
        ("m[][]", r#"{"m": [["a"], [], ["b"]]}"#, "a|b"),
        ("m", r#"{"m": ["a", "b"]}"#, "a|b"),
        ("m[].content", r#"{"m": []}"#, ""),
        ("data.text", r#"{"data": null}"#, ""),
        ("[].content", r#"[{"content": "a"}, {"content": "b"}]"#, "a|b"),
        ("text", r#"{"a": [NaN, -Infinity, "\\"], "text": "NaN \"Infinity\"", "b": Infinity}"#, "NaN \"Infinity\""),
        ("text", r#"{"text": NaN}"#, ""),
    ] {
        let found = shown("a.jsonl", format!("{record}\n{record}\n"), &with_text_field(path));
        assert_eq!(found, format!("a.jsonl:1: {text}\na.jsonl:2: {text}"), "{record}");
    }
    let named = ReadOptions { id_field: Some("meta.url".into()), ..with_text_field("meta.text") };
    assert_eq!(shown("a.json", r#"[{"meta": {"text": "a", "url": "u"}}]"#, &named), "u: a");
    assert_eq!(shown("a", r#"["a", "b"]"#, &ReadOptions::default()), "a:1: a\na:2: b");
    assert_eq!(shown("a", "[Music] plays", &ReadOptions::default()), "a: [Music] plays");
    let deep = format!(r#"{{"a": {}{}, "text": "x"}}"#, "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(shown("a.jsonl", &deep, &ReadOptions::default()), "a.jsonl:1: x");
    assert!(shown("a.jsonl", &deep, &with_text_field("a")).contains("limit"));
}

#[test]
fn the_error_for_a_wrong_path_lists_the_paths_that_would_work() {
    let record = r#"{"n": 1, "m": [{"role": "x", "content": "a"}], "meta": {"url": "u"}}"#;
    let remedy = "Choose one of these with <text_field>: 'm[].content', 'm[].role', 'meta.url'";
    for (path, cause) in [
        ("text", "there is no field \"text\""),
        ("m.content", "there is no field \"m.content\""),
        ("m[].text", "there is no field \"m[].text\""),
        ("n", "the field \"n\" does not hold text"),
        ("m", "the field \"m\" does not hold text"),
        ("meta", "the field \"meta\" does not hold text"),
    ] {
        assert_eq!(shown("a.jsonl", record, &with_text_field(path)), format!("error: a.jsonl:1: {cause}. {remedy}"));
    }
    assert!(shown("a.jsonl", r#"{"text": "a", "text": "b"}"#, &ReadOptions::default()).contains("twice"));
}

#[test]
fn half_a_character_is_named_and_can_be_replaced() {
    let record = r#"{"text": "a \ud83d"}"#;
    assert!(shown("a.jsonl", record, &ReadOptions::default()).contains("half a character"));
    assert!(shown("a.jsonl", record, &on_bad_input(BadInput::Replace)).starts_with("a.jsonl:1: a \u{FFFD}"));
}

#[test]
fn a_bad_item_of_an_array_is_skipped_alone() {
    let array = "[\n{\"text\": \"a\"},\n{\n\"text\": oops},\n{\"text\": \"b\"}\n]";
    assert!(shown("a.json", array, &ReadOptions::default()).starts_with("error: a.json:4: this is not a JSON record"));
    assert_eq!(shown("a.json", array, &on_bad_input(BadInput::Skip)), "a.json:1: a\na.json:3: b");
}

#[test]
fn a_doc_may_stand_on_one_line() {
    let text = "<doc id=\"1\">a b</doc>\n<doc id=2>c\nd</doc> <doc id='3'>e \"f\"> g</doc>\n<doc title=\"x > y\">\nh\n</doc>\n";
    assert_eq!(shown("a", text, &ReadOptions::default()), "1: a b\n2: c|d\n3: e \"f\"> g\nx > y: h");
}

#[test]
fn wet_is_framed_by_lengths_and_raw_warc_is_refused() {
    let record = |kind: &str, text: &str| {
        let header = format!("warc-type: {kind}\r\nWARC-Target-URI: <http://a/>\r\nWARC-Date: 2024");
        format!("WARC/1.1\r\n{header}\r\nContent-Length: {}\r\n\r\n{text}\r\n\r\n", text.len())
    };
    let wet = record("warcinfo", "software: x") + &record("conversion", "a\n\nWARC/1.0\nb");
    assert_eq!(shown("a", &wet, &ReadOptions::default()), "http://a/: a|WARC/1.0|b");
    let by_date = ReadOptions { id_field: Some("warc-date".into()), ..ReadOptions::default() };
    assert!(shown("a", &wet, &by_date).starts_with("2024: "));
    let raw = record("warcinfo", "") + &record("response", "HTTP/1.1 200 OK");
    assert!(shown("a.warc", raw, &ReadOptions::default()).starts_with("error: a.warc:9: this is a raw WARC file"));
}

#[test]
fn conllu_gives_syntactic_words_and_skips_a_bad_sentence_whole() {
    let rows = [
        "# sent_id = 1",
        "1-2|du|_",
        "1|de|de",
        "2|le|le",
        "2.1|gone|go",
        "3|10 000|10 000",
        "4|#|#",
        "",
        "# newdoc id = two",
        "1|Ships|ship",
        "2 broken",
        "3|left|leave",
        "",
        "1|Fine|fine",
    ];
    let line = |row: &str| {
        if row.contains('|') { row.replace('|', "\t") + "\t_\t_\t_\t0\t_\t_\t_\n" } else { format!("{row}\n") }
    };
    let text: String = rows.map(line).concat();
    assert!(
        shown("a.conllu", &text, &ReadOptions::default()).starts_with("error: a.conllu:11: the line has the wrong")
    );
    assert_eq!(shown("a.conllu", &text, &on_bad_input(BadInput::Skip)), "a.conllu: de le 10_000 #\ntwo: Fine");
    let lemmas = ReadOptions { bad_input: BadInput::Skip, ..with_text_field("LEMMA") };
    assert!(shown("a.conllu", &text, &lemmas).ends_with("two: fine"));
    assert_eq!(
        shown("a.conllup", "# global.columns = FORM NE\n#1\tO\nship\tO\n", &ReadOptions::default()),
        "a.conllup: #1 ship"
    );
}

#[test]
fn a_comment_that_looks_like_a_word_still_starts_its_document() {
    let text = "# global.columns = FORM NE\n#1\tO\n# newdoc id =\td\nship\tO\n";
    assert_eq!(shown("a.conllup", text, &ReadOptions::default()), "a.conllup: #1\nd: ship");
}

#[test]
fn a_vertical_file_gives_its_words_between_any_tags() {
    let text = "<corpus>\n<text id=\"t&amp;1\">\n<p>\n<s n=\"1\">\nShips\tNNS\tship\n<name>\nNew York\tNP\tny\n</name>\n\
        <\tSYM\t<unknown>\n<g/>\n&amp;\tCC\t&amp;\n</s>\n<s>\n<s>\tX\tx\n</s>\n</p>\n</text>\n</corpus>\n";
    assert_eq!(shown("a.vrt", text, &ReadOptions::default()), "t&1: Ships New_York < &|<s>");
    assert_eq!(shown("a.vrt", text, &with_text_field("lemma")), "t&1: ship ny <unknown> &|x");
    assert_eq!(shown("a.vrt", text, &with_text_field("2")), "t&1: NNS NP SYM CC|X");
    let named = format!("<!-- #vrt positional-attributes: word lemma pos -->\n{text}");
    assert_eq!(shown("a.vrt", named, &with_text_field("pos")), "t&1: ship ny <unknown> &|x");
    assert!(shown("a.vrt", text, &with_text_field("head")).contains("'word', 'tag', 'lemma', or give"));
    assert_eq!(shown("a", "<doc id=\"d\">\n1\ta b\n2\tc d\n", &ReadOptions::default()), "d: 1\ta b|2\tc d");
    // What `tokenize --keep-docs --markers` prints is not vertical.
    assert_eq!(shown("a", "<doc title=\"d\">\n<s> a </s>\n</doc>\n", &ReadOptions::default()), "d: <s> a </s>");
}

#[test]
fn vertical_files_are_detected_and_split_as_taggers_write_them() {
    let default = ReadOptions::default();
    for end in ["\n", "\r\n"] {
        let tagged = "It\tPP\tit\nleft\tVBD\tleave\n.\tSENT\t.\n".replace('\n', end).repeat(50);
        assert_eq!(shown("a.vert", tagged, &default), format!("a.vert: {}", ["It left ."; 50].join("|")));
    }
    for (text, lines) in [
        ("<S>\na\tX\n.\tSENT\n)\tX\n</S>\n<S>\nb\tX\n</S>\n", "a . )|b"),
        ("<s>\nThe\tDT\t\nend\tNN\t\n</s>\n", "The end"),
        ("<p>\nGo\n<g/>\n!\n</p>\n", "Go !"),
        ("<s>\nin\tIN\nNew York\tNP\n</s>\n", "in New_York"),
    ] {
        assert_eq!(shown("a", text, &default), format!("a: {lines}"));
    }
}

#[test]
fn the_remedy_for_a_record_without_text_is_never_the_path_that_just_failed() {
    let records = "{\"data\":{\"text\":\"a\"}}\n{\"errors\":[{\"title\":\"Not found\"}]}\n";
    assert!(shown("a.jsonl", records, &with_text_field("data.text")).contains("<skip_bad>"));
    for array in [r#"[{"text": "a"}, null]"#, r#"[{"text": "a"}, {"text": 5}]"#, r#"[null, {"text": "a"}]"#] {
        assert!(shown("a.json", array, &ReadOptions::default()).contains("<skip_bad>"), "{array}");
    }
    let chat = r#"{"m": [{"content": "a"}, {"content": [{"text": "b"}]}]}"#;
    assert!(shown("a.jsonl", chat, &with_text_field("m[].content")).ends_with("<text_field>: 'm[].content[].text'"));
    assert_eq!(shown("a.jsonl", chat, &with_text_field("m[].content[].text")), "a.jsonl:1: a|b");
}
