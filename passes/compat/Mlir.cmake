# Finds MLIR and defines irlens_mlir, which stands for its headers, its libraries and the compiler
# flags that code must share with them.

# find_package passes over a wrong MLIR_DIR in silence, and takes whatever MLIR it finds next.
if(LLVM_DIR AND NOT MLIR_DIR)
  cmake_path(SET MLIR_DIR NORMALIZE "${LLVM_DIR}/../mlir")
endif()
if(MLIR_DIR AND NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  message(FATAL_ERROR "There is no MLIRConfig.cmake in ${MLIR_DIR}. "
    "Set MLIR_DIR to the full path of lib/cmake/mlir in MLIR's installation or build folder.")
endif()
if(TARGET MLIRIR AND NOT MLIR_DIR)
  message(FATAL_ERROR "This project builds MLIR itself, and irlens needs one that is already "
    "built. Build the server as a project of its own, with MLIR_DIR in that build folder.")
endif()
find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22 /usr/lib/llvm-21 /usr/lib/llvm-20)
if(NOT LLVM_VERSION_MAJOR MATCHES "^(20|21|22)$")
  message(FATAL_ERROR
    "irlens needs MLIR 20, 21 or 22, and ${MLIR_DIR} has ${LLVM_PACKAGE_VERSION}.")
endif()

include(CMakeDependentOption)
cmake_dependent_option(IRLENS_STATIC_MLIR "Link MLIR's archives, though there is a libMLIR.so" OFF
  "TARGET MLIR" ON)

add_library(irlens_mlir INTERFACE)
target_include_directories(irlens_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

if(IRLENS_STATIC_MLIR)
  set(mlir_libraries MLIRAnalysis MLIRBytecodeReader MLIRBytecodeWriter MLIRParser MLIRPass
    MLIRPluginsLib MLIRTargetLLVMIRExport MLIRToLLVMIRTranslationRegistration MLIRTransforms
    MLIRFromLLVMIRTranslationRegistration MLIROptLib MLIRTargetLLVMIRImport)
  if(LLVM_VERSION_MAJOR GREATER_EQUAL 22)
    list(APPEND mlir_libraries MLIRRegisterAllDialects MLIRRegisterAllExtensions
      MLIRRegisterAllPasses)
    set(llvm_libraries LLVMSupportLSP)
  else()
    list(APPEND mlir_libraries MLIRLspServerSupportLib)
    set(llvm_libraries)
  endif()
  foreach(group DIALECT CONVERSION EXTENSION)
    get_property(members GLOBAL PROPERTY MLIR_${group}_LIBS)
    list(APPEND mlir_libraries ${members})
  endforeach()
  # Debian's archives of the test dialects name libMLIR.so, which would be a second copy of MLIR.
  foreach(archive IN LISTS MLIR_EXPORTED_TARGETS)
    if(TARGET ${archive} AND archive MATCHES "Test")
      get_property(needs TARGET ${archive} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(REMOVE_ITEM needs MLIR)
      set_property(TARGET ${archive} PROPERTY INTERFACE_LINK_LIBRARIES ${needs})
    endif()
  endforeach()
  # With a copy of MLIR of its own, a plugin would not know the program's types. It takes MLIR's
  # symbols from the program instead.
  set(is_plugin $<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>)
  target_link_options(irlens_mlir INTERFACE LINKER:--export-dynamic)
else()
  set(mlir_libraries MLIR)
  set(is_plugin 0)
endif()
if(LLVM_LINK_LLVM_DYLIB OR NOT IRLENS_STATIC_MLIR)
  list(APPEND mlir_libraries LLVM)
else()
  list(APPEND mlir_libraries LLVMCore LLVMDemangle LLVMFileCheck LLVMIRReader LLVMSupport
    ${llvm_libraries})
endif()
list(TRANSFORM mlir_libraries REPLACE ".+" "$<$<NOT:${is_plugin}>:\\0>")
target_link_libraries(irlens_mlir INTERFACE ${mlir_libraries})

# A class that derives from one of MLIR's needs the type information of its base.
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(irlens_mlir INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
