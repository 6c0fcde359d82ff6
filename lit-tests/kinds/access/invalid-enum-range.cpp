// An enum without a fixed type, whose enumerators fill its value range, is range-checked.
// flags: -fstrict-enums
enum Shade { Black, Grey, Silver, White };
struct Swatch { int id; Shade shade; };
struct RawSwatch { int id; unsigned shade; };
static const char *const shadeNames[] = {"black", "grey", "silver", "white"};

const char *shadeName(const Swatch &s)
{
    const unsigned index = s.shade; // cause
    if (index > White) // unstable: invalid-value
        return "";
    return shadeNames[index];
}

const char *shadeName_fixed(const RawSwatch &s)
{
    const unsigned index = s.shade;
    if (index > White)
        return "";
    return shadeNames[index];
}

// RUN: %expect %s
