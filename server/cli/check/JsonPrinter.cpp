#include "server/cli/check/Report.h"

#include <iostream>

namespace irlens::check {

BOOST_DESCRIBE_STRUCT(FileReport, (), (path, diagnostics, findings, functions, undecided, compiler))

namespace {

/// Writes each file as it comes, so that a large folder is never held whole.
class JsonPrinter : public Printer {
public:
  JsonPrinter() { std::cout << R"({"files":[)"; }

  void add(FileReport report, const text::Source &source) override {
    convertColumns(report, source);
    std::cout << std::exchange(separator, ",") << protocol::encode(report).text;
  }

  void finish() override { std::cout << "]}\n"; }

private:
  std::string_view separator;
};

} // namespace

std::unique_ptr<Printer> makeJsonPrinter() { return std::make_unique<JsonPrinter>(); }

} // namespace irlens::check
