//! Turns a compiler's log into messages about the user's own file.

use super::kernel::MARKER;

/// The user's own line for a line of the whole program, if it is one of theirs.
fn own_line(program: &str, line: usize) -> Option<usize> {
    let before: Vec<&str> = program.lines().take(line.checked_sub(1)?).collect();
    let (lines_since, directive) =
        before.iter().rev().enumerate().find_map(|(since, text)| Some((since, text.strip_prefix("#line ")?)))?;
    let (first, _) = directive.split_once(' ').filter(|(_, file)| file.contains(MARKER))?;
    Some(first.parse::<usize>().ok()? + lines_since)
}

/// `LINE:COLUMN: message`, if this line of the log is an error in the user's source.
fn own_error(program: &str, log_line: &str) -> Option<String> {
    let (place, rest) = log_line.trim_start_matches("error: ").split_once(' ')?;
    let mut parts = place.trim_end_matches(':').rsplitn(3, ':');
    let (column, line, file) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
    // NVIDIA's compiler ignores #line.
    let line = if file.ends_with(MARKER) { line } else { own_line(program, line)? };
    // An error inside a macro also says where that was spelt.
    let message = if rest.starts_with("<Spelling") { rest.split_once(">: ")?.1 } else { rest };
    if message.starts_with("note:") || message.starts_with("warning:") {
        return None;
    }
    Some(format!("{line}:{column}: {}", message.trim_start_matches("error: ")))
}

/// The log from compiling `program`, as `FILE:LINE:COLUMN: message` lines.
pub fn explain(file: &std::path::Path, program: &str, log: &str) -> String {
    let file = file.display();
    let errors: Vec<String> =
        log.lines().filter_map(|line| own_error(program, line)).map(|error| format!("{file}:{error}")).collect();
    if errors.is_empty() {
        let signature = "float4 filter(Image image, int x, int y, Params p)";
        return format!("{file}:1: it did not build. It must define {signature}.\n{log}");
    }
    errors.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compilers_way_of_naming_a_line_leads_to_the_users() {
        let program = format!("ours\nours\n#line 1 \"{MARKER}\"\none\ntwo\n");
        for log in [
            format!("error: {MARKER}:2:8: oops"),
            "<kernel>:5:8: error: oops\nreturn a:1:2 ;\n<kernel>:1:1: note: here".to_owned(),
        ] {
            assert_eq!(explain("a.cl".as_ref(), &program, &log), "a.cl:2:8: oops");
        }
    }
}
