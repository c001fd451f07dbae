#pragma once

#include "tests/pipelines/Helpers.h"

#include <cstdlib>

namespace irlens::test {

/// The folder of an environment that `./dev test` makes: `python` or `python-mlir`.
inline std::optional<Path> findEnvironment(const std::string &name) {
  const char *cache = std::getenv("XDG_CACHE_HOME");
  const char *home = std::getenv("HOME");
  Path folder = (cache ? Path(cache) : Path(home ? home : "") / ".cache") / "irlens" / name;
  if (std::filesystem::exists(folder / "bin/python3"))
    return folder;
  sayNotInstalled(folder.string() + " has no Python");
  return std::nullopt;
}

/// Empty where it is missing.
inline std::string findPython(const std::string &name = "python") {
  const std::optional<Path> folder = findEnvironment(name);
  return folder ? (*folder / "bin/python3").string() : "";
}

inline const std::string jaxText = R"(func.func private @twice(%a: tensor<f32>) -> tensor<f32> {
  %b = stablehlo.add %a, %a : tensor<f32>
  return %b : tensor<f32>
}
func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %p = stablehlo.multiply %x, %y : tensor<f32>
  %q = stablehlo.multiply %x, %y : tensor<f32> loc(callsite("f"("m.py":3:4) at "m.py":9:1))
  %unused = stablehlo.negate %x : tensor<f32>
  %s = stablehlo.subtract %p, %q : tensor<f32>
  %r = call @twice(%s) : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
)";

} // namespace irlens::test
