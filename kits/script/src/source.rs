//! Closes the two holes in Luau's determinism that are a part of its syntax.
//!
//! `^` calls the platform's `pow`, so it is refused where that could matter. And `for … in` walks a
//! table in an order that depends on addresses if its keys are tables or functions, so each such loop
//! is given a check. Lines keep their numbers.

/// Exponents for which Luau multiplies, or takes the square root.
const EXACT_POWERS: [&str; 3] = ["2", "3", "0.5"];

/// The source to compile, or the line of a `^` that is not portable. `text` must be sound Luau.
pub(crate) fn portable(text: &str) -> Result<String, u32> {
    let tokens = tokens(text);
    let word = |at: usize| tokens.get(at).map_or("", |&(start, end)| &text[start..end]);
    let is_whole = |at| word(at).bytes().all(|byte| byte.is_ascii_digit());
    let (mut portable, mut copied, mut depth, mut loops) = (String::new(), 0, 0, Vec::new());
    for (at, &(start, end)) in tokens.iter().enumerate() {
        depth += i32::from("([{".contains(word(at))) - i32::from(")]}".contains(word(at)));
        let (place, addition) = match word(at) {
            "in" => {
                loops.push(depth);
                (end, " __walk(")
            }
            "do" if loops.pop_if(|open| *open == depth).is_some() => (start, ") "),
            "^" => {
                let power = at + if word(at + 1) == "=" { 2 } else { 1 };
                let is_exact = EXACT_POWERS.contains(&word(power))
                    || power == at + 1 && is_whole(power) && is_whole(at.saturating_sub(1));
                if !is_exact || word(power + 1) == "^" {
                    return Err(1 + text[..start].matches('\n').count() as u32);
                }
                continue;
            }
            _ => continue,
        };
        portable.extend([&text[copied..place], addition]);
        copied = place;
    }
    Ok(portable + &text[copied..])
}

/// The start and end of each word, number and sign that is outside comments and strings.
fn tokens(text: &str) -> Vec<(usize, usize)> {
    let (bytes, mut tokens, mut at) = (text.as_bytes(), Vec::new(), 0);
    // For each open brace, whether closing it goes back into an interpolated string.
    let mut braces = Vec::new();
    while let Some(&byte) = bytes.get(at) {
        let (start, rest) = (at, &bytes[at..]);
        let run =
            |belongs: fn(&u8) -> bool| start + rest.iter().take_while(|it| belongs(it)).count();
        if rest.starts_with(b"--") {
            at = long_end(bytes, at + 2).unwrap_or_else(|| run(|&byte| byte != b'\n'));
        } else if let Some(end) = long_end(bytes, at) {
            at = end;
        } else if byte == b'"' || byte == b'\'' {
            at = string_end(bytes, at + 1, &[byte]);
        } else if byte == b'`' || byte == b'}' && braces.pop() == Some(true) {
            at = string_end(bytes, at + 1, b"`{");
            braces.extend((bytes.get(at - 1) == Some(&b'{')).then_some(true));
        } else {
            braces.extend((byte == b'{').then_some(false));
            at = match byte {
                b'0'..=b'9' => run(|it| it.is_ascii_alphanumeric() || b"._".contains(it)),
                _ => run(|it| it.is_ascii_alphanumeric() || *it == b'_').max(start + 1),
            };
            tokens.extend(byte.is_ascii_graphic().then_some((start, at)));
        }
    }
    tokens
}

/// Where the `[[…]]` or `[=[…]=]` that starts `at` ends, if one does.
fn long_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = bytes.get(at..)?.strip_prefix(b"[")?;
    let level = rest.iter().take_while(|&&byte| byte == b'=').count();
    let inside = rest[level..].strip_prefix(b"[")?;
    let closing = [b"]", &rest[..level], b"]"].concat();
    let length = inside.windows(closing.len()).position(|it| it == closing)?;
    Some(at + 2 * closing.len() + length)
}

/// The place after the first of `ends` that is not escaped.
fn string_end(bytes: &[u8], mut at: usize, ends: &[u8]) -> usize {
    while let Some(byte) = bytes.get(at).filter(|byte| !ends.contains(byte)) {
        at += match byte {
            b'\\' if bytes[at..].starts_with(b"\\u{") => 3,
            b'\\' => 2,
            _ => 1,
        };
    }
    at + 1
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn only_real_loops_are_checked() {
        for (text, expected) in [
            ("for k in t do end", "for k in __walk( t ) do end"),
            ("for i = 1, 2 do end -- in", "for i = 1, 2 do end -- in"),
            (
                "f('in', [=[ in ]] do ]=], `in {x} do ^`)",
                "f('in', [=[ in ]] do ]=], `in {x} do ^`)",
            ),
            (
                "for k in f(function() for j in u do end do end end) do end",
                "for k in __walk( f(function() for j in __walk( u ) do end do end end) ) do end",
            ),
        ] {
            assert_eq!(portable(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_power_is_refused_unless_it_is_the_same_everywhere() {
        for text in ["x = y^2 + z ^ 0.5", "x ^= 3", "x = 2^10", "x = '^' --[[ ^ ]] .. \"\\\"^\""] {
            assert!(portable(text).is_ok(), "{text}");
        }
        for text in ["\nx = y^1.5", "\nx = y^4", "\nx ^= y", "\nx = `{ {y^z} }`", "\nx = y^2^3"] {
            assert_eq!(portable(text), Err(2), "{text}");
        }
    }
}
