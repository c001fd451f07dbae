irlens_library(irlens_protocol .)
target_link_libraries(irlens_protocol PUBLIC
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Boost::headers>)
