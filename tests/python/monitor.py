import pynvml

pynvml.nvmlInit()
device = pynvml.nvmlDeviceGetHandleByIndex(0)
pynvml.nvmlDeviceGetName(device)  # site: name
