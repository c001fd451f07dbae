#include "server/td/Files.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <deque>
#include <filesystem>

/// A path and a text for each file, each ended by a zero, and then one more zero. See
/// BuiltIn.cmake.
extern "C" const char irlensBuiltInTd[];

namespace irlens::td {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxFileBytes = std::size_t{8} << 20;
constexpr std::size_t maxEntries = 1000000;

/// Opening a FIFO would block.
std::optional<platform::FileStamp> stampOfRegularFile(const std::string &path) {
  const platform::ErrorOr<platform::Descriptor> file = platform::locate(path);
  return file ? platform::stampOf(*file) : std::nullopt;
}

/// Shallow folders come first. Hidden ones, links to folders and packages are left out.
std::set<std::string> findPaths(const std::vector<std::string> &roots) {
  std::set<std::string> paths;
  std::deque<fs::path> folders(roots.begin(), roots.end());
  for (std::size_t entries = 0; !folders.empty() && entries < maxEntries; folders.pop_front()) {
    std::error_code error;
    for (fs::directory_iterator entry(folders.front(), error), end; !error && entry != end;
         entry.increment(error), ++entries) {
      const std::string &path = entry->path().native();
      const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
      std::error_code ignored;
      if (name.starts_with('.') || name == "node_modules")
        continue;
      if (!entry->is_symlink(ignored) && entry->is_directory(ignored))
        folders.push_back(entry->path());
      else if (name.ends_with(".td"))
        paths.insert(entry->path().lexically_normal());
    }
  }
  return paths;
}

std::string fileNameOf(const std::string &path) { return path.substr(path.rfind('/') + 1); }

/// As `Transform_Dialect` is, which a project may extend without having its file.
bool isNamedAfter(std::string_view record, const std::string &dialect) {
  llvm::StringRef stem(record);
  return stem.consume_back("Dialect") && stem.rtrim('_').equals_insensitive(dialect);
}

} // namespace

std::string File::text() const {
  if (builtInText)
    return std::string(*builtInText);
  if (!stampOfRegularFile(path))
    return {};
  const platform::ErrorOr<platform::Descriptor> file = platform::openForReading(path);
  if (!file)
    return {};
  const platform::ErrorOr<std::string> bytes = platform::readAll(file->get(), maxFileBytes);
  if (!bytes)
    return {};
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  return bytes->substr(bytes->starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

void FileSet::add(std::shared_ptr<const File> file) {
  byFileName.emplace(fileNameOf(file->path), file.get());
  files[file->path] = std::move(file);
}

const FileSet &FileSet::builtIn() {
  // Never destroyed, since a thread may be reading it when the program ends.
  static const FileSet *const set = [] {
    auto *made = new FileSet;
    for (const char *next = irlensBuiltInTd; *next != '\0';) {
      const std::string path(next);
      const std::string_view text(next + path.size() + 1);
      made->add(std::make_shared<File>(File{path, text, {}, outlineOf(text)}));
      next += path.size() + text.size() + 2;
    }
    return made;
  }();
  return *set;
}

FileSet FileSet::search(const std::vector<std::string> &folders, const FileSet *earlier) {
  FileSet set;
  for (const std::string &path : findPaths(folders)) {
    const std::optional<platform::FileStamp> stamp = stampOfRegularFile(path);
    if (!stamp)
      continue;
    if (earlier && earlier->files.contains(path) && earlier->files.at(path)->stamp == *stamp) {
      set.add(earlier->files.at(path));
      continue;
    }
    const auto file = std::make_shared<File>(File{path, std::nullopt, *stamp});
    file->outline = outlineOf(file->text());
    set.add(file);
  }
  return set;
}

const File *FileSet::resolve(const std::string &name, const File &includer) const {
  const FileSet &installed = builtIn();
  if (includer.builtInText && this != &installed)
    return installed.resolve(name, includer);
  const auto beside = files.find((fs::path(includer.path).parent_path() / name).lexically_normal());
  if (beside != files.end())
    return beside->second.get();
  const File *nearest = nullptr;
  std::ptrdiff_t mostShared = -1;
  const auto [first, last] = byFileName.equal_range(fileNameOf(name));
  for (auto entry = first; entry != last; ++entry) {
    const std::string &path = entry->second->path;
    const std::ptrdiff_t shared = std::ranges::mismatch(path, includer.path).in1 - path.begin();
    if (path.ends_with('/' + name) && shared > mostShared) {
      nearest = entry->second;
      mostShared = shared;
    }
  }
  return nearest || this == &installed ? nearest : installed.resolve(name, includer);
}

/// The dialect's records, and the classes that derive from those at any depth.
std::set<std::string_view> FileSet::classesOf(const std::string &dialect) const {
  std::vector<std::string_view> pending;
  std::multimap<std::string_view, std::string_view> derived;
  for (const auto &[path, file] : files) {
    for (const FileOutline::Dialect &declared : file->outline.dialects)
      if (declared.name == dialect)
        pending.emplace_back(declared.record);
    for (const std::string &base : file->outline.instantiated)
      if (isNamedAfter(base, dialect))
        pending.emplace_back(base);
    for (const FileOutline::Class &declared : file->outline.classes) {
      for (const std::string &base : declared.bases) {
        derived.emplace(base, declared.name);
        if (isNamedAfter(base, dialect))
          pending.emplace_back(base);
      }
    }
  }
  std::set<std::string_view> classes;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!classes.insert(name).second)
      continue;
    for (auto [entry, last] = derived.equal_range(name); entry != last; ++entry)
      pending.push_back(entry->second);
  }
  return classes;
}

std::vector<const File *> FileSet::definersOf(const std::string &dialect) const {
  const std::set<std::string_view> classes = classesOf(dialect);
  const auto isOfDialect = [&](const std::string &base) { return classes.contains(base); };
  std::vector<const File *> definers;
  for (const auto &[path, file] : files)
    if (std::ranges::any_of(file->outline.instantiated, isOfDialect))
      definers.push_back(file.get());
  return definers;
}

std::vector<const File *> FileSet::includersOf(const File &file) const {
  const std::string fileName = fileNameOf(file.path);
  std::vector<const File *> includers;
  for (const auto &[path, other] : files)
    for (const FileOutline::Include &include : other->outline.includes)
      if (include.name.ends_with(fileName) && resolve(include.name, *other) == &file)
        includers.push_back(other.get());
  return includers;
}

std::vector<std::string> FileSet::dialects() const {
  std::vector<std::string> names;
  for (const auto &[path, file] : files)
    for (const FileOutline::Dialect &declared : file->outline.dialects)
      names.push_back(declared.name);
  return names;
}

} // namespace irlens::td
