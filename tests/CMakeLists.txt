find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(test_main STATIC support/test_main.cpp)
target_link_libraries(test_main PUBLIC geoshard_library geoshard_sources GTest::gtest)
target_include_directories(test_main PUBLIC .)
optimise_less(test_main -O1)
precompile_usual_headers(test_main <random> <gtest/gtest.h>)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} test_main)
  optimise_less(${name} -O1)
  target_precompile_headers(${name} REUSE_FROM test_main)
endfunction()

# Each folder is a suite. *_test.cpp runs in one process and *_mpi_test.cpp on each rank count;
# test_*.py runs the program as a user would.
set(many_ranks --oversubscribe --bind-to none --mca mpi_yield_when_idle 1)
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp test_*.py)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  get_filename_component(suite ${folder} NAME)
  file(GLOB local_sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  file(GLOB mpi_sources CONFIGURE_DEPENDS ${folder}/*_mpi_test.cpp)
  file(GLOB program_tests CONFIGURE_DEPENDS ${folder}/test_*.py)
  list(FILTER local_sources EXCLUDE REGEX "_mpi_test\\.cpp$")

  if(local_sources)
    add_test_program(${suite}_test ${local_sources})
    add_test(NAME ${suite}.unit COMMAND ${suite}_test)
    set_tests_properties(${suite}.unit PROPERTIES LABELS quick)
  endif()
  if(mpi_sources)
    add_test_program(${suite}_mpi_test ${mpi_sources})
    foreach(ranks 1 2 4 7)
      add_test(NAME ${suite}.ranks_${ranks}
               COMMAND ${MPIEXEC_EXECUTABLE} ${many_ranks} -n ${ranks} $<TARGET_FILE:${suite}_mpi_test>)
      set_tests_properties(${suite}.ranks_${ranks} PROPERTIES LABELS quick)
    endforeach()
  endif()
  foreach(file ${program_tests})
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    add_test(NAME ${suite}.${name} COMMAND Python3::Interpreter -m pytest -q ${file})
  endforeach()
endforeach()

# The linker takes these before the library's own sources.
file(GLOB_RECURSE stand_ins ${PROJECT_SOURCE_DIR}/src/not_built.cpp)
target_sources(not_built_test PRIVATE ${stand_ins})

# A first run knows no durations, and would end with these alone.
set_tests_properties(hexbin.cassandra traffic.servers web.maps web.map_page web.samples
                     web.workbench_page python.wheel system.reference_cases
                     system.clusters formats.reprojection PROPERTIES COST 100)

# Exit code 77 tells that a whole test file was skipped, so that CTest lists it.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set(environment
    GEOSHARD=$<TARGET_FILE:geoshard>
    GEOSHARD_SHARED=${PROJECT_SOURCE_DIR}/../shared
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader UCX_MEM_EVENTS=no)
if(GEOSHARD_SANITIZE)
  # Open MPI leaks, and its memory hooks overwrite the sanitizer's own.
  list(APPEND environment ASAN_OPTIONS=detect_leaks=0 OMPI_MCA_memory=^patcher)
endif()
set_tests_properties(${all_tests} PROPERTIES
                     ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1200)
