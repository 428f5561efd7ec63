//! What the elements of XML mean for its text.

/// What an element does to the text around it and in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ElementRole {
    /// It is on its own lines.
    Block,
    /// A block that holds running text, so its children are inside a sentence.
    Paragraph,
    /// In running text it can be inside a word, like `<hi>`. Elsewhere it is a block.
    Style,
    /// In running text it separates words. Elsewhere it is a block, like a field of a record.
    Unknown,
    /// A note. It would interrupt its sentence, so it is moved to after its paragraph.
    Note,
    /// Its text is not counted, because it is metadata or was deleted.
    Hidden,
}

/// Whether a root element is that of the Text Encoding Initiative.
pub fn is_tei(root: &str) -> bool {
    matches!(root, "TEI" | "TEI.2" | "teiCorpus" | "teiCorpus.2")
}

/// Whether a child of TEI's `choice` gives the words as the source has them, and not as they were edited.
pub fn is_unedited(name: &str) -> bool {
    matches!(name, "sic" | "orig" | "abbr" | "am")
}

/// The role of an element of TEI.
#[rustfmt::skip]
pub fn in_tei(name: &str) -> ElementRole {
    match name {
        "teiHeader" | "facsimile" | "standOff" | "fw" | "del" | "figDesc" | "desc" | "index" | "fs" | "interpGrp"
        | "spanGrp" | "linkGrp" | "metamark" | "binaryObject" | "rt" | "wit" | "witDetail" => ElementRole::Hidden,
        "note" => ElementRole::Note,
        "p" | "ab" | "l" | "s" | "u" | "head" | "item" | "cell" | "speaker" | "stage" | "trailer" | "byline"
        | "dateline" | "salute" | "signed" | "titlePart" | "castItem" | "line" | "docImprint" => ElementRole::Paragraph,
        "text" | "body" | "front" | "back" | "div" | "div0" | "div1" | "div2" | "div3" | "div4" | "lg" | "sp" | "list"
        | "table" | "row" | "opener" | "closer" | "epigraph" | "argument" | "floatingText" | "TEI" => ElementRole::Block,
        "hi" | "emph" | "c" | "g" | "m" | "seg" | "choice" | "corr" | "reg" | "expan" | "ex" | "sic" | "orig" | "abbr"
        | "am" | "add" | "subst" | "supplied" | "unclear" | "damage" | "surplus" | "restore" | "app" | "lem" | "rdg"
        | "anchor" | "milestone" | "ptr" | "handShift" | "ruby" | "rb" => ElementRole::Style,
        _ => ElementRole::Unknown,
    }
}

/// The role of an element in any other XML. The names are those of XHTML, DocBook, JATS and similar formats.
/// `in_web` says that it is inside XHTML or SVG.
#[rustfmt::skip]
pub fn elsewhere(name: &str, in_web: bool) -> ElementRole {
    match name {
        "script" | "style" if in_web => ElementRole::Hidden,
        "teiHeader" => ElementRole::Hidden,
        "note" | "footnote" | "fn" => ElementRole::Note,
        "p" | "P" | "para" | "paragraph" | "s" | "sentence" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => ElementRole::Paragraph,
        "br" | "div" | "section" | "sec" | "chapter" | "heading" | "list" | "ul" | "ol" | "li" | "item" | "listitem"
        | "list-item" | "table" | "tr" | "td" | "th" | "blockquote" | "caption" => ElementRole::Block,
        "b" | "i" | "u" | "em" | "strong" | "span" | "font" | "sub" | "sup" | "hi" | "emph" | "emphasis" | "italic"
        | "bold" | "sc" | "underline" | "subscript" | "superscript" => ElementRole::Style,
        _ => ElementRole::Unknown,
    }
}
