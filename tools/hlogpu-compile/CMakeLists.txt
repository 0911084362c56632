add_hlogpu_tool(hlogpu-compile
  hlogpu-compile.cpp

  LINK_LIBS
  HloGpuTools
  )
