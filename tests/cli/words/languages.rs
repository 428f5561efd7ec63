//! `--language`.

use super::assert_tokenized;
use crate::sandbox::Sandbox;

#[test]
fn each_language_has_its_abbreviations_ordinals_elisions_and_marks() {
    for (tag, text, expected) in [
        (
            "de",
            "Am 9. Mai kam z.B. Hr. Berg. Er wurde 40. Dann ging er. 1990 kam er.",
            "Am 9 Mai kam z.B Hr Berg / Er wurde 40 / Dann ging er / 1990 kam er",
        ),
        (
            "fr",
            "MM. Roy et Blanc l’ont dit… Qu'il vienne aujourd'hui.",
            "MM Roy et Blanc l' ont dit / Qu' il vienne aujourd'hui",
        ),
        ("fr", "« Viens ! » dit-il à l’«ami».", "Viens dit il à l' ami"),
        ("es", "La Sra. Ruiz llegó. ¿Vio la pág. 4? Sí.", "La Sra Ruiz llegó / Vio la pág 4 / Sí"),
        ("it", "Il dott. Neri è nell'isola. Va bene.", "Il dott Neri è nell' isola / Va bene"),
        ("pt", "O Sr. Lima mora na Av. Central. Ele saiu.", "O Sr Lima mora na Av Central / Ele saiu"),
        ("nl", "Dhr. Smit komt bijv. Maandag. Hij wacht.", "Dhr Smit komt bijv Maandag / Hij wacht"),
        ("ru", "Он жил на ул. Мира в г. Омске. — Стой! — сказал он.", "Он жил на ул Мира в г Омске / Стой сказал он"),
        (
            "kk",
            "Оны проф. Асанов 1990 ж. Алматыда жазды. Ол келді.",
            "Оны проф Асанов 1990 ж Алматыда жазды / Ол келді",
        ),
        ("tr", "Doç. Kaya 2. Bölüm'ü yazdı. Sonra gitti.", "Doç Kaya 2 Bölüm'ü yazdı / Sonra gitti"),
        ("el", "Ήρθε ο καθ. Νίκου; Ναι\u{37E} Καλά.", "Ήρθε ο καθ Νίκου / Ναι / Καλά"),
    ] {
        assert_tokenized(&format!("--language {tag}"), &[(text, expected)]);
    }
}

#[test]
fn turkish_has_its_own_lower_case_also_for_given_words() {
    assert_tokenized("--language tr --lowercase", &[("ILIK İNCİ", "ılık inci")]);
    assert_tokenized("--language tr --lowercase --pretokenized", &[("ILIK İNCİ", "ılık inci")]);
    assert_tokenized("--lowercase", &[("ILIK İNCİ", "ilik inci")]);
}

#[test]
fn a_tag_may_have_a_region_and_any_case() {
    for tag in ["de-CH", "de_AT", "DE", "de_DE.UTF-8"] {
        assert_tokenized(&format!("--language {tag}"), &[("der 3. Tag", "der 3 Tag")]);
    }
    Sandbox::new().run("tokenize --language german").fails(2, &["\"german\"", "de, el, en", "--abbreviations"]);
}
