# What `cmake --install` and CPack deliver: the program, the extension, the manual and the CMake
# package. Nothing records the prefix, so an installed tree can be moved.
include(CMakePackageConfigHelpers)

# Debian keeps libMLIR off the loader's path.
set_target_properties(irlens PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIRS}")
install(TARGETS irlens)
add_custom_target(irlens_installed DEPENDS irlens)
if(TARGET irlens_fir)
  add_dependencies(irlens_installed irlens_fir)
  set_target_properties(irlens_fir PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIRS}")
  install(TARGETS irlens_fir DESTINATION lib/irlens)
endif()

install(FILES client-vscode/irlens.vsix DESTINATION ${CMAKE_INSTALL_DATADIR}/irlens OPTIONAL)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(TARGETS irlens_main irlens_server irlens_text irlens_passes irlens_protocol irlens_mlir
  irlens_options EXPORT irlensTargets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/irlens)
install(FILES server/Main.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/irlens/server)
install(FILES server/ir/Dialects.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/irlens/server/ir)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/irlens)
install(EXPORT irlensTargets NAMESPACE irlens:: DESTINATION ${config_folder})
configure_file(server/package/irlensConfig.cmake.in package/irlensConfig.cmake @ONLY)
write_basic_package_version_file(package/irlensConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The irlens authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps misses this one, which it reaches through a link.
set(major ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${major})
# For building a server of your own against irlens::main.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libmlir-${major}-dev, llvm-${major}-dev, mlir-${major}-tools, libspdlog-dev, libseccomp-dev, \
libssl-dev")
include(CPack)
