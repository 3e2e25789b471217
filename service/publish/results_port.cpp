#include "service/publish/results_port.hpp"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <set>
#include <thread>

#include "service/net/sockets.hpp"

namespace oresight {
namespace {

namespace asio = boost::asio;
using Stream = asio::generic::stream_protocol;
using Outcome = const boost::system::error_code&;

class Client;

/// What the clients share. Only the port's thread touches it.
struct Shared {
    FeedReader reader;
    Conversation::Status status;
    Progress& progress;
    std::set<std::shared_ptr<Client>> clients;
    bool is_stopping = false;
};

class Client : public std::enable_shared_from_this<Client> {
public:
    Client(asio::io_context& io, FileDescriptor socket, Shared& shared)
        : socket_(io, Stream(AF_UNSPEC, 0), socket.release()),
          shared_(shared),
          conversation_(shared.reader, shared.status) {}

    /// Starts whatever reading and writing can be done now.
    void advance() {
        if (!socket_.is_open()) return;
        if (output_.empty()) write();
        if (socket_.is_open() && !is_reading_ && conversation_.wants_input()) read();
    }

    void close() {
        boost::system::error_code ignored;
        socket_.close(ignored);
        shared_.clients.erase(shared_from_this());
    }

    /// A subscriber that keeps up is not idle, however long the line stands still.
    [[nodiscard]] Clock::duration idle_for() const {
        return conversation_.is_subscribed() && output_.empty() ? Clock::duration::zero()
                                                                : Clock::now() - last_active_;
    }
    /// One that has stopped sending may also have left, which shows only when it is next written to.
    [[nodiscard]] Clock::duration doubtful_for() const {
        return has_ended_input_ ? Clock::now() - last_active_ : idle_for();
    }

private:
    void write() {
        {
            const Progress::Step step(shared_.progress, "answering a client");
            output_ = conversation_.next_output();
        }
        if (output_.empty()) {
            if (shared_.is_stopping || (has_ended_input_ && !conversation_.is_subscribed())) close();
            return;
        }
        last_active_ = Clock::now();
        asio::async_write(socket_, asio::buffer(output_),
                          [this, self = shared_from_this()](Outcome error, std::size_t) {
                              output_.clear();
                              error ? close() : advance();
                          });
    }

    void read() {
        is_reading_ = true;
        if (has_ended_input_) {
            socket_.async_wait(Stream::socket::wait_error,
                               [self = shared_from_this()](Outcome) { self->close(); });
            return;
        }
        socket_.async_read_some(asio::buffer(input_),
                                [this, self = shared_from_this()](Outcome error, std::size_t size) {
                                    is_reading_ = false;
                                    has_ended_input_ = error == asio::error::eof;
                                    conversation_.receive({input_.data(), size});
                                    if (has_ended_input_) conversation_.end_input();
                                    error && !has_ended_input_ ? close() : advance();
                                });
    }

    Stream::socket socket_;
    Shared& shared_;
    Conversation conversation_;
    std::array<char, Conversation::longest_request> input_{};
    std::string output_;
    bool is_reading_ = false;
    bool has_ended_input_ = false;
    Clock::time_point last_active_ = Clock::now();
};

}  // namespace

class ResultsPort::Server {
public:
    Server(const PortSettings& port, Sources sources, Progress& progress)
        : port_(port),
          feed_(sources.feed),
          shared_{{sources.feed, sources.state}, std::move(sources.status), progress} {
        listener_.emplace(port, [this](FileDescriptor socket) {
            asio::post(io_, [this, socket = std::move(socket)]() mutable { welcome(std::move(socket)); });
        });
        feed_.set_listener([this] {
            if (!has_news_.exchange(true)) asio::post(io_, [this] { advance_all(); });
        });
        close_idle_clients();
        thread_ = std::jthread([this] {
            io_.run();
            io_.restart();
            shared_.is_stopping = true;
            idle_timer_.cancel();
            advance_all();
            io_.run_for(Milliseconds(500));
            shared_.clients.clear();
        });
    }

    ~Server() {
        listener_.reset();
        feed_.set_listener({});
        io_.stop();
    }

    [[nodiscard]] const Address& address() const { return listener_->address(); }

private:
    void welcome(FileDescriptor socket) {
        if (shared_.clients.size() >= port_.max_connections) {
            // Connections that were left open must not lock out a PLC that reconnects.
            const auto idlest = *std::ranges::max_element(shared_.clients, {}, &Client::doubtful_for);
            if (idlest->doubtful_for() < idle_before_eviction) {
                turn_away(std::move(socket), "busy",
                          fmt::format("this port already has {} clients", port_.max_connections));
                return;
            }
            idlest->close();
        }
        const auto client = std::make_shared<Client>(io_, std::move(socket), shared_);
        shared_.clients.insert(client);
        client->advance();
    }

    /// A copy, since a client that closes leaves the set.
    [[nodiscard]] std::vector<std::shared_ptr<Client>> clients() const {
        return {shared_.clients.begin(), shared_.clients.end()};
    }

    void advance_all() {
        has_news_ = false;
        for (const auto& client : clients()) client->advance();
    }

    void close_idle_clients() {
        for (const auto& client : clients()) {
            if (client->idle_for() > port_.idle_timeout) client->close();
        }
        idle_timer_.expires_after(std::chrono::seconds(1));
        idle_timer_.async_wait([this](Outcome error) {
            if (!error && !shared_.is_stopping) close_idle_clients();
        });
    }

    PortSettings port_;
    Feed& feed_;
    Shared shared_;
    asio::io_context io_{1};
    asio::steady_timer idle_timer_{io_};
    std::atomic<bool> has_news_ = false;
    std::optional<Listener> listener_;
    std::jthread thread_;
};

ResultsPort::ResultsPort(const PortSettings& port, Sources sources, Progress& progress)
    : server_(std::make_unique<Server>(port, std::move(sources), progress)) {}

ResultsPort::~ResultsPort() = default;

const Address& ResultsPort::address() const {
    return server_->address();
}

}  // namespace oresight
