irlens_library(irlens_passes .)
target_link_libraries(irlens_passes PUBLIC irlens_mlir $<BUILD_INTERFACE:Boost::headers>)
