# Gives irlens's targets precompiled headers. `./dev` names this file in
# CMAKE_PROJECT_irlens_INCLUDE. The linter goes without them, and so finds a missing #include.

function(irlens_uses_mlir target result)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^irlens(_|::)")
  foreach(library IN LISTS libraries)
    irlens_uses_mlir(${library} uses)
    if(uses OR library MATCHES "^irlens(_mlir|::main)$")
      set(${result} 1 PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} 0 PARENT_SCOPE)
endfunction()

# Clang takes a precompiled header only with the options that it was made with.
function(irlens_headers target has_mlir is_test)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/Empty.cpp)
  # The result names the files of its own build folder, so ccache must not share it.
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp" $<${is_test}:-O0>)
  target_link_libraries(${target} PRIVATE irlens_options Boost::headers)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map>
    <unordered_set> <variant> <vector> <boost/describe.hpp> <boost/mp11.hpp>)
  if(has_mlir)
    target_link_libraries(${target} PRIVATE irlens_mlir)
    target_precompile_headers(${target} PRIVATE <llvm/ADT/StringExtras.h>
      <mlir/AsmParser/AsmParserState.h> <mlir/Dialect/LLVMIR/LLVMDialect.h> <mlir/IR/BuiltinOps.h>
      <mlir/IR/Dominance.h> <mlir/IR/IRMapping.h> <mlir/IR/Matchers.h> <mlir/IR/PatternMatch.h>
      <mlir/Pass/PassManager.h> <mlir/Transforms/InliningUtils.h>)
  endif()
  if(is_test OR NOT has_mlir)
    target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
    target_precompile_headers(${target} PRIVATE <random> <regex> <nlohmann/json.hpp>)
  endif()
endfunction()

function(irlens_precompile_in folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "^(irlens|test)_")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
    # Plugins and fuzzers have options of their own.
    if(type MATCHES "STATIC_LIBRARY|EXECUTABLE" AND NOT is_optional)
      irlens_uses_mlir(${target} has_mlir)
      set(is_test 0)
      if(target MATCHES "test_")
        set(is_test 1)
      endif()
      set(headers irlens_headers_${has_mlir}${is_test})
      if(NOT TARGET ${headers})
        irlens_headers(${headers} ${has_mlir} ${is_test})
      endif()
      target_precompile_headers(${target} REUSE_FROM ${headers})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    irlens_precompile_in(${inner})
  endforeach()
endfunction()

file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
cmake_language(DEFER CALL irlens_precompile_in ${PROJECT_SOURCE_DIR})
