//! What is known about library functions and LLVM's intrinsics: one row for each group that acts alike.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::{FloatOperation, Operator, Type};

/// One function of a row.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(crate) row: &'static Row,
    name: &'static str,
    /// A letter for the result and for each parameter: `v`oid, `i`nteger, `f`loat or `p`ointer. A closing `+`
    /// stands for any further ones. Empty for an intrinsic, which LLVM checks.
    prototype: &'static str,
}

impl Entry {
    pub fn has_prototype(self, result: Type, arguments: impl Iterator<Item = Type>) -> bool {
        let mut letters = std::iter::once(result).chain(arguments).map(|ty| match ty {
            Type::Void => b'v',
            Type::Integer(_) => b'i',
            Type::Float(_) => b'f',
            Type::Pointer { .. } => b'p',
            Type::Unmodelled => b'?',
        });
        match self.prototype.strip_suffix('+') {
            Some(fixed) => letters.take(fixed.len()).eq(fixed.bytes()),
            None => self.prototype.is_empty() || letters.by_ref().eq(self.prototype.bytes()),
        }
    }

    /// Whether the name keeps its meaning without builtins, as intrinsics, `new` and `delete` do.
    pub fn is_reserved(self) -> bool {
        self.prototype.is_empty() || self.name.starts_with("_Z")
    }
}

pub(crate) struct Row {
    /// Each as `name:prototype`.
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
    Inspects(Inspection),
    /// Has no effect that the checker sees.
    Ignored,
    /// Returns new memory, as large as the product of these arguments, if any are given.
    Allocates {
        size: &'static [usize],
        may_throw: bool,
    },
    /// `operator delete` is replaceable, and so may write memory too.
    Frees {
        may_write: bool,
    },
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
    CountsZeros {
        leading: bool,
    },
    CountsOnes,
    SwapsBytes,
    ShiftsPair {
        left: bool,
    },
    /// Gives what the optimiser or the caller chooses.
    Varies,
    Float(FloatOperation),
    FloatAbs,
    FloatClass,
    /// Returns the wrapped result, and whether it overflowed.
    Checked {
        operator: Operator,
        signed: bool,
    },
}

/// The first two may take a limit as their last argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Inspection {
    Length,
    Order { stops_at_zero: bool },
    Other,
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

const fn float(names: &'static str, operation: FloatOperation) -> Row {
    row(names, &[], Role::Float(operation))
}

const INSPECTS: Role = Role::Inspects(Inspection::Other);
const DELETES: Role = Role::Frees { may_write: true };

static ROWS: &[Row] = &[
    row("malloc:pi", &[], allocates(&[0])),
    row("calloc:pii", &[], allocates(&[0, 1])),
    row("aligned_alloc:pii memalign:pii", &[], allocates(&[1])),
    row("strdup:pp strndup:ppi wcsdup:pp", &[0], allocates(&[])),
    row("_ZnwmRKSt9nothrow_t:pip _ZnamRKSt9nothrow_t:pip", &[], allocates(&[0])),
    row("_ZnwjRKSt9nothrow_t:pip _ZnajRKSt9nothrow_t:pip", &[], allocates(&[0])),
    row(
        "_Znwm:pi _Znam:pi _Znwj:pi _Znaj:pi _ZnwmSt11align_val_t:pii _ZnamSt11align_val_t:pii",
        &[],
        Role::Allocates { size: &[0], may_throw: true },
    ),
    row("free:vp", &[], Role::Frees { may_write: false }),
    row("_ZdlPv:vp _ZdaPv:vp _ZdlPvm:vpi _ZdaPvm:vpi _ZdlPvj:vpi _ZdaPvj:vpi", &[], DELETES),
    row("_ZdlPvSt11align_val_t:vpi _ZdaPvSt11align_val_t:vpi", &[], DELETES),
    row("_ZdlPvmSt11align_val_t:vpii _ZdaPvmSt11align_val_t:vpii", &[], DELETES),
    row("realloc:ppi reallocarray:ppii", &[], Role::Reallocates),
    row("memcpy:pppi mempcpy:pppi __memcpy_chk:pppii llvm.memcpy", &[0, 1], Role::Copies { may_overlap: false }),
    row("memmove:pppi __memmove_chk:pppii llvm.memmove", &[0, 1], Role::Copies { may_overlap: true }),
    row("memset:ppii __memset_chk:ppiii llvm.memset", &[0], Role::Fills),
    row("abs:ii labs:ii llabs:ii imaxabs:ii llvm.abs", &[], Role::Abs),
    row("strlen:ip strnlen:ipi", &[0], Role::Inspects(Inspection::Length)),
    row("strcmp:ipp strncmp:ippi", &[0, 1], Role::Inspects(Inspection::Order { stops_at_zero: true })),
    row("memcmp:ippi bcmp:ippi", &[0, 1], Role::Inspects(Inspection::Order { stops_at_zero: false })),
    row("strchr:ppi strrchr:ppi memchr:ppii memrchr:ppii wcslen:ip atoi:ip atol:ip atoll:ip atof:fp", &[0], INSPECTS),
    row("strcasecmp:ipp strncasecmp:ippi strcoll:ipp wcscmp:ipp", &[0, 1], INSPECTS),
    row("strstr:ppp strspn:ipp strcspn:ipp strpbrk:ppp", &[0, 1], INSPECTS),
    row("strcpy:ppp strncpy:pppi stpcpy:ppp strcat:ppp strncat:pppi", &[0, 1], Role::Other),
    row("sprintf:ipp+ vsprintf:ipp+ fprintf:ipp+ vfprintf:ipp+ fputs:ipp", &[0, 1], Role::Other),
    row("strtol:ippi strtoul:ippi strtoll:ippi strtoull:ippi strtod:fpp strtof:fpp", &[0], Role::Other),
    row("printf:ip+ vprintf:ip+ puts:ip getenv:pp", &[0], Role::Other),
    row("fclose:ip fgetc:ip getc:ip fseek:ipii ftell:ip rewind:vp feof:ip ferror:ip fileno:ip", &[0], Role::Other),
    row("fputc:iip putc:iip ungetc:iip", &[1], Role::Other),
    row("snprintf:ipip+ vsnprintf:ipip+", &[2], Role::Other),
    row("fgets:ppip", &[0, 2], Role::Other),
    row("fread:ipiip fwrite:ipiip", &[3], Role::Other),
    row("qsort:vpiip", &[0, 3], Role::Other),
    row("llvm.expect llvm.threadlocal.address llvm.launder.invariant.group", &[], Role::Identity),
    row("llvm.prefetch llvm.stacksave llvm.stackrestore llvm.var.annotation llvm.fake.use", &[], Role::Ignored),
    row("llvm.instrprof llvm.invariant llvm.experimental.noalias.scope.decl", &[], Role::Ignored),
    row("llvm.assume", &[], Role::Assumes),
    row("llvm.lifetime.start", &[], Role::StartsScope),
    row("llvm.lifetime.end", &[], Role::EndsScope),
    row("llvm.ctlz", &[], Role::CountsZeros { leading: true }),
    row("llvm.cttz", &[], Role::CountsZeros { leading: false }),
    row("llvm.ctpop", &[], Role::CountsOnes),
    row("llvm.fshl", &[], Role::ShiftsPair { left: true }),
    row("llvm.fshr", &[], Role::ShiftsPair { left: false }),
    row("llvm.bswap", &[], Role::SwapsBytes),
    row("llvm.objectsize llvm.is.constant llvm.eh.typeid.for llvm.returnaddress llvm.frameaddress", &[], Role::Varies),
    float("llvm.fmuladd", FloatOperation::MultiplyAdd),
    float("llvm.floor", FloatOperation::Floor),
    float("llvm.ceil", FloatOperation::Ceiling),
    float("llvm.trunc", FloatOperation::Truncate),
    float("llvm.round", FloatOperation::Round),
    float("llvm.rint llvm.nearbyint llvm.roundeven", FloatOperation::RoundToEven),
    float("llvm.minnum", FloatOperation::Smaller),
    float("llvm.maxnum", FloatOperation::Larger),
    float("llvm.copysign", FloatOperation::CopySign),
    float("llvm.sqrt", FloatOperation::SquareRoot),
    row("llvm.fabs", &[], Role::FloatAbs),
    row("llvm.is.fpclass", &[], Role::FloatClass),
    checked("llvm.sadd.with.overflow", Operator::Add, true),
    checked("llvm.ssub.with.overflow", Operator::Sub, true),
    checked("llvm.smul.with.overflow", Operator::Mul, true),
    checked("llvm.uadd.with.overflow", Operator::Add, false),
    checked("llvm.usub.with.overflow", Operator::Sub, false),
    checked("llvm.umul.with.overflow", Operator::Mul, false),
];

/// The entry for a symbol. Suffixes after a dot, which name an intrinsic's types or mark a fortified
/// wrapper, do not count.
pub(crate) fn find(mut name: &str) -> Option<Entry> {
    static BY_NAME: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
        let functions = ROWS.iter().flat_map(|row| row.names.split(' ').map(move |function| (row, function)));
        let entry = |(row, function): (&'static Row, &'static str)| {
            let (name, prototype) = function.split_once(':').unwrap_or((function, ""));
            (name, Entry { row, name, prototype })
        };
        functions.map(entry).collect()
    });
    loop {
        if let Some(&entry) = BY_NAME.get(name) {
            return Some(entry);
        }
        name = name.rsplit_once('.').filter(|&(_, suffix)| name.starts_with("llvm.") || suffix == "inline")?.0;
    }
}
