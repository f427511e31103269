//! Lists that narrow as one types, and whose rows the arrow keys walk.

use egui::{Context, Key, Modifiers};

/// The items whose name or description has every word of the query, the likeliest first. Where there are none, it is
/// those that have the most of its words.
pub fn ranked<T>(items: impl IntoIterator<Item = T>, query: &str, texts: impl Fn(&T) -> [String; 2]) -> Vec<T> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for item in items {
        let [name, description] = texts(&item).map(|text| text.to_lowercase());
        let is_known = |word: &&str| name.contains(word) || description.contains(word);
        let (known, missing): (Vec<&str>, Vec<&str>) = query.split_whitespace().partition(is_known);
        if missing.is_empty() || known.iter().any(|word| word.len() > 3) {
            found.push((missing.len(), rank(&known, &name), item));
        }
    }
    found.sort_by_key(|&(missing, rank, _)| (missing, rank));
    let fewest = found.first().map(|&(missing, ..)| missing);
    found.into_iter().filter(|&(missing, ..)| Some(missing) == fewest).map(|(.., item)| item).collect()
}

/// The lower the likelier.
fn rank(words: &[&str], name: &str) -> u8 {
    if name.starts_with(&words.join(" ")) {
        0
    } else if words.iter().all(|word| name.split(' ').any(|own| own == *word)) {
        1
    } else if words.iter().all(|word| name.split(' ').any(|own| own.starts_with(word))) {
        2
    } else if words.iter().all(|word| name.contains(word)) {
        3
    } else {
        4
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

    #[test]
    fn a_whole_word_comes_first_and_unknown_words_are_passed_over() {
        let find = |query| {
            super::ranked(["Add texture", "Add a text", "Crop"], query, |name| [name.to_string(), String::new()])
        };
        assert_eq!(find("text"), ["Add a text", "Add texture"]);
        assert_eq!(find("crop my photo"), ["Crop"]);
        assert!(find("paint a dog").is_empty());
    }
}
