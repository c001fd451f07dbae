#pragma once

#include "protocol/Basics.h"
#include "server/features/MethodCall.h"

namespace irlens {

class Snapshot;

/// When a worker must enter the sandbox, for good, before it runs a method. Other workers stay out,
/// since sanitizers and profilers cannot report from there.
enum class Sandboxing : std::uint8_t {
  /// If the client's settings or the params give the inliner a pipeline.
  withInlinerPipeline,
  /// For the methods of `Lane::pipeline`, which run passes or read bytecode.
  always,
  /// The method leaves a client's passes to the `--opt-tool`, which gets a sandbox of its own.
  never,
};

/// Every request that irlens answers, over any transport. Built before the zygote forks and not
/// changed after, so the front and the workers have the same one.
class MethodTable {
public:
  /// A request whose params were good.
  struct Prepared {
    /// The document to find before `run`, if the method needs one.
    std::optional<protocol::TextDocument> document;
    std::function<void(MethodCall &)> run;
  };
  using Result = protocol::Expected<protocol::RawJson>;
  struct Method {
    /// In the front. Empty for a method that only the front may ask of a worker.
    std::function<protocol::Expected<Prepared>(const protocol::Json &)> prepare;
    /// In a worker; takes the params as JSON text.
    std::function<Result(Snapshot &, std::string_view)> work;
    /// If set, `MethodCall::ask` leaves it to this to find a worker.
    std::function<void(MethodCall &, Lane, const protocol::RawJson &, const MethodCall::OnReply &)>
        route;
    Sandboxing sandboxing = Sandboxing::withInlinerPipeline;
    /// Null unless the method's params have `InlinerOptions`.
    std::optional<protocol::InlinerOptions> (*inlinerOptionsIn)(std::string_view params) = nullptr;

    bool needsSandbox(const protocol::Settings &settings, std::string_view params) const {
      if (sandboxing != Sandboxing::withInlinerPipeline)
        return sandboxing == Sandboxing::always;
      const auto hasPipeline = [](const std::optional<protocol::InlinerOptions> &options) {
        return options && options->defaultPipeline;
      };
      return hasPipeline(settings.inliner) ||
             (inlinerOptionsIn && hasPipeline(inlinerOptionsIn(params)));
    }
  };

  /// A method that a worker answers. The handler gives a result or an `Expected` one.
  template <typename Params, typename Out>
  void add(const std::string &name, Lane lane, Out (*handler)(Snapshot &, const Params &)) {
    addPart(name, handler,
            lane == Lane::pipeline ? Sandboxing::always : Sandboxing::withInlinerPipeline);
    addAsync<Params>(name, [name, lane](MethodCall &call, const Params &params) {
      call.forward(lane, name, protocol::encode(params));
    });
  }

  /// A method that the front answers at once, from the text alone.
  template <typename Params, typename Out>
  void add(const std::string &name, Out (*handler)(const View &, const Params &)) {
    addAsync<Params>(name, [handler](MethodCall &call, const Params &params) {
      call.reply(toResult(handler(call.view(), params)));
    });
  }

  /// A method that the front answers in its own time, through `MethodCall::reply`. Params name
  /// their document with a `textDocument` member or a `document()` function.
  template <typename Params>
  void addAsync(const std::string &name,
                const std::function<void(MethodCall &, const Params &)> &handler) {
    methods[name].prepare = [handler](const protocol::Json &json) -> protocol::Expected<Prepared> {
      protocol::Expected<Params> params = protocol::decode<Params>(json);
      if (!params)
        return params.error();
      Prepared prepared;
      if constexpr (requires { params->textDocument; })
        prepared.document = {params->textDocument.uri,
                             std::exchange(params->textDocument.text, {})};
      else if constexpr (requires { params->document(); })
        prepared.document = params->document();
      prepared.run = [handler, params = std::move(*params)](MethodCall &call) {
        handler(call, params);
      };
      return prepared;
    };
  }

  /// The worker's part of a method, for an `addAsync` handler to ask for.
  template <typename Params, typename Out>
  void addPart(const std::string &name, Out (*handler)(Snapshot &, const Params &),
               Sandboxing sandboxing = Sandboxing::withInlinerPipeline) {
    methods[name].sandboxing = sandboxing;
    if constexpr (requires(Params params) { params.options->defaultPipeline; })
      methods[name].inlinerOptionsIn = [](std::string_view json) {
        const protocol::Expected<Params> params = protocol::decodeText<Params>(json);
        return params ? params->options : std::nullopt;
      };
    methods[name].work = [handler](Snapshot &snapshot, std::string_view json) -> Result {
      const protocol::Expected<Params> params = protocol::decodeText<Params>(json);
      if (!params)
        return params.error();
      return toResult(handler(snapshot, *params));
    };
  }

  /// What the reply to `initialize` announces, to each client or to those that have `needed`.
  struct Offer {
    std::string capability;
    std::string json;
    bool protocol::ClientAbilities::*needed;
  };
  /// Of several offers of one capability, the first that suits the client is made.
  void offer(std::string capability, std::string json,
             bool protocol::ClientAbilities::*needed = nullptr) {
    offers.push_back({std::move(capability), std::move(json), needed});
  }

  const Method *find(std::string_view name) const {
    const auto found = methods.find(name);
    return found == methods.end() ? nullptr : &found->second;
  }

  template <typename Out>
  static Result toResult(const Out &out) {
    if constexpr (protocol::codec::isA<Out, boost::system::result>)
      return out ? Result(protocol::encode(*out)) : Result(out.error());
    else
      return protocol::encode(out);
  }

  std::map<std::string, Method, std::less<>> methods;
  std::vector<Offer> offers;
};

} // namespace irlens
