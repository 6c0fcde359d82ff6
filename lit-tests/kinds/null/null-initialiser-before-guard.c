// A local's initialiser reads through a pointer that the function only afterwards tests for null.
#include <stddef.h>
struct vnode;
struct vops { int (*resolve)(struct vnode *, struct vnode **); };
struct vnode { int refs; const struct vops *ops; };

int resolve_alias(struct vnode *parent, struct vnode *node, struct vnode **out)
{
    const struct vops *ops = node->ops; // cause
    int rc = 0;
    *out = node;
    if (parent == NULL || node == NULL) { // unstable: null-deref
        *out = NULL;
        rc = -2;
    } else if (ops && ops->resolve) {
        parent->refs++;
        rc = ops->resolve(parent, out);
    }
    return rc;
}

int resolve_alias_fixed(struct vnode *parent, struct vnode *node, struct vnode **out)
{
    *out = NULL;
    if (parent == NULL || node == NULL)
        return -2;
    const struct vops *ops = node->ops;
    *out = node;
    if (!ops || !ops->resolve)
        return 0;
    parent->refs++;
    return ops->resolve(parent, out);
}

// RUN: %expect %s
