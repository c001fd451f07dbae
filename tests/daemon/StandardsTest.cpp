// What the standards for HTTP, TLS and file URIs ask.
#include "tests/daemon/Fixtures.h"
#include "tests/support/Manual.h"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <regex>

namespace irlens::test {
namespace {

const std::string authorization = "Authorization: Bearer " + std::string(Daemon::token) + "\r\n";
const std::string statusBody = requestOf("irlens/status").dump();
const std::string withStatusBody =
    "Content-Length: " + std::to_string(statusBody.size()) + "\r\n\r\n" + statusBody;

/// All that the daemon says to a client that sends this and no more.
std::string responseTo(const Daemon &daemon, const std::string &request) {
  Stream connection = Stream::connect(daemon.http);
  connection.write(request);
  connection.closeOutput();
  return connection.readToEnd();
}

/// Those of all the responses, parted by spaces.
std::string statusesFor(const Daemon &daemon, const std::string &request) {
  constexpr std::string_view start = "HTTP/1.1 ";
  const std::string text = responseTo(daemon, request);
  std::string statuses;
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1))
    if (std::isdigit(text[at + start.size()]) != 0)
      statuses += (statuses.empty() ? "" : " ") + text.substr(at + start.size(), 3);
  return statuses;
}

TEST_CASE("HTTP: a body in an unknown coding is never read as a request") {
  const Daemon daemon;
  const std::string hidden = postHeader(statusBody.size(), Daemon::token) + statusBody;
  const auto post = [&](const std::string &version, const std::string &fields,
                        const std::string &body) {
    return statusesFor(daemon, "POST /rpc HTTP/" + version + "\r\nHost: a\r\n" + authorization +
                                   "Transfer-Encoding: " + fields + "\r\n\r\n" + body);
  };
  for (const char *fields : {"gzip", "identity", "", "chunked, gzip", "xchunked", "chunked;a=b",
                             "chunked, chunked", "gzip\r\nContent-Length: 0",
                             "chunked\r\nContent-Length: 0", "chunked\r\nTransfer-Encoding: gzip"})
    CHECK_MESSAGE(post("1.1", fields, hidden) == "400", std::string(fields));
  const std::string chunks = "2\r\n{}\r\n0\r\n\r\n" + hidden;
  CHECK(post("1.1", "gzip, chunked", chunks) == "501");
  CHECK(post("1.1", "gzip\r\nTransfer-Encoding: chunked", chunks) == "501");
  CHECK(post("1.0", "chunked\r\nConnection: keep-alive", chunks) == "400");
  CHECK(post("1.1", "Chunked", chunks) == "200 200");
}

TEST_CASE("HTTP: HEAD gets the header of GET and no body, and every response has a date") {
  const Daemon daemon;
  const std::regex date(R"(\r\nDate: \w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT\r\n)");
  for (const std::string path : {"/healthz", "/rpc"}) {
    const std::string rest = path + " HTTP/1.1\r\nHost: a\r\n\r\n";
    const std::string whole = responseTo(daemon, "GET " + rest);
    CHECK(std::regex_search(whole, date));
    CHECK(std::regex_replace(responseTo(daemon, "HEAD " + rest), date, "") ==
          std::regex_replace(whole.substr(0, whole.find('{')), date, ""));
  }
}

TEST_CASE("HTTP: targets, Host and version 1.0") {
  const Daemon daemon;
  for (const std::string target : {"http://a:1/rpc", "HTTPS://[::1]/rpc?x=/y", "/rpc?x"})
    CHECK(statusesFor(daemon, "POST " + target + " HTTP/1.1\r\nHost: a:1\r\n" + authorization +
                                  withStatusBody) == "200");
  for (const std::string host : {"", "Host: a\r\nHost: b\r\n", "Host: a b\r\n", "Host: u@a\r\n"})
    CHECK(statusesFor(daemon, "GET /healthz HTTP/1.1\r\n" + host + "\r\n") == "400");
  CHECK(statusesFor(daemon, "\r\nGET /healthz HTTP/1.1\r\nHost: [::1]:80\r\n\r\n") == "200");

  const std::string expects = authorization + "Expect: 100-continue\r\n" + withStatusBody;
  CHECK(statusesFor(daemon, "POST /rpc HTTP/1.0\r\n" + expects) == "200");
  CHECK(statusesFor(daemon, "POST /rpc HTTP/1.1\r\nHost: a\r\n" + expects) == "100 200");
  CHECK(statusesFor(daemon, "GET /rpc HTTP/1.0\r\nConnection: Upgrade\r\nUpgrade: lsp\r\n" +
                                authorization + "\r\n") == "405");
}

TEST_CASE("HTTP: fields that are lists, and 100 before 101") {
  const Daemon daemon;
  const std::string fields = " /rpc HTTP/1.1\r\nHost: a\r\n" + authorization;
  const std::string upgrade = "GET" + fields + "Connection: Upgrade\r\nUpgrade: h2c, LSP\r\n";
  CHECK(statusesFor(daemon, upgrade + "\r\n") == "101");
  CHECK(statusesFor(daemon, upgrade + "Expect: 100-continue\r\n\r\n") == "100 101");
  CHECK(statusesFor(daemon, "POST" + fields + "Expect: a, 100-Continue\r\n" + withStatusBody) ==
        "100 200");
  CHECK(statusesFor(daemon,
                    "POST" + fields + "Transfer-Encoding: , chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n") ==
        "200");
}

TEST_CASE("HTTP: a wrong method and a long target have their own statuses") {
  const Daemon daemon;
  const std::string rest = " HTTP/1.1\r\nHost: a\r\n" + authorization + "\r\n";
  const std::string refusal = responseTo(daemon, "POST /healthz" + rest);
  CHECK(refusal.starts_with("HTTP/1.1 405"));
  CHECK(contains(refusal, "Allow: GET, HEAD\r\n"));
  CHECK(statusesFor(daemon, "BREW /rpc" + rest) == "501");
  const std::string padding(9000, 'a');
  CHECK(statusesFor(daemon, "GET /" + padding + rest) == "414");
  CHECK(statusesFor(daemon, "GET /healthz HTTP/1.1\r\nX: " + padding + "\r\n\r\n") == "431");
}

/// One end of a TLS connection on loopback, which shows how the other end behaves.
class TlsEnd {
public:
  /// With a certificate, it is the server.
  explicit TlsEnd(Descriptor connected, const std::string &certificate = {})
      : socket(std::move(connected)) {
    SSL_set_fd(session.get(), socket.get());
    if (!certificate.empty()) {
      SSL_use_certificate_chain_file(session.get(), certificate.c_str());
      SSL_use_PrivateKey_file(session.get(), (certificate + ".key").c_str(), SSL_FILETYPE_PEM);
    }
    REQUIRE((certificate.empty() ? SSL_connect : SSL_accept)(session.get()) == 1);
  }

  void write(std::string_view bytes) { SSL_write(session.get(), bytes.data(), bytes.size()); }
  void endOutput() { SSL_shutdown(session.get()); }
  std::string readToEnd() {
    std::string text;
    std::array<char, 4096> block{};
    for (int count = 0; (count = SSL_read(session.get(), block.data(), block.size())) > 0;)
      text.append(block.data(), count);
    return text;
  }
  bool gotCloseNotify() const {
    return (SSL_get_shutdown(session.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
  }
  std::string serverName() const {
    const char *name = SSL_get_servername(session.get(), TLSEXT_NAMETYPE_host_name);
    return name ? name : "";
  }

private:
  Descriptor socket;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX *)> context{SSL_CTX_new(TLS_method()), SSL_CTX_free};
  std::unique_ptr<SSL, void (*)(SSL *)> session{SSL_new(context.get()), SSL_free};
};

/// Port 0 listens on a free one, and gives its number; any other is connected to.
Descriptor loopbackSocket(std::uint16_t &port) {
  Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const timeval limit{.tv_sec = patience.count()};
  setsockopt(made.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto *generic = reinterpret_cast<sockaddr *>(&address);
  socklen_t size = sizeof(address);
  REQUIRE((port != 0 ? connect(made.get(), generic, size)
                     : bind(made.get(), generic, size) + listen(made.get(), 1) +
                           getsockname(made.get(), generic, &size)) == 0);
  port = ntohs(address.sin_port);
  return made;
}

TEST_CASE("TLS: both ends send close_notify, and only a name is the server's name") {
  if (!findProgram("openssl"))
    return;
  const TempFolder folder;
  const std::string certificate = certify(folder, "own", "IP:127.0.0.1,DNS:localhost");
  const Daemon daemon({"--tls-cert", certificate, "--tls-key", certificate + ".key"});
  const auto connectTo = [](const std::string &address) {
    std::uint16_t port = std::stoi(address.substr(address.rfind(':') + 1));
    return TlsEnd(loopbackSocket(port));
  };
  TlsEnd probe = connectTo(daemon.http);
  probe.write("GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n");
  CHECK(probe.readToEnd().ends_with(R"({"status":"ok"})"));
  CHECK(probe.gotCloseNotify());

  TlsEnd script = connectTo(daemon.http);
  script.write(postHeader(statusBody.size(), Daemon::token) + statusBody);
  script.endOutput();
  CHECK(contains(script.readToEnd(), "uptimeSeconds"));
  CHECK(script.gotCloseNotify());

  // The forwarder ends its output first, and must still get its answers.
  const std::string first = requestOf("initialize", Json::object()).dump();
  CHECK(contains(runIrlens({"--connect", daemon.tcp, "--token-file", daemon.tokenFile, "--tls-ca",
                            certificate},
                           {.input = "Content-Length: " + std::to_string(first.size()) +
                                     "\r\n\r\n" + first + withStatusBody})
                     .out,
                 "uptimeSeconds"));

  for (const std::string host : {"127.0.0.1", "localhost"}) {
    std::uint16_t port = 0;
    const Descriptor listener = loopbackSocket(port);
    Process query({irlensProgram(), "query", "--connect",
                   "https://" + host + ":" + std::to_string(port), "--token-file", daemon.tokenFile,
                   "--tls-ca", certificate, "irlens/status"});
    TlsEnd server({accept(listener.get(), nullptr, nullptr), "accept"}, certificate);
    CHECK(server.serverName() == (host == "localhost" ? host : ""));
    const std::string reply = R"({"jsonrpc":"2.0","id":1,"result":7})";
    server.write("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(reply.size()) + "\r\n\r\n" +
                 reply);
    server.readToEnd();
    CHECK(server.gotCloseNotify());
    CHECK(query.wait() == 0);
  }
}

TEST_CASE("every spelling of a file URI names the same file, open or not") {
  const TempFolder folder;
  folder.write("é+a.mlir", goodText);
  const std::string path = folder.path().string() + "/%C3%A9%2Ba.mlir";
  const std::vector<std::string> spellings = {"file://" + path,
                                              "file:" + path,
                                              "FILE://" + path,
                                              "file://localhost" + path,
                                              "file://LocalHost" + path,
                                              fileUri(folder.path()) + "/%c3%a9+%61.mlir",
                                              fileUri(folder.path()) + "/./é+a.mlir"};
  LspClient client;
  const auto errorsFor = [&](const std::string &uri) {
    const Json result = client.query(diagnosticsMethod, uri);
    CHECK(result["uri"] == uri);
    return result["diagnostics"].size();
  };
  for (const std::string &opened : spellings) {
    CAPTURE(opened);
    CHECK(errorsFor(opened) == 0);
    client.open(badText, opened);
    for (const std::string &other : spellings)
      CHECK(errorsFor(other) == 1);
    client.notify("textDocument/didChange",
                  {{"textDocument", {{"uri", spellings[0]}, {"version", 2}}},
                   {"contentChanges", Json::array({{{"text", goodText}}})}});
    CHECK(errorsFor(opened) == 0);
    client.close(spellings[0]);
  }
  CHECK(!contains(client.request("irlens/status").dump(), "opened"));
  // The first part of the path is a host here.
  CHECK(contains(client.errorOf(diagnosticsMethod, named("file:/" + path)).dump(), "this machine"));
}

TEST_CASE("the manual gives vscode-mlir a full path, since it does not search PATH") {
  const Json settings = Json::parse(blocksOf("docs/editors.md", "json").at(0));
  CHECK(Path(settings.at("mlir.server_path").get<std::string>()).is_absolute());
}

} // namespace
} // namespace irlens::test
