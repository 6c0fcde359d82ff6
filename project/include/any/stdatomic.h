/* Clang's header would defer to GCC's, whose macros clang cannot compile. It does not if it is freestanding. */
#include <stddef.h>
#include <stdint.h>
#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
#include_next <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
