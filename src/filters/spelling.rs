//! The message for a word that is not one of the choices, with a guess at which was meant.

/// A choice that is less like the word than this is not suggested.
const LEAST_LIKENESS: f64 = 0.3;
/// Added where one word contains the other, as "blur" and "gaussian-blur" do.
const PART_BONUS: f64 = 0.5;

/// Says that `word` is not one of `known`, and suggests the nearest. `what` is the kind of word, such as "filter".
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match nearest(&word.to_lowercase(), &known) {
        Some(nearest) => format!(" Did you mean \"{nearest}\"?"),
        None => String::new(),
    };
    format!("unknown {what} {word:?}.{hint} Choose from: {}", known.join(", "))
}

fn nearest<'a>(word: &str, choices: &[&'a str]) -> Option<&'a str> {
    let best = choices.iter().max_by(|a, b| likeness(word, a).total_cmp(&likeness(word, b)))?;
    (likeness(word, best) > LEAST_LIKENESS).then_some(best)
}

fn likeness(word: &str, choice: &str) -> f64 {
    let bonus = if word.contains(choice) || choice.contains(word) { PART_BONUS } else { 0.0 };
    strsim::normalized_damerau_levenshtein(word, choice) + bonus
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_or_a_part_of_a_word_gets_a_suggestion_and_nonsense_gets_none() {
        let message = |word| unknown("filter", word, ["blur", "exposure"]);
        assert_eq!(message("BLRU"), "unknown filter \"BLRU\". Did you mean \"blur\"? Choose from: blur, exposure");
        assert!(message("a-very-soft-gaussian-blur").contains("Did you mean \"blur\""));
        assert_eq!(message("qqq"), "unknown filter \"qqq\". Choose from: blur, exposure");
    }
}
