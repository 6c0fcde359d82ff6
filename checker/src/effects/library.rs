//! What is known about library functions and LLVM's intrinsics: one row for each group that acts alike.

use std::sync::LazyLock;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use stack_ir::{FloatOperation, Function, GlobalId, Op, Operator, Returns, Symbols, Type, Value};

use super::description::{Action, Computation, Effects, Gives, Inspection, Writes};

/// The functions, each as `name:prototype`, and what they do.
///
/// A prototype has a letter for the result and for each parameter: `v`oid, `i`nteger, `f`loat or `p`ointer. A closing
/// `+` stands for any further ones. An intrinsic has none, because LLVM checks it.
static ROWS: &[(&str, Effects)] = &[
    ("malloc:pi", allocates(&[0], None)),
    ("calloc:pii", Effects { gives: Gives::Block { size: &[0, 1], alignment: None, is_cleared: true }, ..ALLOCATOR }),
    ("aligned_alloc:pii memalign:pii", allocates(&[1], Some(0))),
    ("strdup:pp strndup:ppi wcsdup:pp", Effects { non_null: &[0], ..allocates(&[], None) }),
    ("_ZnwmRKSt9nothrow_t:pip _ZnamRKSt9nothrow_t:pip", allocates(&[0], None)),
    ("_ZnwjRKSt9nothrow_t:pip _ZnajRKSt9nothrow_t:pip", allocates(&[0], None)),
    ("_Znwm:pi _Znam:pi _Znwj:pi _Znaj:pi", NEW),
    ("_ZnwmSt11align_val_t:pii _ZnamSt11align_val_t:pii", NEW),
    ("free:vp", acts(Action::Frees)),
    ("_ZdlPv:vp _ZdaPv:vp _ZdlPvm:vpi _ZdaPvm:vpi _ZdlPvj:vpi _ZdaPvj:vpi", DELETE),
    ("_ZdlPvSt11align_val_t:vpi _ZdaPvSt11align_val_t:vpi", DELETE),
    ("_ZdlPvmSt11align_val_t:vpii _ZdaPvmSt11align_val_t:vpii", DELETE),
    ("realloc:ppi reallocarray:ppii", Effects { action: Action::Reallocates, ..allocates(&[], None) }),
    ("memcpy:pppi mempcpy:pppi __memcpy_chk:pppii", acts(Action::Copies { may_overlap: false })),
    ("memmove:pppi __memmove_chk:pppii", acts(Action::Copies { may_overlap: true })),
    ("memset:ppii __memset_chk:ppiii", acts(Action::Fills)),
    ("llvm.memcpy", keeps_nothing(Action::Copies { may_overlap: false })),
    ("llvm.memmove", keeps_nothing(Action::Copies { may_overlap: true })),
    ("llvm.memset", keeps_nothing(Action::Fills)),
    ("abs:ii labs:ii llabs:ii imaxabs:ii llvm.abs", gives(Gives::Abs)),
    ("strlen:ip", inspects(&[0], Inspection::Length)),
    ("strnlen:ipi", may_inspect(&[0], Inspection::Length)),
    ("strcmp:ipp", inspects(&[0, 1], Inspection::Order { stops_at_zero: true })),
    ("strncmp:ippi", may_inspect(&[0, 1], Inspection::Order { stops_at_zero: true })),
    ("memcmp:ippi bcmp:ippi", may_inspect(&[0, 1], Inspection::Order { stops_at_zero: false })),
    ("wcslen:ip atoi:ip atol:ip atoll:ip atof:fp", inspects(&[0], Inspection::Other)),
    ("strchr:ppi strrchr:ppi memchr:ppii memrchr:ppii", may_inspect(&[0], Inspection::Other)),
    ("strcasecmp:ipp strcoll:ipp wcscmp:ipp", inspects(&[0, 1], Inspection::Other)),
    ("strstr:ppp strspn:ipp strcspn:ipp strpbrk:ppp", inspects(&[0, 1], Inspection::Other)),
    ("strncasecmp:ippi", may_inspect(&[0, 1], Inspection::Other)),
    ("strcpy:ppp strncpy:pppi stpcpy:ppp strcat:ppp strncat:pppi", uses(&[0, 1])),
    ("sprintf:ipp+ vsprintf:ipp+ fprintf:ipp+ vfprintf:ipp+ fputs:ipp", uses(&[0, 1])),
    ("strtol:ippi strtoul:ippi strtoll:ippi strtoull:ippi strtod:fpp strtof:fpp", uses(&[0])),
    ("printf:ip+ vprintf:ip+ puts:ip getenv:pp", uses(&[0])),
    ("fclose:ip fgetc:ip getc:ip fseek:ipii ftell:ip rewind:vp feof:ip ferror:ip fileno:ip", uses(&[0])),
    ("fputc:iip putc:iip ungetc:iip", uses(&[1])),
    ("snprintf:ipip+ vsnprintf:ipip+", uses(&[2])),
    ("fgets:ppip", uses(&[0, 2])),
    ("fread:ipiip fwrite:ipiip", uses(&[3])),
    ("qsort:vpiip", uses(&[0, 3])),
    ("llvm.expect llvm.threadlocal.address llvm.launder.invariant.group", gives(Gives::FirstArgument)),
    ("llvm.prefetch llvm.stacksave llvm.stackrestore llvm.var.annotation llvm.fake.use", UNSEEN),
    ("llvm.instrprof llvm.invariant llvm.experimental.noalias.scope.decl", UNSEEN),
    ("llvm.objectsize llvm.is.constant llvm.eh.typeid.for llvm.returnaddress llvm.frameaddress", Effects::ANYTHING),
    // Like `__builtin_unreachable()`, this ends the paths that the programmer has ruled out.
    ("llvm.assume", Effects { returns: Returns::Maybe, ..acts(Action::Assumes) }),
    ("llvm.lifetime.start", keeps_nothing(Action::StartsScope)),
    ("llvm.lifetime.end", keeps_nothing(Action::EndsScope)),
    ("llvm.ctlz", computes(Computation::CountZeros { leading: true })),
    ("llvm.cttz", computes(Computation::CountZeros { leading: false })),
    ("llvm.ctpop", computes(Computation::CountOnes)),
    ("llvm.bswap", computes(Computation::SwapBytes)),
    ("llvm.fshl", computes(Computation::ShiftPair { left: true })),
    ("llvm.fshr", computes(Computation::ShiftPair { left: false })),
    ("llvm.fabs", gives(Gives::FloatAbs)),
    ("llvm.is.fpclass", gives(Gives::FloatClass)),
    ("llvm.fmuladd", float(FloatOperation::MultiplyAdd)),
    ("llvm.floor", float(FloatOperation::Floor)),
    ("llvm.ceil", float(FloatOperation::Ceiling)),
    ("llvm.trunc", float(FloatOperation::Truncate)),
    ("llvm.round", float(FloatOperation::Round)),
    ("llvm.rint llvm.nearbyint llvm.roundeven", float(FloatOperation::RoundToEven)),
    ("llvm.minnum", float(FloatOperation::Smaller)),
    ("llvm.maxnum", float(FloatOperation::Larger)),
    ("llvm.copysign", float(FloatOperation::CopySign)),
    ("llvm.sqrt", float(FloatOperation::SquareRoot)),
    ("llvm.sadd.with.overflow", checked(Operator::Add, true)),
    ("llvm.ssub.with.overflow", checked(Operator::Sub, true)),
    ("llvm.smul.with.overflow", checked(Operator::Mul, true)),
    ("llvm.uadd.with.overflow", checked(Operator::Add, false)),
    ("llvm.usub.with.overflow", checked(Operator::Sub, false)),
    ("llvm.umul.with.overflow", checked(Operator::Mul, false)),
];

const ALLOCATOR: Effects = Effects { reads: true, writes: Writes::AsAllocator, ..Effects::NOTHING };
const NEW: Effects = Effects { returns: Returns::Maybe, ..allocates(&[0], None) };
const DELETE: Effects = Effects { action: Action::Frees, ..ALLOCATOR };
const UNSEEN: Effects = Effects { action: Action::Unseen, ..gives(Gives::Input(Inspection::Other)) };

const fn allocates(size: &'static [usize], alignment: Option<usize>) -> Effects {
    Effects { gives: Gives::Block { size, alignment, is_cleared: false }, ..ALLOCATOR }
}

const fn acts(action: Action) -> Effects {
    Effects { action, ..Effects::NOTHING }
}

const fn keeps_nothing(action: Action) -> Effects {
    Effects { captures: false, ..acts(action) }
}

const fn gives(gives: Gives) -> Effects {
    Effects { gives, ..Effects::NOTHING }
}

const fn computes(computation: Computation) -> Effects {
    gives(Gives::Computed(computation))
}

const fn float(operation: FloatOperation) -> Effects {
    computes(Computation::Float(operation))
}

const fn checked(operator: Operator, signed: bool) -> Effects {
    gives(Gives::Checked { operator, signed })
}

const fn may_inspect(non_null: &'static [usize], inspection: Inspection) -> Effects {
    Effects { non_null, reads: true, ..gives(Gives::Input(inspection)) }
}

const fn inspects(non_null: &'static [usize], inspection: Inspection) -> Effects {
    Effects { dereferences: true, ..may_inspect(non_null, inspection) }
}

/// What else it does is left to the call's attributes.
const fn uses(non_null: &'static [usize]) -> Effects {
    Effects { non_null, dereferences: true, ..Effects::ANYTHING }
}

#[derive(Clone, Copy)]
struct Entry {
    prototype: &'static str,
    effects: &'static Effects,
    /// Whether the name keeps its meaning without builtins, as those of intrinsics, `new` and `delete` do.
    is_reserved: bool,
}

/// The entry for each global of one translation unit that has been called so far.
#[derive(Default)]
pub(crate) struct Library(IndexVec<GlobalId, Option<Option<Entry>>>);

impl Library {
    /// What `call` does, if it is to a library function: builtins are on, and the name and the prototype match.
    pub fn effects(&mut self, function: &Function, symbols: &Symbols, call: Value) -> Option<Effects> {
        let (Op::Call(attributes), operands) = (function.op(call), function.operands(call)) else { return None };
        let Op::Global { id, offset: 0 } = function.op(operands[0]) else { return None };
        if self.0.len() <= id.index() {
            self.0.resize(symbols.globals.len(), None);
        }
        let global = &symbols.globals[id];
        let entry = (*self.0[id].get_or_insert_with(|| find(&global.name).filter(|_| global.is_external)))?;
        let types = std::iter::once(&call).chain(&operands[1..]).map(|&value| function.values[value].ty);
        let is_it = (entry.is_reserved || attributes.may_be_builtin) && has_prototype(entry.prototype, types);
        let is_open = entry.effects.writes == Writes::Escaped;
        is_it.then(|| if is_open { entry.effects.with_attributes(attributes) } else { *entry.effects })
    }
}

fn has_prototype(prototype: &str, types: impl Iterator<Item = Type>) -> bool {
    let letters = types.map(|ty| match ty {
        Type::Void => b'v',
        Type::Integer(_) => b'i',
        Type::Float(_) => b'f',
        Type::Pointer { .. } => b'p',
        Type::Unmodelled => b'?',
    });
    match prototype.strip_suffix('+') {
        Some(fixed) => letters.take(fixed.len()).eq(fixed.bytes()),
        None => prototype.is_empty() || letters.eq(prototype.bytes()),
    }
}

/// Suffixes after a dot, which name an intrinsic's types or mark a fortified wrapper, do not count.
fn find(mut name: &str) -> Option<Entry> {
    static BY_NAME: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
        let functions =
            ROWS.iter().flat_map(|(names, effects)| names.split(' ').map(move |function| (function, effects)));
        let entry = |(function, effects): (&'static str, &'static Effects)| {
            let (name, prototype) = function.split_once(':').unwrap_or((function, ""));
            (name, Entry { prototype, effects, is_reserved: prototype.is_empty() || name.starts_with("_Z") })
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
