// A write through a pointer leaves that pointer alone only where the rules for aliasing say so.
// RUN: %check -O2 %s 2>&1 | FileCheck %s
// RUN: %check -O2 -fno-strict-aliasing %s 2>&1 | count 0
struct address { char *text; };
struct remote { struct address *address; };

// CHECK: [[#@LINE+1]]:{{.*}} 'r->address' is always true once 'r->address' has been dereferenced
int set(struct remote *r, char *text) { r->address->text = text; return r->address ? 1 : 0; }
