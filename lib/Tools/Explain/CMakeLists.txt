add_hlogpu_library(HloGpuExplain
  Explainer.cpp
  Page.cpp
  Survey.cpp

  LINK_LIBS
  HloGpuExecutableWriter
  )

# The page's script and style are built in, as string literals.
foreach(asset page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
endforeach()
set_source_files_properties(Page.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
