target_link_libraries(test_daemon PRIVATE OpenSSL::SSL)

# The fuzzers, for `./dev fuzz`. They need the code under test compiled again, with coverage.
file(GLOB text_sources CONFIGURE_DEPENDS ../../server/text/*.cpp)
add_library(irlens_fuzzed STATIC EXCLUDE_FROM_ALL
  ../../protocol/Codec.cpp ../../protocol/Framing.cpp ../../protocol/JsonRpc.cpp
  ../../protocol/LiftedStrings.cpp ../../protocol/LostText.cpp
  ${text_sources})
target_link_libraries(irlens_fuzzed PUBLIC irlens_options nlohmann_json::nlohmann_json Boost::headers)
set(fuzz_flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(irlens_fuzzed PUBLIC ${fuzz_flags} -O1 -gline-tables-only)
target_link_options(irlens_fuzzed PUBLIC ${fuzz_flags})

add_executable(fuzz_framing EXCLUDE_FROM_ALL fuzz/FramingFuzzer.cpp)
add_executable(fuzz_source EXCLUDE_FROM_ALL fuzz/SourceFuzzer.cpp)
target_link_libraries(fuzz_framing PRIVATE irlens_fuzzed)
target_link_libraries(fuzz_source PRIVATE irlens_fuzzed)
