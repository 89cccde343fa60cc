// A query from a C++ member function. For nvcc too.
#include <cuda_runtime_api.h>

namespace gpu
{
template <typename T> struct Launcher {
    __attribute__((noinline)) int launch(T times);
};

template <typename T> int Launcher<T>::launch(T times)
{
    int clock = 0, errors = 0;
    for (T i = 0; i < times; i++)
        errors += cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, 0); /* site: member */
    return errors;
}
} // namespace gpu

int main(int argc, char **)
{
    return gpu::Launcher<long>().launch(argc * 10) != 0;
}
