/* The functions that avr-gcc has built in, and clang lacks. */
#pragma clang system_header
#if !__has_builtin(__builtin_avr_nop)
#ifdef __cplusplus
extern "C" {
#endif
void __builtin_avr_nop(void), __builtin_avr_sei(void), __builtin_avr_cli(void);
void __builtin_avr_sleep(void), __builtin_avr_wdr(void);
void __builtin_avr_delay_cycles(unsigned long), __builtin_avr_nops(unsigned long);
unsigned char __builtin_avr_swap(unsigned char), __builtin_avr_insert_bits(unsigned long, unsigned char, unsigned char);
unsigned __builtin_avr_fmul(unsigned char, unsigned char);
int __builtin_avr_fmuls(char, char), __builtin_avr_fmulsu(char, unsigned char);
#ifdef __cplusplus
}
#endif
#endif
