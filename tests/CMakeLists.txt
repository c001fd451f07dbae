find_package(doctest REQUIRED)

# Drives programs from outside. It knows no test framework, so the benchmarks use it too.
add_library(irlens_driver STATIC
  support/Daemon.cpp support/Environment.cpp support/Files.cpp support/LspClient.cpp
  support/Marked.cpp support/Process.cpp support/Shapes.cpp support/Soak.cpp support/Stream.cpp)
target_link_libraries(irlens_driver PUBLIC irlens_options irlens_protocol Threads::Threads)
set_source_files_properties(support/Environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "IRLENS_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";IRLENS_LLVM_TOOLS_DIR=\"${LLVM_TOOLS_BINARY_DIR}\";\
IRLENS_MLIR_VERSION=${LLVM_VERSION_MAJOR}")

add_library(irlens_test_main STATIC support/Test.cpp)
target_link_libraries(irlens_test_main PUBLIC irlens_driver irlens_text doctest::doctest)
# Tests spend their time in the programs that they drive, so they are built for compile speed.
target_compile_options(irlens_test_main PUBLIC -O0)
target_compile_definitions(irlens_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Each folder with .cpp files is one doctest program, test_<folder>. Its sub-folders are left
# alone. A CMakeLists.txt in the folder may add to the target, or build fixtures for it.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
list(REMOVE_ITEM areas support bench)
foreach(area IN LISTS areas)
  file(GLOB sources ${area}/*.cpp)
  add_executable(test_${area} ${sources})
  target_link_libraries(test_${area} PRIVATE irlens_test_main)
  add_dependencies(test_${area} irlens)
  add_test(NAME ${area} COMMAND test_${area})
  file(GLOB extras CONFIGURE_DEPENDS ${area}/CMakeLists.txt)
  if(extras)
    add_subdirectory(${area})
  endif()
endforeach()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(irlens_bench ${bench_sources})
target_link_libraries(irlens_bench PRIVATE irlens_driver CLI11::CLI11 Threads::Threads)
add_dependencies(irlens_bench irlens_installed)
