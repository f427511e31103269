//! A number as people type it in a field, where a comma may be a decimal one or part thousands.

use crate::filters::{Param, Value};

/// The value that the text means for this parameter, or a message that says why it means none.
pub fn parse(param: &Param, text: &str) -> Result<Value, String> {
    let text = text.trim();
    // Its messages then name the slider as the window does.
    let param = &Param { name: param.label.clone(), ..param.clone() };
    let as_decimal = param.parse(&text.replace(',', "."));
    if !may_be_thousands(text) {
        return as_decimal;
    }
    match (as_decimal, param.parse(&text.replace(',', ""))) {
        (Ok(small), Ok(large)) => Err(format!("\"{text}\" could mean {small} or {large}. Type one of those.")),
        (Ok(value), Err(_)) | (Err(_), Ok(value)) => Ok(value),
        (Err(_), Err(problem)) => Err(problem),
    }
}

/// For a field that has no unit and no range, where a comma can only be a decimal one.
pub fn decimal(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").replace(',', ".").parse().ok()
}

/// Whether it is like 6,500, and not like 0,500 or 6,5.
fn may_be_thousands(text: &str) -> bool {
    let Some((whole, rest)) = text.trim_start_matches(['-', '−', '+']).split_once(',') else { return false };
    (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && rest.bytes().take_while(u8::is_ascii_digit).count() == 3
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters::Number;

    const SHARE: Number = Number::new(1.0, 0.0, 1.0);
    const STOPS: Number = Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0).unit("EV");
    const KELVIN: Number = Number::new(6500.0, 2000.0, 25000.0).unit("K");
    const PIXELS: Number = Number::new(0.0, 0.0, 9000.0).unit("px");

    fn typed(number: Number, text: &str) -> Result<Value, String> {
        parse(&Param::number("key", "Label", number, ""), text)
    }

    #[test]
    fn a_number_as_people_type_it_equals_its_plain_form() {
        let cases = [
            (SHARE, "0,5", 0.5),
            (SHARE, "50%", 0.5),
            (SHARE, " 1,1 % ", 0.011),
            (Number::SIGNED, "-50%", -50.0),
            (Number::AMOUNT.unit("%"), "12,5%", 12.5),
            (STOPS, "−1,5 ev", -1.5),
            (STOPS, "1,250", 1.25),
            (KELVIN, "6,500K", 6500.0),
            (PIXELS, "0,250", 0.25),
        ];
        for (number, text, plain) in cases {
            assert_eq!(typed(number, text), Ok(Value::Number(plain)), "{text}");
        }
    }

    #[test]
    fn what_could_mean_two_things_or_nothing_is_refused_with_its_cause() {
        let cases = [
            (PIXELS, "1,250", "could mean 1.25 or 1250"),
            (STOPS, "50%", "not a percentage"),
            (SHARE, "150%", "from 0 to 1"),
            (STOPS, "1,2,3", "must be a number"),
            (STOPS, "é", "must be a number"),
        ];
        for (number, text, cause) in cases {
            let result = typed(number, text);
            assert!(result.as_ref().is_err_and(|message| message.contains(cause)), "{text}: {result:?}");
        }
    }
}
