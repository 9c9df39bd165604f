"""An `npu` device for real, CPU-only PyTorch. Importing `torch_npu` installs it.

Its tensors lie in this process. Torch's own operators are computed on the CPU; a learner's kernel gets copies of
the storages that it points into, so a crash in it costs no tensor.
"""
