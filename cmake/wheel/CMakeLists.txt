# The native files of the wheel: the target hlogpu-wheel, and the install
# component `wheel`. Nothing is compiled here. The objects of the tools and of
# the Python module are linked once more, against one library that holds what
# they use of HloGpu and of the static MLIR and LLVM.

set(package "${CMAKE_CURRENT_BINARY_DIR}/hlogpu")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--as-needed,--gc-sections,--strip-all)

set(fronts HloGpuPython ${HLOGPU_INSTALLED_TOOLS})
list(REMOVE_ITEM fronts HloGpuPlugin)

add_custom_target(hlogpu-wheel)
add_library(HloGpuWheelCore SHARED EXCLUDE_FROM_ALL)

foreach(front ${fronts})
  set(objects "$<FILTER:$<TARGET_OBJECTS:${front}>,INCLUDE,\\.o$>")
  list(APPEND front_objects "${objects}")
  if(front STREQUAL HloGpuPython)
    add_library(${front}-wheel MODULE EXCLUDE_FROM_ALL "${objects}")
    get_target_property(suffix ${front} SUFFIX)
    get_target_property(name ${front} OUTPUT_NAME)
    set_target_properties(${front}-wheel PROPERTIES
      PREFIX "" OUTPUT_NAME ${name} SUFFIX ${suffix}
      LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")
  else()
    add_executable(${front}-wheel EXCLUDE_FROM_ALL "${objects}")
    set_target_properties(${front}-wheel PROPERTIES
      OUTPUT_NAME ${front}
      RUNTIME_OUTPUT_DIRECTORY "${package}/bin" INSTALL_RPATH "$ORIGIN/../lib")
  endif()
  set_target_properties(${front}-wheel PROPERTIES LINKER_LANGUAGE CXX)
  get_target_property(others ${front} LINK_LIBRARIES)
  list(REMOVE_ITEM others ${HLOGPU_INSTALLED_LIBRARIES} MLIR LLVM)
  target_link_libraries(${front}-wheel PRIVATE HloGpuWheelCore ${others})
  add_dependencies(hlogpu-wheel ${front}-wheel)
endforeach()

# The linker takes only what these two files ask for, and hides the rest, so the
# library stays small and cannot clash with another LLVM in the process.
add_custom_command(OUTPUT needed.ld exported.map
  COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=${front_objects}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/ListSymbols.cmake"
  DEPENDS ListSymbols.cmake ${fronts} ${front_objects}
  VERBATIM)

get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
# Debian lists Polly's libraries, but has them in another package.
list(FILTER LLVM_AVAILABLE_LIBS INCLUDE REGEX ^LLVM)
foreach(library ${HLOGPU_INSTALLED_LIBRARIES} ${mlir_libraries} ${LLVM_AVAILABLE_LIBS})
  if(TARGET ${library})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives "$<TARGET_FILE:${library}>")
    endif()
  endif()
endforeach()

target_sources(HloGpuWheelCore PRIVATE
  needed.ld "${PROJECT_SOURCE_DIR}/cmake/pch/Empty.cpp")
target_link_libraries(HloGpuWheelCore PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}/needed.ld" -Wl,--start-group ${archives} -Wl,--end-group
  ZLIB::ZLIB $<TARGET_NAME_IF_EXISTS:zstd::libzstd_shared>
  Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(HloGpuWheelCore PRIVATE
  LINKER:--no-undefined,-Bsymbolic-functions
  "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exported.map")
check_linker_flag(CXX LINKER:--undefined-version HLOGPU_HAS_UNDEFINED_VERSION)
if(HLOGPU_HAS_UNDEFINED_VERSION OR HLOGPU_HAS_LLD)
  target_link_options(HloGpuWheelCore PRIVATE LINKER:--undefined-version)
endif()
add_dependencies(HloGpuWheelCore ${HLOGPU_INSTALLED_LIBRARIES})
# `dlopen` searches this path too, and so finds NVIDIA's libraries from PyPI.
set_target_properties(HloGpuWheelCore PROPERTIES
  OUTPUT_NAME HloGpu
  LIBRARY_OUTPUT_DIRECTORY "${package}/lib"
  LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/exported.map"
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/nccl/lib")

set(component COMPONENT wheel EXCLUDE_FROM_ALL)
foreach(front ${fronts})
  set(folder hlogpu/bin)
  if(front STREQUAL HloGpuPython)
    set(folder hlogpu)
  endif()
  install(PROGRAMS $<TARGET_FILE:${front}-wheel> DESTINATION ${folder} ${component})
endforeach()
install(PROGRAMS $<TARGET_FILE:HloGpuWheelCore> DESTINATION hlogpu/lib ${component})
if(TARGET HloGpuMpi)
  install(PROGRAMS $<TARGET_FILE:HloGpuMpi> DESTINATION hlogpu/lib ${component})
endif()

# LLVM's compression library is the one that a Linux system need not have.
if(TARGET zstd::libzstd_shared)
  get_target_property(zstd zstd::libzstd_shared LOCATION)
  file(REAL_PATH "${zstd}" zstd)
  install(PROGRAMS "${zstd}" RENAME libzstd.so.1 DESTINATION hlogpu/lib ${component})
endif()
