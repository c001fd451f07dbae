#include "server/transport/Http.h"

#include "server/front/Log.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include <ctime>
#include <sstream>

namespace irlens {
namespace {

namespace http = boost::beast::http;
using boost::beast::iequals;
using boost::system::error_code;
using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;

constexpr std::size_t maxHeaderBytes = protocol::FrameReader::maxHeaderBytes;
constexpr int http11 = 11;
constexpr const char *upgradeName = "lsp";

/// Beast's parser, fed with bytes that are cut anywhere. It stops after the header, and at the end.
template <bool isRequest>
class Parser : public http::parser<isRequest, http::string_body> {
public:
  Parser() {
    this->header_limit(maxHeaderBytes);
    this->body_limit(UINT64_MAX);
  }

  error_code feed(std::string_view &input) {
    if (!hasFirstLine) {
      const std::size_t end = input.find('\n');
      hasFirstLine = end != std::string_view::npos;
      firstLineBytes += std::min(end, input.size());
    }
    this->eager(this->is_header_done());
    error_code error;
    if (carried.empty()) {
      input.remove_prefix(this->put(boost::asio::buffer(input), error));
      if (error == http::error::need_more)
        carried = std::exchange(input, {});
    } else {
      // A line at a time, so that nothing of the next message is taken.
      const std::string_view line = input.substr(0, std::min(input.find('\n'), input.size()) + 1);
      input.remove_prefix(line.size());
      carried += line;
      carried.erase(0, this->put(boost::asio::buffer(carried), error));
    }
    if (error != http::error::need_more)
      return error;
    return carried.size() > maxHeaderBytes ? http::error::header_limit : error_code();
  }

  bool isFirstLineTooLong() const { return firstLineBytes >= maxHeaderBytes; }

private:
  bool hasFirstLine = false;
  std::size_t firstLineBytes = 0;
  /// The start of a header or of a chunk's size, which Beast takes only whole.
  std::string carried;
};

template <bool isRequest>
std::string toText(const http::header<isRequest> &header) {
  std::ostringstream text;
  text << header;
  return std::move(text).str();
}

http::response_header<> headerOf(http::status status) {
  http::response_header<> header;
  header.version(http11);
  header.result(status);
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> date{};
  if (std::strftime(date.data(), date.size(), "%a, %d %b %Y %T GMT", gmtime_r(&now, &parts)) > 0)
    header.set(http::field::date, date.data());
  return header;
}

/// The path of a target in origin form, such as `/rpc?x`, or in absolute form, as proxies send it.
llvm::StringRef pathOf(std::string_view target) {
  llvm::StringRef path = llvm::StringRef(target).split('?').first;
  if (path.consume_front_insensitive("http://") || path.consume_front_insensitive("https://"))
    return path.substr(path.find('/'));
  return path;
}

/// RFC 9112, section 3.2.
bool hasValidHost(const http::request_header<> &request) {
  static const llvm::Regex form(R"(^(\[[:.[:xdigit:]]+]|[-._~!$&'()*+,;=%[:alnum:]]*)(:[0-9]*)?$)");
  const std::size_t count = request.count(http::field::host);
  if (count == 0)
    return request.version() < http11;
  return count == 1 && form.match(std::string_view(request[http::field::host]));
}

/// RFC 9110, section 5.6.1: a list may take several lines, and its empty elements do not count.
llvm::SmallVector<llvm::StringRef> listIn(const http::request_header<> &request, http::field name) {
  llvm::SmallVector<llvm::StringRef> elements;
  for (auto [line, end] = request.equal_range(name); line != end; ++line)
    for (const llvm::StringRef element : llvm::split(std::string_view(line->value()), ','))
      if (!element.trim().empty())
        elements.push_back(element.trim());
  return elements;
}

bool lists(const http::request_header<> &request, http::field name, llvm::StringRef wanted) {
  return llvm::any_of(listIn(request, name),
                      [&](llvm::StringRef element) { return element.equals_insensitive(wanted); });
}

/// RFC 9112, sections 6.1 and 6.3. Beast takes a request in a coding that it does not know to have
/// no body, and would read the body as the next request.
std::optional<http::status> refusalOfCodings(const Parser<true> &parser) {
  const http::request_header<> &request = parser.get();
  if (request.count(http::field::transfer_encoding) == 0)
    return std::nullopt;
  const auto codings = listIn(request, http::field::transfer_encoding);
  if (request.version() < http11 || !parser.chunked() || codings.empty() ||
      !codings.back().equals_insensitive("chunked"))
    return http::status::bad_request;
  return codings.size() > 1 ? std::optional(http::status::not_implemented) : std::nullopt;
}

template <bool isRequest>
void addUpgrade(http::header<isRequest> &header) {
  header.set(http::field::connection, "Upgrade");
  header.set(http::field::upgrade, upgradeName);
}

template <bool isRequest>
void describeBody(http::header<isRequest> &header, const std::string &json) {
  header.set(http::field::content_type, "application/json");
  header.set(http::field::content_length, std::to_string(json.size()));
}

class HttpConnection final : public Connection {
public:
  HttpConnection(Server &server, std::shared_ptr<Stream> stream, HttpOptions options)
      : Connection(server, std::move(stream), {}), options(std::move(options)) {}

  void turnAway(const Error &why) override { refuse(http::status::service_unavailable, why); }
  bool isAuthenticated() const override { return authenticated; }

private:
  bool wantsInput() const override { return !answering; }
  bool isInsideMessage() const override { return parser.has_value(); }
  void timeOut(const Error &why) override { refuse(http::status::request_timeout, why); }

  void consume(std::string_view &input) override {
    if (!parser) {
      // Some clients send a line end after a body.
      input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
      if (input.empty())
        return;
      parser.emplace();
    }
    const bool hadHeader = parser->is_header_done();
    if (const error_code error = parser->feed(input))
      refuseMalformed(error);
    else if (parser->is_header_done() && (hadHeader || route()) && parser->is_done())
      answer();
  }

  void refuseMalformed(error_code error) {
    if (error == http::error::body_limit)
      refuse(http::status::payload_too_large,
             protocol::messageTooLarge(server.limits.messageBytes));
    else if (error == http::error::header_limit)
      refuse(parser->isFirstLineTooLong() ? http::status::uri_too_long
                                          : http::status::request_header_fields_too_large,
             protocol::headerTooLarge());
    else
      refuse(http::status::bad_request, {ErrorCode::parseError, "bad HTTP: " + error.message()});
  }

  /// Judges a request by its header alone. True if its body is to be read.
  bool route() {
    const http::request<http::string_body> &request = parser->get();
    const llvm::StringRef path = pathOf(request.target());
    const bool isGet = request.method() == http::verb::get;
    // An HTTP/1.0 client knows no interim response, be it 100 or 101.
    const bool takesInterim = request.version() >= http11;
    if (const std::optional<http::status> status = refusalOfCodings(*parser)) {
      refuse(*status, {ErrorCode::parseError, "bad HTTP: the only Transfer-Encoding is 'chunked', "
                                              "in HTTP/1.1 and with no Content-Length"});
    } else if (!hasValidHost(request)) {
      refuse(http::status::bad_request,
             {ErrorCode::parseError, "bad HTTP: a request needs one valid Host"});
    } else if ((isGet || isHead()) && path == "/healthz") {
      respond(headerOf(http::status::ok), R"({"status":"ok"})", /*keepAlive=*/false);
    } else if (!showsToken(request[http::field::authorization])) {
      log(LogLevel::info, "refused a client without the token");
      refuse(http::status::unauthorized,
             {ErrorCode::requestFailed,
              "unauthorized: send the daemon's token as 'Authorization: Bearer TOKEN'"});
    } else if (request.method() == http::verb::unknown) {
      refuse(http::status::not_implemented, {ErrorCode::invalidRequest, "unknown HTTP method"});
    } else if (path == "/healthz") {
      refuseMethod(path, "GET, HEAD");
    } else if (path != "/rpc") {
      refuse(http::status::not_found,
             {ErrorCode::invalidRequest, "there are only POST /rpc and GET /healthz"});
    } else if (isGet && takesInterim && parser->is_done() && parser->upgrade() &&
               lists(request, http::field::upgrade, upgradeName)) {
      // RFC 9110, section 7.8, puts the 100 before the 101.
      continueIfExpected();
      http::response_header<> header = headerOf(http::status::switching_protocols);
      addUpgrade(header);
      write(toText(header));
      options.onUpgrade(handOver());
    } else if (request.method() != http::verb::post) {
      refuseMethod(path, "POST");
    } else if (parser->content_length().value_or(0) > server.limits.messageBytes) {
      refuseMalformed(http::error::body_limit);
    } else {
      parser->body_limit(server.limits.messageBytes);
      if (takesInterim)
        continueIfExpected();
      return true;
    }
    return false;
  }

  void continueIfExpected() {
    if (lists(parser->get(), http::field::expect, "100-continue"))
      write(toText(headerOf(http::status::continue_)));
  }

  bool isHead() const { return parser && parser->get().method() == http::verb::head; }

  bool showsToken(std::string_view credentials) {
    constexpr std::string_view scheme = "Bearer ";
    const std::size_t start = credentials.find_first_not_of(' ', scheme.size());
    authenticated = start != std::string_view::npos &&
                    iequals(credentials.substr(0, scheme.size()), scheme) &&
                    options.acceptsToken(credentials.substr(start));
    return authenticated;
  }

  void answer() {
    const bool keepAlive = parser->keep_alive();
    std::string body = std::move(parser->get().body());
    parser.reset();
    answering = true;
    receive(std::move(body), [this, keepAlive](std::optional<std::string> reply) {
      answering = false;
      const http::status status = reply ? http::status::ok : http::status::no_content;
      respond(headerOf(status), std::move(reply).value_or(""), keepAlive);
    });
  }

  /// The rest of the request may be unread, so the connection ends.
  void refuse(http::status status, const Error &why) {
    http::response_header<> header = headerOf(status);
    if (status == http::status::unauthorized)
      header.set(http::field::www_authenticate, "Bearer");
    respond(std::move(header), protocol::responseText({}, why), /*keepAlive=*/false);
  }

  void refuseMethod(llvm::StringRef path, const std::string &allowed) {
    http::response_header<> header = headerOf(http::status::method_not_allowed);
    header.set(http::field::allow, allowed);
    const Error why{ErrorCode::invalidRequest, path.str() + " takes " + allowed};
    respond(std::move(header), protocol::responseText({}, why), /*keepAlive=*/false);
  }

  void respond(http::response_header<> header, std::string json, bool keepAlive) {
    if (!json.empty())
      describeBody(header, json);
    header.set(http::field::connection, keepAlive ? "keep-alive" : "close");
    write(toText(header), isHead() ? "" : std::move(json));
    if (!keepAlive)
      hangUp();
  }

  HttpOptions options;
  /// Set while a request is coming in.
  std::optional<Parser<true>> parser;
  bool authenticated = false;
  bool answering = false;
};

} // namespace

std::unique_ptr<Connection> makeHttpConnection(Server &server, std::shared_ptr<Stream> stream,
                                               HttpOptions options) {
  return std::make_unique<HttpConnection>(server, std::move(stream), std::move(options));
}

Expected<std::string> exchangeHttp(EventLoop &loop, Stream &stream, const std::string &host,
                                   const std::string &token, std::optional<std::string> body) {
  http::request_header<> header;
  header.method(body ? http::verb::post : http::verb::get);
  header.target("/rpc");
  header.set(http::field::host, host);
  header.set(http::field::authorization, "Bearer " + token);
  if (body)
    describeBody(header, *body);
  else
    addUpgrade(header);
  const http::status wanted = body ? http::status::ok : http::status::switching_protocols;
  stream.write(toText(header), std::move(body).value_or(""));

  Parser<false> parser;
  error_code error;
  readUntil(loop, stream, [&](std::string_view bytes) {
    while (!error && !bytes.empty() && !parser.is_done())
      error = parser.feed(bytes);
    return error || parser.is_done();
  });
  if (!parser.is_done())
    return Error{ErrorCode::internalError, "the daemon gave no whole HTTP response"};
  std::string &text = parser.get().body();
  if (parser.get().result() == wanted)
    return std::move(text);
  const protocol::Message refusal = protocol::parsePacket(text).messages.front();
  return Error{ErrorCode::internalError,
               "HTTP " + std::to_string(parser.get().result_int()) +
                   (refusal.kind == protocol::Message::Kind::response && refusal.error
                        ? ": " + refusal.error->message
                        : "")};
}

} // namespace irlens
