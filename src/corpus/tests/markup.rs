//! HTML, XML and subtitles, as their producers write them.

use super::*;

/// Checks the lines that each file gives. Runs of spaces are one.
#[track_caller]
fn check(name: &str, cases: &[(&str, &str)]) {
    for (markup, lines) in cases {
        let found = shown(name, markup, &ReadOptions::default());
        assert_eq!(
            found.split_ascii_whitespace().collect::<Vec<_>>().join(" "),
            format!("{name}: {lines}"),
            "{markup}"
        );
    }
}

#[test]
fn html_gives_what_a_browser_shows() {
    check(
        "a.html",
        &[
            ("<title>No</title><P>One\n  t<B>w</B>o<br>three<li>four<td>five", "One two|three|four|five"),
            ("<script>if (a<b) x('</p>')</script><style>p{}</style><!-- no --><noscript>no</noscript>yes", "yes"),
            ("<script src='a.js'/><p title='a>b'>caf&eacute; &copy 1 &#x41; a < b &amp;lt;", "café © 1 A a < b &lt;"),
            ("<template><p>no<template>no</template>no</template>a<svg><title>no</title></svg>b", "a b"),
            ("<pre>a\r\nb</pre>c\nd", "a|b|c d"),
            ("<ruby>漢<rp>(<rt>kan<rp>)</ruby>字 <a>Home</a><a>Shop</a>s", "漢字 Home Shops"),
            (&("<div>".repeat(20_000) + "deep"), "deep"),
        ],
    );
}

#[test]
fn tei_gives_the_edited_text_without_its_header() {
    for (body, lines) in [
        (
            "<head>One</head><p>A <hi>f</hi>erry\nof <name>Bob</name>'s.</p><lg><l>a</l><l>b</l></lg>",
            "One|A ferry of Bob's.|a|b",
        ),
        (
            "<p>It left<note>Or <hi>so</hi>.<p>Really.</p></note> at noon.</p><p>Next</p>",
            "It left at noon.|Or so.|Really.|Next",
        ),
        ("<p>t<choice>\n<sic>eh</sic>\n<corr>he</corr>\n</choice> <del>no</del><add>ship</add></p>", "the ship"),
        ("<p><app><lem>a</lem><rdg>b</rdg></app> <app><rdg>c</rdg><rdg>d</rdg></app></p>", "a c"),
        ("<p>har-\n<lb break='no'/>\nbour<lb/>wall<pb/><fw>12</fw>top</p>", "harbour wall top"),
        ("<s><w>It</w><w>left</w><pc>.</pc></s><sp><speaker>Ann</speaker><p>Hi</p></sp>", "It left.|Ann|Hi"),
    ] {
        check("a.xml", &[(&format!("<TEI><teiHeader><title>No</title></teiHeader><text>{body}</text></TEI>"), lines)]);
    }
}

#[test]
fn other_xml_is_split_by_where_its_text_stands() {
    check(
        "a.xml",
        &[
            ("<r><row><name>Ann</name><city>Oslo</city></row><a>1</a><b>2</b></r>", "Ann|Oslo|1|2"),
            ("<r><x><k>The</k> <k>old</k> fer<b>ry</b><k>left</k></x><x>Next</x></r>", "The old ferry left|Next"),
            (
                "<note><to>Ann</to><body><![CDATA[a <b> &amp;]]> R&D <?pi no?><!-- no --></body></note>",
                "Ann|a <b> &amp; R&D",
            ),
            ("<n:r xmlns:n='u'><n:para>a<n:footnote>x</n:footnote> b</n:para></n:r>", "a b|x"),
            (
                "<!DOCTYPE r [<!-- <!ENTITY a 'no'> --><!ENTITY a 'x &b;'><!ENTITY b \"<i>y</i>\">]><r>&a; &eacute;&#65;</r>",
                "x y éA",
            ),
        ],
    );
}

#[test]
fn xml_that_is_broken_or_beyond_a_limit_is_refused() {
    let laughs: String = (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for (markup, cause) in [
        ("<a>\n<b></a>".to_owned(), "a.xml:2: this is not well-formed XML"),
        ("<a>".repeat(1001), "nested deeper than the limit of 1000"),
        (format!("<!DOCTYPE a [<!ENTITY e0 ''>{laughs}]><a>&e9;</a>"), "entities expand beyond the limit"),
        ("<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>".to_owned(), "nested deeper than the limit of 16"),
        ("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a>&e;</a>".to_owned(), "the entity &e; is not in this file"),
    ] {
        let found = shown("a.xml", markup, &ReadOptions::default());
        assert!(found.contains(cause), "{found}");
    }
    assert_eq!(shown("a.xml", "<a>x &e;</a>", &on_bad_input(BadInput::Replace)), "a.xml: x \u{FFFD}");
}

#[test]
fn a_declared_encoding_is_used_unless_the_bytes_or_the_options_say_otherwise() {
    let default = ReadOptions::default();
    assert_eq!(shown("a", b"<?xml version='1.0' encoding='ISO-8859-1'?><a>caf\xE9</a>", &default), "a: café");
    assert_eq!(shown("a", b"<html><META CHARSET=windows-1251>\xE4\xE0", &default), "a: да");
    let old = b"<html><meta http-equiv=\"Content-Type\" content=\"text/html; charset=koi8-r\">\xC4\xC1";
    assert_eq!(shown("a", old, &default), "a: да");
    assert_eq!(shown("a", old, &ReadOptions { encoding: Some("latin1".into()), ..default.clone() }), "a: ÄÁ");
    assert_eq!(shown("a", "<html><meta charset=latin1>café", &default), "a: café");
    assert_eq!(shown("a.html", b"caf\xE9", &on_bad_input(BadInput::Replace)), "a.html: caf\u{FFFD}");
    assert_eq!(totals("a.html", b"caf\xE9", &on_bad_input(BadInput::Replace)).get("replaced"), 1);
    assert_eq!(totals("a.html", b"caf\xE9", &on_bad_input(BadInput::Skip)).get("skipped_files"), 1);
}

#[test]
fn text_that_only_starts_with_a_bracket_stays_text() {
    let texts = ["<s> a b </s>", "<alice> hi <bob> ho", "<3 you", "[1] A book", "WARC/1.0 is a form", "1 2", "# Title"];
    check("a", &texts.map(|text| (text, text)));
}

#[test]
fn a_sentence_of_subtitles_continues_across_cues() {
    let srt = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<font color=\"red\">The ferry</font>\nleaves in\n\n\
        2\n00:00:02,100 --> 00:00:03,000\n1984\n\n3\n00:00:03,000 --> 00:00:04,000\n- No\n- 1 < 2\n\
        4\n00:00:04,000 --> 00:00:05,000\n[horn]\nNo\n\n5\n00:00:05,000 --> 00:00:06,000\nNo\n\n\
        6\n00:01:00,000 --> 00:01:01,000\nLater\n\non\n";
    check("a.srt", &[(srt, "The ferry leaves in 1984|No|1 < 2|[horn]|No No|Later on")]);
    let vtt = "WEBVTT - a talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE no\nmore\n\nintro\n\
        00:01.000 --> 00:02.000 line:0\n<v Ann>Tom &amp; I\n\n00:02.000 --> 00:03.000\n<v Ann>NOTE this\n<v Bob>Yes\n";
    check("a.vtt", &[(vtt, "Tom & I NOTE this|Yes")]);
}

#[test]
fn rolling_captions_give_each_line_once() {
    let vtt = "WEBVTT\n\n00:00.000 --> 00:02.000\n \nthe<00:00.500><c> ferry</c>\n\n00:02.000 --> 00:02.010\nthe ferry\n \n\n\
        00:02.010 --> 00:04.000\nthe ferry\nis<00:02.500><c> late</c>\n\n00:04.000 --> 00:04.010\nis late\n \n\n\
        00:04.010 --> 00:06.000\nis late\nis<00:04.500><c> late</c>\n";
    check("a.vtt", &[(vtt, "the ferry is late is late")]);
}

#[test]
fn undeclared_markup_must_be_one_well_formed_element() {
    let (chat, tweets) = ("<alice> hi\n<bob> use <b>x</b>\n".repeat(300), "<user> <url> so good\n".repeat(300));
    for text in [
        "<p> a b </p>\n<p> c <unk> d </p>",
        "<num> <unk> cats </s>",
        "<b>Note</b> this list\napples\npears",
        "<url>a.org</url>\nOne sentence\nAnother",
        "<p align=\"center\">Logo</p>\n# Title",
        "<user> <url> so good </3",
        "<alice> <3 you\n<bob> use <b>x</b>",
        "<!DOCTYPE r SYSTEM 'r.dtd'>\n<r><p>a<p>b</r>",
        &chat,
        &tweets,
    ] {
        check("a", &[(text, &tidy(text))]);
    }
    let wmt = "<refset><doc id='1'><seg>a b</seg><seg>c</seg></doc></refset>";
    ["a", "ref.sgm"].into_iter().for_each(|name| check(name, &[(wmt, "a b|c")]));
    ["a.txt", "a.md"].into_iter().for_each(|name| check(name, &[(wmt, wmt)]));
}

#[test]
fn sgml_that_starts_like_xml_is_read_to_its_end() {
    let body = "<seg>1 < 2</seg><seg>x<y isn't &foo; </3</seg><seg>a<br>b</SEG></other>\n".repeat(1500);
    let text = format!("<refset>{}{body}", "<seg>first</seg>".repeat(300));
    let lines = "first|".repeat(300) + &"1 < 2|x<y isn't &foo; </3|a|b|".repeat(1500);
    check("ref.sgm", &[(&text, lines.trim_end_matches('|'))]);
}

#[test]
fn ill_formed_xml_that_is_read_as_html_keeps_its_words_apart() {
    let text = "<r><name>Ann</name><title>The Ferry</title><city>Oslo</city><zip>1</zip><br></r>";
    let error = shown("a.xml", text, &ReadOptions::default());
    assert!(error.contains("`</br>`") && error.contains("`</r>`"), "{error}");
    check("a.html", &[(text, "Ann|The Ferry|Oslo 1")]);
}

#[test]
fn an_element_is_hidden_only_where_it_is_not_text() {
    check(
        "a.xml",
        &[
            ("<item><style>Baroque</style><script>He said</script></item>", "Baroque|He said"),
            ("<r><svg><style>p{}</style><text>a</text></svg><html><script>no</script></html></r>", "a"),
        ],
    );
    check(
        "a.html",
        &[("<p>a <desc>b <metadata>c", "a b c"), ("<p>a<svg><desc>no</desc>b<metadata>no</svg>c", "a b c")],
    );
    check(
        "a.xml",
        &[
            ("<TEI><p><choice><abbr>Dr</abbr></choice> No</p></TEI>", "Dr No"),
            ("<TEI><p><choice><unclear>a</unclear><unclear>b</unclear></choice></p></TEI>", "a"),
            ("<TEI><p><choice><expan>Doctor</expan><abbr>Dr</abbr></choice></p></TEI>", "Doctor"),
        ],
    );
}

#[test]
fn a_line_end_inside_a_word_does_not_become_a_space() {
    check(
        "a.html",
        &[
            ("<p>Re&shy;\r\n  gierung", "Re\u{AD}gierung"),
            ("<p>我们喜\n  <b>欢</b>音 乐\nand\n我", "我们喜欢音 乐 and 我"),
        ],
    );
    check(
        "a.xml",
        &[
            ("<TEI><p>Ge&#173;<lb/>schichte Ge¬\n<lb/>schichte</p></TEI>", "Geschichte Geschichte"),
            ("<TEI><p>喜\n欢<lb/>音\n&amp;</p></TEI>", "喜欢音 &"),
        ],
    );
}

#[test]
fn a_repeated_line_is_dropped_only_if_the_captions_scroll() {
    let srt = |cues: &[&str]| -> String {
        cues.iter()
            .zip(1..)
            .map(|(text, n)| format!("{n}\n00:00:0{n},001 --> 00:00:0{},000\n{text}\n\n", n + 1))
            .collect()
    };
    check(
        "a.srt",
        &[
            (&srt(&["- Hello\n- Yes", "- Yes\n- Good", "- Good\n- Bye"]), "Hello|Yes|Yes|Good|Good|Bye"),
            (&srt(&["Thanks", "Thanks\nSee you"]), "Thanks Thanks See you"),
            (&srt(&["a\nb", "b\nc", "c\nd"]), "a b c d"),
        ],
    );
}

#[test]
fn untidy_times_and_repeated_headers_are_not_text() {
    for times in ["00:00:01, 000 --> 00:00:02, 000", "00:00:01,000 -> 00:00:02,000", "-00:00:01,000 --> -00:00:00,500"]
    {
        let srt = format!("1\n{times}\na\n\n2\n{times}\n10:30 -> 11:00\n");
        ["a", "a.srt"].into_iter().for_each(|name| check(name, &[(&srt, "a 10:30 -> 11:00")]));
    }
    check("a.vtt", &[(&"WEBVTT\nKind: captions\n\n00:01.000 --> 00:02.000\na\n".repeat(2), "a a")]);
}
