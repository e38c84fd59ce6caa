# find_package(guidesweep) gives one static library per area, such as guidesweep::io and guidesweep::ssae.

# MPI and HDF5 are found through the C compiler.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/guidesweep-targets.cmake)
