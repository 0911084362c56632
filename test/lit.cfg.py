# ruff: noqa: F821 (lit provides `config`)
import glob
import os
import shutil
import subprocess

import lit.formats

config.name = "HloGpu"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".hlo", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_root, "test")
config.test_exec_root = os.path.join(config.build_root, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_root, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
for name in ("CUDA_HOME", "CUDA_VISIBLE_DEVICES", "HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

plugin = os.path.join(config.build_root, "lib", "libHloGpuPlugin.so")
config.substitutions += [
    ("%stock-opt", f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"),
    ("%mlir-include", config.mlir_include_dir),
    ("%python", config.python),
    ("%stand-in", f"env LD_LIBRARY_PATH={os.path.join(config.test_exec_root, 'StandIn')}"),
    ("%cmake", config.cmake),
    ("%cc", config.c_compiler),
    ("%cxx", config.cxx_compiler),
    ("%root", config.source_root),
    ("%build", config.build_root),
]

# LLVM's inline allocators would poison memory that its libraries then hand out.
config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0"
config.substitutions += [
    ("%asan-options", f"ASAN_OPTIONS={config.environment['ASAN_OPTIONS']}"),
    ("%sanitize", "-fsanitize=address,undefined" if config.sanitized else ""),
]
if config.sanitized:
    config.available_features.add("sanitizers")
    leaks = os.path.join(config.test_source_root, "Cuda", "Inputs", "leaks.txt")
    config.environment["LSAN_OPTIONS"] = f"suppressions={leaks}:print_suppressions=0"

# Tests that need a real GPU carry `REQUIRES: cuda`.
lister = shutil.which("hlogpu-exec", path=config.environment["PATH"])
if lister and subprocess.run([lister, "--list-gpus"], capture_output=True).returncode == 0:
    config.available_features.add("cuda")

toolkits = [os.environ.get("CUDA_HOME", "/usr"), "/usr/local/cuda", "/usr/lib"]
if any(glob.glob(f"{folder}/*/libcublas.so.12") for folder in toolkits):
    config.available_features.add("cuda-12-libraries")

# The real cuDNN can plan for a GPU that a file describes.
h100 = os.path.join(config.test_source_root, "Cuda", "Inputs", "h100.json")
planner = [os.path.join(config.build_root, "bin", "hlogpu-test-cudnn"), h100]
config.substitutions.append(("%plan-for-h100", " ".join(planner)))
if os.path.exists(planner[0]) and subprocess.run(planner, capture_output=True).returncode == 0:
    config.available_features.add("cudnn")
