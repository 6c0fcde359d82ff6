// Only the address of a member is formed, with no load, before the base pointer is tested for null.
#include <stddef.h>
#include <stdint.h>
struct round_keys { uint32_t word[16]; };
struct cipher { int rounds; struct round_keys keys; };
void mix_block(const struct round_keys *k, int rounds, uint8_t *block);

int encrypt_block(const struct cipher *c, uint8_t *block)
{
    const struct round_keys *k = &c->keys; // cause
    if (block == NULL)
        return -1;
    if (c == NULL) // unstable: null-deref|pointer-overflow
        return -2;
    mix_block(k, c->rounds, block);
    return 0;
}

int encrypt_block_fixed(const struct cipher *c, uint8_t *block)
{
    if (block == NULL)
        return -1;
    if (c == NULL)
        return -2;
    mix_block(&c->keys, c->rounds, block);
    return 0;
}

// RUN: %expect %s
