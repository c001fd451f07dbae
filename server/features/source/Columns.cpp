#include "server/features/source/Columns.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace irlens {

bool countsColumnsFromZero(const text::Source &source, std::string_view file) {
  constexpr std::size_t sampleBytes = 65536;
  if (!isPythonPath(file))
    return false;
  const std::string sample = source.text({0, std::min(source.size(), sampleBytes)});
  const llvm::StringRef start = sample;
  if (start.contains("stablehlo.") || start.contains("mhlo.num_replicas"))
    return true;
  // Only the versions of Triton that count from 0 put a kernel in column 0.
  static const llvm::Regex kernelPlace("\\.py\":[1-9][0-9]*:0\\)");
  return (start.contains("tt.func") || start.contains("ttg.num-warps")) && kernelPlace.match(start);
}

} // namespace irlens
