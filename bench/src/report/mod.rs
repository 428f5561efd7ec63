//! The report: one page and its plots, made from `runs.csv` alone.

mod findings;
mod groups;
mod method;
pub mod page;
mod phases;
mod plot;
mod speedup;
mod volumes;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::backends;
use crate::summary::Summary;
use page::Page;

pub fn write(summaries: &[Summary<'_>], folder: &Path) -> Result<PathBuf> {
    let mut summaries = summaries.to_vec();
    let position = |summary: &Summary<'_>| backends::names().iter().position(|name| *name == summary.case.backend);
    summaries.sort_by_key(position);
    let mut page = Page::new(folder, "comparison", "tallygram compared with other systems");
    page.clear_plots()?;
    method::introduction(&mut page, &summaries);
    let series = volumes::series(&summaries);
    volumes::write(&mut page, &series)?;
    speedup::write(&mut page, &summaries)?;
    phases::write(&mut page, &summaries)?;
    findings::targets(&mut page, &series);
    method::all_figures(&mut page, &summaries);
    method::write(&mut page, &summaries);
    findings::guide(&mut page, &series);
    findings::against_the_paper(&mut page, &series);
    page.save()
}
