#include "transcript.h"

#include <stdio.h>
#include <string.h>

enum { MARGIN = 16 }; /* shows a write past the end */

const char *state = "ordinary";

void *blank_buffer(int repeat)
{
    static _Alignas(16) unsigned char buffer[8192 + MARGIN];
    return memset(buffer, 0xc1 + repeat, sizeof buffer);
}

void transcribe(const char *call, long detail, int status, const void *out, size_t size)
{
    printf("%s\t%s [%ld]\t%d\t", state, call, detail, status);
    for (size_t i = 0; size && i < size + MARGIN; i++)
        printf("%02x", ((const unsigned char *)out)[i]);
    putchar('\n');
}
