/* A program that asks through a library; with LIBRARY, that library. */
int helper_clock(void);

#ifdef LIBRARY
int cuInit(unsigned flags);
int cuDeviceGetAttribute(int *value, int attribute, int device);

static int ask(void)
{
    int clock = 0;
    cuInit(0);
    cuDeviceGetAttribute(&clock, 13, 0); /* site: library */
    return clock;
}

int helper_clock(void)
{
    return ask();
}
#else
int main(void)
{
    return !helper_clock(); /* site: program */
}
#endif
