target_compile_definitions(test_manual PRIVATE IRLENS_CMAKE="${CMAKE_COMMAND}")
add_dependencies(test_manual irlens_installed)

# The project that is built against the installed package uses this build's tools and libraries.
get_directory_property(link_options LINK_OPTIONS)
file(CONFIGURE OUTPUT Toolchain.cmake @ONLY CONTENT [[
set(CMAKE_GENERATOR "@CMAKE_GENERATOR@" CACHE INTERNAL "")
set(CMAKE_C_COMPILER "@CMAKE_C_COMPILER@" CACHE FILEPATH "")
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE FILEPATH "")
set(CMAKE_PREFIX_PATH "@CMAKE_PREFIX_PATH@" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "@CMAKE_EXE_LINKER_FLAGS@ @link_options@" CACHE STRING "")
]])
