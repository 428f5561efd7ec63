//! The manifest's table of n-grams by order, which is summed over the parts.

use crate::base::{Error, ErrorKind, Result, Setting, message};
use crate::store::output::{Manifest, OrderStats};

/// The table of one part, for [`Written::statistics`](crate::store::output::Written::statistics).
pub fn encode(orders: &[OrderStats]) -> String {
    serde_json::to_string(orders).expect("statistics are plain data")
}

/// Adds the table of one part to the manifest.
pub fn add_to_manifest(statistics: &str, manifest: &mut Manifest) {
    let orders: Vec<OrderStats> = serde_json::from_str(statistics).expect("`encode` wrote them");
    OrderStats::add_all(&mut manifest.orders, &orders);
}

/// Whether a result is of no words at all. Fails if that is because all input was skipped as bad.
pub fn input_was_empty(result: &Manifest) -> Result<bool> {
    let input = &result.input;
    let is_empty = input.counts.get("words").map_or(result.distinct(), |&words| words) == 0;
    if is_empty && input.get("skipped_files") + input.get("skipped_records") > 0 {
        let example = input.notes.last().map(|note| format!(" ({note})")).unwrap_or_default();
        return Err(Error::of(ErrorKind::Data, message![Setting::SkipBad, " has left nothing to count", example])
            .remedy("run the job without it to see the first error and its remedy"));
    }
    Ok(is_empty)
}
