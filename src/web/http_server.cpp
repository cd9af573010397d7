#include "web/http_server.hpp"

#include <fmt/format.h>

#include "geoshard/error.hpp"

#ifdef GEOSHARD_HAS_HTTPLIB

#include <httplib.h>

#include "core/system/interrupt.hpp"

namespace geoshard::web {
namespace {

const std::string loopback = "127.0.0.1";
constexpr std::size_t longest_body_bytes = 1 << 20;

std::string new_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// Takes as long wherever the first difference is.
bool is_same_secret(const std::string& given, const std::string& secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

/// Other sites in the same browser can reach loopback too. Any port is allowed, for SSH tunnels.
void check_sender(const httplib::Request& request, const std::string& token) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  if (name != loopback && name != "localhost") throw Forbidden("this is not the server's name");
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    throw Forbidden("the request comes from another site");
  }
  if (!is_same_secret(request.get_param_value("token"), token)) {
    throw Forbidden("open the address that `geoshard serve` printed, with its token");
  }
}

void send_file(const Response& answer, httplib::Response& response) {
  const auto file = std::make_shared<std::ifstream>(answer.file, std::ios::binary | std::ios::ate);
  if (!*file) throw Error("cannot read " + answer.file);
  response.set_header("Content-Security-Policy",
                      "sandbox allow-scripts allow-downloads allow-modals");
  const auto size = static_cast<std::size_t>(file->tellg());
  if (size == 0) return response.set_content("", answer.type);
  response.set_content_provider(
      size, answer.type, [file](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        std::string block(std::min<std::size_t>(length, 1 << 18), '\0');
        file->seekg(static_cast<std::streamoff>(offset));
        return file->read(block.data(), std::ssize(block)) &&
               sink.write(block.data(), block.size());
      });
}

void answer(const httplib::Request& request, httplib::Response& response, const std::string& token,
            const Handler& handle) {
  const auto refuse = [&response](int status, const std::string& reason) {
    response.status = status;
    response.set_content(reason, "text/plain; charset=utf-8");
  };
  try {
    check_sender(request, token);
    const Response made = handle({request.method + " " + request.path,
                                  {request.params.begin(), request.params.end()},
                                  request.body});
    if (made.file.empty()) response.status = made.status;
    made.file.empty() ? response.set_content(made.body, made.type) : send_file(made, response);
  } catch (const Forbidden& refusal) {
    refuse(403, refusal.what());
  } catch (const Error& error) {
    refuse(400, error.what() + (error.hint().empty() ? "" : "\n" + error.hint()));
  } catch (const std::exception& error) {
    refuse(400, error.what());
  }
}

/// The port that it got, or -1.
int bind(httplib::Server& server, Port port) {
  if (port.number != 0) {
    if (server.bind_to_port(loopback, port.number)) return port.number;
    if (port.is_required) return -1;
    server.stop();  // Or it refuses a second try.
  }
  return server.bind_to_any_port(loopback);
}

}  // namespace

void serve_http(Port port, const Handler& handle,
                const std::function<void(std::string)>& announce) {
  const std::string token = new_token();
  httplib::Server server;
  server.set_payload_max_length(longest_body_bytes);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "SAMEORIGIN"}});
  // The library's own choice would let a second server share the port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const auto route = [&](const httplib::Request& request, httplib::Response& response) {
    answer(request, response, token, handle);
  };
  server.Get("/[a-z]{0,20}", route).Post("/[a-z]{0,20}", route);

  const int bound = bind(server, port);
  if (bound < 0)
    throw Error(fmt::format("cannot listen on port {}", port.number), "choose another --port");

  const GracefulStop stop;
  std::atomic<bool> ended = false;
  std::thread listener([&] {
    server.listen_after_bind();
    ended = true;
  });
  announce(fmt::format("http://{}:{}/?token={}", loopback, bound, token));
  while (!ended) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (GracefulStop::requested() && server.is_running()) {
      server.stop();
      break;
    }
  }
  listener.join();
}

}  // namespace geoshard::web

#else

void geoshard::web::serve_http(Port /*port*/, const Handler& /*handle*/,
                               const std::function<void(std::string)>& /*announce*/) {
  throw Error("this geoshard was built without a web server",
              "install the package cpp-httplib and build again");
}

#endif
