// A fault is meant to park the program in an empty loop, which the compiler may assume ends.
struct Board { int fault; };
void startMotors();
void idle();

void boot(const Board &board)
{
    while (board.fault != 0) { // unstable: infinite-loop
    }
    startMotors();
}

void boot_fixed(const Board &board)
{
    while (board.fault != 0)
        idle();
    startMotors();
}

// RUN: %expect %s
