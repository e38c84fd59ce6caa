guidesweep_area(base PUBLIC fmt::fmt cereal::cereal PRIVATE PkgConfig::xxhash)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # Keeps fmt::format in <fmt/core.h>, which older versions compile much faster than <fmt/format.h>.
  target_compile_definitions(guidesweep_base PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS GUIDESWEEP_VERSION="${PROJECT_VERSION}")

guidesweep_area(numerics PUBLIC guidesweep::base Eigen3::Eigen TBB::tbb hwy::hwy Boost::headers PRIVATE hwy::hwy_contrib)

guidesweep_area(data PUBLIC guidesweep::base)

guidesweep_area(io PUBLIC guidesweep::data HDF5::HDF5 MPI::MPI_CXX
  PRIVATE Eigen3::Eigen Boost::headers hwy::hwy PkgConfig::isal PkgConfig::lzf)
# GCC leaves the loops that convert stored values scalar at -O2 unless asked.
target_compile_options(guidesweep_io PRIVATE -ftree-vectorize)

guidesweep_area(ssae PUBLIC guidesweep::numerics)

guidesweep_area(cycle PUBLIC guidesweep::numerics)

guidesweep_area(sweep PUBLIC guidesweep::base MPI::MPI_CXX TBB::tbb PRIVATE nlohmann_json::nlohmann_json)

guidesweep_area(staging PUBLIC guidesweep::numerics guidesweep::io guidesweep::sweep)

guidesweep_area(studies PUBLIC guidesweep::staging guidesweep::ssae guidesweep::cycle)

guidesweep_area(results PUBLIC guidesweep::studies)
include(results/report/assets.cmake)
guidesweep_embed_report_assets(guidesweep_results)

guidesweep_area(simulation PUBLIC guidesweep::numerics guidesweep::io PRIVATE guidesweep::cycle)

guidesweep_area(cli PUBLIC guidesweep::results guidesweep::simulation Boost::program_options PRIVATE nlohmann_json::nlohmann_json)

add_executable(guidesweep main.cpp)
target_link_libraries(guidesweep PRIVATE guidesweep::cli)
set_target_properties(guidesweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
