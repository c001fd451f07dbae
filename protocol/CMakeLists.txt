irlens_library(irlens_protocol .)
target_link_libraries(irlens_protocol PUBLIC nlohmann_json::nlohmann_json Boost::headers)
irlens_forbid_includes(irlens_protocol . mlir/ llvm/ passes/ server/ tests/)
