// Editing IR that the user's compiler reads.
#include "tests/bench/Measure.h"
#include "tests/bench/Rows.h"
#include "tests/support/Environment.h"
#include "tests/support/LspClient.h"

#include <cstdlib>

namespace irlens::bench {

void measureJaxEdits(const Workload &, Report &report) {
  using namespace std::chrono_literals;
  const std::string measure = "Edit to diagnostics in a small function of a JAX module, median";
  const char *cache = std::getenv("XDG_CACHE_HOME");
  const char *home = std::getenv("HOME");
  const Path python =
      (cache ? Path(cache) : Path(home ? home : "") / ".cache") / "irlens/python/bin/python3";
  if (!std::filesystem::exists(python))
    return saySkipped("`./dev test compilers` installs JAX");
  const std::string printed =
      run({python, "-B", sourceFolder() / "tests/bench/inputs/jax_module.py"}, {.timeout = 10min})
          .out;
  const std::string text = printed.substr(printed.find('\n') + 1);
  const std::size_t op = text.find("stablehlo.multiply", text.find("func.func private @edited"));
  if (op == std::string::npos)
    throw std::runtime_error("JAX wrote no module");
  const protocol::Position at{
      static_cast<std::uint32_t>(std::ranges::count(text.substr(0, op), '\n')),
      static_cast<std::uint32_t>(op - text.rfind('\n', op) - 1)};

  LspClient client({.arguments = {"--python", python}});
  const std::string uri = client.open(text);
  client.diagnostics(uri);
  // The names have one length, and the last is no op.
  const std::array<std::string, 3> names{"stablehlo.subtract", "stablehlo.multiply",
                                         "stablehlo.multipla"};
  std::size_t edits = 0;
  const Samples times(300, 4s, [&] {
    const std::string &name = names[edits++ % names.size()];
    client.change(uri, {at, {at.line, at.character + static_cast<std::uint32_t>(name.size())}},
                  name);
    if (client.diagnostics(uri).empty() == (name == names.back()))
      throw std::runtime_error("the diagnostics do not follow the edits");
    return millisecondsBetween(client.sentAt(), client.receivedAt());
  });
  report.workload = std::to_string(std::ranges::count(text, '\n')) + " lines";
  report.add(
      {measure, times.median(), Comparison{"jaxlib's parse", std::stod(printed), timesLess(20)}});
}

} // namespace irlens::bench
