"""SIMT: the chip's rules for blocks of threads. Threads themselves run natively; see `device/threads`."""
