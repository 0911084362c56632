add_hlogpu_library(HloGpuCAPI
  Compiler.cpp
  Registration.cpp
  Runtime.cpp

  LINK_LIBS
  HloGpuPipelines
  HloGpuRunner
  )

# One hidden mention of a TypeID would keep CInterface.map from sharing it.
set(mlir_core "${CMAKE_CURRENT_BINARY_DIR}/libMLIRCAPIIR.a")
add_custom_command(OUTPUT "${mlir_core}"
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy" --wildcard
          "--set-symbol-visibility=_Z*ZN4mlir6detail14TypeIDResolver*=protected"
          $<TARGET_FILE:MLIRCAPIIR> "${mlir_core}"
  DEPENDS $<TARGET_FILE:MLIRCAPIIR>
  VERBATIM)

# The shared libMLIR has no C API, so the library for other languages also holds
# that of MLIR's core: IR, diagnostics, pass managers and the generic passes.
add_hlogpu_shared_library(HloGpuC
  "${PROJECT_SOURCE_DIR}/cmake/pch/Empty.cpp"
  "${mlir_core}"

  PCH None

  LINK_LIBS
  -Wl,--whole-archive
  $<TARGET_FILE:HloGpuCAPI>
  "${mlir_core}"
  $<TARGET_FILE:MLIRCAPITransforms>
  -Wl,--no-whole-archive
  HloGpuCAPI
  )
