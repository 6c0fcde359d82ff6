// A compound literal lives until its block ends.
struct pair { int a, b; };
#define PAIR(x) (&(struct pair){x, x})
#define FILLED(v) ((v).a = 1, &(v))

int same_block(int c) { struct pair *p = c ? &(struct pair){1, 2} : &(struct pair){3, 4}; return p->a; }
int used_inside(int c) { if (c) { struct pair *p = &(struct pair){1, 2}; return p->a; } return 0; }
int copied(int c) { struct pair v, *p; if (c) { v = (struct pair){1, 2}; p = &v; } else return 0; return p->a; }
int in_condition(int c) { struct pair *p; if (!(p = &(struct pair){c, 2})) return 0; else return p->a; }
int in_initialiser(void) { struct { struct pair *p; } s = { &(struct pair){1, 2} }; return s.p->a; }
int in_arguments(void) { struct pair *all[] = { &(struct pair){1, 2}, PAIR(3) }; return all[1]->a; }
int variable(int c) { if (c > 1) goto out; struct pair v, *p; if (c) { p = FILLED(v); } else return 0; return p->a; out: return 0; }
int on_stack(int c) { int *p; if (c) { p = __builtin_alloca(8); *p = 1; } else return 0; return *p; }
int replaced(int c, struct pair *q) { struct pair *p; if (c) { p = &(struct pair){1, 2}; } p = q; return p->a; }

int both_arms(int c) { struct pair *p; if (c) { p = &(struct pair){1, 2}; } else { p = &(struct pair){3, 4}; } return p->b; } // undefined: use-after-scope
int without_braces(int c) { int *p; if (c) p = &(int){1}; else p = &(int){2}; return *p; } // undefined: use-after-scope
int bare_block(void) { int *p; { p = (int[]){1, 2}; } return p[1]; } // undefined: use-after-scope
int by_macro(int c) { struct pair *p; if (c) { p = PAIR(1); } else { p = PAIR(2); } return p->a; } // undefined: use-after-scope
int as_default(struct pair *p) { if (!p) { p = &(struct pair){1, 2}; } return p->a; } // unstable: use-after-scope

// RUN: %expect %s
