add_hlogpu_tool(hlogpu-opt
  hlogpu-opt.cpp

  LINK_LIBS
  HloGpuTools
  )

# A plugin must see the tool's own dialect, and not a copy.
target_link_options(hlogpu-opt PRIVATE LINKER:--export-dynamic)
