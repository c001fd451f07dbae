#pragma once

#include "tests/support/Environment.h"

namespace irlens::test {

/// The fenced code blocks in one language, from a Markdown page named from the top of the checkout.
inline std::vector<std::string> blocksOf(const Path &page, const std::string &language) {
  const std::string text = readFile(sourceFolder() / page);
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

} // namespace irlens::test
