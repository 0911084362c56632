# Finds MLIR 22, and loads its CMake functions.

find_package(MLIR CONFIG QUIET HINTS /usr/lib/llvm-22)
if(NOT MLIR_FOUND OR NOT LLVM_VERSION_MAJOR EQUAL 22)
  set(found "there is none")
  if(MLIR_FOUND)
    set(found "${MLIR_DIR} has ${LLVM_VERSION}")
  endif()
  message(FATAL_ERROR
    "Building HloGpu needs MLIR 22, but ${found}. On Debian or Ubuntu:\n"
    "  apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev clang-22 lld-22 zlib1g-dev libzstd-dev\n"
    "For an MLIR elsewhere, set the environment variable MLIR_DIR to PREFIX/lib/cmake/mlir.")
endif()

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# The layout of a pass statistic depends on NDEBUG.
if(LLVM_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
else()
  add_compile_definitions(HLOGPU_MLIR_LACKS_ASSERTIONS)
endif()
