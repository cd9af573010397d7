#include "stores/cassandra/cqlsh.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/numbers/number.hpp"
#include "core/quoting.hpp"
#include "core/require.hpp"
#include "core/system/child_process.hpp"
#include "core/text.hpp"
#include "core/url.hpp"
#include "geoshard/error.hpp"

namespace geoshard::cassandra {
namespace {

bool is_word(std::string_view text, std::string_view punctuation) {
  const auto plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !text.empty() && plain(text.front()) && std::ranges::all_of(text, [&](char c) {
    return plain(c) || punctuation.find(c) != std::string_view::npos;
  });
}

}  // namespace

void Cqlsh::Rows::add(std::string_view fields) {
  file_.write(fields);
  file_.write("\n");
  ++count_;
}

std::string Cqlsh::Rows::quoted(std::string_view text) { return in_quotes(text, '"', '\\'); }

std::string Cqlsh::literal(std::string_view text) { return in_quotes(text, '\'', '\''); }

Cqlsh::Cqlsh(std::string url, std::string scratch_folder)
    : url_(std::move(url)), scratch_folder_(std::move(scratch_folder)) {
  const ServerUrl server =
      parse_server_url(std::string_view(url_).substr(scheme.size())).value_or(ServerUrl());
  const auto names = split(server.path, '.');
  // The address is not repeated, since it may hold a password.
  require(is_word(server.host, ".-_") && server.parameters.empty() && names.size() == 2 &&
              is_word(names[0], "_") && is_word(names[1], "_"),
          "a Cassandra output is written cassandra://HOST[:PORT]/KEYSPACE.TABLE",
          "names take letters, digits and '_'; credentials go in ~/.cassandra/credentials");
  host_ = server.host;
  if (server.port) port_ = std::to_string(*server.port);
  table_ = server.path;
}

std::string Cqlsh::scratch_path(const char* name) const {
  const char* const temporary = std::getenv("TMPDIR");
  std::string folder = scratch_folder_;
  if (folder.empty()) folder = temporary != nullptr ? temporary : "/tmp";
  return fmt::format("{}/geoshard-{}-{}", folder, getpid(), name);
}

Cqlsh::Outcome Cqlsh::execute(const std::string& script,
                              FunctionRef<void(std::string_view)> visit) const {
  ScratchText file(scratch_path("script.cql"));
  file.write("CONSISTENCY LOCAL_QUORUM;\n" + script);
  file.flush();
  std::vector<std::string> command{"cqlsh",  "--no-color", "--encoding=utf-8",
                                   "--file", file.path(),  host_};
  if (!port_.empty()) command.push_back(port_);
  ChildProcess child(command, "install Cassandra's cqlsh, for example with pip, on the PATH");

  Outcome outcome;
  std::string last_line;
  bool has_retried = false;
  const std::string prefix = file.path() + ':';
  const auto take = [&](std::string_view line) {
    if (line.empty()) return;
    last_line = line;
    // cqlsh puts the script's name and line before the error of a statement.
    const std::size_t name = line.find(prefix);
    if (name == std::string_view::npos) {
      visit(line);
    } else if (line.find("will retry later") != std::string_view::npos) {
      has_retried = true;
    } else if (outcome.complaint.empty()) {
      outcome.complaint = line.substr(line.find(':', name + prefix.size()) + 1);
    }
  };
  std::string printed;
  for (bool has_more = true; has_more;) {
    has_more = child.read_more(printed);
    const std::size_t whole = has_more ? printed.rfind('\n') + 1 : printed.size();
    for (const std::string& line : split(std::string_view(printed).substr(0, whole), '\n'))
      take(trim(line));
    printed.erase(0, whole);
  }
  outcome.code = child.wait();
  outcome.has_only_retried = has_retried && outcome.complaint.empty();
  if (outcome.complaint.empty()) outcome.complaint = last_line;
  return outcome;
}

void Cqlsh::fail(const Outcome& outcome, const std::string& hint) const {
  throw Error(url_ + ": cqlsh failed: " + outcome.complaint.substr(0, 500), hint);
}

void Cqlsh::run(const std::string& script, const std::string& hint) const {
  const Outcome outcome = execute(script, [](std::string_view) {});
  if (outcome.code != 0) fail(outcome, hint);
}

void Cqlsh::select(const std::string& script, FunctionRef<void(std::string_view)> visit) const {
  std::uint64_t rows = 0;
  std::uint64_t stated_rows = 0;
  std::int64_t answers = 0;
  const Outcome outcome = execute(script, [&](std::string_view line) {
    if (line.starts_with('{')) {
      ++rows;
      visit(line);
    } else if (line.starts_with('(') && line.ends_with(" rows)")) {
      ++answers;
      stated_rows += parse_integer(line.substr(1, line.find(' ') - 1)).value_or(0);
    }
  });
  if (outcome.code != 0) fail(outcome, run_again);
  if (rows != stated_rows || answers != std::ranges::count(script, '\n')) {
    throw Error(url_ + ": cannot tell from cqlsh's answer what is stored");
  }
}

void Cqlsh::copy(Rows& rows, const std::string& target, const std::string& more_options) const {
  rows.file_.flush();
  if (rows.count_ == 0) return;
  // A cqlshrc may tune the speed, but every option that changes what is stored is given here.
  const std::string script = fmt::format(
      "COPY {} FROM {} WITH HEADER = false AND DELIMITER = ',' AND QUOTE = '\"' AND ESCAPE = '\\' "
      "AND ENCODING = 'utf8' AND NULL = '' AND DECIMALSEP = '.' AND THOUSANDSSEP = '' AND "
      "SKIPROWS = 0 AND SKIPCOLS = '' AND MAXROWS = -1 AND TTL = -1 AND PREPAREDSTATEMENTS = true "
      "AND ERRFILE = '/dev/null' {};\n",
      target, literal(rows.file_.path()), more_options);
  bool is_whole = false;
  const std::string success = fmt::format("{} rows imported", rows.count_);
  const Outcome outcome =
      execute(script, [&](std::string_view line) { is_whole |= line.starts_with(success); });
  // It exits with 2 after any complaint, even one about a batch that it then sent again.
  if (outcome.code != 0 && !(outcome.code == 2 && outcome.has_only_retried))
    fail(outcome, run_again);
  if (!is_whole) {
    throw Error(fmt::format("{}: cqlsh did not load all {} rows", url_, rows.count_), run_again);
  }
}

}  // namespace geoshard::cassandra
