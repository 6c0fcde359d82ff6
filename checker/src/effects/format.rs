//! What a constant format makes `printf` and its kin do with their arguments.

use stack_ir::{Function, Op, Symbols, Value};

use super::description::{Length, Usage, Use};

/// The arguments of one of these functions.
pub(super) struct Printing {
    /// The format, which the values follow.
    pub index: u8,
    pub limit: Option<u8>,
    /// Whether the first is printed into.
    pub has_buffer: bool,
}

#[derive(Debug, Default, PartialEq)]
struct Format {
    /// How many values it takes.
    count: usize,
    /// The values that are strings and are surely read, each with whether it is printed whole and without padding.
    strings: Vec<(usize, bool)>,
    /// How many bytes it prints at least, besides those of such whole strings.
    least: u32,
}

impl Printing {
    /// Adds the uses, and returns whether the call is known to write through none of the values.
    pub fn describe(&self, function: &Function, symbols: &Symbols, arguments: &[Value], uses: &mut Vec<Use>) -> bool {
        let (first, limit) = (usize::from(self.index) + 1, self.limit);
        let Some(format) = constant_string(function, symbols, arguments[first - 1]).and_then(parse) else {
            return false;
        };
        // The ABI may split a value, and then the later ones are not where the format has them.
        let is_string = |&(index, _): &(usize, bool)| function.values[arguments[first + index]].ty.is_pointer();
        if arguments.len() != first + format.count || arguments.len() > 256 || !format.strings.iter().all(is_string) {
            return true;
        }
        let strings = || format.strings.iter().map(|&(index, is_whole)| ((first + index) as u8, is_whole));
        let mut added: Vec<Use> = strings().map(|(index, _)| Usage::NotNull.of(index)).collect();
        added.extend(strings().map(|(index, _)| Length::Bytes(1).is_read(index)));
        if self.has_buffer {
            added.extend(strings().map(|(index, _)| Usage::IsPrinted { limit }.of(index)));
            let mut whole = strings().filter(|string| string.1).map(|string| string.0);
            let strings = [whole.next(), whole.next()];
            added.push(Length::Text { strings, extra: format.least.saturating_add(1), limit }.is_written(0));
        }
        // The strings are read before the buffer is written.
        let writes = uses.len() - usize::from(self.has_buffer);
        uses.splice(writes..writes, added);
        true
    }
}

fn constant_string<'a>(function: &Function, symbols: &'a Symbols, pointer: Value) -> Option<&'a [u8]> {
    let Op::Global { id, offset } = function.op(function.definition(pointer)) else { return None };
    let global = Some(&symbols.globals[id]).filter(|global| global.is_constant)?;
    global.initialiser.as_ref()?.string(offset.try_into().ok()?)
}

/// `None` for `%n`, for numbered arguments, and for conversions that neither C nor glibc has.
fn parse(mut text: &[u8]) -> Option<Format> {
    let mut format = Format::default();
    while let Some(start) = memchr::memchr(b'%', text) {
        format.least = format.least.saturating_add(start.try_into().ok()?);
        text = &text[start + 1..];
        take(&mut text, b"-+ #0'");
        let width = take(&mut text, b"0123456789*");
        let precision = take(&mut text, b".0123456789*");
        let size = take(&mut text, b"hlLqjzt");
        format.count += [width, precision].iter().filter(|part| part.contains(&b'*')).count();
        let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
        let digits = precision.get(1..).map(|digits| number(digits).unwrap_or(0));
        let (least, takes_value) = match *text.split_off_first()? {
            b'%' => (1, false),
            b'm' => (0, false),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => (digits.unwrap_or(1), true),
            b'c' if !size.is_empty() => (0, true),
            b'a' | b'A' | b'c' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'p' => (1, true),
            b's' => {
                let is_whole = width.is_empty() && precision.is_empty() && size.is_empty();
                format.strings.extend((digits != Some(0)).then_some((format.count, is_whole)));
                (0, true)
            }
            _ => return None,
        };
        format.least = format.least.saturating_add(least.max(number(width).unwrap_or(0)));
        format.count += usize::from(takes_value);
    }
    format.least = format.least.saturating_add(text.len().try_into().ok()?);
    Some(format)
}

/// Takes the bytes at the start of `text` that are among `set`.
fn take<'a>(text: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    text.split_off(..text.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_gives_its_strings_and_its_least_length() {
        let format = |count, strings: &[_], least| Some(Format { count, strings: strings.to_vec(), least });
        assert_eq!(parse(b"a%%b %s: %m"), format(1, &[(0, true)], 6));
        assert_eq!(parse(b"%*d%.*s%.0s%-8.3s"), format(6, &[(5, false)], 9));
        assert_eq!(parse(b"%04lx%.0d%.3u%ls"), format(4, &[(3, false)], 7));
        assert_eq!([&b"%n"[..], b"%1$s", b"%y", b"50%"].map(parse), [None, None, None, None]);
    }
}
