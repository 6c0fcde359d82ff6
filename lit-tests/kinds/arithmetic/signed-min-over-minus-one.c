// The quotient is computed first; the test for the minimum divided by -1 follows it.
#include <stdint.h>
struct vm { int64_t lhs, rhs, result; };
enum { VM_OK, VM_DIV_ZERO, VM_RANGE };

int vm_divide(struct vm *vm)
{
    int64_t a = vm->lhs, b = vm->rhs;
    if (b == 0)
        return VM_DIV_ZERO;
    int64_t q = a / b; // cause
    if (b == -1 && a < 0 && q < 0) // unstable: signed-overflow
        return VM_RANGE;
    vm->result = q;
    return VM_OK;
}

int vm_divide_fixed(struct vm *vm)
{
    int64_t a = vm->lhs, b = vm->rhs;
    if (b == 0)
        return VM_DIV_ZERO;
    if (b == -1 && a == INT64_MIN)
        return VM_RANGE;
    vm->result = a / b;
    return VM_OK;
}

// RUN: %expect %s
