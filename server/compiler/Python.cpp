#include "server/compiler/Python.h"

#include "server/Adapter.h"
#include "server/compiler/Confinement.h"
#include "server/compiler/Watch.h"
#include "server/platform/Process.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <cstdlib>
#include <utility>

namespace irlens::compiler {
namespace {

namespace fs = llvm::sys::fs;
namespace json = llvm::json;

/// The folders of a search path, but for those that depend on the working folder or are it.
std::vector<llvm::StringRef> fixedFolders(const char *variable) {
  const char *value = std::getenv(variable);
  std::vector<llvm::StringRef> folders;
  for (const llvm::StringRef folder : llvm::split(value ? value : "", ':'))
    if (llvm::sys::path::is_absolute(folder) && !fs::equivalent(folder, "."))
      folders.push_back(folder);
  return folders;
}

std::string findOnPath(llvm::StringRef name) {
  const char *value = std::getenv("PATH");
  for (const llvm::StringRef folder : llvm::split(value ? value : "", ':'))
    if (std::string path = (folder + "/" + name).str();
        llvm::sys::path::is_absolute(folder) && fs::can_execute(path))
      return path;
  return {};
}

std::string stringIn(const json::Object &object, llvm::StringRef key) {
  return object.getString(key).value_or("").str();
}

std::vector<std::string> stringsIn(const json::Object &object, llvm::StringRef key) {
  std::vector<std::string> strings;
  if (const json::Array *array = object.getArray(key))
    for (const json::Value &value : *array)
      strings.push_back(value.getAsString().value_or("").str());
  return strings;
}

} // namespace

/// Each message, either way, is a line of JSON and then as many bytes of text as its `size` says.
class Python::Adapter {
public:
  /// With the files that it consists of, it runs in the sandbox.
  Adapter(std::string program, std::chrono::milliseconds timeLimit,
          std::optional<platform::Readable> files = {})
      : program(std::move(program)), timeLimit(timeLimit), files(std::move(files)) {}

  struct Reply {
    json::Object header;
    Output output;
  };

  Reply ask(json::Object request, std::string_view text, const std::function<bool()> &proceed,
            const std::string &subject) {
    // A request that overtakes the one in hand must not take its reply.
    if (isBusy)
      return Adapter(program, timeLimit, files).ask(request, text, proceed, subject);
    const bool wasUp = process.has_value();
    if (const std::optional<std::string> why = process ? std::nullopt : start())
      return {{}, unusable(subject, *why)};
    request["size"] = text.size();
    process->unsent = llvm::formatv("{0}\n", json::Value(json::Object(request))).str();
    process->unsent += text;

    Reply reply;
    isBusy = true;
    watch(*process, timeLimit, proceed, [&] { return takeReply(reply); }, subject, reply.output);
    isBusy = false;
    if (reply.header.empty()) {
      conclude(*process, subject, reply.output);
      process.reset();
      // The text is not to blame for a process that was killed, or that earlier texts have spoilt.
      if (wasUp && reply.output.end == Output::End::crashed)
        return ask(std::move(request), text, proceed, subject);
      if (reply.output.succeeded())
        reply.output = unusable(subject, "it does not answer as Python would");
      return reply;
    }
    for (std::size_t seen = SIZE_MAX; seen != process->err.size(); process->collect({}))
      seen = process->err.size();
    reply.output.log = std::exchange(process->err, {});
    reply.output.messages = messagesIn(reply.output.log);
    if (const std::string error = stringIn(reply.header, "error"); !error.empty()) {
      reply.output.end = Output::End::failed;
      reply.output.status = 1;
      reply.output.failure = subject + " failed: " + error;
    }
    return reply;
  }

private:
  /// Gives what went wrong. The interpreter looks for modules in its working folder even before it
  /// runs the adapter, so it gets another.
  std::optional<std::string> start() {
    llvm::SmallString<128> path(program.find('/') == std::string::npos ? findOnPath(program)
                                                                       : program);
    if (path.empty() || fs::make_absolute(path) || !fs::can_execute(path))
      return "there is no such executable file";
    process.emplace();
    process->folder = "/";
    process->environment = {{"PYTHONPATH", llvm::join(fixedFolders("PYTHONPATH"), ":")},
                            {"PYTHONINSPECT", ""}};
    if (std::optional<std::string> why = files ? confine(*process, *files) : std::nullopt) {
      process.reset();
      return why;
    }
    if (const std::error_code error =
            process->start({path.c_str(), "-c", adapterSource}, std::nullopt, files.has_value())) {
      process.reset();
      return platform::explainShortage(error.value());
    }
    return std::nullopt;
  }

  /// Skips what a wrapper script or a start-up hook has printed.
  bool takeReply(Reply &reply) {
    const std::string &out = process->out;
    const std::size_t begin = out.find("{\"size\": ");
    const std::size_t end = out.find('\n', begin);
    std::size_t size = 0;
    if (end == std::string::npos ||
        llvm::StringRef(out).substr(out.find(' ', begin) + 1).consumeInteger(10, size) ||
        out.size() - end - 1 < size)
      return false;
    auto header = llvm::expectedToOptional(json::parse(llvm::StringRef(out).slice(begin, end)));
    if (header && header->getAsObject())
      reply.header = std::move(*header->getAsObject());
    reply.output.ir = out.substr(end + 1, size);
    process->out = {};
    return true;
  }

  std::string program;
  std::chrono::milliseconds timeLimit;
  std::optional<platform::Readable> files;
  bool isBusy = false;
  std::optional<platform::Subprocess> process;
};

class Python::Package : public Compiler {
public:
  /// `python.program` may be a script that starts the interpreter, which the sandbox would not let
  /// it.
  Package(Python &python, const json::Object &found)
      : python(python), key(stringIn(found, "package")), title(stringIn(found, "title")),
        sandboxed(stringIn(found, "interpreter"), python.timeLimit,
                  platform::Readable{stringsIn(found, "files"), stringsIn(found, "searched")}) {}

  std::string name() const override { return title; }

  Output run(const Job &job) override {
    constexpr std::array forms{"generic", "custom", "plain"};
    return (job.sandboxed ? sandboxed : *python.trusted)
        .ask(json::Object{{"do", "run"},
                          {"package", key},
                          {"passes", json::fixUTF8(job.passes)},
                          {"form", forms[static_cast<std::size_t>(job.form)]}},
             job.text, job.proceed, title)
        .output;
  }

  bool mayHave(std::string_view dialect) override {
    return python.trusted->ask(json::Object{{"do", "has"}, {"package", key}}, dialect, {}, title)
        .header.getBoolean("has")
        .value_or(true);
  }

  std::map<std::string, std::string> documentation(std::string_view dialect) override {
    const Adapter::Reply reply =
        python.trusted->ask(json::Object{{"do", "document"}, {"package", key}}, dialect, {}, title);
    std::map<std::string, std::string> texts;
    if (const json::Object *ops = reply.header.getObject("ops"))
      for (const auto &entry : *ops)
        texts[entry.first.str()] = entry.second.getAsString().value_or("");
    return texts;
  }

private:
  Python &python;
  std::string key;
  std::string title;
  Adapter sandboxed;
};

Python::Python(std::string program, std::chrono::milliseconds timeLimit)
    : program(std::move(program)), timeLimit(timeLimit) {
  trusted = std::make_unique<Adapter>(this->program, timeLimit);
}

Python::~Python() = default;

const Python::Choice &Python::choose(const Dialects &dialects,
                                     const std::function<bool()> &proceed) {
  if (const auto known = choices.find(dialects); known != choices.end())
    return known->second;
  const auto [header, output] =
      trusted->ask(json::Object{{"do", "choose"}}, llvm::join(dialects, " "), proceed,
                   "the Python '" + program + "'");
  Choice choice{.failure = output.failure};
  if (const std::string key = stringIn(header, "package"); !key.empty()) {
    std::unique_ptr<Package> &package = packages[key];
    if (!package)
      package = std::make_unique<Package>(*this, header);
    choice = {package.get(), header.getBoolean("hasAll").value_or(false)};
  }
  static const Choice cancelled;
  return output.end == Output::End::cancelled ? cancelled : choices[dialects] = std::move(choice);
}

std::string findPython() {
  for (const char *variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const char *prefix = std::getenv(variable); prefix && llvm::sys::path::is_absolute(prefix))
      if (std::string path = std::string(prefix) + "/bin/python3"; fs::can_execute(path))
        return path;
  return findOnPath("python3");
}

} // namespace irlens::compiler
