# Gives irlens's targets precompiled headers, for a build from nothing that ccache cannot serve.
# `./dev --mlir` names this file in CMAKE_PROJECT_irlens_INCLUDE. Never use it with ccache.

function(irlens_uses_mlir target result)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^irlens(_|::)")
  foreach(library IN LISTS libraries)
    irlens_uses_mlir(${library} uses)
    if(uses OR library MATCHES "^irlens(_mlir|::main)$")
      set(${result} ON PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} OFF PARENT_SCOPE)
endfunction()

function(irlens_precompile_in folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
    # Plugins and fuzzers have flags of their own.
    if(type MATCHES "STATIC_LIBRARY|EXECUTABLE" AND NOT is_optional)
      irlens_uses_mlir(${target} uses)
      if(uses)
        target_precompile_headers(${target} REUSE_FROM irlens_mlir_headers)
      else()
        target_precompile_headers(${target} REUSE_FROM irlens_common_headers)
      endif()
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    irlens_precompile_in(${inner})
  endforeach()
endfunction()

function(irlens_precompile)
  file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
  foreach(target irlens_common_headers irlens_mlir_headers)
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/Empty.cpp)
    target_link_libraries(${target} PRIVATE irlens_options Boost::headers)
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <deque> <filesystem>
      <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map>
      <unordered_set> <variant> <vector> <boost/describe.hpp> <boost/mp11.hpp>)
  endforeach()
  target_link_libraries(irlens_common_headers PRIVATE nlohmann_json::nlohmann_json)
  target_precompile_headers(irlens_common_headers PRIVATE <random> <regex> <nlohmann/json.hpp>)
  target_link_libraries(irlens_mlir_headers PRIVATE irlens_mlir)
  target_precompile_headers(irlens_mlir_headers PRIVATE <llvm/ADT/StringExtras.h>
    <mlir/AsmParser/AsmParserState.h> <mlir/Dialect/LLVMIR/LLVMDialect.h> <mlir/IR/BuiltinOps.h>
    <mlir/IR/Dominance.h> <mlir/IR/IRMapping.h> <mlir/IR/Matchers.h> <mlir/IR/PatternMatch.h>
    <mlir/Pass/PassManager.h> <mlir/Transforms/InliningUtils.h>)
  irlens_precompile_in(${PROJECT_SOURCE_DIR})
endfunction()

cmake_language(DEFER CALL irlens_precompile)
