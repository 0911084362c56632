add_hlogpu_tool(hlogpu-exec
  hlogpu-exec.cpp
  Options.cpp
  Timing.cpp

  PCH None

  LINK_LIBS
  HloGpuArrays
  )
target_compile_definitions(hlogpu-exec PRIVATE HLOGPU_VERSION="${PROJECT_VERSION}")
