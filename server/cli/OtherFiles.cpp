#include "server/cli/OtherFiles.h"

#include "server/text/NameSyntax.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace irlens {
namespace {

constexpr std::size_t sampleBytes = 8000;

/// As `%x = ...` or `memref.global @name`.
bool definesName(const text::Piece &piece) {
  return piece.shape.hasResults ||
         (piece.shape.defines != 0 &&
          !text::dialectAt(std::string_view(piece.text).substr(piece.head)).empty());
}

/// MLIR rejects the file's first line, and nothing in the file looks like a definition or a module.
bool isOtherText(const std::string &path, const text::Source &source,
                 const std::vector<protocol::Diagnostic> &diagnostics) {
  const auto looksLikeMlir = [](const auto &piece) {
    const text::PieceKind kind = piece->shape.kind;
    return kind == text::PieceKind::function || kind == text::PieceKind::moduleHeader ||
           kind == text::PieceKind::alias || kind == text::PieceKind::marker || definesName(*piece);
  };
  if (std::ranges::any_of(source.pieces(), looksLikeMlir))
    return false;
  const protocol::Position head =
      source.position(source.pieces()[0]->head, protocol::Encoding::utf8);
  const protocol::Position error = diagnostics[0].range.start;
  const bool claimsToBeMlir = path.ends_with(".mlir") || path == "-";
  return claimsToBeMlir ? error <= head && diagnostics.size() > 2 : error.line <= head.line;
}

} // namespace

/// Compilers name the same text after their own dialects. client-vscode/package.json has these too.
bool isMlirPath(const std::string &path) {
  static const std::set<std::filesystem::path> extensions = {".mlir",  ".mlirbc",    ".ttir",
                                                             ".ttgir", ".ttcir",     ".ttsharedir",
                                                             ".glir",  ".stablehlo", ".mhlo"};
  return extensions.contains(std::filesystem::path(path).extension());
}

bool isLlvmPath(const std::string &path) { return path.ends_with(".ll") || path.ends_with(".bc"); }

std::optional<std::string> complaintIfBinary(const std::string &path, std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return path + " is UTF-16; save it as UTF-8";
  if (bytes.substr(0, sampleBytes).find('\0') != std::string_view::npos)
    return path + " is a binary file, not MLIR or LLVM IR";
  return std::nullopt;
}

std::optional<std::string> complaintIfBinary(const std::string &path, const text::Source &source) {
  return complaintIfBinary(path, source.text({0, std::min(source.size(), sampleBytes)}));
}

std::optional<std::string>
complaintIfOtherText(const std::string &path, const text::Source &source,
                     const std::vector<protocol::Diagnostic> &diagnostics) {
  if (diagnostics.empty() || diagnostics[0].severity != protocol::Severity::error ||
      diagnostics[0].code != "parse")
    return std::nullopt;
  if (path.ends_with(".ll"))
    return path + " does not start as LLVM IR does, and is not MLIR either";
  if (isOtherText(path, source, diagnostics))
    return path + " does not look like MLIR: " + diagnostics[0].message + " on line " +
           std::to_string(diagnostics[0].range.start.line + 1);
  return std::nullopt;
}

} // namespace irlens
