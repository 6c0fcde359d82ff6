// What an audit adds in C++, and guards that throw.
struct Node { int id; int size() const; int other(Node *) const; int asks() const; };
static int id_of(const Node *node) { return node ? node->id : -1; }
[[noreturn]] void throw_error(const char *), die();
#define REQUIRE(c) do { if (!(c)) throw 1; } while (0)
#define ENSURE(c) if (!(c)) throw_error(#c)
#define CHECK(c) if (!(c)) die()

int Node::other(Node *node) const { int v = node->id; return v + id_of(node); }
int by_reference(const Node &node) { return id_of(&node); }
int Node::size() const { return id_of(this); } // audit: null-deref

int complete(int k) { if (k == 1) return 4; else if (k == 2) return 8; else return 0; }
int chain(int k) { if (k == 1) return 4; else if (k == 2) return 8; } // audit: missing-return

int throws(Node *n) { int v = n->id; REQUIRE(n); return v; } // unstable: null-deref
int throws_written(Node *n) { int v = n->id; REQUIRE(n != nullptr); return v; } // unstable: null-deref
int by_helper(Node *n) { int v = n->id; ENSURE(n); return v; } // unstable: null-deref
int dies(Node *n) { int v = n->id; CHECK(n); return v; } // audit: null-deref

// RUN: %expect %s
