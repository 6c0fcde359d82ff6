// A loop condition reads a fixed array element before it compares the index with the length.
#include <stdint.h>
#define MAX_SPEEDS 8
struct port_caps { uint16_t speeds[MAX_SPEEDS]; uint16_t lanes; };
void offer_speed(unsigned speed);

void offer_all(const struct port_caps *caps)
{
    for (int i = 0; caps->speeds[i] != 0 && i < MAX_SPEEDS; i++) // unstable: buffer-overflow
        offer_speed(caps->speeds[i]);
}

void offer_all_fixed(const struct port_caps *caps)
{
    for (int i = 0; i < MAX_SPEEDS && caps->speeds[i] != 0; i++)
        offer_speed(caps->speeds[i]);
}

// RUN: %expect %s
