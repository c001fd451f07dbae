irlens_library(irlens_text text diff log)
target_link_libraries(irlens_text PUBLIC irlens_protocol PRIVATE Threads::Threads)

irlens_library(irlens_server cli compiler features front ir platform td transport worker)
target_link_libraries(irlens_server
  PUBLIC irlens_text irlens_passes
  PRIVATE spdlog::spdlog $<BUILD_INTERFACE:CLI11::CLI11> OpenSSL::SSL Threads::Threads seccomp)
configure_file(Version.h.in generated/server/Version.h)
file(READ compiler/adapter.py IRLENS_ADAPTER)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compiler/adapter.py)
configure_file(compiler/Adapter.h.in generated/server/Adapter.h @ONLY)
target_include_directories(irlens_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
include(td/BuiltIn.cmake)

# For other projects' servers: server/Main.h and MLIR, without our compiler flags.
add_library(irlens_main INTERFACE)
add_library(irlens::main ALIAS irlens_main)
set_target_properties(irlens_main PROPERTIES EXPORT_NAME main)
target_include_directories(irlens_main INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/irlens>)
target_compile_features(irlens_main INTERFACE cxx_std_17)
target_link_libraries(irlens_main INTERFACE $<LINK_ONLY:irlens_server> irlens_mlir)

add_executable(irlens main.cpp)
# MLIR first: at each start, the loader looks for its 50,000 symbols in the libraries in this order.
target_link_libraries(irlens PRIVATE irlens_mlir irlens_server)

find_library(IRLENS_TEST_DIALECT_LIBRARY MLIRTestDialect
  PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(IRLENS_TEST_DIALECT_LIBRARY)
  set_source_files_properties(ir/Dialects.cpp PROPERTIES COMPILE_DEFINITIONS IRLENS_TEST_DIALECT)
  foreach(name TestDynDialect TestTransformDialect TestTransforms TilingInterfaceTestPasses TestDialect)
    string(REPLACE TestDialect.a ${name}.a library ${IRLENS_TEST_DIALECT_LIBRARY})
    target_link_libraries(irlens_server PRIVATE ${library})
  endforeach()
endif()

add_subdirectory(plugins/fir)
