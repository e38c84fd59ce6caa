guidesweep_area(base PUBLIC fmt::fmt cereal::cereal PRIVATE PkgConfig::xxhash)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # Keeps fmt::format in <fmt/core.h>, which older versions compile much faster than <fmt/format.h>.
  target_compile_definitions(guidesweep_base PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS GUIDESWEEP_VERSION="${PROJECT_VERSION}")

guidesweep_area(numerics PUBLIC guidesweep::base Eigen3::Eigen TBB::tbb hwy::hwy Boost::headers PRIVATE hwy::hwy_contrib)
guidesweep_area(data PUBLIC guidesweep::base)
guidesweep_area(hdf5 PUBLIC guidesweep::data HDF5::HDF5 MPI::MPI_CXX PRIVATE PkgConfig::isal PkgConfig::lzf TBB::tbb)
guidesweep_area(engine PUBLIC guidesweep::base TBB::tbb)
guidesweep_area(ssae PUBLIC guidesweep::numerics)
guidesweep_area(ring PUBLIC guidesweep::numerics)

guidesweep_area(read PUBLIC guidesweep::data PRIVATE guidesweep::hdf5 guidesweep::numerics nlohmann_json::nlohmann_json
  PkgConfig::isal PkgConfig::lzf PkgConfig::zarr_codecs PkgConfig::workbooks)
# GCC leaves the loops that convert stored values scalar at -O2 unless asked.
target_compile_options(guidesweep_read PRIVATE -ftree-vectorize)
target_compile_options(guidesweep_hdf5 PRIVATE -ftree-vectorize)
guidesweep_area(resolve PUBLIC guidesweep::read PRIVATE Boost::headers)
guidesweep_area(stage PUBLIC guidesweep::numerics guidesweep::read guidesweep::engine)
guidesweep_area(executor PUBLIC guidesweep::stage)

guidesweep_area(cycle PUBLIC guidesweep::executor guidesweep::resolve guidesweep::ring PRIVATE guidesweep::hdf5)
guidesweep_area(screen PUBLIC guidesweep::cycle guidesweep::ssae)
guidesweep_area(publish PUBLIC guidesweep::engine guidesweep::hdf5
  PRIVATE guidesweep::screen nlohmann_json::nlohmann_json ZLIB::ZLIB)
include(publish/report/assets.cmake)
guidesweep_embed_report_assets(guidesweep_publish)
guidesweep_area(simulation PUBLIC guidesweep::numerics guidesweep::hdf5 PRIVATE guidesweep::ring)

# What acts on the whole process is in these two, which only the executable and Python's module link.
guidesweep_area(cluster PUBLIC guidesweep::executor guidesweep::publish PRIVATE nlohmann_json::nlohmann_json)
guidesweep_area(cli PUBLIC guidesweep::cluster guidesweep::screen guidesweep::simulation
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)

add_library(guidesweep_io INTERFACE)
add_library(guidesweep::io ALIAS guidesweep_io)
target_link_libraries(guidesweep_io INTERFACE guidesweep::resolve)
set_target_properties(guidesweep_io PROPERTIES EXPORT_NAME io)
set_property(GLOBAL APPEND PROPERTY GUIDESWEEP_AREAS guidesweep_io)

add_executable(guidesweep main.cpp)
target_link_libraries(guidesweep PRIVATE guidesweep::cli)
set_target_properties(guidesweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
