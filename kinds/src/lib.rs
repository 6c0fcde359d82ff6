//! The one table of kinds. Remarks, options, `stack-scan --explain`, SARIF and `docs/kinds.md` all read it.

#![forbid(unsafe_code)]

#[cfg(test)]
mod manual;

/// What users are told about a kind.
pub struct Description {
    pub name: &'static str,
    /// A noun phrase, as in "… would follow".
    pub title: &'static str,
    pub explanation: &'static str,
    pub hint: &'static str,
    /// `c` or `cpp`.
    pub language: &'static str,
    /// A whole file that gets a finding of this kind at `-O2`.
    pub example: &'static str,
    /// The same file, mended.
    pub fixed: &'static str,
}

macro_rules! kinds {
    ($($kind:ident { $($field:ident: $text:expr,)* })*) => {
        /// A kind of undefined behaviour.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($kind),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            pub fn describe(self) -> &'static Description {
                match self { $(Kind::$kind => &Description { $($field: $text),* }),* }
            }
        }
    };
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.describe().name
    }

    pub fn from_name(name: &str) -> Option<Kind> {
        Kind::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// The kind's section of the manual, in Markdown.
    pub fn manual(self) -> String {
        let Description { name, explanation, hint, language, example, fixed, .. } = self.describe();
        format!(
            "## {name}\n\n{explanation}\n\n```{language}\n{example}\n```\n\nTo fix it, {hint}:\n\n```{language}\n{fixed}\n```\n"
        )
    }
}

kinds! {
    PointerOverflow {
        name: "pointer-overflow",
        title: "pointer arithmetic that leaves its object",
        explanation: "Pointer arithmetic must stay within its object, or one past its end, so it never wraps around.",
        hint: "compare lengths, as in 'n > end - p', before forming the pointer",
        language: "c",
        example: "int fits(char *p, char *end, unsigned n) { return p + n >= p && p + n <= end; }",
        fixed: "int fits(char *p, char *end, unsigned n) { return n <= end - p; }",
    }
    NullDeref {
        name: "null-deref",
        title: "a null pointer dereference",
        explanation: "A pointer that is dereferenced is not null. Nor is `this`, a reference, the result of a \
            throwing `new`, or a pointer from which a member's address is formed.",
        hint: "test the pointer before its first use and leave if it is null, or drop the test",
        language: "c",
        example: "int get(int *p) { int v = *p; return p ? v : -1; }",
        fixed: "int get(int *p) { return p ? *p : -1; }",
    }
    SignedOverflow {
        name: "signed-overflow",
        title: "a signed overflow",
        explanation: "Signed `+`, `-`, `*`, `/` and `%` must give a result that fits the type. `-fwrapv` defines \
            the first three.",
        hint: "test the operands against the type's limits first, or use __builtin_add_overflow and its kin",
        language: "c",
        example: "int wraps(int x) { return x + 100 < x; }",
        fixed: "int wraps(int x) { int sum; return __builtin_add_overflow(x, 100, &sum); }",
    }
    DivisionByZero {
        name: "division-by-zero",
        title: "a division by zero",
        explanation: "The divisor of an integer `/` or `%` is not zero.",
        hint: "test the divisor before dividing",
        language: "c",
        example: "int mean(int sum, int n) { int q = sum / n; return n == 0 ? 0 : q; }",
        fixed: "int mean(int sum, int n) { return n == 0 ? 0 : sum / n; }",
    }
    OversizedShift {
        name: "oversized-shift",
        title: "a shift by too many bits",
        explanation: "A shift count is not negative, and is less than the width of the promoted left operand.",
        hint: "compare the count with the type's width before shifting",
        language: "c",
        example: "int too_big(unsigned n) { return (1u << n) == 0; }",
        fixed: "int too_big(unsigned n) { return n >= 32; }",
    }
    BufferOverflow {
        name: "buffer-overflow",
        title: "an access out of bounds",
        explanation: "An index lies within its array or container, and an access within its variable or allocation. A \
            struct's last array may run on if it is declared with no element or with one.",
        hint: "compare the index with the length before using it",
        language: "c",
        example: "int table[8];\nint get(unsigned i) { int v = table[i]; return i < 8 ? v : -1; }",
        fixed: "int table[8];\nint get(unsigned i) { return i < 8 ? table[i] : -1; }",
    }
    AbsOverflow {
        name: "abs-overflow",
        title: "abs of the most negative value",
        explanation: "The most negative integer has no absolute value, so `abs` never returns a negative one.",
        hint: "compare the argument with the type's minimum first",
        language: "c",
        example: "#include <stdlib.h>\nint overflows(int x) { return abs(x) < 0; }",
        fixed: "#include <limits.h>\nint overflows(int x) { return x == INT_MIN; }",
    }
    MemcpyOverlap {
        name: "memcpy-overlap",
        title: "a memcpy between overlapping ranges",
        explanation: "The source and destination of `memcpy` do not overlap. Assigning a struct to itself is legal.",
        hint: "use memmove, or compare the pointers before copying",
        language: "c",
        example: "#include <string.h>\nint copy(char *to, char *from) { memcpy(to, from, 8); return to != from; }",
        fixed: "#include <string.h>\nint copy(char *to, char *from) { memmove(to, from, 8); return to != from; }",
    }
    UseAfterFree {
        name: "use-after-free",
        title: "a use of freed memory",
        explanation: "Memory is not read or written after `free`, `delete` or its owner has released it.",
        hint: "free the memory after its last use",
        language: "c",
        example: "#include <stdlib.h>\nint same(int *a, int *b) { free(a); *b = 0; return a == b; }",
        fixed: "#include <stdlib.h>\nint same(int *a, int *b) { int r = a == b; *b = 0; free(a); return r; }",
    }
    UseAfterRealloc {
        name: "use-after-realloc",
        title: "a use of a pointer that realloc has replaced",
        explanation: "Once `realloc` succeeds the old pointer is dead, even if the block has not moved.",
        hint: "use only the pointer that realloc returned",
        language: "c",
        example: "#include <stdlib.h>\nint *grow(int *p) { int *q = realloc(p, 64); *p = 0; return q ? q : p; }",
        fixed: "#include <stdlib.h>\nint *grow(int *p) { int *q = realloc(p, 64); if (q) p = q; *p = 0; return p; }",
    }
    NullArgument {
        name: "null-argument",
        title: "a null argument where none is allowed",
        explanation: "A `nonnull` parameter is not null, nor is what a `returns_nonnull` function returns. That covers \
            most pointers given to the C library, even with a length of zero.",
        hint: "make the call only when the pointer is not null",
        language: "c",
        example: "#include <string.h>\nlong length(char *s) { long n = strlen(s); return s ? n : -1; }",
        fixed: "#include <string.h>\nlong length(char *s) { return s ? (long)strlen(s) : -1; }",
    }
    Misaligned {
        name: "misaligned",
        title: "a misaligned access",
        explanation: "A pointer that is dereferenced is aligned for its type.",
        hint: "test the alignment before the access, or read with memcpy",
        language: "c",
        example: "int get(int *p) { int v = *p; return (__UINTPTR_TYPE__)p & 3 ? -1 : v; }",
        fixed: "int get(void *p) { return (__UINTPTR_TYPE__)p & 3 ? -1 : *(int *)p; }",
    }
    BuiltinZero {
        name: "builtin-zero",
        title: "counting the leading or trailing zeros of zero",
        explanation: "The argument of `__builtin_clz` and `__builtin_ctz` is not zero.",
        hint: "test the argument for zero first",
        language: "c",
        example: "int is_empty(unsigned v) { return __builtin_clz(v) == 32; }",
        fixed: "int is_empty(unsigned v) { return v == 0; }",
    }
    InvalidValue {
        name: "invalid-value",
        title: "a bool or enum outside its range",
        explanation: "A `bool` holds 0 or 1. With `-fstrict-enums`, a C++ enum without a fixed type holds only \
            values that fit its enumerators' bits.",
        hint: "validate the value as an integer before reading it as a bool or enum",
        language: "c",
        example: "int get(_Bool *b) { int v = *b; return *(unsigned char *)b > 1 ? -1 : v; }",
        fixed: "int get(_Bool *b) { return *(unsigned char *)b > 1 ? -1 : *b; }",
    }
    FloatCast {
        name: "float-cast",
        title: "a conversion of a float that does not fit",
        explanation: "A floating-point value that is converted to an integer type fits that type, and is not NaN. \
            So it keeps its sign. As a `float`, `INT_MAX` is rounded up, and does not fit.",
        hint: "test the range before converting",
        language: "c",
        example: "int clamp(double d) { int n = (int)d; return d >= 2147483648.0 ? 0 : n; }",
        fixed: "int clamp(double d) { return d > -2147483649.0 && d < 2147483648.0 ? (int)d : 0; }",
    }
    Uninitialized {
        name: "uninitialized",
        title: "a use of an uninitialized value",
        explanation: "A local variable, or part of a new heap block, is set before it is tested, dereferenced, \
            computed with, passed or returned. Copying it to another variable does not count.",
        hint: "give it a value where it is declared or allocated",
        language: "c",
        example: "int twice(int n) { int v; if (n < 0) goto out; v = n; out: return v * 2; }",
        fixed: "int twice(int n) { int v = 0; if (n < 0) goto out; v = n; out: return v * 2; }",
    }
    MissingReturn {
        name: "missing-return",
        title: "falling off the end of a function",
        explanation: "In C++, control never reaches the end of a function that returns a value.",
        hint: "return a value, or abort, at the end of the function",
        language: "cpp",
        example: "int width(int tag, int &bad) { if (tag != 0) bad = 1; switch (tag) { case 0: return 8; } }",
        fixed: "int width(int tag, int &bad) { if (tag != 0) bad = 1; return tag == 0 ? 8 : 0; }",
    }
    StrictAliasing {
        name: "strict-aliasing",
        title: "an access through the wrong type",
        explanation: "A write through one type does not change what is read through an unrelated type, and no \
            object is read as one. `-fno-strict-aliasing` defines it.",
        hint: "copy the bytes with memcpy, or use a union",
        language: "c",
        example: "int patch(int *p) { *p = 0; *(short *)p = 1; return *p == 0; }",
        fixed: "int patch(int *p) { short s = 1; *p = 0; __builtin_memcpy(p, &s, 2); return *p == 0; }",
    }
    InfiniteLoop {
        name: "infinite-loop",
        title: "an endless loop without side effects",
        explanation: "A loop without side effects ends, in C++ and, unless its condition is a constant, in C11.",
        hint: "read the condition through a volatile or atomic object, or call something in the loop",
        language: "cpp",
        example: "void await(int &busy) { while (busy != 0) {} }",
        fixed: "void await(volatile int &busy) { while (busy != 0) {} }",
    }
    InvalidFree {
        name: "invalid-free",
        title: "freeing what is not a live allocation",
        explanation: "`free`, `realloc` and `delete` take null, or the start of an allocation that is still live \
            and that came from the matching function.",
        hint: "free each allocation once, through the pointer that the allocator returned",
        language: "c",
        example: "#include <stdlib.h>\nvoid drop(char *p) { if (p) { free(p); free(p); } }",
        fixed: "#include <stdlib.h>\nvoid drop(char *p) { free(p); }",
    }
    UseAfterScope {
        name: "use-after-scope",
        title: "a use of a variable after its scope",
        explanation: "A local variable or a compound literal is not read or written once its block has been left.",
        hint: "declare the variable in a scope that outlives the pointer",
        language: "c",
        example: "int get(void) { int *p; { int v = 1; p = &v; } return *p; }",
        fixed: "int get(void) { int v = 1; int *p = &v; return *p; }",
    }
    ConstWrite {
        name: "const-write",
        title: "a write to a constant",
        explanation: "String literals and objects defined as `const` are never written to.",
        hint: "write to a copy, such as a char array",
        language: "c",
        example: "int first(void) { char *s = \"word\"; s[0] = 'W'; return s[0]; }",
        fixed: "int first(void) { char s[] = \"word\"; s[0] = 'W'; return s[0]; }",
    }
    UnrelatedPointers {
        name: "unrelated-pointers",
        title: "ordering pointers to different objects",
        explanation: "In C, `<`, `<=`, `>` and `>=` compare only pointers into one object. C++ only leaves the \
            result unspecified, so nothing is reported there.",
        hint: "compare the addresses as uintptr_t, or with std::less",
        language: "c",
        example: "int grows(void) { int a, b; return &a < &b; }",
        fixed: "int grows(void) { int a, b; return (__UINTPTR_TYPE__)&a < (__UINTPTR_TYPE__)&b; }",
    }
    BadCall {
        name: "bad-call",
        title: "a call with the wrong arguments",
        explanation: "A function is called with as many arguments as its definition has, of the same types.",
        hint: "call the function through its own prototype",
        language: "c",
        example: "int add(int a, int b) { return a + b; }\nint one(void) { return ((int (*)(int))add)(1); }",
        fixed: "int add(int a, int b) { return a + b; }\nint one(void) { return add(1, 0); }",
    }
    EmptyOptional {
        name: "empty-optional",
        title: "a dereference of an empty optional",
        explanation: "A `std::optional` or `std::expected` that is dereferenced holds a value. Unlike `*` and `->`, \
            `value()` throws if it does not.",
        hint: "test that it holds a value before dereferencing it, or drop the test",
        language: "cpp",
        example: "#include <optional>\nint get(std::optional<int> &o) { int v = *o; return o ? v : -1; }",
        fixed: "#include <optional>\nint get(std::optional<int> &o) { return o ? *o : -1; }",
    }
    InvalidIterator {
        name: "invalid-iterator",
        title: "a use of an iterator that has no element",
        explanation: "An iterator that is dereferenced, incremented or erased is not `end()`, and its element has not \
            been erased.",
        hint: "compare the iterator with end() before using it",
        language: "cpp",
        example: "#include <set>\nbool has(std::set<int> &s) { auto i = s.find(1); return *i == 1 && i != s.end(); }",
        fixed: "#include <set>\nbool has(std::set<int> &s) { auto i = s.find(1); return i != s.end() && *i == 1; }",
    }
    UseAfterDestroy {
        name: "use-after-destroy",
        title: "a read of a destroyed object",
        explanation: "The members of an object are not read once its destructor has run, so the compiler may drop \
            what the destructor stores in them.",
        hint: "do the work in an ordinary member function, and call that in place of the destructor",
        language: "cpp",
        example: "struct Log { int n; ~Log() { n = 0; } };\nint reset(Log *l) { l->~Log(); return l->n; }",
        fixed: "struct Log { int n; void clear() { n = 0; } };\nint reset(Log *l) { l->clear(); return l->n; }",
    }
    Restrict {
        name: "restrict",
        title: "an access that restrict rules out",
        explanation: "Memory that is written, and is used through a `restrict` parameter, is used through no other \
            parameter or name.",
        hint: "drop restrict if the pointers may be equal, or drop the test",
        language: "c",
        example: "int same(int *restrict a, int *b) { *a = 1; *b = 2; return a == b; }",
        fixed: "int same(int *a, int *b) { *a = 1; *b = 2; return a == b; }",
    }
    FiniteMath {
        name: "finite-math",
        title: "a NaN or an infinity that the flags rule out",
        explanation: "With `-ffast-math`, `-Ofast` or `-ffinite-math-only`, no float is NaN or infinite, so a test for \
            one may be dropped.",
        hint: "build the file with -fno-finite-math-only, or make the test in a file that is",
        language: "c",
        example: "// -ffast-math\nint is_nan(double x) { return x != x; }",
        fixed: "// -ffast-math -fno-finite-math-only\nint is_nan(double x) { return x != x; }",
    }
    DeadScrub {
        name: "dead-scrub",
        title: "a clearing that nothing reads",
        explanation: "Memory is not read once it is freed, has left its scope or has been destroyed. So the compiler \
            may remove a clearing just before that, and leave a secret behind.",
        hint: "clear it with explicit_bzero or memset_explicit, or drop the clearing",
        language: "c",
        example: "#include <string.h>\nvoid ask(char *);\nvoid login(void) { char key[32]; ask(key); memset(key, 0, 32); }",
        fixed: "#include <string.h>\nvoid ask(char *);\nvoid login(void) { char key[32]; ask(key); explicit_bzero(key, 32); }",
    }
}
