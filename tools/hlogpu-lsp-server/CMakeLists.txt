add_hlogpu_tool(hlogpu-lsp-server
  hlogpu-lsp-server.cpp

  LINK_LIBS
  HloGpuTools
  )
