// Macros whose bodies the file that uses them does not show.
#define NOT !
#define NO_DEVICE (!device)
#define ONCE(statements) do { statements; } while (0)
