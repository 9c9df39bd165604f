"""Operator packages: from an `OpDef`, a tiling function and a kernel to a library with `aclnn` calls."""
