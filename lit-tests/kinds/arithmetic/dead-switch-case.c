// Elimination without any comparison to fold: a case label that only a zero divisor reaches.
void report(const char *what);

unsigned average(unsigned total, unsigned count)
{
    unsigned mean = total / count; // cause
    switch (count) {
    case 0: report("no samples"); return 0; // unstable: division-by-zero
    case 1: report("one sample"); break;
    }
    return mean;
}

// RUN: %expect %s
