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
fn a_sentence_of_subtitles_goes_on_across_cues() {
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
