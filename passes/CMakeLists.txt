irlens_library(irlens_passes .)
target_link_libraries(irlens_passes PUBLIC irlens_mlir $<BUILD_INTERFACE:Boost::headers>)

# Fortran's names are demangled by Flang's own code, where this LLVM has it.
find_library(IRLENS_FLANG_SUPPORT FIRSupport PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(IRLENS_FLANG_SUPPORT)
  set_source_files_properties(compat/DemangleFortran.cpp
    PROPERTIES COMPILE_DEFINITIONS IRLENS_HAS_FLANG)
  target_link_libraries(irlens_passes PRIVATE ${IRLENS_FLANG_SUPPORT} irlens_mlir)
endif()
