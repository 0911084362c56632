
# Clang blames std::stable_sort's callers for a deprecated function that
# libstdc++ 12 uses within it.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
add_subdirectory(Buffers)
add_subdirectory(Collectives)
add_subdirectory(Legalize)
add_subdirectory(Libraries)
add_subdirectory(Scheduling)
add_subdirectory(Simplify)
add_subdirectory(Splitting)
add_subdirectory(Utils)
add_subdirectory(Tiling)
add_subdirectory(Fusion)
