// An assignment copies with memcpy and only afterwards tests for self-assignment.
#include <cstring>
struct Pose {
    double joint[6];
    unsigned revision;
    Pose &assign(const Pose &other);
    Pose &assign_fixed(const Pose &other);
};

Pose &Pose::assign(const Pose &other)
{
    std::memcpy(joint, other.joint, sizeof joint); // cause
    if (this == &other) // unstable: memcpy-overlap
        return *this;
    ++revision;
    return *this;
}

Pose &Pose::assign_fixed(const Pose &other)
{
    if (this == &other)
        return *this;
    std::memcpy(joint, other.joint, sizeof joint);
    ++revision;
    return *this;
}

// RUN: %expect %s
