//! Checks that the number of distinct n-grams grows in the synthetic text as it does in real text.

use anyhow::Result;

use super::timing::Bench;
use crate::case::Kind;
use crate::command::args;

pub fn run(bench: &mut Bench<'_>) -> Result<()> {
    let (volume, _) = bench.volumes()?;
    let real = bench.corpus.real_mb(volume * 2.0)?;
    let (volumes, mut distinct) = ([real / 4.0, real, real * 4.0], Vec::new());
    for volume in volumes {
        let text = bench.corpus.data_set(Kind::B, volume)?;
        bench.run_once(&bench.count(args![text, "--pretokenized", "--format", "model"]))?;
        distinct.push(bench.manifest()?.orders);
    }
    bench.columns =
        &[">Order", ">Distinct in the real text", ">Growth in the real text", ">Growth in the synthetic text"];
    for (order, ((quarter, whole), grown)) in (1..).zip(distinct[0].iter().zip(&distinct[1]).zip(&distinct[2])) {
        let growth = |from: u64, to: u64| format!("{:.2}", to as f64 / from as f64);
        let (real, synthetic) = (growth(quarter.distinct, whole.distinct), growth(whole.distinct, grown.distinct));
        bench.row(vec![order.to_string(), whole.distinct.to_string(), real, synthetic]);
    }
    bench.method = format!(
        "Growth is the factor by which the number of distinct n-grams rises when the text is four times as \
         large: from {:.0} to {real:.0} MB of real text, and from there to {:.0} MB with synthetic copies. \
         Exact copies would give 1, and copies with all words renamed would give 4.",
        volumes[0], volumes[2]
    );
    Ok(())
}
