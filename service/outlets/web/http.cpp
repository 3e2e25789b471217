#include "service/outlets/web/http.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <sstream>

#include "service/base/error.hpp"
#include "service/base/priority.hpp"
#include "service/base/queue.hpp"
#include "service/net/server.hpp"

namespace oresight::web {
namespace {

namespace http = boost::beast::http;
using boost::beast::buffers_to_string;
using Header = http::request<http::empty_body>;
using Jobs = Queue<std::function<void()>>;

constexpr std::uint32_t longest_header = 16 * 1024;

/// Before Boost 1.81, it does not convert by itself.
std::string_view text_view_of(boost::beast::string_view text) {
    return {text.data(), text.size()};
}

/// The status line and the headers.
std::string head_of(const Reply& reply, unsigned version, bool keeps_alive) {
    http::response<http::empty_body> head(static_cast<http::status>(reply.status), version);
    head.set(http::field::content_type, reply.type);
    head.set(http::field::cache_control, "no-store");
    head.set("Content-Security-Policy",
             "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'");
    head.set("Cross-Origin-Resource-Policy", "same-origin");
    head.set("X-Content-Type-Options", "nosniff");
    if (head.result() == http::status::method_not_allowed) head.set(http::field::allow, "GET, HEAD");
    if (!reply.file_name.empty()) {
        head.set(http::field::content_disposition, "attachment; filename=" + reply.file_name);
    }
    if (!reply.more) head.content_length(reply.body.size());
    if (reply.more && version > 10) head.chunked(true);
    head.keep_alive(keeps_alive);
    return (std::ostringstream() << head.base()).str();
}

std::string refusal(std::string_view code, std::string_view message) {
    const Reply reply =
        Refused{code == "busy" ? 503U : 403U, std::string(code), std::string(message)}.reply();
    return head_of(reply, 11, false) + reply.body;
}

template <typename Answer>
std::invoke_result_t<Answer> or_error(Answer answer) try {
    return answer();
} catch (const Refused& refused) {
    return refused.reply();
} catch (const std::exception& error) {
    return Refused{500, "failed", error.what()}.reply();
}

class Browser final : public Peer {
public:
    Browser(Server& server, FileDescriptor socket, const Settings& settings, Site& site, Jobs& jobs)
        : Peer(server, std::move(socket)), settings_(settings), site_(site), jobs_(jobs) {}

    void advance() override {
        if (server_.is_stopping()) return close();
        parser_.emplace().header_limit(longest_header);
        http::async_read_header(
            socket_, input_, *parser_, [this, self = shared_from_this()](Outcome error, std::size_t) {
                last_active_ = Clock::now();
                if (!error) return answer(parser_->get());
                const bool is_syntax =
                    error.category() == make_error_code(http::error::bad_target).category();
                if (!is_syntax || error == http::error::end_of_stream) return close();
                keeps_alive_ = false;
                begin(
                    Refused{error == http::error::header_limit ? 431U : 400U, "bad_request", error.message()}
                        .reply());
            });
    }

private:
    void answer(const Header& header) {
        version_ = header.version();
        wants_body_ = header.method() != http::verb::head;
        keeps_alive_ = header.keep_alive() && parser_->is_done() && version_ > 10;
        Request request;
        auto reply = or_error([&] {
            if (wants_body_ && header.method() != http::verb::get) {
                throw Refused{405, "read_only", "only GET and HEAD are served"};
            }
            if (version_ > 10 && header.count(http::field::host) != 1) {
                throw Refused{400, "bad_request", "HTTP/1.1 needs one Host header"};
            }
            require_own_page(
                {text_view_of(header[http::field::host]), text_view_of(header[http::field::origin]),
                 text_view_of(header["Sec-Fetch-Site"]), text_view_of(header["Sec-Fetch-Dest"])},
                settings_.hosts);
            request = Request::parse(text_view_of(header.target()));
            return site_.answer_at_once(request);
        });
        if (reply) return begin(std::move(*reply));
        slowly([this, request]() -> Next {
            return [this, made = or_error([&] { return site_.answer_slowly(request); })]() mutable {
                begin(std::move(made));
            };
        });
    }

    using Next = std::function<void()>;

    /// Runs `work` on the slow thread, then what it returns on the port's.
    void slowly(std::function<Next()> work) {
        jobs_.push([this, self = shared_from_this(), work = std::move(work)]() mutable {
            Next next = work();
            server_.post([self = std::move(self), next = std::move(next)] { next(); });
        });
    }

    void begin(Reply reply) {
        const std::string head = head_of(reply, version_, keeps_alive_);
        more_ = wants_body_ ? std::move(reply.more) : nullptr;
        write(!wants_body_ ? head : head + (more_ ? as_piece(reply.body) : reply.body));
    }

    /// Nothing stands for the end of the body. HTTP/1.0 has no chunks, and an empty chunk would be the last.
    [[nodiscard]] std::string as_piece(const std::optional<std::string>& text) const {
        if (version_ <= 10) return text.value_or("");
        if (!text) return buffers_to_string(http::make_chunk_last());
        return text->empty() ? "" : buffers_to_string(http::make_chunk(boost::asio::buffer(*text)));
    }

    void write(std::string bytes) {
        output_ = std::move(bytes);
        boost::asio::async_write(socket_, boost::asio::buffer(output_),
                                 [this, self = shared_from_this()](Outcome error, std::size_t) {
                                     last_active_ = Clock::now();
                                     if (error) return close();
                                     if (more_) return slowly([this] { return next_piece(); });
                                     if (keeps_alive_) return advance();
                                     close();
                                 });
    }

    // A download that fails lacks its last chunk, so that no client takes it for whole.
    Next next_piece() try {
        const auto piece = more_();
        if (!piece) more_ = nullptr;
        return [this, bytes = as_piece(piece)] { write(bytes); };
    } catch (const std::exception&) {
        return [this] { close(); };
    }

    const Settings& settings_;
    Site& site_;
    Jobs& jobs_;
    boost::beast::flat_buffer input_{2 * std::size_t{longest_header}};
    std::optional<http::request_parser<http::empty_body>> parser_;
    unsigned version_ = 11;
    bool wants_body_ = true;
    bool keeps_alive_ = false;
    std::string output_;
    std::function<std::optional<std::string>()> more_;
};

}  // namespace

struct HttpServer::Parts {
    Parts(Settings given, Site& site)
        : settings(std::move(given)),
          slow_thread([this](const std::stop_token& stop) {
              stand_back_for_verdicts(last_in_line);
              while (const auto job = jobs.pop(stop)) {
                  if (!stop.stop_requested()) (*job)();
              }
          }),
          server(settings.port, refusal, [this, &site](Server& owner, FileDescriptor socket) {
              return std::make_shared<Browser>(owner, std::move(socket), settings, site, jobs);
          }) {}

    const Settings settings;
    Jobs jobs;
    std::jthread slow_thread;
    Server server;
};

HttpServer::HttpServer(const Settings& settings, Site& site)
    : parts_(std::make_unique<Parts>(settings, site)) {}

HttpServer::~HttpServer() {
    // Jobs hold sockets of the server, so they end after its thread and before the rest of it.
    parts_->server.stop();
    parts_->slow_thread = {};
}

const Address& HttpServer::address() const {
    return parts_->server.address();
}

}  // namespace oresight::web
