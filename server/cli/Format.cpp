#include "server/cli/OtherFiles.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/Paths.h"
#include "server/cli/check/Replace.h"
#include "server/features/editor/Bytecode.h"
#include "server/features/format/Formatter.h"
#include "server/text/Lexer.h"
#include "server/text/Source.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <iostream>

namespace irlens {
namespace {

/// Other languages would take harm, and not all can be told from an unknown dialect.
bool mayBeMlir(const std::string &path) {
  return isMlirPath(path) || llvm::is_contained({"", ".fir", ".hlfir", ".ir", ".log", ".txt"},
                                                llvm::sys::path::extension(path));
}

class FormatCommand : public Subcommand {
public:
  Description describe() override {
    return {"format",
            "Indent and space files as MLIR prints them, in place. Only spaces and tabs change",
            {{"paths",
              &arguments,
              "Files, folders, or - for standard input and output",
              "PATH",
              {},
              /*required=*/true},
             {"--check", &onlyChecks, "Change nothing, and exit with 1 if a file would change"}},
            "  irlens format --check test",
            /*readsIr=*/false};
  }

  int run(const Toolkit & /*toolkit*/) override {
    const check::Paths paths = check::expand(arguments, check::Wanted::mlir);
    int exitCode = exitClean;
    for (const std::string &complaint : paths.complaints)
      exitCode = complain(complaint);
    for (const std::string &path : paths.files)
      exitCode = std::max(exitCode, formatFile(path));
    return exitCode;
  }

private:
  int formatFile(const std::string &path) const {
    const auto file = llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                                         /*RequiresNullTerminator=*/false);
    if (!file)
      return complain("cannot read " + path + ": " + file.getError().message());
    const std::string_view bytes = (*file)->getBuffer();
    if (isBytecode(bytes) || isLlvmPath(path) || bytes.find('\0') != std::string_view::npos)
      return std::ranges::count(arguments, path) == 0 ? exitClean
                                                      : complain(path + " is not MLIR text");
    if (!mayBeMlir(path))
      return complain(path +
                      " is not named as MLIR is; to format it anyway, use 'irlens format -'");
    const std::size_t mark =
        bytes.starts_with(text::byteOrderMark) ? text::byteOrderMark.size() : 0;
    const std::string before(bytes.substr(mark));
    const format::Formatting formatting = format::formatText(before);
    report(path, before, formatting);
    if (onlyChecks)
      return formatting.changes.empty() ? exitClean : exitFailure;
    const std::string after = format::applyChanges(before, formatting.changes);
    if (path == "-")
      std::cout << bytes.substr(0, mark) << after;
    else if (after == before)
      return exitClean;
    else if (const std::optional<std::string> failure = check::replaceFile(path, before, after))
      return complain("cannot rewrite " + path + ": " + *failure);
    return exitClean;
  }

  void report(const std::string &path, std::string_view text,
              const format::Formatting &formatting) const {
    const bool namesChange = onlyChecks && !formatting.changes.empty();
    if (formatting.obstacles.empty() && !namesChange)
      return;
    const text::Source source(text);
    const auto placeAt = [&](text::Offset offset) {
      return placeOf(path, source.position(offset, protocol::Encoding::utf8));
    };
    for (const auto &[offset, why] : formatting.obstacles)
      complain(placeAt(offset) + std::string(why) + ", so its chunk is left as it is");
    if (namesChange)
      std::cout << placeAt(formatting.changes.front().span.begin) << "not formatted\n";
  }

  std::vector<std::string> arguments;
  bool onlyChecks = false;
};

} // namespace

std::unique_ptr<Subcommand> makeFormatCommand() { return std::make_unique<FormatCommand>(); }

} // namespace irlens
