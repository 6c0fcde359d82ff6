"""Random functions over the C++ library's types, with one statement on each line."""

from dataclasses import dataclass

HEADERS = "algorithm chrono deque list map memory optional set span string string_view unordered_map vector"
PRELUDE = "".join(f"#include <{name}>\n" for name in HEADERS.split()) + """using namespace std;
template <class T> T make();
template <class T> void change(T &);
template <class T> void take(T);
bool coin();
"""


@dataclass
class Theme:
    """In the text, `A` and `B` stand for two of the objects `a`, `b` and `c`, in any order."""

    types: list
    start: str
    uses: list
    tests: list
    changes: list


COMMON = ["change(A);", "take(move(A));", "A = move(B);", "swap(A, B);", "A = make<T>();", "coin();", "A = T();"]
COPIES = ["A = B;", "take(A);"]
POINTER_TESTS = ["A", "!A", "A == nullptr", "nullptr != A", "A.get() == nullptr"]
SIZE_TESTS = ["A.empty()", "!A.empty()", "A.size() == 0", "i < A.size()", "A.size() > 1", "i >= A.size()"]
END_TESTS = ["at == a.end()", "a.end() != at", "at != a.cend()"]
SEQUENCE = ["A.push_back(1);", "A.pop_back();", "A.clear();", "A.resize(i);", "A.swap(B);", "A.assign(i, 2);"]
THEMES = [
    Theme(
        ["unique_ptr<int>"],
        "int *raw = a.get();",
        ["sum += *A;", "*A = 1;", "sum += *raw;"],
        POINTER_TESTS,
        [*COMMON, "A.reset();", "A = make_unique<int>(1);", "A.reset(B.release());", "raw = A.get();", "A = nullptr;"],
    ),
    Theme(
        ["shared_ptr<int>"],
        "weak_ptr<int> weak = a; vector<T> all;",
        ["sum += *A;", "*A = 1;"],
        POINTER_TESTS,
        [*COMMON, *COPIES, "A.reset();", "A = weak.lock();", "all.push_back(move(A));", "all.push_back(A);"],
    ),
    Theme(
        ["optional<int>", "optional<long>"],
        "",
        ["sum += *A;", "*A = 1;", "sum += A.value();"],
        ["A", "!A", "A.has_value()", "!A.has_value()", "A == nullopt"],
        [*COMMON, *COPIES, "A.reset();", "A = nullopt;", "A = 1;", "A.emplace(2);"],
    ),
    Theme(
        ["vector<int>", "deque<int>", "string"],
        "",
        ["sum += A.front();", "sum += A.back();", "sum += A[i];", "A[i] = 1;", "sum += A.at(i);", "sum += A[1];"],
        SIZE_TESTS,
        [*COMMON, *COPIES, *SEQUENCE, "i++;", "A.insert(A.end(), i, 1);", "erase(A, 1);"],
    ),
    Theme(
        ["vector<int>", "deque<int>", "list<int>"],
        "auto at = a.begin();",
        ["sum += *at;", "*at = 1;", "++at;"],
        [*END_TESTS, "a.empty()"],
        [*SEQUENCE, "change(A);", "at = a.erase(at);", "a.erase(at);", "at = a.end();", "--at;", "at = a.begin();"]
        + ["at = find(a.begin(), a.end(), 1);", "a.erase(at++);"],
    ),
    Theme(
        ["map<int, int>", "unordered_map<int, int>"],
        "auto at = a.find(i);",
        ["sum += at->second;", "(*at).second = 1;", "at++;"],
        [*END_TESTS, "a.empty()"],
        ["change(A);", "A[i] = 1;", "A.erase(i);", "A.clear();", "at = a.erase(at);", "a.erase(at);", "at = a.end();"]
        + ["at = a.find(1);", "at = a.begin();", "a.erase(at++);", "at = a.emplace(i, 1).first;"],
    ),
    Theme(
        ["string"],
        "string_view view = a;",
        ["sum += view[i];", "sum += view.front();", "sum += view.back();"],
        ["view.empty()", "i < view.size()", "!view.empty()"],
        ["view = A;", "view = make<T>();", "view = A.substr(0, i);", "view.remove_prefix(view.size() / 2);", "i++;"]
        + ["{ T copy = A; view = copy; }", "view = view.substr(0, i);", 'view = "ab";', "view = A + B;", "coin();"],
    ),
]


@dataclass
class Function:
    type: str
    head: str
    # Each is a statement, or a condition and what is done if it holds.
    steps: list


def generate(rng, name):
    theme = rng.choice(THEMES)
    ty = rng.choice(theme.types)

    def pick(choices):
        first, second = rng.choice(["ab", "ab", "ab", "ba", "bc", "ac", "cb"])
        return rng.choice(choices).replace("A", first).replace("B", second)

    def statement():
        return pick(theme.uses if rng.random() < 0.55 else theme.changes)

    def step():
        if rng.random() < 0.6:
            return None, statement()
        return pick(theme.tests), rng.choice([statement(), statement(), "return sum;", "sum++;"])

    head = f"long {name}({ty} {rng.choice(['', '&'])}a, {ty} &b, {ty} &c, size_t i)"
    start = f"using T = {ty}; long sum = 0; {theme.start}"
    return Function(ty, f"{head} {{ {start}", [step() for _ in range(rng.randint(2, 6))])


def text(functions, is_traced):
    """Both forms have the same lines."""
    lines = PRELUDE.splitlines()
    for function in functions:
        lines.append(function.head)
        for condition, statement in function.steps:
            mark = "reach(__LINE__); " if is_traced else ""
            test = f"decide(__LINE__, bool({condition}))" if is_traced else condition
            lines += [f"{mark}if ({test}) {{", f"{mark}{statement}", "}"] if condition else [mark + statement]
        lines.append("reach(__LINE__); return sum; }" if is_traced else "return sum; }")
    return "\n".join(lines) + "\n"
