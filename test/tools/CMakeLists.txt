add_hlogpu_tool(hlogpu-test-pass
  hlogpu-test-pass.cpp

  LINK_LIBS
  HloGpuArrays
  HloGpuInterpreter
  HloGpuTools
  )
