#include "server/Main.h"

#include "server/Version.h"
#include "server/cli/IrOptions.h"
#include "server/cli/Terminal.h"
#include "server/features/Features.h"
#include "server/front/Log.h"
#include "server/front/Server.h"
#include "server/platform/Process.h"
#include "server/platform/StandardStreams.h"

#include "llvm/Config/llvm-config.h"

#include <CLI/CLI.hpp>
#include <boost/system/system_error.hpp>

namespace irlens {

/// The first is the one that runs when none is named.
static std::vector<std::unique_ptr<Subcommand>> makeCommands() {
  std::vector<std::unique_ptr<Subcommand>> commands;
  commands.push_back(makeLspCommand());
  commands.push_back(makeCheckCommand());
  commands.push_back(makeExplainCommand());
  commands.push_back(makeGraphCommand());
  commands.push_back(makeMemoryCommand());
  commands.push_back(makeServeCommand());
  commands.push_back(makeQueryCommand());
  commands.push_back(makePipelineCommand());
  commands.push_back(makeDiffCommand());
  commands.push_back(makeTestCommand());
  commands.push_back(makeLogCommand());
  commands.push_back(makeFormatCommand());
  commands.push_back(makeMcpCommand());
  return commands;
}

int complain(const std::string &message, int exitCode) {
  std::cerr << "irlens: " << printable(message) << '\n';
  return exitCode;
}

static CLI::Option *requireAmount(CLI::Option *option) {
  return option->check(CLI::Range(0.0, 1e12).description(""));
}

static CLI::Option *bind(CLI::App &app, const Option &option, bool *flag) {
  return app.add_flag(option.names, *flag, option.help);
}

static CLI::Option *bind(CLI::App &app, const Option &option, std::vector<std::string> *values) {
  // Each use of a named option takes one value, and leaves the rest to the positional ones.
  return app.add_option(option.names, *values, option.help)
      ->allow_extra_args(!option.names.starts_with('-'));
}

template <typename T>
static CLI::Option *bind(CLI::App &app, const Option &option, std::optional<T> *value) {
  CLI::Option *bound = app.add_option_function<T>(
      option.names, [value](const T &given) { *value = given; }, option.help);
  return std::is_floating_point_v<T> ? requireAmount(bound) : bound;
}

template <typename T>
static CLI::Option *bind(CLI::App &app, const Option &option, T *value) {
  CLI::Option *bound = app.add_option(option.names, *value, option.help)->capture_default_str();
  return std::is_arithmetic_v<T> ? requireAmount(bound) : bound;
}

static void addOptions(CLI::App &app, const std::vector<Option> &options) {
  for (const Option &option : options) {
    CLI::Option *bound =
        std::visit([&](auto *target) { return bind(app, option, target); }, option.target);
    bound->required(option.required);
    if (!option.valueName.empty())
      bound->type_name(option.valueName);
    if (!option.choices.empty())
      bound->check(CLI::IsMember(option.choices));
  }
}

/// Names the default command if none is named, and accepts `-name` for `--name` as LLVM's tools do.
/// The result is reversed, as CLI11 takes it.
static std::vector<std::string> normalise(std::vector<std::string> args, const CLI::App &app) {
  const std::vector<const CLI::App *> commands = app.get_subcommands({});
  if (args.empty() || (args[0].starts_with('-') && app.get_option_no_throw(args[0]) == nullptr))
    args.insert(args.begin(), commands.front()->get_name());
  for (const CLI::App *command : commands) {
    if (command->get_name() != args[0])
      continue;
    for (std::string &arg : std::ranges::subrange(args.begin(), std::ranges::find(args, "--")))
      if (arg.starts_with('-') && arg.size() > 2 &&
          command->get_option_no_throw("-" + arg.substr(0, arg.find('='))) != nullptr)
        arg.insert(0, "-");
  }
  std::ranges::reverse(args);
  return args;
}

/// Moves the flags that `command` does not have out of `args`, which are as `normalise` gives them.
static void takeOtherFlags(std::vector<std::string> &args, const CLI::App &command,
                           std::vector<std::string> &others) {
  for (std::size_t i = args.size(); i-- > 0 && args[i] != "--";) {
    const std::string &arg = args[i];
    if (!arg.starts_with('-'))
      continue;
    if (const CLI::Option *known = command.get_option_no_throw(arg.substr(0, arg.find('=')))) {
      i -= i > 0 && known->get_expected_min() > 0 && arg.find('=') == std::string::npos ? 1 : 0;
    } else if (arg.size() > 2) {
      others.push_back(arg);
      args.erase(args.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

static int complainOfSubcommand(const std::string &given) {
  return complain(CLI::ExistingPath(std::string(given)).empty()
                      ? "name a subcommand first, as in: irlens check " + given
                      : "there is no subcommand '" + given + "'; --help lists them");
}

/// Output failed, as on a full disk. A closed pipe is no loss: `head` leaves on purpose.
static bool wasOutputLost() {
  return !std::cout.flush() && !platform::isPipe(platform::standardOutput);
}

static int run(Subcommand &command, const Toolkit &toolkit) {
  try {
    return command.run(toolkit);
  } catch (const boost::system::system_error &error) {
    // Asio has no other way to say that it got no descriptors for the event loop.
    return complain("cannot run: " + platform::explainShortage(error.code().value()));
  }
}

int main(int argc, char **argv, mlir::DialectRegistry &registry) {
  platform::fillStandardStreams();
  CLI::App app("A language server and daemon for MLIR. With no subcommand, it runs lsp.", "irlens");
  app.set_version_flag("--version",
                       "irlens " + std::string(version) + ", with MLIR " LLVM_VERSION_STRING);
  app.require_subcommand(0, 1);
  app.footer("Start with: irlens check FILE.mlir\nEach subcommand has its own --help.");

  IrOptions irOptions;
  std::string logLevel;
  Subcommand *chosen = nullptr;
  const std::vector<std::unique_ptr<Subcommand>> commands = makeCommands();
  for (const std::unique_ptr<Subcommand> &command : commands) {
    const Subcommand::Description description = command->describe();
    CLI::App &parser = *app.add_subcommand(description.name, description.summary);
    parser.footer(description.examples.empty() ? "" : "Examples:\n" + description.examples);
    addOptions(parser, description.options);
    if (description.readsIr)
      addOptions(parser, irOptions.describe());
    addOptions(parser, {{"--log",
                         &logLevel,
                         "How much to log on standard error",
                         "LEVEL",
                         {"error", "info", "verbose"}}});
    parser.callback([&] { chosen = command.get(); });
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::none_of(commands, [&](const auto &command) {
        return command->describe().name == argv[1];
      }))
    return complainOfSubcommand(argv[1]);
  try {
    std::vector<std::string> args = normalise({argv + 1, argv + argc}, app);
    for (const std::unique_ptr<Subcommand> &command : commands)
      if (const auto description = command->describe();
          description.otherFlags != nullptr && description.name == args.back())
        takeOtherFlags(args, *app.get_subcommand(description.name), *description.otherFlags);
    app.parse(args);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? exitClean : exitMisuse;
  }
  if (chosen == nullptr)
    return complain("name a subcommand; --help lists them");

  const std::string level = logLevel.empty() ? chosen->defaultLogLevel() : logLevel;
  if (level == "verbose")
    startLog(LogLevel::verbose);
  else
    startLog(level == "info" ? LogLevel::info : LogLevel::error);
  platform::ignoreWriteSignals();

  Toolkit toolkit{registry, makeMethodTable()};
  if (const std::optional<protocol::Error> error = irOptions.apply(toolkit, *chosen))
    return complain(error->message);
  const int exitCode = run(*chosen, toolkit);
  return wasOutputLost() ? complain("cannot write to standard output") : exitCode;
}

} // namespace irlens
