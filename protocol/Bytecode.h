/// `mlir/convertToBytecode` and `mlir/convertFromBytecode`, as `mlir-lsp-server` defines them.
#pragma once

#include "protocol/Basics.h"

namespace irlens::protocol {

struct ToBytecodeParams {
  std::string uri;
  TextDocument document() const { return {uri}; }
};
BOOST_DESCRIBE_STRUCT(ToBytecodeParams, (), (uri))

struct FromBytecodeParams {
  std::string uri;
  /// vscode-mlir shows a bytecode file as text under a scheme of its own.
  TextDocument document() const {
    constexpr std::string_view scheme = "mlir.bytecode-mlir:";
    return {uri.starts_with(scheme) ? "file:" + uri.substr(scheme.size()) : uri};
  }
};
BOOST_DESCRIBE_STRUCT(FromBytecodeParams, (), (uri))

struct ConversionResult {
  /// Text, or bytecode in base64.
  std::string output;
};
BOOST_DESCRIBE_STRUCT(ConversionResult, (), (output))

} // namespace irlens::protocol
