add_hlogpu_tool(hlogpu-reduce
  hlogpu-reduce.cpp

  LINK_LIBS
  HloGpuTools
  HloGpuReducer
  )
