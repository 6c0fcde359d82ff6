//! What is known about library functions and LLVM's intrinsics: one row for each group that acts alike.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::Operator;

pub struct Row {
    names: &'static str,
    /// The arguments that must not be null, counted from zero.
    pub(crate) non_null: &'static [usize],
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Nothing more is known.
    Other,
    /// Only reads memory, and returns.
    Inspects,
    /// Has no effect that the checker sees.
    Ignored,
    /// Returns new memory, as large as the product of these arguments, if any are given.
    Allocates {
        size: &'static [usize],
        may_throw: bool,
    },
    Frees,
    Reallocates,
    /// `(to, from, length)`
    Copies {
        may_overlap: bool,
    },
    /// `(to, byte, length)`
    Fills,
    Abs,
    /// Returns its first argument.
    Identity,
    Assumes,
    StartsScope,
    EndsScope,
    CountsZeros,
    FloatAbs,
    FloatClass,
    /// Returns the wrapped result, and whether it overflowed.
    Checked {
        operator: Operator,
        signed: bool,
    },
}

const fn row(names: &'static str, non_null: &'static [usize], role: Role) -> Row {
    Row { names, non_null, role }
}

const fn checked(names: &'static str, operator: Operator, signed: bool) -> Row {
    row(names, &[], Role::Checked { operator, signed })
}

const fn allocates(size: &'static [usize]) -> Role {
    Role::Allocates { size, may_throw: false }
}

static ROWS: &[Row] = &[
    row("malloc", &[], allocates(&[0])),
    row("calloc", &[], allocates(&[0, 1])),
    row("aligned_alloc memalign", &[], allocates(&[1])),
    row("strdup strndup wcsdup", &[0], allocates(&[])),
    row("_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwjRKSt9nothrow_t _ZnajRKSt9nothrow_t", &[], allocates(&[0])),
    row(
        "_Znwm _Znam _Znwj _Znaj _ZnwmSt11align_val_t _ZnamSt11align_val_t",
        &[],
        Role::Allocates { size: &[0], may_throw: true },
    ),
    row("free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj", &[], Role::Frees),
    row("_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t", &[], Role::Frees),
    row("realloc reallocarray", &[], Role::Reallocates),
    row("memcpy mempcpy __memcpy_chk llvm.memcpy", &[0, 1], Role::Copies { may_overlap: false }),
    row("memmove __memmove_chk llvm.memmove", &[0, 1], Role::Copies { may_overlap: true }),
    row("memset __memset_chk llvm.memset", &[0], Role::Fills),
    row("abs labs llabs imaxabs llvm.abs", &[], Role::Abs),
    row("strlen strnlen strchr strrchr memchr memrchr wcslen atoi atol atoll atof", &[0], Role::Inspects),
    row("memcmp bcmp strcmp strncmp strcasecmp strncasecmp strcoll wcscmp", &[0, 1], Role::Inspects),
    row("strstr strspn strcspn strpbrk", &[0, 1], Role::Inspects),
    row("strcpy strncpy stpcpy strcat strncat sprintf vsprintf fprintf vfprintf fputs", &[0, 1], Role::Other),
    row("strtol strtoul strtoll strtoull strtod strtof printf vprintf puts getenv", &[0], Role::Other),
    row("fclose fgetc getc fseek ftell rewind feof ferror fileno", &[0], Role::Other),
    row("fputc putc ungetc", &[1], Role::Other),
    row("snprintf vsnprintf", &[2], Role::Other),
    row("fgets", &[0, 2], Role::Other),
    row("fread fwrite", &[3], Role::Other),
    row("qsort", &[0, 3], Role::Other),
    row("llvm.expect llvm.threadlocal.address llvm.launder.invariant.group", &[], Role::Identity),
    row("llvm.prefetch llvm.stacksave llvm.stackrestore llvm.var.annotation llvm.fake.use", &[], Role::Ignored),
    row("llvm.instrprof llvm.invariant llvm.experimental.noalias.scope.decl", &[], Role::Ignored),
    row("llvm.assume", &[], Role::Assumes),
    row("llvm.lifetime.start", &[], Role::StartsScope),
    row("llvm.lifetime.end", &[], Role::EndsScope),
    row("llvm.ctlz llvm.cttz", &[], Role::CountsZeros),
    row("llvm.fabs", &[], Role::FloatAbs),
    row("llvm.is.fpclass", &[], Role::FloatClass),
    checked("llvm.sadd.with.overflow", Operator::Add, true),
    checked("llvm.ssub.with.overflow", Operator::Sub, true),
    checked("llvm.smul.with.overflow", Operator::Mul, true),
    checked("llvm.uadd.with.overflow", Operator::Add, false),
    checked("llvm.usub.with.overflow", Operator::Sub, false),
    checked("llvm.umul.with.overflow", Operator::Mul, false),
];

/// The row for a symbol. Suffixes after a dot, which name an intrinsic's types or mark a fortified
/// wrapper, do not count.
pub(crate) fn find(mut name: &str) -> Option<&'static Row> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Row>> =
        LazyLock::new(|| ROWS.iter().flat_map(|row| row.names.split(' ').map(move |name| (name, row))).collect());
    loop {
        if let Some(row) = BY_NAME.get(name) {
            return Some(row);
        }
        name = name.rsplit_once('.')?.0;
    }
}
