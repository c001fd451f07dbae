#include "tests/bench/Rows.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iostream>

namespace irlens::bench {
namespace {

using Names = std::vector<std::string>;

struct Row {
  std::string name;
  std::string summary;
  /// The workloads, or groups of them, that it runs on unless told otherwise.
  Names usual;
  void (*measure)(const Workload &, Report &);
};

const std::vector<Row> rows = {
    {"trip", "a round trip with no work", {"small"}, measureRoundTrip},
    {"edit", "edit or key to diagnostics", {"real", "further", "huge"}, measureEdits},
    {"hints", "edit to inlay hints, and memory", {"real", "further", "huge"}, measureHints},
    {"memory", "what the hints at misused memory cost", {"real", "loops"}, measureMemoryHints},
    {"shortcut", "what hints gain from the inliner's shortcut", {"real"}, measureShortcut},
    {"open", "open to first hover and to diagnostics", {"real", "further"}, measureOpening},
    {"access", "next access from cold", {"real"}, measureNextAccess},
    {"cse", "CSE candidates from cold", {"real", "further"}, measureCse},
    {"first", "a first pipeline on a whole module", {"real", "further"}, measureFirstPipeline},
    {"folder", "check on many small files", {"small"}, measureFolder},
    {"inline", "inline history from cold", {"real"}, measureInlining},
    {"pipeline", "edit to a function's pipeline output", {"real"}, measurePipeline},
    {"kept", "what a whole pipeline output gains from kept text", {"real"}, measureKeptOutput},
    {"http", "warm queries to the daemon", {"real"}, measureHttp},
    {"soak", "the daemon under many clients and many edits", {"small"}, measureSoak},
    {"scale", "the same file at ten times the size", {"cpp"}, measureTenTimes},
    {"huge", "one huge function", {"huge"}, measureHugeFunction},
    {"growth", "each analysis against the length of a function", {"model"}, measureGrowth},
    {"shapes", "check against the size of its input", {"shapes"}, measureShape},
    {"jax", "edit to diagnostics in a JAX module", {"small"}, measureJaxEdits},
    {"log", "the timeline of a 100 MB log", {"log", "c", "c-debug", "cpp"}, measureLog},
    {"start", "start-up included", {"small"}, measureStartUp},
    {"methods", "each other method", {"small", "cpp"}, measureMethods},
    {"commands", "each subcommand", {"small", "cpp"}, measureCommands},
};

bool has(const Names &names, const std::string &name) {
  return std::ranges::find(names, name) != names.end();
}

bool selects(const Names &names, const Workload &workload) {
  return has(names, workload.name) || has(names, workload.group);
}

struct Selection {
  Names rows;
  Names workloads;
  Names files;
  bool goalsOnly = false;
  bool generateOnly = false;
};

void describeOptions(CLI::App &app, Selection &selection) {
  Names rowNames;
  std::string footer = "Rows:\n";
  for (const Row &row : rows) {
    rowNames.push_back(row.name);
    footer +=
        "  " + row.name + ": " + row.summary + " (" + CLI::detail::join(row.usual, ", ") + ")\n";
  }
  std::set<std::string> workloadNames;
  footer += "Workloads:\n";
  for (const Workload &workload : workloads()) {
    workloadNames.insert({workload.name, workload.group});
    footer += "  " + workload.name + " (" + workload.group + ")\n";
  }
  app.footer(footer);
  app.add_option("-r,--row", selection.rows, "Only these rows")
      ->delimiter(',')
      ->check(CLI::IsMember(rowNames).description(""));
  app.add_option("-w,--workload", selection.workloads, "These workloads or groups")
      ->delimiter(',')
      ->check(CLI::IsMember(workloadNames).description(""));
  app.add_option("-f,--file", selection.files, "Files of your own, as workloads")
      ->check(CLI::ExistingFile);
  app.add_flag_callback(
      "--goals",
      [&] {
        selection.rows = {"trip", "edit", "hints", "open", "cse", "first", "folder"};
        selection.goalsOnly = true;
      },
      "Only the main goals, with the tables of docs/performance.md on standard output");
  app.add_flag("--generate", selection.generateOnly,
               "Only write the workloads, and print their paths");
}

/// Rows that are named run on every workload that is named. Otherwise each keeps to its usual ones.
bool wants(const Selection &selection, const Row &row, const Workload &workload) {
  if (selection.rows.empty())
    return selects(row.usual, workload);
  return has(selection.rows, row.name) &&
         (!selection.workloads.empty() || !selection.files.empty() || selects(row.usual, workload));
}

std::vector<Workload> chosenWorkloads(const Selection &selection) {
  const bool all = selection.workloads.empty() && selection.files.empty();
  std::vector<Workload> chosen;
  for (const Workload &workload : workloads())
    if (all || selects(selection.workloads, workload))
      chosen.push_back(workload);
  for (const std::string &file : selection.files)
    chosen.push_back(
        {.name = Path(file).stem(), .group = "real", .file = std::filesystem::absolute(file)});
  return chosen;
}

int runBenchmarks(const Selection &selection) {
  std::vector<Workload> chosen = chosenWorkloads(selection);
  std::erase_if(chosen, [&](const Workload &workload) {
    return std::ranges::none_of(rows,
                                [&](const Row &row) { return wants(selection, row, workload); }) ||
           !workload.prepare();
  });
  if (selection.generateOnly) {
    for (const Workload &workload : chosen)
      std::cout << workload.path().string() << '\n';
    return 0;
  }
  Report report(selection.goalsOnly ? std::cerr : std::cout);
  for (const Row &row : rows) {
    for (const Workload &workload : chosen) {
      report.workload = workload.name;
      try {
        if (wants(selection, row, workload))
          row.measure(workload, report);
      } catch (const std::exception &failure) {
        report.addFailure(row.name, failure.what());
      }
    }
  }
  return report.finish() ? 0 : 1;
}

} // namespace
} // namespace irlens::bench

int main(int argc, char **argv) {
  CLI::App app("Times irlens against upstream's tools, and prints a Markdown table.",
               "./dev bench");
  irlens::bench::Selection selection;
  describeOptions(app, selection);
  CLI11_PARSE(app, argc, argv);
  try {
    return runBenchmarks(selection);
  } catch (const std::exception &failure) {
    std::cerr << "cannot generate the workloads: " << failure.what() << '\n';
    return 1;
  }
}
