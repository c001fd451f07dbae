#include "server/cli/FileQuestion.h"

#include "protocol/Diagnostics.h"
#include "server/cli/Client.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/SourceText.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"

namespace irlens {

using protocol::Expected;

int askAboutFile(
    const Toolkit &toolkit, const std::string &path, const std::string &method,
    const std::function<protocol::RawJson(const std::string &uri)> &paramsFor,
    const std::function<void(const protocol::RawJson &result, const std::string &name)> &print) {
  Client client(toolkit);
  ProgressBar bar;
  Expected<std::string> uri;
  Expected<protocol::RawJson> answer;
  Expected<protocol::DiagnosticsResult> checked;
  client.open(path, [&](Expected<std::string> opened) {
    uri = std::move(opened);
    if (!uri)
      return;
    client.send(
        method, paramsFor(*uri), [&](auto result) { answer = std::move(result); },
        bar.follow(path));
    client.ask<protocol::DiagnosticsResult>("irlens/diagnostics", protocol::DocumentParams{{*uri}},
                                            [&](auto result) { checked = std::move(result); });
  });
  client.run();
  bar.clear();
  if (!uri)
    return complain(uri.error().message);
  if (!answer || !checked)
    return complain(path + ": " + (answer ? checked.error() : answer.error()).message);
  if (const auto complaint = complaintIfOtherText(path, client.source(*uri), checked->diagnostics))
    return complain(*complaint, exitFailure);
  const std::string name = documentName(path, client.isImported(*uri));
  print(*answer, name);
  int exitCode = exitClean;
  for (const protocol::Diagnostic &diagnostic : checked->diagnostics)
    if (diagnostic.severity == protocol::Severity::error)
      exitCode = complain(placeOf(name, diagnostic.range.start) + diagnostic.message, exitFailure);
  return exitCode;
}

void complainOf(const std::string &path, const std::vector<protocol::Undecided> &undecided) {
  for (const protocol::Undecided &function : undecided)
    complain(placeOf(path, function.range.value_or(protocol::Range()).start) + function.message);
}

} // namespace irlens
