#include "service/net/server.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/use_future.hpp>

#include "service/net/admission.hpp"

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
    close_idle_peers();
    thread_ = std::jthread([this](const std::stop_token& stop) {
        run_until(stop);
        is_stopping_ = true;
        idle_timer_.cancel();
        advance_all();
        io_.run_for(Milliseconds(500));
        peers_.clear();
    });
    // It waits, since sockets that queued up for a busy thread would hold descriptors past every limit.
    const auto hand_over = [this](FileDescriptor socket) {
        boost::asio::post(io_, boost::asio::use_future([&] { welcome(std::move(socket)); })).get();
    };
    address_ = listener_.emplace(port, hand_over, refusal).address();
}

void Server::run_until(const std::stop_token& stop) {
    {
        const std::stop_callback interrupt(stop, [this] { io_.stop(); });
        io_.run();
    }
    io_.restart();
}

void Server::stop() {
    listener_.reset();
    thread_ = {};
}

void Server::announce_news() {
    if (!has_news_.exchange(true)) boost::asio::post(io_, [this] { advance_all(); });
}

void Server::post(std::function<void()> work) {
    boost::asio::post(io_, std::move(work));
}

void Server::welcome(FileDescriptor socket) {
    const auto close = [](auto idlest) { (*idlest)->close(); };
    if (const auto cause = make_room(port_, peers_, &Peer::doubtful_for, close)) {
        return turn_away(std::move(socket), refusal_("busy", *cause));
    }
    const std::shared_ptr<Peer> peer = make_peer_(*this, std::move(socket));
    peers_.insert(peer);
    peer->advance();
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
