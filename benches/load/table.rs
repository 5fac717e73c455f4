//! Collects the figures of several runs, and prints the median of each.

use anyhow::Result;
use regex::{Captures, Regex};

use crate::process::Memory;
use crate::subject::Subject;

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

struct Row {
    label: String,
    /// For each run, a cell for each subject.
    runs: Vec<Vec<String>>,
}

impl Table {
    /// Each run's figures also go to standard error, as they are measured.
    pub fn add(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<_> = cells.into_iter().collect();
        eprintln!("{label}: {}", cells.join(" | "));
        match self.rows.iter_mut().find(|row| row.label == label) {
            Some(row) => row.runs.push(cells),
            None => self.rows.push(Row { label: label.to_owned(), runs: vec![cells] }),
        }
    }

    /// Measures one subject after another.
    pub async fn measure(
        &mut self,
        label: &str,
        subjects: &[Subject],
        measure: impl AsyncFn(&Subject) -> Result<String>,
    ) -> Result<()> {
        let mut cells = Vec::new();
        for subject in subjects {
            cells.push(measure(subject).await?);
        }
        self.add(label, cells);
        Ok(())
    }

    /// Adds the memory of each subject's server.
    pub fn add_memory(&mut self, label: &str, subjects: &[Subject], memory: Memory) {
        let megabytes = subjects.iter().map(|subject| subject.server.process.megabytes(memory));
        self.add(label, megabytes.map(|megabytes| format!("{megabytes:.0} MB")));
    }

    pub fn print(&self, headings: Vec<String>) -> Result<()> {
        let number = Regex::new(r"\d+(\.\d+)?")?;
        let columns = 0..headings.len();
        print_row("Times are p50 / p95 / p99, in ms", headings);
        print_row("---", columns.clone().map(|_| "---".to_owned()));
        for Row { label, runs } in &self.rows {
            let of_column = |column: usize| runs.iter().map(|run| run[column].as_str()).collect();
            print_row(label, columns.clone().map(|column| median_cell(of_column(column), &number)));
        }
        Ok(())
    }
}

pub fn print_row(label: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<_> = cells.into_iter().collect();
    println!("| {label} | {} |", cells.join(" | "));
}

/// The first cell, with each of its numbers replaced by the median of those in that place.
fn median_cell(cells: Vec<&str>, number: &Regex) -> String {
    let mut numbers_by_cell: Vec<_> = cells.iter().map(|cell| number.find_iter(cell)).collect();
    let next_median = |_: &Captures| {
        let in_place = numbers_by_cell.iter_mut().filter_map(Iterator::next);
        let mut texts: Vec<&str> = in_place.map(|found| found.as_str()).collect();
        let value = |text: &str| text.parse().unwrap_or(f64::NAN);
        texts.sort_by(|a, b| value(a).total_cmp(&value(b)));
        texts[texts.len() / 2].to_owned()
    };
    number.replace_all(cells[0], next_median).into_owned()
}
