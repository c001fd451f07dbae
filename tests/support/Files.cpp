#include "tests/support/Files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace irlens::test {

namespace fs = std::filesystem;

std::string readFile(const Path &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void writeFile(const Path &path, std::string_view bytes) {
  fs::create_directories(fs::absolute(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + path.string());
}

std::vector<Path> mlirFilesIn(const Path &folder) {
  std::vector<Path> files;
  for (const auto &entry : fs::recursive_directory_iterator(folder))
    if (entry.path().extension() == ".mlir")
      files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

std::string fileUri(const Path &path) {
  std::ostringstream uri;
  uri << "file://" << std::hex << std::uppercase << std::setfill('0');
  for (const unsigned char byte : path.string()) {
    if (std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos)
      uri << byte;
    else
      uri << '%' << std::setw(2) << static_cast<int>(byte);
  }
  return uri.str();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "irlens-test-XXXXXX";
  if (!mkdtemp(pattern.data()))
    throw std::system_error(errno, std::generic_category(), "mkdtemp");
  root = fs::canonical(pattern);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

std::string TempFolder::write(const Path &name, std::string_view bytes) const {
  writeFile(root / name, bytes);
  return root / name;
}

} // namespace irlens::test
