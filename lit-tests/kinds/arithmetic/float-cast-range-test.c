// A double is converted to int first and tested against the int range afterwards.
struct variable { int upper; };

int tighten(struct variable *v, double slack, double coefficient)
{
    double bound = slack / coefficient;
    int whole = (int)bound; // cause
    if (bound >= 2147483648.0 || bound <= -2147483649.0) // unstable: float-cast
        return 0;
    if (whole >= v->upper)
        return 0;
    v->upper = whole;
    return 1;
}

int tighten_fixed(struct variable *v, double slack, double coefficient)
{
    double bound = slack / coefficient;
    if (!(bound < 2147483648.0 && bound > -2147483649.0))
        return 0;
    int whole = (int)bound;
    if (whole >= v->upper)
        return 0;
    v->upper = whole;
    return 1;
}

// RUN: %expect %s
