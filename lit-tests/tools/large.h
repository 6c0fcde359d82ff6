// Makes a function too large to be inlined, and does nothing else.
#define TWICE(code) code code
#define LARGE { unsigned padding = 1; TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(padding = padding * padding + 1;)))))) }
