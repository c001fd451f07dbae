#include "server/compiler/Broker.h"

#include "server/platform/Socket.h"
#include "server/platform/Subprocess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens::compiler {
namespace {

/// A request is the two lists of dialects, the passes, the form and the text. A reply is the
/// compiler's name, the end, the failure, the IR and the log.
using Fields = std::array<std::string, 5>;

bool send(int socket, Fields fields) {
  return llvm::all_of(fields, [&](std::string &field) {
    std::uint64_t size = field.size();
    return platform::sendAll(socket, std::as_writable_bytes(std::span(&size, 1)),
                             std::as_writable_bytes(std::span(field)));
  });
}

bool receive(int socket, Fields &fields) {
  constexpr std::uint64_t longest = std::uint64_t{1} << 31;
  return llvm::all_of(fields, [&](std::string &field) {
    std::uint64_t size = 0;
    if (!platform::receiveAll(socket, std::as_writable_bytes(std::span(&size, 1))) ||
        size > longest)
      return false;
    field.resize(size);
    return platform::receiveAll(socket, std::as_writable_bytes(std::span(field)));
  });
}

Dialects dialectsIn(llvm::StringRef list) {
  Dialects dialects;
  for (const llvm::StringRef name : llvm::split(list, ' '))
    if (!name.empty())
      dialects.emplace(name);
  return dialects;
}

/// A request with no form asks only which compiler it would be.
Fields answer(const Fields &request, Broker::Choose choose) {
  const auto &[unknown, known, passes, form, text] = request;
  const Chosen chosen = choose(dialectsIn(unknown), dialectsIn(known), {});
  if (!chosen.compiler || form.empty())
    return {chosen.compiler ? chosen.compiler->name() : "", "", chosen.failure};
  const bool isOurs = llvm::is_contained(
      {"", "cse", "inline", "canonicalize", "loop-invariant-code-motion"}, passes);
  const auto printed = static_cast<Form>(std::min<int>(form[0] & 3, static_cast<int>(Form::plain)));
  Output output = chosen.compiler->run({text, passes, printed, !isOurs});
  return {chosen.compiler->name(), std::string(1, static_cast<char>(output.end)),
          std::move(output.failure), std::move(output.ir), std::move(output.log)};
}

} // namespace

class Broker::Remote : public Compiler {
public:
  Remote(int socket, const Dialects &unknown, const Dialects &known)
      : socket(socket), unknown(llvm::join(unknown, " ")), known(llvm::join(known, " ")),
        choice(ask({}, {}, {})) {}

  std::string name() const override { return choice[0]; }
  std::string failure() const { return choice[2]; }

  Output run(const Job &job) override {
    auto [title, end, why, ir, log] =
        ask(job.passes, std::string(1, static_cast<char>(job.form)), job.text);
    Output output{.end = end.empty() ? Output::End::unusable : static_cast<Output::End>(end[0]),
                  .ir = std::move(ir),
                  .log = std::move(log),
                  .failure = std::move(why)};
    output.status = output.succeeded() ? 0 : 1;
    output.messages = messagesIn(output.log);
    return output;
  }

private:
  Fields ask(std::string passes, std::string form, std::string_view text) const {
    Fields reply;
    if (!send(socket, {unknown, known, std::move(passes), std::move(form), std::string(text)}) ||
        !receive(socket, reply))
      return {"", "", "the process that runs the compiler has ended"};
    return reply;
  }

  int socket;
  std::string unknown;
  std::string known;
  Fields choice;
};

Broker::Broker(const std::function<void()> &setUp, Choose choose) {
  auto started = platform::forkServer([&](int client) {
    setUp();
    for (Fields request; receive(client, request) && send(client, answer(request, choose));) {
    }
  });
  if (started)
    socket = std::move(*started);
}

Broker::~Broker() = default;

Chosen Broker::choose(const Dialects &unknown, const Dialects &known) {
  std::unique_ptr<Remote> &remote = remotes[{unknown, known}];
  if (!remote)
    remote = std::make_unique<Remote>(socket.get(), unknown, known);
  return {remote->name().empty() ? nullptr : remote.get(), remote->failure()};
}

} // namespace irlens::compiler
