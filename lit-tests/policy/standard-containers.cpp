// Ordinary use of the standard library, whose inlined code is full of redundant tests.
#include <memory>
#include <string>
#include <utility>
#include <vector>
struct Entry { std::string name; int score; };

std::string joinNames(const std::vector<std::unique_ptr<Entry>> &entries)
{
    std::string out;
    for (const auto &e : entries) {
        if (!e)
            continue;
        if (!out.empty())
            out += ", ";
        out += e->name;
    }
    return out;
}

int adopt(std::vector<std::unique_ptr<Entry>> &entries, const char *name)
{
    auto e = std::make_unique<Entry>();
    e->name = name;
    e->score = 1;
    entries.push_back(std::move(e));
    return entries.back()->score;
}

int consume(std::unique_ptr<Entry> e)
{
    int score = e->score;
    e.reset();
    return score;
}

// RUN: %expect %s
