//! Tells from its source whether a kernel that declares no reach reads other pixels than its own.

/// The words and single signs of C source, without its comments.
fn tokens(source: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let comment_end = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start));
        if let Some((_, end)) = comment_end {
            rest = rest[2..].split_once(end).map_or("", |(_, after)| after);
        } else {
            let length = if is_in_word(first) { rest.find(|c| !is_in_word(c)) } else { Some(first.len_utf8()) };
            let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
            tokens.push(token);
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens
}

/// True only where it is plain: `filter` hands the image to nothing but `pixel_at(image, x, y)`, and never changes `x`
/// or `y`.
pub fn reads_only_its_own_pixel(source: &str) -> bool {
    let tokens = tokens(source);
    let signature = ["filter", "(", "Image", "image", ",", "int", "x", ",", "int", "y", ","];
    let Some(start) = tokens.windows(signature.len()).position(|window| window == signature) else { return false };
    // A macro may hide anything.
    if tokens[..start].iter().any(|&token| token == "image" || token == "pixel_at") {
        return false;
    }
    let body = &tokens[start + signature.len()..];
    (0..body.len()).all(|index| match (&body[..index], body[index], &body[index + 1..]) {
        ([.., "pixel_at", "("], "image", [",", "x", ",", "y", ")", ..]) => true,
        (_, "image", after) => after.first() == Some(&"."),
        // A vector's lane.
        ([.., "."], "x" | "y", _) => true,
        (before, "x" | "y", after) => !is_changed(before, after),
        _ => true,
    })
}

/// For a variable that stands between these tokens.
fn is_changed(before: &[&str], after: &[&str]) -> bool {
    match (before, after) {
        ([.., "+", "+"] | [.., "-", "-"] | [.., "(" | "," | "=", "&"], _) => true,
        (_, ["+", "+", ..] | ["-", "-", ..] | ["<", "<", "=", ..] | [">", ">", "=", ..]) => true,
        (_, ["=", "=", ..]) => false,
        (_, ["=", ..] | ["+" | "-" | "*" | "/" | "%" | "&" | "|" | "^", "=", ..]) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_counts_as_a_point_operation_only_where_that_is_plain() {
        for (body, expected) in [
            ("return p.level;", true),
            ("float4 v = pixel_at( image,x , y ); v.x = x <= y || x == image.width; /* x++ */ return v;", true),
            ("return pixel_at(image, x + 1, y);", false),
            ("return pixel_at(image, y, x);", false),
            ("x += 3; return pixel_at(image, x, y);", false),
            ("for (int y = 0; y < 3; ++y) sum += pixel_at(image, x, y);", false),
            ("return shifted(image, x, y);", false),
        ] {
            let source = format!("float4 filter(Image image, int x, int y, Params p) {{ {body} }}");
            assert_eq!(reads_only_its_own_pixel(&source), expected, "{body}");
        }
    }
}
