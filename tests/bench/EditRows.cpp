// What someone who types in an editor waits for.
#include "tests/bench/Editor.h"
#include "tests/bench/Rows.h"

namespace irlens::bench {
namespace {

using namespace std::chrono_literals;

Comparison withUpstreamEdit(const Workload &workload, Goal goal) {
  return {"upstream's edit", upstreamOn(workload).edit, goal};
}

struct Session {
  Samples edits;
  double memory;
};

/// Opens the workload and edits it, each edit following the diagnostics of the one before.
Session typeInto(const Workload &workload) {
  Editor editor(workload, Server::irlens);
  editor.open().untilDiagnostics();
  const Session session{.edits = {300, 3s, [&] { return editor.edit().untilDiagnostics(); }},
                        .memory = editor.memory()};
  editor.checkThatItSeesErrors();
  return session;
}

double startUpToDiagnostics(const Workload &workload, Server server) {
  return Samples(15, 2s,
                 [&] {
                   Editor editor(workload, server);
                   editor.open().untilDiagnostics();
                   return millisecondsBetween(editor.launched, editor.client.receivedAt());
                 })
      .median();
}

Samples typeWithHints(Editor &editor) {
  editor.open().untilDiagnostics();
  return {100, 8s, [&] {
            editor.edit();
            editor.untilAnswer("textDocument/inlayHint", {{"range", editor.view()}});
            return editor.untilDiagnostics();
          }};
}

double hintsWith(const Workload &workload, const Json &settings) {
  Editor editor(workload, Server::irlens);
  editor.client.notify("workspace/didChangeConfiguration", {{"settings", {{"irlens", settings}}}});
  return typeWithHints(editor).median();
}

const std::string pipeline = "builtin.module(any(canonicalize,cse))";

} // namespace

void measureRoundTrip(const Workload &, Report &report) {
  LspClient client;
  const std::string uri = client.open("// A comment.\n");
  client.diagnostics(uri);
  const Samples trips(1000, 1s, [&] {
    client.change(uri, {{0, 3}, {0, 4}}, "A");
    client.diagnostics(uri);
    return millisecondsBetween(client.sentAt(), client.receivedAt());
  });
  report.add({"A round trip with no work", trips.median()});
}

void measureEdits(const Workload &workload, Report &report) {
  const Upstream &upstream = upstreamOn(workload);
  const bool isHuge = workload.group == "huge";
  const std::string where = isHuge ? " in one huge function" : "";
  for (const bool isTyped : {false, true}) {
    Editor editor(workload, Server::irlens);
    editor.open().untilDiagnostics();
    const Samples times(isTyped ? 600 : 300, 4s, [&] {
      return (isTyped ? editor.press() : editor.edit()).untilDiagnostics();
    });
    const std::string what = isTyped ? "Key" : "Edit";
    const auto against = [&](Goal goal) {
      return isTyped ? Comparison{"upstream's key", upstream.key, goal}
                     : withUpstreamEdit(workload, goal);
    };
    report.add({what + " to diagnostics" + where + ", median", times.median(),
                against(isHuge ? timesLess(30).aimingFor(100) : timesLess(300).aimingFor(1000))});
    const std::string slow = what + " to diagnostics" + where + ", p95";
    if (isHuge)
      report.add({slow, times.percentile(95)});
    else
      report.add({slow, times.percentile(95), against(timesLess(100).aimingFor(300))});
    const Json status = editor.client.request("irlens/status").at("perDocument").at(0);
    report.addEdits(what + "s" + where, status.at("splices"), status.at("fallbacks"));
    if (!isTyped)
      editor.checkThatItSeesErrors();
  }
}

void measureHints(const Workload &workload, Report &report) {
  const Upstream &upstream = upstreamOn(workload);
  const bool isHuge = workload.group == "huge";
  Editor editor(workload, Server::irlens);
  const Samples edits = typeWithHints(editor);
  report.add({std::string("Edit to diagnostics and hints") +
                  (isHuge ? " in one huge function" : "") + ", median",
              edits.median(),
              withUpstreamEdit(workload, isHuge ? timesLess(5).aimingFor(20)
                                                : timesLess(60).aimingFor(150))});
  report.add({"Memory after up to 100 edits with hints", editor.memory(),
              Comparison{"upstream", upstream.memory, atMostTimes(0.67).aimingFor(0.5)}, "MB"});
}

void measureMemoryHints(const Workload &workload, Report &report) {
  const double without = hintsWith(workload, {{"hints", {{"memory", false}}}});
  report.add({"Edit to hints, with those at misused memory", hintsWith(workload, Json::object()),
              Comparison{"without them", without, atMostTimes(1.2)}});
}

void measureShortcut(const Workload &workload, Report &report) {
  // Only the default options have the shortcut. A limit that is seldom reached adds no other work.
  const double inlining = hintsWith(workload, {{"inliner", {{"maxIterations", 5}}}});
  report.add({"Edit to hints, with the inliner's shortcut", hintsWith(workload, Json::object()),
              Comparison{"inlining", inlining, timesLess(1.2)}});
}

void measureOpening(const Workload &workload, Report &report) {
  const auto hover = [&](Server server) {
    int run = 0;
    return medianOfFew([&] {
      Editor editor(workload, server);
      for (int skipped = run++; skipped > 0; --skipped)
        editor.text.cursor(); // Each run hovers somewhere else.
      return editor.open().untilHover();
    });
  };
  report.add({"Open to first hover", hover(Server::irlens),
              Comparison{"upstream", hover(Server::upstream), timesLess(8).aimingFor(15)}});
  report.add({"Open to all diagnostics", medianOfFew([&] {
                return Editor(workload, Server::irlens).open().untilDiagnostics();
              }),
              Comparison{"upstream", upstreamOn(workload).open, timesLess(2).aimingFor(3)}});
}

void measureStartUp(const Workload &workload, Report &report) {
  report.add(
      {"Start to diagnostics", startUpToDiagnostics(workload, Server::irlens),
       Comparison{"upstream", startUpToDiagnostics(workload, Server::upstream), atMostTimes(1.5)}});
}

void measureTenTimes(const Workload &workload, Report &report) {
  const Workload larger = repeated(workload, 10);
  larger.prepare();
  const Session once = typeInto(workload);
  const Session tenfold = typeInto(larger);
  const std::string against = "at its own size";
  report.add({"Ten times the size: edit, median", tenfold.edits.median(),
              Comparison{against, once.edits.median(), atMostTimes(2)}});
  const auto open = [](const Workload &sized) {
    return Samples(5, 30s, [&] { return Editor(sized, Server::irlens).open().untilDiagnostics(); })
        .median();
  };
  report.add({"Ten times the size: open", open(larger),
              Comparison{against, open(workload), atMostTimes(12)}});
  report.add({"Ten times the size: memory", tenfold.memory,
              Comparison{against, once.memory, atMostTimes(12)}, "MB"});
}

void measureHugeFunction(const Workload &workload, Report &report) {
  Editor editor(workload, Server::irlens);
  editor.open().untilDiagnostics();

  // Edits that are far apart and come at once cost a reparse of the function.
  const double burst = medianOfFew([&] {
    const auto start = Clock::now();
    for (int keystroke = 0; keystroke < 20; ++keystroke)
      editor.edit();
    editor.untilDiagnostics();
    return millisecondsBetween(start, editor.client.receivedAt());
  });
  report.add(
      {"One huge function: 20 edits at once", burst, withUpstreamEdit(workload, atMostTimes(2))});

  for (const std::string method : {"hover", "definition"}) {
    const double answer = medianOfFew([&] {
      editor.edit();
      const double time = editor.untilAnswer("textDocument/" + method,
                                             {{"position", editor.text.cursor().onOperand}});
      editor.untilDiagnostics();
      return time;
    });
    report.add({"One huge function: " + method + " after an edit", answer,
                withUpstreamEdit(workload, timesLess(10))});
  }
}

void measurePipeline(const Workload &workload, Report &report) {
  const double rerun =
      medianOfFew([&] { return timeOf(workload.upstreamOpt("--pass-pipeline=" + pipeline)); });
  Editor editor(workload, Server::irlens);
  editor.open().untilDiagnostics();
  const Samples edits(50, 3s, [&] {
    editor.edit();
    return editor.untilAnswer("irlens/runPipeline",
                              {{"pipeline", pipeline}, {"range", editor.editedRange()}});
  });
  report.add({"Edit to that function's pipeline output", edits.median(),
              Comparison{"rerunning `mlir-opt`", rerun, timesLess(30)}});
}

void measureKeptOutput(const Workload &workload, Report &report) {
  Editor editor(workload, Server::irlens);
  editor.open().untilDiagnostics();
  const auto untilOutput = [&] {
    return editor.untilAnswer("irlens/runPipeline", {{"pipeline", pipeline}});
  };
  untilOutput();
  const Samples inBody(15, 5s, [&] {
    editor.edit();
    return untilOutput();
  });
  // After an edit outside the functions, the document is parsed and printed whole.
  const double whole = medianOfFew([&] {
    editor.edit().client.change(editor.uri, {}, " ");
    return untilOutput();
  });
  report.add({"Edit to the whole pipeline output, from kept text", inBody.median(),
              Comparison{"parsing and printing", whole, timesLess(5)}});
}

} // namespace irlens::bench
