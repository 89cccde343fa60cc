"""A monitor's loop over gpustat's API, which opens NVML anew for each query."""

import gpustat

for _ in range(10):
    for gpu in gpustat.new_query():
        print(gpu.index, gpu.name, gpu.uuid, gpu.memory_total)
