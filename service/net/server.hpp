#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <set>
#include <thread>

#include "service/base/time.hpp"
#include "service/net/listener.hpp"

namespace oresight {

class Server;

/// One connection of a `Server`. Only that server's thread touches it.
class Peer : public std::enable_shared_from_this<Peer> {
public:
    using Socket = boost::asio::generic::stream_protocol::socket;
    using Outcome = const boost::system::error_code&;

    Peer(Server& server, FileDescriptor socket);
    virtual ~Peer() = default;

    /// Starts whatever reading and writing can be done now. It is called first, on news, and at the stop.
    virtual void advance() = 0;
    [[nodiscard]] virtual Clock::duration idle_for() const { return Clock::now() - last_active_; }
    /// On a full port, the peer with the most of this makes way.
    [[nodiscard]] virtual Clock::duration doubtful_for() const { return idle_for(); }
    void close();

protected:
    Server& server_;
    Socket socket_;
    Clock::time_point last_active_ = Clock::now();
};

/// A port whose peers share one thread, on which none of them may block. It keeps the port's limits.
class Server {
public:
    using MakePeer = std::function<std::shared_ptr<Peer>(Server&, FileDescriptor)>;

    /// Throws `Error` where it cannot listen.
    Server(const PortSettings& port, Refusal refusal, MakePeer make_peer);
    ~Server() { stop(); }
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    /// Gives the peers a moment to finish.
    void stop();
    [[nodiscard]] const Address& address() const { return address_; }
    /// Any thread may call these two.
    void announce_news();
    void post(std::function<void()> work);
    [[nodiscard]] bool is_stopping() const { return is_stopping_; }

private:
    friend class Peer;

    void run_until(const std::stop_token& stop);
    void welcome(FileDescriptor socket);
    void advance_all();
    void close_idle_peers();

    const PortSettings port_;
    const Refusal refusal_;
    const MakePeer make_peer_;
    boost::asio::io_context io_{1};
    boost::asio::steady_timer idle_timer_{io_};
    std::set<std::shared_ptr<Peer>> peers_;
    std::atomic<bool> has_news_ = false;
    bool is_stopping_ = false;
    Address address_;
    std::jthread thread_;
    std::optional<Listener> listener_;
};

}  // namespace oresight
