//! Nested columns and names of any type, in Parquet and Arrow.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder, StructBuilder};
use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, Date32Array, Decimal128Array, DictionaryArray, LargeStringArray, RecordBatch, StringArray,
    StringViewArray, TimestampMillisecondArray, UInt64Array,
};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field};
use parquet::data_type::{ByteArray, ByteArrayType, FixedLenByteArrayType, Int32Type};
use parquet::file::writer::SerializedFileWriter;

use crate::sandbox::Sandbox;

fn arrow(columns: Vec<(&str, ArrayRef)>, is_file: bool, compression: Option<CompressionType>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    if is_file {
        let mut writer = FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
        writer.write(&batch).and_then(|()| writer.into_inner()).unwrap()
    } else {
        let mut writer = StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
        writer.write(&batch).and_then(|()| writer.into_inner()).unwrap()
    }
}

/// Arrow with one row.
pub fn arrow_of_text(id: &str, text: &str, is_file: bool) -> Vec<u8> {
    let column = |value| Arc::new(StringArray::from(vec![value])) as ArrayRef;
    arrow(vec![("id", column(id)), ("text", column(text))], is_file, None)
}

/// The names and the lines of the documents, with `|` between them.
fn documents(sandbox: &Sandbox, arguments: &str) -> String {
    let printed = sandbox.run(&format!("tokenize --keep-docs {arguments}")).ok();
    printed.replace("<doc title=\"", "").replace("\">", "").replace("\n</doc>\n", ";").replace('\n', "|")
}

#[test]
fn arrow_gives_text_and_names_from_columns_of_any_type() {
    let sandbox = Sandbox::new();
    let mut chat = ListBuilder::new(StructBuilder::from_fields(vec![Field::new("content", DataType::Utf8, true)], 0));
    for row in [&[Some("a"), None, Some("b")][..], &[]] {
        for &content in row {
            chat.values().field_builder::<StringBuilder>(0).unwrap().append_option(content);
            chat.values().append(true);
        }
        chat.append(true);
    }
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("messages", Arc::new(chat.finish())),
        ("large", Arc::new(LargeStringArray::from(vec![Some("a"), None]))),
        ("view", Arc::new(StringViewArray::from(vec!["more than twelve bytes", "b"]))),
        ("kind", Arc::new(DictionaryArray::<Int8Type>::from_iter(["c", "c"]))),
        ("id", Arc::new(Decimal128Array::from(vec![12345, -5]).with_precision_and_scale(20, 2).unwrap())),
        ("big", Arc::new(UInt64Array::from(vec![Some(u64::MAX), None]))),
        ("day", Arc::new(Date32Array::from(vec![0, 366]))),
        ("time", Arc::new(TimestampMillisecondArray::from(vec![1000, 1500]))),
    ];
    for (is_file, compression) in [(false, Some(CompressionType::ZSTD)), (true, Some(CompressionType::LZ4_FRAME))] {
        sandbox.write("a", arrow(columns.clone(), is_file, compression));
        for (flags, expected) in [
            ("'messages[].content'", "123.45|a|b;-0.05;"),
            ("large --id-field big", "18446744073709551615|a;a:2;"),
            ("view --id-field day", "1970-01-01|more than twelve bytes;1971-01-02|b;"),
            ("kind --id-field time", "1970-01-01T00:00:01|c;1970-01-01T00:00:01.500|c;"),
        ] {
            assert_eq!(documents(&sandbox, &format!("a --text-field {flags}")), expected);
        }
    }
    sandbox
        .run("count a")
        .fails(1, &["no field \"text\"", "--text-field: 'messages[].content', 'large', 'view', 'kind', or store"]);
    sandbox.run("count a --text-field day").fails(1, &["\"day\" does not hold text"]);
}

#[test]
fn arrow_streams_may_be_joined_and_must_not_be_cut_off() {
    let sandbox = Sandbox::new();
    sandbox.write("a.arrow", arrow_of_text("d", "a", false).repeat(3));
    assert_eq!(documents(&sandbox, "a.arrow"), "d|a;".repeat(3));
    sandbox.write("b.arrow", arrow_of_text("d", "a", true).repeat(2));
    for input in ["b.arrow", "< b.arrow"] {
        sandbox.run(&format!("count {input}")).fails(1, &["several Arrow files are joined"]);
    }
    for (is_file, missing) in [(false, 1), (false, 7), (false, 20), (true, 1), (true, 30)] {
        let whole = arrow_of_text("d", "a", is_file);
        sandbox.write("a.arrow", &whole[..whole.len() - missing]);
        sandbox.run("count a.arrow").fails(1, &["a.arrow", "cut off or damaged"]);
        sandbox.run("count < a.arrow").fails(1, &["cut off or damaged"]);
    }
}

#[test]
fn parquet_gives_text_from_lists_and_names_from_decimals() {
    let schema = "message m {
        optional group messages (LIST) { repeated group list { optional group element { optional binary content (STRING); } } }
        required group old (LIST) { repeated binary array (STRING); }
        required fixed_len_byte_array(3) id (DECIMAL(6, 0));
        required group meta { optional int32 price (DECIMAL(5, 2)); }
    }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let strings = ["a", "b", "c"].map(ByteArray::from);
    let ids = [[0, 0x30, 0x39], [0xFF; 3], [0; 3]].map(|id| ByteArray::from(id.to_vec()).into());
    for number in 0..4 {
        let mut column = group.next_column().unwrap().unwrap();
        match number {
            // The rows are [a, null, b], null and [c].
            0 => column.typed::<ByteArrayType>().write_batch(&strings, Some(&[4, 3, 4, 0, 4]), Some(&[0, 1, 1, 0, 0])),
            1 => column.typed::<ByteArrayType>().write_batch(&strings, Some(&[0, 1, 1, 1]), Some(&[0, 0, 1, 0])),
            2 => column.typed::<FixedLenByteArrayType>().write_batch(&ids, None, None),
            _ => column.typed::<Int32Type>().write_batch(&[150, 7], Some(&[1, 0, 1]), None),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("a.parquet", file.into_inner().unwrap());
    assert_eq!(documents(&sandbox, "a.parquet --text-field 'messages[].content'"), "12345|a|b;-1;0|c;");
    assert_eq!(documents(&sandbox, "a.parquet --text-field old --id-field meta.price"), "1.50;a.parquet:2|a|b;0.07|c;");
    sandbox.run("count a.parquet").fails(1, &["--text-field: 'messages[].content', 'old[]', or store"]);
}

#[test]
fn an_arrow_type_that_cannot_be_read_is_not_called_damage() {
    let with =
        |number: ArrayRef| arrow(vec![("n", number), ("text", Arc::new(StringArray::from(vec!["a"])))], false, None);
    let mut bytes = with(Arc::new(UInt64Array::from(vec![1])));
    // The first byte that differs is the width of the integers.
    let narrow = with(Arc::new(arrow_array::UInt32Array::from(vec![1])));
    let width = bytes.iter().zip(&narrow).position(|(wide, narrow)| wide != narrow).unwrap();
    bytes[width] = 128;
    let sandbox = Sandbox::new();
    sandbox.write("a.arrow", bytes);
    sandbox.run("count a.arrow").fails(1, &["a.arrow", "bit width of 128", "only the columns"]);
}
