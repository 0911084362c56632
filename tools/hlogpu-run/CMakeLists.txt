add_hlogpu_tool(hlogpu-run
  Execution.cpp
  Printing.cpp
  Program.cpp
  hlogpu-run.cpp

  LINK_LIBS
  HloGpuArrays
  HloGpuHostDevice
  HloGpuInterpreter
  HloGpuTools
  )

if(TARGET HloGpuMpi)
  add_dependencies(hlogpu-run HloGpuMpi)
endif()
