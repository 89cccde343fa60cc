// g++ makes this variable STB_GNU_UNIQUE: one for the whole process.
#include <cstdio>

inline const void *cuInit;

extern "C" void fill()
{
    std::puts(cuInit ? "set" : "NULL");
    cuInit = &cuInit;
}
