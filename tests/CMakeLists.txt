find_package(Catch2 REQUIRED)
include(Catch)

# Test code only sets up and checks; optimising it would double the build time.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2 guidesweep::base)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_include_directories(test_support PUBLIC support/catch3)
endif()
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/locations.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\";MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")

# scripts/sanitize.sh builds this target, and runs the cases with the label quick: those of commands that have the tag
# [quick], those of the mixed folders that lack the tag [slow], and all others but the slow folders'. The studies' fits
# are reached through commands.
add_custom_target(quick_tests)
set(slow_folders ring screen)
set(mixed_folders engine publish)

# guidesweep_tests(FOLDER libraries...): tests/FOLDER as the program test_FOLDER. Each case is a CTest test.
function(guidesweep_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
  target_include_directories(test_${folder} PRIVATE ${PROJECT_SOURCE_DIR}/src/${folder})
  set(each_case TEST_PREFIX ${folder}: PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
  if(folder IN_LIST slow_folders)
    catch_discover_tests(test_${folder} ${each_case})
    return()
  endif()
  add_dependencies(quick_tests test_${folder})
  if(folder STREQUAL commands)
    set(quick "[quick]")
    set(others "~[quick]~[.]")
  elseif(folder IN_LIST mixed_folders)
    set(quick "~[slow]~[.]")
    set(others "[slow]")
  else()
    catch_discover_tests(test_${folder} ${each_case} LABELS quick)
    return()
  endif()
  catch_discover_tests(test_${folder} TEST_SPEC ${quick} ${each_case} LABELS quick)
  catch_discover_tests(test_${folder} TEST_SPEC ${others} ${each_case})
endfunction()

foreach(area base numerics hdf5 engine ssae ring read resolve stage screen publish simulation cluster cli)
  guidesweep_tests(${area} guidesweep::${area})
endforeach()

target_link_libraries(test_publish PRIVATE guidesweep::screen)
target_link_libraries(test_hdf5 PRIVATE TBB::tbb)

# These start the executable, alone and under mpirun.
guidesweep_tests(commands guidesweep::io guidesweep::hdf5 guidesweep::ring)
add_library(rename_fault MODULE commands/rename_fault.cpp)
add_dependencies(test_commands guidesweep rename_fault)

# The scheduler on several ranks, also when they share nothing but files and TCP.
set(mpirun ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe)
set(over_tcp --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo)
add_test(NAME test_engine_3_ranks COMMAND ${mpirun} -n 3 $<TARGET_FILE:test_engine> [ranks] --order decl)
add_test(NAME test_engine_over_tcp COMMAND ${mpirun} ${over_tcp} -n 2 $<TARGET_FILE:test_engine> [ranks] --order decl)
set_tests_properties(test_engine_3_ranks test_engine_over_tcp PROPERTIES TIMEOUT 300 LABELS quick)

# Three hosts made of namespaces. They skip without root.
foreach(name mpirun caching slurm)
  add_test(NAME hosts:${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hosts/${name}_test.sh $<TARGET_FILE:guidesweep>
    $<TARGET_FILE:rename_fault>)
  set_tests_properties(hosts:${name} PROPERTIES COST 100 TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

target_link_libraries(test_read PRIVATE guidesweep::hdf5 guidesweep::stage guidesweep::resolve)
foreach(area publish commands)
  target_link_libraries(test_${area} PRIVATE nlohmann_json::nlohmann_json)
endforeach()
target_link_libraries(test_simulation PRIVATE guidesweep::io)
target_include_directories(test_cluster PRIVATE ${PROJECT_SOURCE_DIR}/src/engine)
foreach(area hdf5 engine stage publish)
  target_link_libraries(test_${area} PRIVATE guidesweep::cluster guidesweep::screen)
endforeach()
