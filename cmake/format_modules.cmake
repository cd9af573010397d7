# Loading GDAL and Arrow takes longer than a small job does. So the program leaves the formats that
# need them in modules, which src/cli/format_modules.cpp loads on first use. The library holds the
# same objects itself and needs no module.

foreach(name gdal arrow)
  if(NOT name IN_LIST built_parts)
    continue()
  endif()
  add_library(${name}_formats OBJECT ${${name}_sources})
  target_link_libraries(${name}_formats PRIVATE geoshard_sources)
  # Hidden, so that a module calls its own functions and not the program's stand-ins for them.
  set_target_properties(${name}_formats PROPERTIES
                        POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_sources(geoshard_library PRIVATE $<TARGET_OBJECTS:${name}_formats>)

  add_library(geoshard_${name} MODULE $<TARGET_OBJECTS:${name}_formats>)
  target_link_libraries(geoshard_${name} PRIVATE geoshard_internals)
  target_link_options(geoshard_${name} PRIVATE LINKER:--as-needed)
  set_target_properties(geoshard_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(geoshard-worker geoshard_${name})
  list(APPEND format_modules geoshard_${name})
endforeach()

# The modules call back into the program.
target_link_options(geoshard-worker PRIVATE LINKER:--as-needed LINKER:--export-dynamic)
set_property(TARGET geoshard-worker APPEND PROPERTY BUILD_RPATH ${PROJECT_BINARY_DIR})
set_property(TARGET geoshard-worker APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib/geoshard)
if(GEOSHARD_SANITIZE)
  # The sanitizer's own dlopen sees the program's RPATH, but not a RUNPATH.
  target_link_options(geoshard-worker PRIVATE LINKER:--disable-new-dtags)
endif()
