include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS geoshard geoshard-worker geoshard_library)
install(TARGETS ${format_modules} LIBRARY DESTINATION lib/geoshard)
install(DIRECTORY include/geoshard TYPE INCLUDE)
install(FILES ${manual}/geoshard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/geoshard DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/_geoshard DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(DIRECTORY configs examples slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/geoshard)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/geoshard)
configure_package_config_file(cmake/geoshard-config.cmake.in geoshard-config.cmake
                              INSTALL_DESTINATION ${package}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(geoshard-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/geoshard-config.cmake
              ${PROJECT_BINARY_DIR}/geoshard-config-version.cmake cmake/dependencies.cmake
        DESTINATION ${package})

# `cpack` makes an archive; `cpack -G DEB` suits a build against Debian's packages.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "geoshard maintainers")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, tzdata")
include(CPack)
