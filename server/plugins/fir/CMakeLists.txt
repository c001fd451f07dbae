set(flang_libraries)
foreach(name HLFIRDialect FIRDialect FIRDialectSupport CUFAttrs CUFDialect MIFDialect FIRSupport
    FIROpenMPSupport)
  find_library(IRLENS_FLANG_${name} ${name} PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH NO_CACHE)
  if(NOT IRLENS_FLANG_${name})
    message(STATUS "Flang's library ${name} was not found, so the FIR plugin is not built")
    return()
  endif()
  list(APPEND flang_libraries ${IRLENS_FLANG_${name}})
endforeach()
list(JOIN flang_libraries "," flang_group)

add_library(irlens_fir MODULE FirPlugin.cpp)
set_target_properties(irlens_fir PROPERTIES PREFIX "" OUTPUT_NAME irlens-fir
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(irlens_fir
  PRIVATE irlens_options "$<LINK_GROUP:RESCAN,${flang_group}>" irlens_mlir)
