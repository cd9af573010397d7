#include "core/url.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "core/numbers/number.hpp"

namespace geoshard {

namespace urls = boost::urls;

std::optional<ServerUrl> parse_server_url(std::string_view text) {
  // A database's or a file's name may hold what a URL may not, such as a space. Full stops are
  // escaped too, or Boost 1.81 would cut the host 10.0.0.1.example.org short.
  constexpr auto unescaped = urls::unreserved_chars + ":/?[]@&=," - '.';
  const std::string reference = "//" + urls::encode(text, unescaped);
  const auto url = urls::parse_relative_ref(reference);
  if (!url || url->has_userinfo()) return std::nullopt;
  ServerUrl server{.host = url->host_address(), .path = url->path().erase(0, 1)};
  if (url->has_port()) {
    // Boost 1.81's port_number() takes 99999 for 34463.
    const std::int64_t port = parse_integer(url->port()).value_or(0);
    if (port < 1 || port > UINT16_MAX) return std::nullopt;
    server.port = static_cast<std::uint16_t>(port);
  }
  for (const auto& parameter : url->params()) {
    server.parameters.emplace_back(parameter.key, parameter.value);
  }
  return server;
}

std::optional<std::string> percent_decoded(std::string_view text) {
  const auto encoded = urls::make_pct_string_view(text);
  return encoded ? std::optional(encoded->decode()) : std::nullopt;
}

}  // namespace geoshard
