/* Clang cannot forward variable arguments. Without these macros, glibc does not ask it to. */
#include_next <sys/cdefs.h>
#undef __va_arg_pack
#undef __va_arg_pack_len
