"""Does real work with PyTorch, NCCL and CuPy, and between its parts asks about all of its memory.

Each answer is held against the driver's own function. Addresses stay in the sample once CUDA has
known them, so they are asked about after they are freed, and again when they come back.
"""

import ctypes
import os
import tempfile
from pathlib import Path

import cupy
import torch

MEMORY_TYPE = 2
Plural = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_uint, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint64
)
ever_known = set()
wrong = 0


def both_ways():
    seen = ctypes.cast(ctypes.CDLL("libcuda.so.1").cuPointerGetAttributes, ctypes.c_void_p)
    found = (ctypes.c_void_p * 4)()
    ctypes.CDLL(None).dladdr(seen, found)
    return Plural(seen.value), Plural(found[3])


def type_of(way, address):
    kind = ctypes.c_uint(99)
    outputs = (ctypes.c_void_p * 1)(ctypes.addressof(kind))
    assert way(1, (ctypes.c_int * 1)(MEMORY_TYPE), outputs, address) == 0
    return kind.value


def survey(*buffers):
    global wrong
    torch.cuda.synchronize()
    seen, own = both_ways()
    addresses = {*buffers, *ever_known}
    for line in Path("/proc/self/maps").read_text().splitlines():
        start, end = (int(part, 16) for part in line.split()[0].split("-"))
        addresses.update(range(start, end, max(1 << 20, (end - start) >> 26 << 20)))
    known = {address for address in addresses if type_of(own, address)}
    ever_known.update(known)
    # Those that CUDA has known come last, so that no other takes their place in the library.
    for address in sorted(addresses, key=ever_known.__contains__):
        wrong += sum(type_of(seen, address) != type_of(own, address) for _ in range(3))


def share(queue, done):
    tensor = torch.ones(1 << 20, device="cuda")
    queue.put(tensor)
    done.wait()


def work(context):
    model = torch.nn.Sequential(*(torch.nn.Linear(1024, 1024) for _ in range(4))).cuda()
    data = torch.ones(4096, 1024, device="cuda")
    model(data).sum().backward()
    torch.distributed.all_reduce(data)
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad(), torch.cuda.graph(graph):
        captured = model(data)
    graph.replay()
    pinned = [torch.ones(size).pin_memory() for size in (16, 1 << 22)]
    arrays = [cupy.cuda.malloc_managed(1 << 22), cupy.cuda.malloc_async(1 << 22)]
    arrays += [cupy.ones(1 << 22).data, cupy.cuda.alloc_pinned_memory(1 << 20)]
    queue, done = context.Queue(), context.Event()
    child = context.Process(target=share, args=(queue, done))
    child.start()
    tensors = [data, captured, queue.get(timeout=60), *pinned]
    survey(*(tensor.data_ptr() for tensor in tensors), *(array.ptr for array in arrays))
    del tensors
    done.set()
    child.join()


if __name__ == "__main__":
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
    torch.ones(1, device="cuda")
    del os.environ["PYTORCH_CUDA_ALLOC_CONF"]  # sharing those needs a right that containers lack
    with tempfile.TemporaryDirectory() as directory:
        meeting = f"file://{directory}/store"
        torch.distributed.init_process_group("nccl", init_method=meeting, rank=0, world_size=1)
        for _ in range(2):
            work(torch.multiprocessing.get_context("spawn"))
            survey()
            torch.cuda.empty_cache()
            cupy.get_default_memory_pool().free_all_blocks()
            survey()
        torch.distributed.destroy_process_group()
    print(f"{wrong} wrong answers; CUDA has known {len(ever_known)} of the addresses")
