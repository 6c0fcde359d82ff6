//! Lists the labels of a switch.

use crate::text::SourceText;

/// The `case` and `default` keywords of the switch at `keyword`, without those of switches inside it.
pub fn switch_labels(text: &SourceText, keyword: usize) -> Option<Vec<usize>> {
    let body = |keyword: usize| {
        let open = text.closer(keyword + 1, usize::MAX).filter(|_| text.spelling(keyword) == b"switch")? + 1;
        Some(open..text.closer(open, usize::MAX)?)
    };
    let (mut labels, mut rest) = (Vec::new(), body(keyword)?);
    while let Some(token) = rest.next() {
        match text.spelling(token) {
            b"case" | b"default" if text.before(token) != b"=" => labels.push(token),
            b"switch" => rest.start = body(token)?.end,
            _ => {}
        }
    }
    Some(labels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_switch_keeps_its_labels() {
        let text = SourceText::new("switch (a) { case 1: switch (b) { case 2:; } default:; }".into());
        let labels = switch_labels(&text, 0).unwrap();
        assert_eq!(
            labels.into_iter().map(|label| text.quote(label..label + 2)).collect::<Vec<_>>(),
            ["case 1", "default:"]
        );
    }
}
