/* A call through cgo, with Go's names. The part without STUB is built as Go code is: with frame
 * pointers, and without tables for the unwinder. */
int stub(void) __asm__("_cgo_0123456789ab_Cfunc_cuDeviceGetAttribute");

#ifdef STUB
int cuInit(unsigned flags);
int cuDeviceGetAttribute(int *value, int attribute, int device);

int exported __asm__("_cgo_topofstack");

int stub(void)
{
    int clock = 0;
    cuInit(0);
    cuDeviceGetAttribute(&clock, 13, 0);
    return clock;
}
#else
int switch_stacks(void) __asm__("runtime.asmcgocall.abi0");
int wrapper(void) __asm__("main._Cfunc_cuDeviceGetAttribute.abi0");
int read_clock(void) __asm__("main.readClock");

int switch_stacks(void)
{
    return stub();
}

int wrapper(void)
{
    return switch_stacks();
}

int read_clock(void)
{
    return wrapper(); /* site: go */
}

int main(void)
{
    return !read_clock();
}
#endif
