//! ARFF and LIBSVM.

use crate::*;

const HEADER: &str =
    "% a\n@RELATION r\n@attribute n numeric\n@attribute c {lo,'very, hi'}\n@data\n";

#[test]
fn an_omitted_arff_entry_is_zero_or_the_first_value() {
    let sheet =
        read(format!("{HEADER}{{1 'very, hi'}}\n{{0 3}}\n{{0 ?, 1 ?}}\n{{}}\n4, lo % a remark\n"));
    assert_eq!(columns(&sheet), ["0|3|_|0|4", "very, hi|lo|_|lo|lo"]);
    assert_eq!(sheet.load(&DataSettings::default()).unwrap().dataset.target().name(), "c");
}

#[test]
fn arff_declarations_decide_the_types() {
    let sheet = read(
        "@relation r\n@attribute 'it\\'s %' {0,1}\n@attribute d date\n\
         @attribute e DATE \"dd/MM/yyyy\"\n@attribute k{NA,Yes,yes}\n@data\n\
         1,1970-01-02T12:00:00,01/02/2024,NA\n0,?,?,yes\n0,?,?,Yes\n",
    );
    assert_eq!(sheet.names()[0], "it's %");
    assert_eq!(columns(&sheet), ["1|0|0", "1.5|_|_", "19754|_|_", "NA|yes|Yes"]);
    assert_eq!(sheet.report().unwrap().columns[0].categories, 2);
    assert_eq!(sheet.target("k", None, None).unwrap().0.task().class_count(), Some(3));
}

#[test]
fn broken_arff_rows_are_refused_with_their_line() {
    for row in
        ["1,mid", "x,lo", "1", "1,lo,2", "{2 1}", "{0 1, 0 2}", "{0 1", "1,'lo", "1,lo,{2}", "}"]
    {
        assert_eq!(refusal(format!("{HEADER}1,lo\n{row}\n")).line(), Some(7), "{row}");
    }
    assert_says(
        refusal("@relation r\n@attribute a relational\n@data\n"),
        &["line 2", "relational"],
    );
    assert_says(refusal("@relation r\n@attribute a real\n"), &["@data"]);
}

#[test]
fn class_order_ignores_the_declared_order() {
    for declared in ["yes,no", "no,yes"] {
        let text = format!(
            "@relation r\n@attribute x real\n@attribute y {{{declared}}}\n@data\n1,no\n2,yes\n"
        );
        let loaded = load(&text, "{}").unwrap();
        assert_eq!(loaded.dataset.target().truth(), &xigua_core::Truth::Labels(vec![0, 1]));
        assert_eq!(loaded.settings.positive.unwrap(), "yes");
    }
}

#[test]
fn libsvm_fills_in_zeros_and_keeps_the_labels_spelling() {
    let sheet = read("+1 1:0.5 3:2 # a\n-1 2:-1 \r\n\n-1\n");
    assert_eq!(sheet.names(), ["label", "1", "2", "3"]);
    assert_eq!(columns(&sheet)[1..], ["0.5|0|0", "0|-1|0", "2|0|0"]);
    assert_eq!(sheet.load(&DataSettings::default()).unwrap().settings.positive.unwrap(), "+1");
    assert_eq!(read("1 qid:7 0:1 1:2\n").names(), ["label", "qid", "0", "1"]);
    for row in ["1 2:x", "1 2:1 2:1", "1 2", "1 -2:1"] {
        assert_eq!(refusal(format!("1 1:1 2:1 3:1 4:1\n{row}\n")).line(), Some(2), "{row}");
    }
}
