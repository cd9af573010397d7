cmake_minimum_required(VERSION 3.25)
project(geoshard VERSION 2.0.0 LANGUAGES C CXX
        DESCRIPTION "Exact spatial joins and movement analysis on any number of MPI ranks")

option(GEOSHARD_WERROR "Treat compiler warnings as errors" OFF)
option(GEOSHARD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GEOSHARD_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The installed program finds its libraries with no module loaded and no environment activated.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# A fused multiply-add rounds differently, and results must be the same bytes on every machine.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(GEOSHARD_WERROR)
  add_compile_options(-Werror)
endif()
if(GEOSHARD_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Instrumented, <regex> draws false warnings from GCC.
  set_source_files_properties(src/web/http_server.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()

include(cmake/dependencies.cmake)
include(cmake/build_time.cmake)

# What every source of the project compiles and links with.
add_library(geoshard_sources INTERFACE)
target_include_directories(geoshard_sources INTERFACE include src .)
target_link_libraries(geoshard_sources INTERFACE MPI::MPI_CXX geoshard_internals)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp partitioners/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|web)/[^.]*\\.cpp$")

# In place of the sources that need a missing library comes a file that says what to install.
list(TRANSFORM built_features REPLACE parquet arrow OUTPUT_VARIABLE built_parts)
set(optional_folders io/formats/gdal io/formats/arrow stores/kafka stores/mysql)
foreach(folder ${optional_folders})
  get_filename_component(name ${folder} NAME)
  set(stand_in ${PROJECT_SOURCE_DIR}/src/${folder}/not_built.cpp)
  file(GLOB ${name}_sources src/${folder}/*.cpp)
  list(FILTER ${name}_sources EXCLUDE REGEX "/(not_built|[a-z]+_address|mysql_database)\\.cpp$")
  if(name IN_LIST built_parts)
    list(REMOVE_ITEM library_sources ${stand_in})
  else()
    list(REMOVE_ITEM library_sources ${${name}_sources})
  endif()
endforeach()
list(REMOVE_ITEM library_sources ${gdal_sources} ${arrow_sources})  # See format_modules.cmake.

add_library(library_objects OBJECT ${library_sources})
target_link_libraries(library_objects PRIVATE geoshard_sources)
precompile_usual_headers(library_objects)

add_library(geoshard_library STATIC $<TARGET_OBJECTS:library_objects>)
add_library(geoshard::geoshard ALIAS geoshard_library)
set_target_properties(geoshard_library PROPERTIES OUTPUT_NAME geoshard EXPORT_NAME geoshard)
target_compile_features(geoshard_library PUBLIC cxx_std_20)
target_link_libraries(geoshard_library PUBLIC MPI::MPI_CXX PRIVATE geoshard_internals)
target_include_directories(geoshard_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

find_package(CLI11 REQUIRED)
find_package(yaml-cpp REQUIRED)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS src/web/*.cpp)
set(bulk_sources ${cli_sources} ${web_sources})
list(FILTER bulk_sources INCLUDE REGEX "/(generate_[a-z_]*|draw[a-z_]*|reread_[a-z]*|shapes|run)\\.cpp$")
set(light_sources ${cli_sources} ${web_sources})
list(REMOVE_ITEM light_sources ${bulk_sources})
list(FILTER light_sources EXCLUDE REGEX "/src/cli/(starter|bundled_data)\\.cpp$")

# The commands and the server do little work; what generates or draws rows does some.
add_library(light_objects OBJECT ${light_sources})
add_library(bulk_objects OBJECT ${bulk_sources})
optimise_less(light_objects -O0)
optimise_less(bulk_objects -O1)
add_library(program_libraries INTERFACE)
target_link_libraries(program_libraries INTERFACE geoshard_sources CLI11::CLI11
                      $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
foreach(objects light_objects bulk_objects)
  target_link_libraries(${objects} PRIVATE program_libraries)
  precompile_usual_headers(${objects})
endforeach()

# Of an inline function's copies the linker takes the first, so the fastest come first.
add_executable(geoshard-worker $<TARGET_OBJECTS:library_objects> $<TARGET_OBJECTS:bulk_objects>
               $<TARGET_OBJECTS:light_objects>)
target_link_libraries(geoshard-worker PRIVATE program_libraries)

define_for(GEOSHARD_VERSION="${PROJECT_VERSION}" src/cli/version.cpp)
foreach(name ${built_features})
  string(TOUPPER ${name} macro)
  define_for(GEOSHARD_HAS_${macro} src/cli/version.cpp src/cli/format_modules.cpp src/jobs/hexbin/grid.cpp)
endforeach()
include(cmake/format_modules.cmake)
include(cmake/web.cmake)

add_executable(geoshard src/cli/starter.cpp src/cli/launch.cpp src/cli/own_mpirun.cpp
               src/cli/stream_handover.cpp src/cli/bundled_data.cpp)
target_link_libraries(geoshard PRIVATE geoshard_library geoshard_sources)
target_link_options(geoshard PRIVATE LINKER:--as-needed)
add_dependencies(geoshard geoshard-worker)

set(manual ${PROJECT_BINARY_DIR}/manual)
add_custom_command(TARGET geoshard POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${manual}
                   COMMAND ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:geoshard> --man-page > ${manual}/geoshard.1
                   COMMAND ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:geoshard> --bash-completion > ${manual}/geoshard
                   COMMAND ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:geoshard> --zsh-completion > ${manual}/_geoshard)

if(SKBUILD)
  define_for(GEOSHARD_MPIRUN="mpirun" src/cli/own_mpirun.cpp)
  include(cmake/wheel.cmake)
else()
  define_for(GEOSHARD_MPIRUN="${MPIEXEC_EXECUTABLE}" src/cli/own_mpirun.cpp)
  include(cmake/install.cmake)
endif()

if(GEOSHARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_executable(large_shuffle EXCLUDE_FROM_ALL bench/large_shuffle.cpp)
  target_link_libraries(large_shuffle geoshard_library geoshard_sources)
  if(kafka IN_LIST built_features)
    add_executable(peer_count_messages EXCLUDE_FROM_ALL bench/peer_count_messages.cpp)
    target_link_libraries(peer_count_messages PkgConfig::rdkafka Threads::Threads)
  endif()
endif()
