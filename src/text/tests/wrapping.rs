//! What is detected as hard-wrapped prose, and what is not.

use super::*;

const ENGLISH: &str = "The keeper climbed the stairs each evening and lit the lamp before the boats came home. He wrote \
    the weather in a book that nobody ever read, and then he sat by the window until the tea was cold. In winter the road \
    was closed for weeks, so that he spoke to no one but the gulls and a cat that had come ashore from a wreck.";
const RUSSIAN: &str = "Смотритель каждый вечер поднимался по лестнице и зажигал лампу, пока лодки не вернулись домой. Он \
    записывал погоду в книгу, которую никто никогда не читал, а потом сидел у окна, пока не остывал чай. Зимой дорогу \
    закрывали на много недель, и он говорил только с чайками и с кошкой.";

fn wrap(paragraph: &str, width: usize) -> String {
    let mut lines = vec![String::new()];
    for word in paragraph.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.chars().count() + word.chars().count() <= width => line.extend([word, " "]),
            _ => lines.push(format!("{word} ")),
        }
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn is_wrapped(text: &str) -> bool {
    TextOptions::default().layout_of(text.as_bytes()) == LineLayout::Wrapped
}

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..200).map(|number| line(number) + "\n").collect()
}

#[test]
fn wrapped_prose_is_detected_at_any_usual_width_and_with_any_line_end() {
    for (paragraph, width) in [ENGLISH, RUSSIAN].into_iter().flat_map(|text| (36..=120).map(move |width| (text, width)))
    {
        let text = wrap(paragraph, width);
        for text in [text.clone(), text.replace('\n', "\r\n"), text.replace('\n', "\r"), (text + "\n").repeat(300)] {
            assert!(is_wrapped(&text), "{width}: {text:.400}");
        }
    }
}

#[test]
fn a_title_page_and_a_long_table_of_contents_do_not_hide_the_prose() {
    let contents = lines(|number| format!("CHAPTER {number}. The Keeper{}", " and the Cat".repeat(number % 4)));
    let start = format!("Title: The Light\nAuthor: Nobody\n\nCONTENTS\n\n{contents}{contents}\n");
    assert!(!is_wrapped(&start));
    assert!(is_wrapped(&(start + &(wrap(ENGLISH, 70) + "\n").repeat(300))));
}

#[test]
fn only_the_start_of_a_document_decides_its_layout() {
    let (whole, wrapped) = (format!("{ENGLISH}\n").repeat(250), (wrap(ENGLISH, 70) + "\n").repeat(250));
    assert!(whole.len().min(wrapped.len()) > LineLayout::SAMPLE_BYTES);
    assert!(!is_wrapped(&(whole.clone() + &wrapped.repeat(9))));
    assert!(is_wrapped(&(wrapped + &whole.repeat(9))));
}

#[test]
fn other_kinds_of_lines_are_not_joined() {
    let words = Vec::from_iter(ENGLISH.split(' ').map(|word| word.trim_matches(['.', ',']).to_lowercase()));
    let some = |number: usize, count: usize| words[number * 7 % 40..][..count].join(" ");
    for (kind, text) in [
        ("paragraphs", format!("{ENGLISH}\n").repeat(20)),
        ("sentences", ENGLISH.replace(". ", ".\n").repeat(20)),
        ("sentences in lower case", lines(|number| some(number, 12) + " .")),
        ("a transcript", lines(|number| some(number, 12))),
        ("a list", lines(|number| some(number, 1 + number % 3))),
        ("bullets", lines(|number| format!("- {}. {}", some(number, 6), some(number + 1, 6)))),
        ("a log", lines(|number| format!("2020-01-01 10:00:{number:02} {}. retrying", some(number, 8)))),
        ("a log without times", lines(|number| format!("warning: {}. trying again", some(number, 8)))),
        (
            "tweets",
            lines(|number| format!("{}! {}", some(number, 1 + number % 9), some(number + 1, 2 + number * 5 % 17))),
        ),
        (
            "code",
            lines(|number| {
                format!("    {} = self.{} + other.count", words[number % 50], some(number, 6).replace(' ', "_"))
            }),
        ),
        ("a comment and little code", format!("/* {}*/\n#include <a.h>\nint f();\n", wrap(ENGLISH, 70))),
        ("verse", lines(|number| format!("And {}{}", some(number, 7), ["", ",", "", "."][number % 4]))),
        ("a table", lines(|number| format!("{}\t{}.\t{number}", some(number, 5), some(number + 1, 5)))),
        ("two lines", "just had the best coffee of my life at the new place down the road\nwould go again".to_owned()),
    ] {
        assert!(!is_wrapped(&text), "{kind}");
    }
}

#[test]
fn logs_with_even_lines_are_not_joined() {
    let closed = "connection from mail.example.org closed by the remote peer";
    let word = |number: usize| ["sshd", "cron", "smtp", "imap", "ntpd", "dhcp", "cups", "ldap", "nfsd"][number % 9];
    for text in [
        lines(|number| format!("{}: {closed}", ["sshd", "postfix"][number % 2])),
        lines(|number| format!("{} {closed}", word(number))),
        lines(|number| format!("{}: could not open the file. It is locked by another process", word(number))),
        lines(|number| {
            format!("{} lost connection {number}. It was closed by the remote peer", ["sshd", "cron"][number % 2])
        }),
    ] {
        for count in [6, 40, 200] {
            let start: String = text.split_inclusive('\n').take(count).collect();
            assert!(!is_wrapped(&start), "{start}");
        }
    }
}

#[test]
fn a_short_list_in_lower_case_is_not_joined_but_a_short_paragraph_is() {
    let list = "light and small, with a battery that lasts for a whole week\n\
        sharp pictures even in a dark room, and a quick start\n\
        a fair price.\n\
        easy to set up, and the printed manual is clear enough\n\
        good lens.\n";
    assert!(!is_wrapped(list));
    assert!(is_wrapped(&wrap(&ENGLISH.to_lowercase(), 70)));
}

#[test]
fn wrapping_changes_no_word_of_a_script_without_spaces() {
    for sentence in ["我们喜欢音乐，他们喜欢电影。", "東京でコーヒーを飲みます。", "ภาษาไทย", "我们喜欢音乐"]
    {
        let paragraph = sentence.repeat(300);
        let characters = Vec::from_iter(paragraph.chars());
        for (width, line_end) in [(1, "\n"), (17, " \r\n  "), (37, "\r")] {
            let wrapped = Vec::from_iter(characters.chunks(width).map(String::from_iter)).join(line_end);
            for tokens in [Tokens::Words, Tokens::Punctuation, Tokens::Chars] {
                let options = TextOptions { tokens, unwrap: Some(true), ..TextOptions::default() };
                assert!(split_with(&options, &wrapped) == split_with(&options, &paragraph), "{sentence} {width}");
            }
        }
    }
}

#[test]
fn other_line_ends_still_separate_words() {
    let unwrap = TextOptions { unwrap: Some(true), ..TextOptions::default() };
    assert_eq!(split_with(&unwrap, "喜\n欢\n\n喜\r\n\r\n欢\nab\n한국\n사람"), "喜欢 | 喜 | 欢 ab 한국 사람 |");
    assert_eq!(split_with(&TextOptions { tokens: Tokens::Unicode, ..unwrap }, "喜\n欢"), "喜 欢 |");
    assert_eq!(split("喜\n欢"), "喜 | 欢 |");
}

#[test]
fn an_offset_after_dropped_line_ends_is_that_of_the_original_text() {
    let text = "喜\n欢喜\r\n欢 x";
    let breaks = unspaced::breaks_to_drop(text);
    let offset = unspaced::without(text, &breaks).find('x').unwrap();
    assert_eq!(unspaced::original_offset(offset, &breaks), text.find('x').unwrap());
}
