#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

namespace geoshard::web {

struct Request {
  std::string route;  ///< Such as "GET /files".
  std::map<std::string, std::string> query;
  std::string body;
};

struct Response {
  std::string type = "application/json";
  std::string body;
  /// Sent in place of the body. A page from a file gets no access to the server.
  std::string file;
  int status = 200;
};

struct Port {
  int number = 0;            ///< 0 is any free one.
  bool is_required = false;  ///< If not, any free one serves where this one is taken.
};

/// Thrown for a request that must not be served.
struct Forbidden : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Handler = std::function<Response(const Request&)>;

/// Serves on loopback until the program is interrupted. `announce` gets the address, whose token
/// every request must have. `handle` is called on several threads, and what it throws is sent as
/// plain text.
void serve_http(Port port, const Handler& handle, const std::function<void(std::string)>& announce);

}  // namespace geoshard::web
