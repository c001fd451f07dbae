# Puts the .td files that were installed with MLIR into the program, which then documents upstream
# ops, and reads a project's files, on a machine without MLIR's headers.
set(td_folders ${MLIR_INCLUDE_DIRS})
list(REMOVE_DUPLICATES td_folders)
list(TRANSFORM td_folders APPEND /mlir/*.td OUTPUT_VARIABLE mlir_patterns)
list(TRANSFORM td_folders APPEND /flang/Optimizer/*.td OUTPUT_VARIABLE flang_patterns)
file(GLOB_RECURSE td_files ${mlir_patterns} ${flang_patterns})

set(assembly ".pushsection .rodata\n.global irlensBuiltInTd\nirlensBuiltInTd:\n")
foreach(file IN LISTS td_files)
  string(APPEND assembly ".asciz \"${file}\"\n.incbin \"${file}\"\n.byte 0\n")
endforeach()
set(built_in ${CMAKE_CURRENT_BINARY_DIR}/generated/BuiltInTd.cpp)
file(GENERATE OUTPUT ${built_in} CONTENT "asm(R\"(${assembly}.byte 0\n.popsection)\");\n")
set_source_files_properties(${built_in} PROPERTIES OBJECT_DEPENDS "${td_files}")
target_sources(irlens_server PRIVATE ${built_in})

# libLLVM lacks TableGen. The archive is named by its file, since its target would bring a second
# copy of LLVM's support library.
get_target_property(tablegen_library LLVMTableGen LOCATION)
target_link_libraries(irlens_server PRIVATE ${tablegen_library} irlens_mlir)
