/* Clang lacks GCC's types such as _Float32. For the version that clang claims to be, glibc defines them. */
#pragma push_macro("__GNUC__")
#pragma push_macro("__GNUC_MINOR__")
#undef __GNUC__
#undef __GNUC_MINOR__
#define __GNUC__ 4
#define __GNUC_MINOR__ 2
#include_next <bits/floatn.h>
#pragma pop_macro("__GNUC__")
#pragma pop_macro("__GNUC_MINOR__")
