#include "server/transport/Sockets.h"

#include "server/front/Log.h"
#include "server/platform/FileSystem.h"
#include "server/platform/Process.h"

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>

#include <filesystem>

namespace irlens {
namespace {

namespace asio = boost::asio;
namespace ssl = asio::ssl;
using asio::ip::tcp;
using boost::system::error_code;
using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;
using Generic = asio::generic::stream_protocol;
using LocalEndpoint = asio::local::stream_protocol::endpoint;
using Socket = Generic::socket;

constexpr std::chrono::seconds connectTime{10};

class SocketStream final : public Stream {
public:
  SocketStream(EventLoop &loop, Socket connected) : Stream(loop), socket(std::move(connected)) {
    // Both options fail harmlessly on a Unix socket. Keep-alive finds peers whose machine has gone.
    error_code error;
    error = socket.set_option(tcp::no_delay(true), error);
    error = socket.set_option(Socket::keep_alive(true), error);
  }

  SSL *useTls(ssl::context &context) { return tls.emplace(socket, context).native_handle(); }

  /// Reads and writes wait until the handshake is over.
  void handshake(ssl::stream_base::handshake_type role, std::function<void(error_code)> then) {
    shakingHands = true;
    tls->async_handshake(
        role, [this, self = shared_from_this(), then = std::move(then)](error_code error) {
          shakingHands = false;
          if (error)
            closeDescriptors();
          for (const std::function<void()> &resume : std::exchange(waiting, {}))
            resume();
          then(error);
        });
  }

private:
  /// One type for every handler, so that Asio's TLS machinery is compiled once for each direction.
  using Handler = std::function<void(error_code, std::size_t)>;
  static Handler handler(Moved then) {
    return [then = std::move(then)](error_code, std::size_t count) { then(count); };
  }

  void readSome(std::span<char> bytes, Moved then) override {
    const asio::mutable_buffer buffer(bytes.data(), bytes.size());
    if (shakingHands)
      waiting.emplace_back([this, bytes, then] { readSome(bytes, then); });
    else if (tls && socket.is_open())
      tls->async_read_some(buffer, handler(std::move(then)));
    else
      socket.async_read_some(buffer, handler(std::move(then)));
  }

  void writeSome(std::string_view bytes, Moved then) override {
    const asio::const_buffer buffer(bytes.data(), bytes.size());
    if (shakingHands)
      waiting.emplace_back([this, bytes, then] { writeSome(bytes, then); });
    else if (tls && socket.is_open())
      tls->async_write_some(buffer, handler(std::move(then)));
    else
      socket.async_write_some(buffer, handler(std::move(then)));
  }

  void shutDownOutput(std::function<void(bool)> then) override {
    sendCloseNotify([this, then = std::move(then)] {
      error_code error;
      then(!socket.shutdown(Socket::shutdown_send, error));
    });
  }

  /// Without `close_notify`, the peer cannot tell the end of a TLS stream from a cut.
  void sendCloseNotify(const std::function<void()> &then) {
    SSL *session = tls && socket.is_open() ? tls->native_handle() : nullptr;
    const int state = session ? SSL_get_shutdown(session) : 0;
    if (!session || SSL_is_init_finished(session) == 0 || (state & SSL_SENT_SHUTDOWN) != 0) {
      then();
      return;
    }
    // Asio would wait for the peer's `close_notify`, and fail on any data that comes before it.
    SSL_set_shutdown(session, SSL_RECEIVED_SHUTDOWN);
    tls->async_shutdown([self = shared_from_this(), then](error_code) { then(); });
    SSL_set_shutdown(session, state | SSL_SENT_SHUTDOWN);
  }

  void awaitHangUp(std::function<void()> then) override {
    socket.async_wait(Socket::wait_error, [then = std::move(then)](error_code) { then(); });
  }

  void closeDescriptors() override {
    // Asio writes at once what the socket has room for.
    sendCloseNotify([] {});
    error_code error;
    error = socket.close(error);
    waiting.clear();
  }

  Socket socket;
  std::optional<ssl::stream<Socket &>> tls;
  bool shakingHands = false;
  std::vector<std::function<void()>> waiting;
};

ssl::context makeContext(ssl::context::method role) {
  ssl::context context(role);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  return context;
}

std::vector<tcp::endpoint> resolve(EventLoop &loop, const Address &address) {
  const auto found = tcp::resolver(loop.io()).resolve(address.host, std::to_string(address.port),
                                                      tcp::resolver::numeric_service);
  return {found.begin(), found.end()};
}

bool isLoopback(const tcp::endpoint &endpoint) { return endpoint.address().is_loopback(); }

class Acceptor : public std::enable_shared_from_this<Acceptor> {
public:
  Acceptor(EventLoop &loop, OnAccepted onAccepted)
      : loop(loop), acceptor(loop.io()), spare(loop.io()), onAccepted(std::move(onAccepted)) {}
  ~Acceptor() {
    if (std::error_code ignored; !socketFile.empty())
      std::filesystem::remove(socketFile, ignored);
  }

  void bindLocal(const std::string &path) {
    const Generic::endpoint endpoint{LocalEndpoint(path)};
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
      if (!std::filesystem::is_socket(path))
        throw std::runtime_error("that file is not a socket");
      error_code error;
      if (Socket(loop.io()).connect(endpoint, error) != asio::error::connection_refused)
        throw std::runtime_error("another daemon is listening there");
      std::filesystem::remove(path);
    }
    acceptor.open(endpoint.protocol());
    // The file takes its mode from the socket, so there is no moment when others could open it.
    if (const std::error_code error = platform::makePrivate(acceptor.native_handle()))
      throw std::system_error(error);
    acceptor.bind(endpoint);
    socketFile = path;
    acceptor.listen();
  }

  /// Fills in the port, and whether it uses TLS.
  void bindTcp(Address &address, const TlsIdentity &identity) {
    const tcp::endpoint endpoint = resolve(loop, address).front();
    if (!identity.certificate.empty()) {
      context = makeContext(ssl::context::tls_server);
      context->use_certificate_chain_file(identity.certificate);
      context->use_private_key_file(identity.key, ssl::context::pem);
      if (SSL_CTX_check_private_key(context->native_handle()) != 1)
        throw std::runtime_error("--tls-key is not the key of --tls-cert");
      address.tls = true;
    } else if (address.tls || !isLoopback(endpoint)) {
      throw std::runtime_error(std::string(address.tls ? "it" : "an address other than loopback") +
                               " needs TLS: give --tls-cert and --tls-key");
    }
    tcp::acceptor bound(loop.io(), endpoint);
    address.port = bound.local_endpoint().port();
    acceptor.assign(endpoint.protocol(), bound.release());
  }

  /// Holds a descriptor back, with which to tell a client that there are no more.
  error_code reserveSpare() {
    error_code error;
    return spare.is_open() ? error : spare.open(LocalEndpoint().protocol(), error);
  }

  void acceptNext() {
    acceptor.async_accept([weak = weak_from_this()](error_code error, Socket socket) {
      if (const std::shared_ptr<Acceptor> self = weak.lock())
        self->accepted(error, std::move(socket));
    });
  }

private:
  void accepted(error_code error, Socket socket) {
    if (error == asio::error::no_descriptors && spare.is_open()) {
      error = spare.close(error);
      acceptNext();
      return;
    }
    if (error) {
      // Most likely out of descriptors, which trying again at once would not cure.
      log(LogLevel::error, "cannot accept a connection: " + error.message());
      retry = loop.after(std::chrono::milliseconds(200), [this] { acceptNext(); });
      return;
    }
    const auto stream = std::make_shared<SocketStream>(loop, std::move(socket));
    if (context) {
      stream->useTls(*context);
      stream->handshake(ssl::stream_base::server, [](error_code failure) {
        if (failure)
          log(LogLevel::verbose, "a TLS handshake failed: " + failure.message());
      });
    }
    error = reserveSpare();
    onAccepted(stream,
               error ? std::optional(platform::explainShortage(error.value())) : std::nullopt);
    acceptNext();
  }

  EventLoop &loop;
  asio::basic_socket_acceptor<Generic> acceptor;
  Socket spare;
  OnAccepted onAccepted;
  std::optional<ssl::context> context;
  std::string socketFile;
  Task retry;
};

/// Runs the loop until the operation that `start` begins is over. `abort` must make it so.
error_code await(EventLoop &loop, const std::function<void(std::function<void(error_code)>)> &start,
                 const std::function<void()> &abort) {
  error_code outcome;
  const Task deadline = loop.after(connectTime, [&] {
    outcome = asio::error::timed_out;
    abort();
  });
  start([&](error_code error) {
    outcome = outcome ? outcome : error;
    loop.stop();
  });
  loop.run();
  return outcome;
}

void secure(EventLoop &loop, SocketStream &stream, const std::string &host,
            const std::string &trusted) {
  ssl::context context = makeContext(ssl::context::tls_client);
  context.set_verify_mode(ssl::verify_peer);
  if (trusted.empty())
    context.set_default_verify_paths();
  else
    context.load_verify_file(trusted);
  SSL *session = stream.useTls(context);
  // RFC 6066 allows neither an IP address nor a final dot in the server's name.
  const std::string name = host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0));
  error_code notAnAddress;
  asio::ip::make_address(name, notAnAddress);
  if (SSL_set1_host(session, name.c_str()) != 1 ||
      (notAnAddress && SSL_set_tlsext_host_name(session, name.c_str()) != 1))
    throw std::runtime_error("TLS cannot check this host name");
  const error_code error = await(
      loop, [&](auto then) { stream.handshake(ssl::stream_base::client, std::move(then)); },
      [&] { stream.close(); });
  if (const long verdict = SSL_get_verify_result(session); verdict != X509_V_OK)
    throw std::runtime_error(std::string("its certificate is not trusted: ") +
                             X509_verify_cert_error_string(verdict));
  if (error)
    throw std::runtime_error("the TLS handshake failed: " + error.message());
}

ConnectedStream connectOrThrow(EventLoop &loop, const Address &address,
                               const std::string &trusted) {
  ConnectedStream connected;
  std::vector<Generic::endpoint> endpoints;
  if (address.kind == Address::Kind::local) {
    endpoints.emplace_back(LocalEndpoint(address.path));
  } else {
    const std::vector<tcp::endpoint> found = resolve(loop, address);
    connected.isSameMachine = std::ranges::all_of(found, isLoopback);
    endpoints.assign(found.begin(), found.end());
  }
  Socket socket(loop.io());
  const auto start = [&](const auto &then) {
    asio::async_connect(socket, endpoints,
                        [then](error_code error, const Generic::endpoint &) { then(error); });
  };
  if (const error_code error = await(loop, start, [&] { socket.close(); }))
    throw std::runtime_error(error.message());

  const auto stream = std::make_shared<SocketStream>(loop, std::move(socket));
  if (address.kind != Address::Kind::local &&
      (address.tls || !trusted.empty() || !connected.isSameMachine))
    secure(loop, *stream, address.host, trusted);
  connected.stream = stream;
  return connected;
}

/// The exception's message, without the place in Asio's source that it names.
std::string describe(const std::exception &exception) {
  const std::string text = exception.what();
  return text.substr(0, text.find(" ["));
}

} // namespace

Expected<Listener> listen(EventLoop &loop, Address address, const TlsIdentity &identity,
                          OnAccepted onAccepted) {
  const auto acceptor = std::make_shared<Acceptor>(loop, std::move(onAccepted));
  try {
    if (address.kind == Address::Kind::local)
      acceptor->bindLocal(address.path);
    else
      acceptor->bindTcp(address, identity);
  } catch (const std::exception &exception) {
    return Error{ErrorCode::requestFailed,
                 "cannot listen on " + address.text() + ": " + describe(exception)};
  }
  std::ignore = acceptor->reserveSpare();
  acceptor->acceptNext();
  return Listener{std::move(address), acceptor};
}

Expected<ConnectedStream> connect(EventLoop &loop, const Address &address,
                                  const std::string &trusted) {
  try {
    return connectOrThrow(loop, address, trusted);
  } catch (const std::exception &exception) {
    return Error{ErrorCode::requestFailed,
                 "cannot connect to " + address.text() + ": " + describe(exception)};
  }
}

} // namespace irlens
