/* A driver for musl programs, whose answer is the number of the call. */
int cuDeviceGetAttribute(int *out, int attribute __attribute__((unused)),
                         int device __attribute__((unused)))
{
    static int calls;
    *out = ++calls;
    return 0;
}
