/// LLVM's FileCheck library, driven as its program drives it.
#include "server/features/lit/Programs.h"
#include "server/ir/Snapshot.h"
#include "server/platform/StandardStreams.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/FileCheck/FileCheck.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

namespace irlens::lit {
namespace {

using llvm::StringRef;

llvm::FileCheckRequest requestOf(const CheckOptions &options) {
  llvm::FileCheckRequest request;
  llvm::append_range(request.CheckPrefixes, options.prefixes);
  llvm::append_range(request.CommentPrefixes, options.commentPrefixes);
  llvm::append_range(request.ImplicitCheckNot, options.implicitNots);
  llvm::append_range(request.GlobalDefines, options.defines);
  request.NoCanonicalizeWhiteSpace = options.has("strict-whitespace");
  request.AllowEmptyInput = options.has("allow-empty");
  request.AllowUnusedPrefixes = options.has("allow-unused-prefixes");
  request.MatchFullLines = options.has("match-full-lines");
  request.IgnoreCase = options.has("ignore-case");
  request.EnableVarScope = options.has("enable-var-scope");
  request.AllowDeprecatedDagOverlap = options.has("allow-deprecated-dag-overlap");
  // Only then does it record the matches.
  request.Verbose = true;
  return request;
}

bool check(const CheckOptions &options, const std::string &test, const std::string &testName,
           const std::string &input, std::set<std::uint32_t> &matched) {
  llvm::FileCheck checker(requestOf(options));
  llvm::SourceMgr sources;
  const auto add = [&](const std::string &text, StringRef name, llvm::SmallString<0> &storage) {
    const StringRef canonical =
        checker.CanonicalizeFile(*llvm::MemoryBuffer::getMemBuffer(text, name), storage);
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(canonical, name), {});
    return canonical;
  };
  llvm::SmallString<0> testStorage;
  llvm::SmallString<0> inputStorage;
  if (!checker.ValidateCheckPrefixes() ||
      checker.readCheckFile(sources, add(test, testName, testStorage)))
    return false;
  if (input.empty() && !options.has("allow-empty")) {
    llvm::errs() << "error: FileCheck's input is empty\n";
    return false;
  }
  std::vector<llvm::FileCheckDiag> results;
  const bool passes = checker.checkInput(sources, add(input, "<stdin>", inputStorage), &results);
  for (const llvm::FileCheckDiag &result : results)
    if (result.MatchTy == llvm::FileCheckDiag::MatchFoundAndExpected &&
        sources.FindBufferContainingLoc(result.CheckLoc) == sources.getMainFileID())
      matched.insert(sources.FindLineNumber(result.CheckLoc) - 1);
  return passes;
}

} // namespace

Exit runFileCheck(Snapshot &snapshot, const CheckOptions &options, const std::string &test,
                  const std::string &testName, const std::string &input,
                  std::set<std::uint32_t> &matched) {
  Exit exit;
  const std::uint64_t fingerprint = llvm::xxh3_64bits(test) ^ llvm::xxh3_64bits(input) ^
                                    llvm::xxh3_64bits(llvm::join(options.prefixes, ","));
  // Regular expressions take far longer for each byte than parsing does.
  constexpr std::size_t slowness = 20;
  const auto failure =
      snapshot.guard({"FileCheck", fingerprint, slowness * (test.size() + input.size())}, [&] {
        const platform::CapturedOutput output([] {});
        if (!check(options, test, testName, input, matched))
          exit.kind = Exit::Kind::failed;
        exit.err = output.text();
      });
  return failure ? Exit::notRun(failure->message) : exit;
}

} // namespace irlens::lit
