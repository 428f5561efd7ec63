//! The kinds of token.

use super::assert_tokenized;
use crate::sandbox::Sandbox;

#[test]
fn character_references_are_decoded_once() {
    assert_tokenized(
        "",
        &[
            ("Q&amp;A at the caf&eacute; of O&#039;Hara and O&#x27;Day", "Q A at the café of O'Hara and O'Day"),
            ("&amp;lt; stays", "lt stays"),
            ("a&nbsp;b&#10;c&#32;d don&#146;t", "a b c d don't"),
            ("&nonsense; &notit; &copy 1", "nonsense notit copy 1"),
            ("&quot;Go.&quot; He went. &quot;Now,&quot; I said.", "Go / He went / Now I said"),
        ],
    );
}

#[test]
fn typographic_variants_are_one_word() {
    assert_tokenized(
        "",
        &[
            (
                "har\u{AD}bour \u{FEFF}har\u{2060}bour \u{202B}harbour\u{202C} harbour\u{200F}",
                "harbour harbour harbour harbour",
            ),
            ("the har\u{AD}\nbour and the light\u{AD} \r\n  house", "the harbour and the lighthouse"),
            ("the end\u{AD}\n\nNext", "the end / Next"),
            ("می\u{200C}روم\u{200C} \u{200D}a", "می\u{200C}روم a"),
            ("ﬂag staﬀ baﬄe", "flag staff baffle"),
            ("‘It’s the dogs’ day’", "It's the dogs day"),
            ("_so_ __much__ snake_case", "so much snake_case"),
        ],
    );
    assert_tokenized("--lowercase", &[("İzmir izmir", "izmir izmir")]);
}

#[test]
fn addresses_tags_and_names_of_languages_are_whole_words() {
    assert_tokenized(
        "",
        &[
            ("See (https://a.org/x_(y)?q=Big&amp;copy=2). Then go", "See https://a.org/x_(y)?q=Big&copy=2 / Then go"),
            ("[here](http://a.org/b.Html), www.a-b.org/C!", "here http://a.org/b.Html www.a-b.org/C"),
            ("a.com/B?C and Node.js/React", "a.com/B?C and Node.js React"),
            ("见http://a.cn/b很好。", "见 http://a.cn/b 很好"),
            ("Write to <Ann.Lee+x@mail.a-b.org>. Now", "Write to Ann.Lee+x@mail.a-b.org / Now"),
            (".@_ann_: #two_words #1 a@b #東京タワー", "@_ann_ #two_words 1 a b #東京タワー"),
            ("C++, C#. F#/C++11 and i++ a+b", "C++ C# / F# C++ 11 and i a b"),
        ],
    );
}

#[test]
fn emoji_and_citation_marks_are_not_words() {
    assert_tokenized(
        "",
        &[
            ("go🅱️now 2️⃣ 3 ㊗️ ™ ℹ ok👍🏽 love\u{FE0F}", "go now 3 ok love"),
            ("It rose.[1][22] It fell.\"[3, 4] It lay.[citation needed] End.[a]", "It rose / It fell / It lay / End"),
            ("It rose. [1] It fell.[2]Then x[3] ran", "It rose / It fell / Then x 3 ran"),
            ("In the U.S.[7] and here", "In the U.S and here"),
        ],
    );
}

#[test]
fn sentences_end_before_invisible_characters_and_at_the_tibetan_stop() {
    assert_tokenized(
        "",
        &[
            ("One. \u{200B}Two! \u{200F}Three. \u{200D}Four. \u{200E}five", "One / Two / Three / Four five"),
            ("ཀ་ཁ། །ག་ང་། ཅ", "ཀ ཁ / ག ང / ཅ"),
        ],
    );
}

#[test]
fn unicode_tokens_have_no_corrections() {
    assert_tokenized(
        "--tokens unicode --lowercase",
        &[("Q&amp;A _so_ it’s ﬂat İ C++ http://a.org/b.[4] #x", "q amp a _so_ it’s ﬂat i\u{307} c http a.org b 4 x")],
    );
}

#[test]
fn punctuation_tokens_stay_with_their_sentence() {
    assert_tokenized(
        "--tokens punctuation",
        &[
            (
                "\"Stop,\" he said (twice). \"Why?\" It's $3.50...",
                "\" Stop , \" he said ( twice ) . / \" Why ? \" / It's $ 3.50 . . .",
            ),
            ("a👩‍👩‍👧🇳🇱 &lt;b\u{A0}\u{200B}c", "a 👩‍👩‍👧 🇳🇱 < b c"),
            ("「好。」「是。」", "「 好 。 」 / 「 是 。 」"),
            ("« Non. » Il part.[2]", "« Non . » / Il part ."),
        ],
    );
}

#[test]
fn character_tokens_are_grapheme_clusters_with_a_sign_for_each_inner_space() {
    assert_tokenized(
        "--tokens chars",
        &[(" Hi,  q\u{301}\u{A0}🇳🇱! Go \n", "H i , ▁ q\u{301} ▁ 🇳🇱 ! / G o"), ("我们 好。是", "我 们 ▁ 好 。 / 是")],
    );
    assert_tokenized("--tokens chars --within document", &[("Go. On\nup", "G o . ▁ O n ▁ u p")]);
    assert_tokenized("--tokens chars --within clause", &[("a b, c", "a ▁ b / , / c")]);
}

#[test]
fn a_word_beyond_the_limit_on_size_is_counted_as_characters() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "ACG".repeat(400_000));
    assert_eq!(sandbox.run("count in.txt --tokens chars -n 2").ok(), "A C\t400000\nC G\t400000\nG A\t399999\n");
}

#[test]
fn given_words_are_not_split_again() {
    Sandbox::new().pipe("a", "tokenize --pretokenized --tokens chars").fails(2, &["--pretokenized", "--tokens"]);
}

#[test]
fn the_kind_of_token_decides_on_the_punctuation_of_a_vertical_file() {
    let text = "<s>\nMr.\tN\nA-b\tN\n,\tP\nn't\tR\n</s>\n";
    for (flags, expected) in [
        ("", "Mr. A-b n't"),
        ("--within clause", "Mr. A-b / n't"),
        ("--tokens punctuation", "Mr. A-b , n't"),
        ("--pretokenized", "Mr. A-b , n't"),
        ("--tokens chars", "M r . ▁ A - b ▁ , ▁ n ' t"),
    ] {
        assert_tokenized(&format!("--input-format vertical {flags}"), &[(text, expected)]);
    }
}
