#include "service/outlets/results/results_port.hpp"

#include <boost/asio/write.hpp>

#include "service/net/server.hpp"
#include "service/outlets/results/conversation.hpp"

namespace oresight {
namespace {

namespace asio = boost::asio;

class Client final : public Peer {
public:
    Client(Server& server, FileDescriptor socket, Conversation conversation)
        : Peer(server, std::move(socket)), conversation_(std::move(conversation)) {}

    void advance() override {
        if (!socket_.is_open()) return;
        if (output_.empty()) write();
        if (socket_.is_open() && !is_reading_ && conversation_.wants_input()) read();
    }

    /// A subscriber that keeps up is not idle, however long the line stands still.
    [[nodiscard]] Clock::duration idle_for() const override {
        return conversation_.is_subscribed() && output_.empty() ? Clock::duration::zero() : Peer::idle_for();
    }
    /// One that has stopped sending may also have left, which shows only when it is next written to.
    [[nodiscard]] Clock::duration doubtful_for() const override {
        return has_ended_input_ ? Clock::now() - last_active_ : idle_for();
    }

private:
    void write() {
        output_ = conversation_.next_output();
        if (output_.empty()) {
            if (server_.is_stopping() || (has_ended_input_ && !conversation_.is_subscribed())) close();
            return;
        }
        last_active_ = Clock::now();
        asio::async_write(socket_, asio::buffer(output_),
                          [this, self = shared_from_this()](Outcome error, std::size_t) {
                              output_.clear();
                              if (error) return close();
                              advance();
                          });
    }

    void read() {
        is_reading_ = true;
        if (has_ended_input_) {
            socket_.async_wait(Socket::wait_error, [self = shared_from_this()](Outcome) { self->close(); });
            return;
        }
        socket_.async_read_some(asio::buffer(input_),
                                [this, self = shared_from_this()](Outcome error, std::size_t size) {
                                    is_reading_ = false;
                                    has_ended_input_ = error == asio::error::eof;
                                    conversation_.receive({input_.data(), size});
                                    if (has_ended_input_) conversation_.end_input();
                                    if (error && !has_ended_input_) return close();
                                    advance();
                                });
    }

    Conversation conversation_;
    std::array<char, Conversation::longest_request> input_{};
    std::string output_;
    bool is_reading_ = false;
    bool has_ended_input_ = false;
};

class ResultsPort final : public Outlet {
public:
    ResultsPort(const PortSettings& port, DaemonView& daemon)
        : reader_(daemon.feed(), daemon.state_folder()),
          status_([&daemon] { return to_line(to_json(daemon.status())); }),
          server_(port, error_line,
                  [this](Server& server, FileDescriptor socket) {
                      return std::make_shared<Client>(server, std::move(socket),
                                                      Conversation(reader_, status_));
                  }),
          listening_(daemon.feed().listen([this](const Record&) { server_.announce_news(); })) {}

    [[nodiscard]] std::string address() const override { return server_.address().text(); }

private:
    FeedReader reader_;
    Conversation::Status status_;
    Server server_;
    Subscription listening_;
};

}  // namespace

std::unique_ptr<Outlet> open_results_port(const PortSettings& port, DaemonView& daemon) {
    return std::make_unique<ResultsPort>(port, daemon);
}

}  // namespace oresight
