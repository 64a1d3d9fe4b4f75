#include <thread>
#include <tuple>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/strand.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <sys/resource.h>

#include "support/error.hpp"
#include "support/eviction_queue.hpp"
#include "support/http_server.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"

namespace gfxcheck {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using namespace std::chrono_literals;

// Each connection takes a file descriptor, and the database needs some too.
size_t most_connections() {
  constexpr rlim_t wanted = 4096;
  constexpr rlim_t spare = 64;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min(files.rlim_max, wanted + spare));
  setrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<rlim_t>(files.rlim_cur, 2 * spare, wanted + spare) - spare;
}

// Past either limit, the connections that have waited longest are closed. So idle clients keep nobody out.
struct Shared {
  WebService& service;
  size_t body_limit;
  EvictionQueue connections{most_connections()};
  // The bodies that are being read or written.
  EvictionQueue bytes{size_t{1} << 30U};
};

class Connection : public std::enable_shared_from_this<Connection> {
public:
  Connection(tcp::socket socket, Shared& shared) : stream_(std::move(socket)), shared_(shared) {}
  ~Connection() {
    shared_.connections.release(this);
    shared_.bytes.release(this);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void read_head() {
    request_ = {};
    response_ = {};
    shared_.bytes.release(this);
    hold(shared_.connections, 1);
    parser_.emplace().body_limit(shared_.body_limit);
    stream_.expires_after(15s);
    http::async_read_header(stream_, buffer_, *parser_, then(&Connection::on_head));
  }

private:
  using Step = void (Connection::*)(beast::error_code);

  void hold(EvictionQueue& queue, size_t amount) {
    queue.hold(this, amount, [weak = weak_from_this(), strand = stream_.get_executor()] {
      asio::post(strand, [weak] {
        if (const auto connection = weak.lock()) {
          connection->stream_.close();
        }
      });
    });
  }

  std::function<void(beast::error_code, size_t)> then(Step step) {
    return [self = shared_from_this(), step](beast::error_code error, size_t) {
      std::invoke(step, self, error);
    };
  }

  void on_head(beast::error_code error) {
    if (error) {
      return on_broken(error);
    }
    const auto& head = parser_->get();
    const std::string target(head.target());
    const size_t question = std::min(target.find('?'), target.size());
    request_ = {stream_.socket().remote_endpoint(error).address().to_string(),
                head.method() == http::verb::head ? "GET" : std::string(head.method_string()),
                target.substr(0, question), target.substr(std::min(question + 1, target.size()))};
    for (const auto& field : head) {
      request_.headers[lower_case(std::string(field.name_string()))] = std::string(field.value());
    }
    // Some versions of Beast let a declared length past their own limit.
    if (parser_->content_length().value_or(0) > shared_.body_limit) {
      return on_broken(http::error::body_limit);
    }
    if (std::optional<WebReply> refusal = shared_.service.refuse(request_)) {
      return send(std::move(*refusal), &Connection::on_last_sent);
    }
    hold(shared_.connections, 1);
    hold(shared_.bytes, parser_->chunked() ? shared_.body_limit : parser_->content_length().value_or(0));
    stream_.expires_after(120s);
    if (lower_case(request_.header("expect")) == "100-continue") {
      send({100}, &Connection::read_body);
    } else {
      read_body({});
    }
  }

  void read_body(beast::error_code error) {
    if (!error) {
      http::async_read(stream_, buffer_, *parser_, then(&Connection::on_body));
    }
  }

  void on_body(beast::error_code error) {
    if (error) {
      return on_broken(error);
    }
    request_.body = std::move(parser_->get().body());
    WebReply reply;
    try {
      reply = shared_.service.answer(request_);
    } catch (const std::exception& failure) {
      fmt::print(stderr, "gfxcheck: {}\n", printable(failure.what()));
      reply =
          shared_.service.error(503, "the server could not do that, and its log says why. Try again later.");
    }
    send(std::move(reply), parser_->keep_alive() ? &Connection::on_sent : &Connection::on_last_sent);
  }

  void on_broken(beast::error_code error) {
    if (error == http::error::body_limit) {
      send(shared_.service.error(413, fmt::format("the request is larger than {}. Send a smaller one.",
                                                  human_bytes(shared_.body_limit))),
           &Connection::on_last_sent);
    } else if (error != http::error::end_of_stream && error != beast::error::timeout) {
      send(shared_.service.error(400,
                                 "the request is not whole HTTP: " + error.message() + ". Send it again."),
           &Connection::on_last_sent);
    }
  }

  void send(WebReply reply, Step next) {
    response_ = {};
    response_.result(reply.status);
    for (const auto& [name, value] : reply.headers) {
      response_.set(name, value);
    }
    if (next != &Connection::read_body) {
      response_.content_length(reply.body.size());
      response_.keep_alive(next == &Connection::on_sent);
      hold(shared_.bytes, request_.body.size() + reply.body.size());
    }
    response_.body() = parser_->get().method() == http::verb::head ? "" : std::move(reply.body);
    stream_.expires_after(120s);
    http::async_write(stream_, response_, then(next));
  }

  void on_sent(beast::error_code error) {
    if (!error) {
      read_head();
    }
  }

  // Closing with a request half read would reset the connection, and lose the reply.
  void on_last_sent(beast::error_code error) {
    std::ignore = stream_.socket().shutdown(tcp::socket::shutdown_send, error);
    stream_.expires_after(5s);
    discard(error);
  }

  void discard(beast::error_code error) {
    constexpr size_t piece = size_t{1} << 16U;
    if (!error) {
      stream_.async_read_some(buffer_.prepare(piece), then(&Connection::discard));
    }
  }

  beast::tcp_stream stream_;
  Shared& shared_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  WebRequest request_;
  http::response<http::string_body> response_;
};

// After an error, such as a lack of file descriptors, it pauses.
void accept_next(asio::io_context& context, tcp::acceptor& acceptor, asio::steady_timer& pause,
                 Shared& shared, bool must_wait) {
  if (must_wait) {
    pause.expires_after(20ms);
    return pause.async_wait([&](beast::error_code) { accept_next(context, acceptor, pause, shared, false); });
  }
  acceptor.async_accept(asio::make_strand(context), [&](beast::error_code error, tcp::socket socket) {
    if (!error) {
      std::ignore = socket.set_option(tcp::no_delay(true), error);
      const auto strand = socket.get_executor();
      asio::dispatch(strand, [connection = std::make_shared<Connection>(std::move(socket), shared)] {
        connection->read_head();
      });
    }
    accept_next(context, acceptor, pause, shared, error.failed());
  });
}

tcp::acceptor listen_at(asio::io_context& context, const WebPlace& place) {
  try {
    return {context, tcp::endpoint(asio::ip::make_address(place.address), place.port)};
  } catch (const boost::system::system_error& error) {
    throw bad_input(
        "cannot listen on {}, port {}: {}. Give one of this machine's IP addresses, and a free port.",
        place.address, place.port, error.code().message());
  }
}

}  // namespace

void serve_http(const WebPlace& place, WebService& service,
                const std::function<void(const std::string&)>& on_ready) {
  constexpr int thread_count = 8;
  // The context ends first, since the connections that it holds use this.
  Shared shared{service, place.body_limit};
  asio::io_context context;
  tcp::acceptor acceptor = listen_at(context, place);
  asio::steady_timer pause(context);
  accept_next(context, acceptor, pause, shared, false);
  const tcp::endpoint here = acceptor.local_endpoint();
  on_ready(fmt::format("http://{}:{}", here.address().is_v6() ? "[" + place.address + "]" : place.address,
                       here.port()));
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] { context.run(); });
  }
  while (!interrupted()) {
    std::this_thread::sleep_for(50ms);
  }
  context.stop();
}

}  // namespace gfxcheck
