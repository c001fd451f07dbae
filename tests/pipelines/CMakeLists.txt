# A user's own dialect and pass: once as a plugin, and once in a server of its own.
add_library(toy_objects OBJECT toy/Toy.cpp)
set_target_properties(toy_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(toy_objects PUBLIC irlens_options irlens_mlir)
# mlir-opt loads the plugin too, and has no sanitizer runtime for it.
target_compile_options(toy_objects PUBLIC -O0 PRIVATE -fno-sanitize=all)

add_library(toy_plugin MODULE)
set_target_properties(toy_plugin PROPERTIES PREFIX "" OUTPUT_NAME toy
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(toy_plugin PRIVATE toy_objects)
target_link_options(toy_plugin PRIVATE -fno-sanitize=all)

add_executable(toy-server toy/Server.cpp)
target_link_libraries(toy-server PRIVATE toy_objects irlens::main)

add_dependencies(test_pipelines toy_plugin toy-server)
if(TARGET irlens_fir)
  add_dependencies(test_pipelines irlens_fir)
endif()
