//! A join and then a group-by on CSV: `sales_by_city customers.csv sales.csv -o DIR`
//!
//! ```sql
//! SELECT city, SUM(amount) FROM customers JOIN sales USING (customer) GROUP BY city
//! ```

use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tallygram::mapreduce::{self, Step};

#[derive(clap::Args, Debug)]
struct Args {
    /// With the columns customer and city
    customers: PathBuf,
    /// With the columns customer and amount
    sales: PathBuf,
}

/// Values come sorted, so a customer's city comes before any of the sales.
#[derive(Serialize, Deserialize)]
enum Fact {
    City(String),
    Sale(f64),
}

fn main() -> ExitCode {
    mapreduce::main(|flow, args: Args| {
        let join = Step::<String, Fact>::rows(|row, out| {
            if row.is_from(0) {
                out.emit(row.cell("customer")?, Fact::City(row.cell("city")?.to_owned()))?;
            }
            if row.is_from(1) {
                out.emit(row.cell("customer")?, Fact::Sale(row.parse("amount")?))?;
            }
            Ok(())
        })
        .reduce(|_, facts, out| {
            let mut cities = Vec::new();
            for fact in facts {
                match fact {
                    Fact::City(city) => cities.push(city),
                    Fact::Sale(amount) => cities.iter().try_for_each(|city| out.json(&(city, amount)))?,
                }
            }
            Ok(())
        });
        let joined = flow.run(join, &[args.customers, args.sales])?;

        let group = Step::<String, f64>::lines(|line, out| {
            let (city, amount): (String, f64) = line.json()?;
            out.emit(&city, amount)
        })
        .reduce(|city, amounts, out| out.csv(&[city, format!("{:.2}", amounts.sum::<f64>())]))
        .csv_header(&["city", "total"]);
        Ok(flow.finish(group, &[joined])?)
    })
}
