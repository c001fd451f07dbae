/// What a test finds around it. Whatever may be missing prints a line that starts with `skipped:`
/// when it is, so the caller has only to return.
#pragma once

#include "tests/support/Files.h"

#include <cstdint>
#include <optional>

namespace irlens::test {

/// The top of the checkout.
Path sourceFolder();
/// The top of the build folder that holds this program.
Path buildFolder();
/// The `irlens` of this build.
std::string irlensProgram();
/// `mlir-opt`, `mlir-lsp-server`, `clang` and so on, from the LLVM that irlens was built with.
std::string llvmTool(std::string_view name);
/// Its major version.
int mlirVersion();
/// What lowered IR needs in order to print.
Path runnerLibrary();
/// IR in MLIR 22's syntax, as the linked version spells it.
std::string inLinkedSyntax(std::string_view text);

/// A program on PATH.
std::optional<std::string> findProgram(std::string_view name);
/// A file or folder under `../shared`, such as `cases`.
std::optional<Path> findShared(const Path &name);

/// The FIR plugin of this build.
std::optional<std::string> findFirPlugin();
/// Whether this MLIR has its test dialect and test passes, as Debian's does.
bool hasMlirTestLibraries();

/// A row of the corpus's MANIFEST.tsv.
struct CorpusFile {
  Path path;
  /// Relative to the corpus.
  std::string name;
  /// `a`, `b`, `expected-error`, `old-syntax` or `kills-parser`.
  std::string kind;
  /// `ok` where `mlir-opt` survives `--inline`, and `--cse`.
  std::string inlineOutcome;
  std::string cseOutcome;
  std::size_t bytes = 0;
  std::size_t calls = 0;
};
/// The files of one class, or all. Empty where the corpus is missing.
std::vector<CorpusFile> corpus(std::string_view kind = {});

/// IRLENS_TEST_SEED, or 1.
std::uint32_t seed();
/// `count` times IRLENS_TEST_SCALE, for the rounds of a property test.
int scaled(int count);

void saySkipped(std::string_view why);
/// A skip for want of something that `./dev` installs. Where CI is set, this throws instead.
void sayNotInstalled(const std::string &why);
/// The same for a part of LLVM that Debian has, and other distributions of it may not.
void sayLlvmLacks(const std::string &why);

} // namespace irlens::test
