"""Compiles the entry points to WebAssembly. It changes how Numba works, so give it a process of its own."""

import re
from collections.abc import Mapping
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.codegen import CPUCodeLibrary

from nnengine.backends import ENTRY_POINTS, native, subroutine
from nnengine.backends.native import processor
from nnengine.backends.native.jit import KERNEL_OPTIONS
from nnengine.backends.programs import RULES
from nnengine.backends.wasm import FUSED, PLAIN
from nnengine.backends.wasm.linker import linked
from nnengine.backends.wasm.wrapper import wrapper

_TRIPLE = "wasm32-unknown-emscripten"
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint"


def compiled(examples: Mapping[str, tuple[Any, ...]]) -> dict[str, bytes]:
    """Both libraries, by name, given an example of each entry point's arguments."""
    processor.BLAS = processor.MANY_REGISTERS = False
    processor.STRIP = 32  # two registers, so small batches waste less
    # A browser shares out its registers badly in one huge function, so each rule of a layer is called.
    for rule in RULES:
        subroutine(rule.function)
    # Numba's own passes would fix this machine's size of pointer in the code.
    CPUCodeLibrary._optimize_functions = CPUCodeLibrary._optimize_final_module = lambda *_: None
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = _machine(_FEATURES)
    module, *others = (_entry_point(name, examples[name], machine) for name in ENTRY_POINTS)
    for other in others:
        module.link_in(other)
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    # The loops are in strips already, and a browser unrolls what it finds worth it.
    tuning.loop_unrolling = tuning.loop_interleaving = False
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    machines = {PLAIN.name: machine, FUSED.name: _machine(f"{_FEATURES},+relaxed-simd")}
    return {name: linked(each.emit_object(module.clone())) for name, each in machines.items()}


def _machine(features: str) -> Any:
    return llvm.Target.from_triple(_TRIPLE).create_target_machine(
        features=features, opt=3, reloc="pic", codemodel="default"
    )


def _entry_point(name: str, example: tuple[Any, ...], machine: Any) -> Any:
    native.dispatcher(ENTRY_POINTS[name])  # which makes the kernels known to Numba
    kernel = numba.njit(ENTRY_POINTS[name], no_cpython_wrapper=True, **KERNEL_OPTIONS)
    kernel.compile(types := tuple(map(numba.typeof, example)))
    result, exported = kernel.overloads[types], f"entry_{name}"
    outer = re.sub(
        r"(?m)^define .*$", rf'\g<0> "wasm-export-name"="{exported}"', str(wrapper(exported, result))
    )
    module = _retargeted(outer, machine)
    module.link_in(_retargeted(str(result.library._get_module_for_linking()), machine))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != exported:
            each.linkage = "internal"
    for each in module.functions:
        if not each.is_declaration and b"alwaysinline" not in b" ".join(each.attributes):
            each.add_function_attribute("noinline")
    return module


def _retargeted(code: str, machine: Any) -> Any:
    """The same code for the other machine, where a pointer, and so whatever holds one, is aligned to 4 bytes."""
    code = re.sub(r"(?m)^target .*$", "", code)
    code = re.sub(r"\boptsize\b", "nounwind", code)  # small code helps natively, and here costs a seventh
    code = re.sub(r"((?:load|store) (?:ptr|[{\[]).*), align 8\b", r"\1, align 4", code)
    return llvm.parse_assembly(
        f'target datalayout = "{machine.target_data}"\ntarget triple = "{_TRIPLE}"\n{code}'
    )
