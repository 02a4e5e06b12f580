"""What the processor offers the kernels. A build for another machine sets these before it compiles anything."""

from numba.core.registry import cpu_target

from nnengine.backends import arrays

DESCRIPTION = cpu_target.target_context.codegen().magic_tuple()  # its triple, name and features
MANY_REGISTERS = "+avx512f" in DESCRIPTION[2]  # room for 32 strips, where others have room for 8
BLAS = True
STRIP = arrays.STRIP  # bytes; memory that is padded for wide strips suits narrower ones too
