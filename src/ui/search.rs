//! Lists that narrow as one types, and whose rows the arrow keys walk.

use egui::{Context, Key, Modifiers};

/// Those that have every word of the query, the likeliest first. `texts` gives an item's name and what else describes it.
pub fn ranked<T>(items: impl IntoIterator<Item = T>, query: &str, texts: impl Fn(&T) -> [String; 2]) -> Vec<T> {
    let query = query.to_lowercase();
    let has_all =
        |text: &str, before: &str| query.split_whitespace().all(|word| text.contains(&format!("{before}{word}")));
    let with_rank = |item: T| {
        let [name, more] = texts(&item).map(|text| format!(" {}", text.to_lowercase()));
        let tests =
            [name[1..].starts_with(&query), has_all(&name, " "), has_all(&name, ""), has_all(&(name + &more), "")];
        Some((tests.iter().position(|&passed| passed)?, item))
    };
    let mut found: Vec<_> = items.into_iter().filter_map(with_rank).collect();
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, item)| item).collect()
}

/// The rows that the arrow keys moved down by. It comes before the text field, which would take those keys.
pub fn rows_moved(ctx: &Context) -> isize {
    let [up, down] = [Key::ArrowUp, Key::ArrowDown]
        .map(|key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
    down as isize - up as isize
}

pub fn moved(row: usize, by: isize, count: usize) -> usize {
    row.saturating_add_signed(by).min(count.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_names_start_comes_before_a_words_start_before_a_part_before_the_description() {
        let items = [("Soften", "A blur"), ("Unblur", ""), ("Crop", ""), ("Motion blur", ""), ("Blur", "")];
        let found = super::ranked(items, "BLUR", |(name, help)| [name, help].map(|text| text.to_string()));
        assert_eq!(
            found.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
            ["Blur", "Motion blur", "Unblur", "Soften"]
        );
    }
}
