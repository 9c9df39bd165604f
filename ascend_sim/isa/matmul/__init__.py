"""The high-level `Matmul`, made of the cube's own instructions so that its pipes show on the timeline.

What it computes is documented. How the vendor's library schedules the work is not, so buffers,
flags and the tiling that the host chooses are our own.
"""
