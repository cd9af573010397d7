# Run by wheel.cmake at install time. Copies the `programs`, the `modules` and all libraries that
# they need, but for the C library and MPI, and makes them look for each other in the wheel alone.

if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${modules}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|util|resolv|mpi)\\.so")

file(MAKE_DIRECTORY ${program_folder} ${library_folder})
# A wheel holds no links, so each library goes in once, under the name that is asked for.
foreach(file ${libraries} ${modules})
  get_filename_component(name ${file} NAME)
  file(COPY_FILE ${file} ${library_folder}/${name})
  if(name MATCHES "^libgeoshard_")
    file(RPATH_SET FILE ${library_folder}/${name} NEW_RPATH "$ORIGIN")
  endif()
endforeach()
# Set whole, since conda's compiler adds its own folder to what CMake would replace.
foreach(file ${programs})
  get_filename_component(name ${file} NAME)
  file(COPY_FILE ${file} ${program_folder}/${name})
  file(RPATH_SET FILE ${program_folder}/${name} NEW_RPATH "$ORIGIN/../lib/geoshard:$ORIGIN/../lib")
endforeach()
