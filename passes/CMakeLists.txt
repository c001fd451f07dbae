irlens_library(irlens_passes .)
target_link_libraries(irlens_passes PUBLIC irlens_mlir $<BUILD_INTERFACE:Boost::headers>)
irlens_forbid_includes(irlens_passes .
  protocol/ server/ tests/ nlohmann/ boost/asio boost/beast spdlog/)
