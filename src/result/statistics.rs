//! What the engine needs to know about a result of n-gram counts: its statistics, and how to make it smaller.

use super::options::{CountOptions, Format};
use crate::base::{Error, ErrorKind, Message, Result, Setting, message};
use crate::engine::ResultKind;
use crate::store::output::{Manifest, OrderStats};

/// The statistics of one part, for [`Written::statistics`](crate::store::output::Written::statistics).
pub fn encode(orders: &[OrderStats]) -> String {
    serde_json::to_string(orders).expect("statistics are plain data")
}

impl ResultKind for CountOptions {
    fn add_statistics(&self, statistics: &str, manifest: &mut Manifest) {
        let orders: Vec<OrderStats> = serde_json::from_str(statistics).expect("`encode` wrote them");
        OrderStats::add_all(&mut manifest.orders, &orders);
    }

    /// The input is empty if it has no words. That is an error if some of it was skipped as bad.
    fn input_was_empty(&self, result: &Manifest) -> Result<bool> {
        let input = &result.input;
        let is_empty = input.counts.get("words").map_or(result.distinct(), |&words| words) == 0;
        if is_empty && input.get("skipped_files") + input.get("skipped_records") > 0 {
            let example = input.notes.last().map(|note| format!(" ({note})")).unwrap_or_default();
            return Err(Error::of(ErrorKind::Data, message![Setting::SkipBad, " has left nothing to count", example])
                .remedy("run the job without it to see the first error and its remedy"));
        }
        Ok(is_empty)
    }

    fn ways_to_shrink(&self) -> Vec<Message> {
        let smaller_format = (self.format != Format::Model).then(|| message!["use ", Setting::Format.set_to("model")]);
        let fewer_rows =
            [message!["use ", Setting::MinCount.set_to(2)], message!["count fewer orders with ", Setting::Orders]];
        smaller_format.into_iter().chain(fewer_rows).collect()
    }
}
