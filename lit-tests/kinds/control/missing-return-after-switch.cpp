// A function falls off its end for unknown tags, so the test that counts unknown tags is dead.
enum class Tag : unsigned char { Whole, Real, Text };
struct Stats { unsigned unknown; };

int columnWidth(Tag tag, Stats &stats)
{
    if (tag > Tag::Text) // unstable: missing-return
        ++stats.unknown;
    switch (tag) {
    case Tag::Whole: return 12;
    case Tag::Real: return 18;
    case Tag::Text: return 40;
    } // cause
} // cause

int columnWidth_fixed(Tag tag, Stats &stats)
{
    if (tag > Tag::Text)
        ++stats.unknown;
    switch (tag) {
    case Tag::Whole: return 12;
    case Tag::Real: return 18;
    case Tag::Text: return 40;
    }
    return 0;
}

// RUN: %expect %s
