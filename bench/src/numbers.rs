//! Medians, ranges, and the formatting of numbers.

/// The median and the range of one measurement over several runs.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    least: f64,
    most: f64,
}

impl Spread {
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self { median: values[last / 2].midpoint(values[last.div_ceil(2)]), least: values[0], most: values[last] }
    }

    /// Formats the median, and the range if the runs differ. The values are divided by `size`, the size of one
    /// `unit`.
    pub fn show(self, size: f64, unit: &str) -> String {
        let [median, least, most] = [self.median, self.least, self.most].map(|value| rounded(value / size));
        if least == most { format!("{median} {unit}") } else { format!("{median} {unit} ({least} to {most})") }
    }
}

impl std::fmt::Display for Spread {
    /// Formats the values as times.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&if self.median < 0.1 { self.show(1e-3, "ms") } else { self.show(1.0, "s") })
    }
}

/// A number with a noun in the singular or plural, such as "1 core" or "2 cores".
pub fn with_noun(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Formats a number with three significant digits. Digits before the decimal point are never dropped.
pub fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}
