#include "../tools/large.h"
struct node { int value; struct node *left, *right; };

int sum(struct node *n) { LARGE return n->value + (n->left ? sum(n->left) : 0); }
int after_sum(struct node *n) { int total = sum(n); return n ? total : 0; } // unstable: null-deref

int count(struct node *n) { LARGE return n ? 1 + count(n->left) + count(n->right) : 0; }
int after_count(struct node *n) { int total = count(n); return n ? total : 0; }

int odd(struct node *n, int depth);
int even(struct node *n, int depth) { LARGE return n->value ? odd(n, depth - 1) : 0; }
int odd(struct node *n, int depth) {
    LARGE
    int result = even(n, depth);
    return n ? result : 0; // unstable: null-deref
}

// Only the deepest call would read it, and there may be none.
int down(struct node *n, int depth) { LARGE return depth > 9 ? 0 : depth ? down(n, depth - 1) : n->value; }
int after_down(struct node *n, int depth) { int value = down(n, depth); return n ? value : 0; }

// A write at the bottom of a cycle is a write of all its members.
void pong(struct node *n, int depth);
void ping(struct node *n, int depth) { LARGE if (depth) pong(n, depth - 1); }
void pong(struct node *n, int depth) { LARGE if (depth) ping(n, depth - 1); else n->left = 0; }
int after_ping(struct node *n) { int value = n->left->value; ping(n, value); return n->left ? value : 0; }

// RUN: %expect %s
