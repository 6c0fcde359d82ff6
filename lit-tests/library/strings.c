#include <ctype.h>
#include <stdlib.h>
#include <string.h>
void show(const char *);

void too_long(void) { char text[6]; strcpy(text, "closed"); show(text); } // undefined: buffer-overflow
void fits(void) { char text[7]; strcpy(text, "closed"); show(text); }
void ends_early(void) { char text[3]; strcpy(text, "ab\0cdef"); show(text); }
void appended(void) { char text[6]; strcpy(text, "abc"); strcat(text, "def"); show(text); } // undefined: buffer-overflow
void shortened(void) { char text[6]; strcpy(text, "abc"); text[1] = 0; strcat(text, "def"); show(text); }
void padded(const char *s) { char text[4]; strncpy(text, s, 5); show(text); } // undefined: buffer-overflow
void short_source(char *text) { strncpy(text, "ab", 100); }
int stops_at_the_end(const char *s) { return strncmp(s, "ab", 100); }
int compares_too_much(const char *s) { return memcmp(s, "ab", 100); } // undefined: buffer-overflow
void *stops_at_a_match(void) { return memchr("ab", 'b', 100); }

char *no_terminator(const char *s) { char *copy = malloc(strlen(s)); return copy ? strcpy(copy, s) : 0; } // undefined: buffer-overflow
char *with_terminator(const char *s) { char *copy = malloc(strlen(s) + 1); return copy ? strcpy(copy, s) : 0; }
char *of_the_rest(const char *s) { char *copy = malloc(strlen(s)); return copy ? strcpy(copy, s + 1) : 0; }
char *cut_between(char *s) { char *copy = malloc(strlen(s)); *s = 0; return copy ? strcpy(copy, s) : 0; }

char *searched(char *s) { free(s); return strchr(s, 'a'); } // undefined: use-after-free
size_t measured(const char *s) { size_t n = strlen(s); return s ? n : 0; } // unstable: null-argument
char *goes_on(char *s) { char *word = strtok(s, " "); return s ? word : 0; }
// The end of a string is assigned here, and not tested.
char *last(char *s) { char *end; return (end = strchr(s, ':')) || (end = s + strlen(s)) ? end : 0; }

int no_character(void) { return isalpha(300); } // undefined: buffer-overflow
int end_of_file(void) { return isalpha(-1); }

// RUN: %expect %s
