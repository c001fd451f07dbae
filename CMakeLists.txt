cmake_minimum_required(VERSION 3.25)
project(irlens VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "MLIR language server that explains the optimiser's decisions")
include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(IRLENS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(IRLENS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-omit-frame-pointer -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()

include(passes/compat/Mlir.cmake)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(irlens_options INTERFACE)
target_include_directories(irlens_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# MLIR's inline code must agree with its libraries about assertions.
if(LLVM_ENABLE_ASSERTIONS)
  target_compile_options(irlens_options INTERFACE -UNDEBUG)
else()
  target_compile_definitions(irlens_options INTERFACE NDEBUG)
endif()
if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(irlens_options INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
endif()
# libstdc++ 12 uses its own deprecated names, which clang reports at every std::stable_sort.
target_compile_options(irlens_options INTERFACE -U__DEPRECATED)

# A static library of every source file under the given folders.
function(irlens_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC irlens_options)
  add_dependencies(${name} irlens_layers)
endfunction()

file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS
  passes/*.h passes/*.cpp protocol/*.h protocol/*.cpp server/*.h server/*.cpp)
add_custom_command(OUTPUT layers.checked DEPENDS server/Layers.cmake ${layered_files} VERBATIM
  COMMENT "Checking the layers"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/server/Layers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
add_custom_target(irlens_layers DEPENDS layers.checked)

add_subdirectory(protocol)
add_subdirectory(passes)
add_subdirectory(server)

option(IRLENS_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL OR IRLENS_TESTS)
  include(server/package/Package.cmake)
endif()
if(IRLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
