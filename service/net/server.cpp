#include "service/net/server.hpp"

#include <boost/asio/post.hpp>

#include "service/base/log.hpp"

namespace oresight {

Peer::Peer(Server& server, FileDescriptor socket)
    : server_(server), socket_(server.io_, Socket::protocol_type(AF_UNSPEC, 0), socket.get()) {
    socket.release();
}

void Peer::close() {
    boost::system::error_code ignored;
    socket_.close(ignored);
    server_.peers_.erase(shared_from_this());
}

Server::Server(const PortSettings& port, Refusal refusal, MakePeer make_peer)
    : port_(port), refusal_(refusal), make_peer_(std::move(make_peer)) {
    const auto hand_over = [this](FileDescriptor socket) {
        boost::asio::post(io_, [this, socket = std::move(socket)]() mutable { welcome(std::move(socket)); });
    };
    address_ = listener_.emplace(port, hand_over, refusal).address();
    close_idle_peers();
    thread_ = std::jthread([this] {
        io_.run();
        io_.restart();
        is_stopping_ = true;
        idle_timer_.cancel();
        advance_all();
        io_.run_for(Milliseconds(500));
        peers_.clear();
    });
}

void Server::stop() {
    listener_.reset();
    io_.stop();
    thread_ = {};
}

void Server::announce_news() {
    if (!has_news_.exchange(true)) boost::asio::post(io_, [this] { advance_all(); });
}

void Server::post(std::function<void()> work) {
    boost::asio::post(io_, std::move(work));
}

void Server::welcome(FileDescriptor socket) try {
    if (peers_.size() >= port_.max_connections) {
        // Connections that were left open must not lock out a PLC that reconnects.
        const auto idlest = *std::ranges::max_element(peers_, {}, &Peer::doubtful_for);
        if (idlest->doubtful_for() < idle_before_eviction) {
            turn_away(std::move(socket), refusal_("busy", fmt::format("this port already has {} clients",
                                                                      port_.max_connections)));
            return;
        }
        idlest->close();
    }
    const std::shared_ptr<Peer> peer = make_peer_(*this, std::move(socket));
    peers_.insert(peer);
    peer->advance();
} catch (const std::exception& error) {
    log::warning("{} dropped a connection: {}", address_.text(), error.what());
}

// These two walk over a copy, since a peer that closes leaves the set.
void Server::advance_all() {
    has_news_ = false;
    for (const auto& peer : std::vector(peers_.begin(), peers_.end())) peer->advance();
}

void Server::close_idle_peers() {
    for (const auto& peer : std::vector(peers_.begin(), peers_.end())) {
        if (peer->idle_for() > port_.idle_timeout) peer->close();
    }
    idle_timer_.expires_after(std::chrono::seconds(1));
    idle_timer_.async_wait([this](Peer::Outcome error) {
        if (!error && !is_stopping_) close_idle_peers();
    });
}

}  // namespace oresight
