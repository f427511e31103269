//! Lists that narrow as one types, and whose rows the arrow keys walk.

use egui::{Context, Key, Modifiers};

/// The items whose name or description has every word of the query, the likeliest first.
pub fn ranked<T>(items: impl IntoIterator<Item = T>, query: &str, texts: impl Fn(&T) -> [String; 2]) -> Vec<T> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for item in items {
        let [name, description] = texts(&item);
        if let Some(rank) = rank(&query, &name.to_lowercase(), &description.to_lowercase()) {
            found.push((rank, item));
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, item)| item).collect()
}

/// The lower the likelier, and `None` for no match.
fn rank(query: &str, name: &str, description: &str) -> Option<u8> {
    let words = || query.split_whitespace();
    if name.starts_with(query) {
        Some(0)
    } else if words().all(|word| name.split(' ').any(|own| own.starts_with(word))) {
        Some(1)
    } else if words().all(|word| name.contains(word)) {
        Some(2)
    } else if words().all(|word| name.contains(word) || description.contains(word)) {
        Some(3)
    } else {
        None
    }
}

/// The rows that the arrow keys moved down by. Call it before the text field, which would take those keys.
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
