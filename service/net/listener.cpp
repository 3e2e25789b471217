#include "service/net/listener.hpp"

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "service/base/log.hpp"
#include "service/net/sockets.hpp"

namespace oresight {
namespace {

namespace asio = boost::asio;
using Stream = asio::generic::stream_protocol;
using Tcp = asio::ip::tcp;

Tcp::endpoint as_tcp(const Stream::endpoint& endpoint) {
    Tcp::endpoint tcp;
    std::memcpy(tcp.data(), endpoint.data(), endpoint.size());
    return tcp;
}

/// A killed daemon leaves its socket's file behind.
void remove_if_abandoned(const Address& address, asio::io_context& io) {
    if (!std::filesystem::is_socket(address.socket_file)) return;
    boost::system::error_code error;
    Stream::socket(io).connect(endpoint_of(address), error);
    if (error == asio::error::connection_refused) std::filesystem::remove(address.socket_file);
}

}  // namespace

class Listener::Acceptor {
public:
    Acceptor(PortSettings settings, Handler handler, Refusal refusal)
        : settings_(std::move(settings)), handler_(std::move(handler)), refusal_(refusal) {
        Address& address = settings_.address;
        try {
            if (address.is_unix()) remove_if_abandoned(address, io_);
            acceptor_ = {io_, endpoint_of(address)};
        } catch (const boost::system::system_error& error) {
            throw Error("cannot listen on {}: {}", address.text(), error.code().message());
        }
        if (address.is_unix()) {
            std::filesystem::permissions(address.socket_file, std::filesystem::perms(0660));
        } else {
            address.port = as_tcp(acceptor_.local_endpoint()).port();
        }
        accept_next();
        thread_ = std::jthread([this] { io_.run(); });
    }

    ~Acceptor() {
        io_.stop();
        thread_.join();
        // Those who have connected may already have sent frames.
        boost::system::error_code error;
        acceptor_.non_blocking(true, error);
        for (Stream::socket socket(io_); !error && !acceptor_.accept(socket, peer_, error);) welcome(socket);
        if (address().is_unix()) unlink(address().socket_file.c_str());
    }

    [[nodiscard]] const Address& address() const { return settings_.address; }

private:
    void accept_next() {
        acceptor_.async_accept(peer_, [this](const boost::system::error_code& error, Stream::socket socket) {
            if (!error) {
                welcome(socket);
                return accept_next();
            }
            // Out of descriptors, the same error would come again at once.
            pause_.expires_after(Milliseconds(100));
            pause_.async_wait([this](const boost::system::error_code&) { accept_next(); });
        });
    }

    void welcome(Stream::socket& accepted) try {
        FileDescriptor socket(accepted.release());
        if (!address().is_unix()) {
            const std::string text = as_tcp(peer_).address().to_string();
            const Network peer = Network::parse(text.substr(0, text.find('%')));
            const auto has_peer = [&](const Network& network) { return network.contains(peer); };
            if (settings_.allow.empty() ? !peer.is_loopback()
                                        : std::ranges::none_of(settings_.allow, has_peer)) {
                if (std::exchange(last_refused_, text) != text) {
                    log::warning("{} refused {}, which is not in its allow list", address().text(), text);
                }
                turn_away(std::move(socket),
                          refusal_("forbidden", text + " is not in this port's allow list"));
                return;
            }
            tune_tcp(socket.get());
        }
        handler_(std::move(socket));
    } catch (const std::exception& error) {
        log::warning("{} dropped a connection: {}", address().text(), error.what());
    }

    PortSettings settings_;
    Handler handler_;
    Refusal refusal_;
    asio::io_context io_{1};
    asio::basic_socket_acceptor<Stream> acceptor_{io_};
    asio::steady_timer pause_{io_};
    Stream::endpoint peer_;
    std::string last_refused_;
    std::jthread thread_;
};

Listener::Listener(const PortSettings& settings, Handler handler, Refusal refusal)
    : acceptor_(std::make_unique<Acceptor>(settings, std::move(handler), refusal)) {}

Listener::~Listener() = default;

const Address& Listener::address() const {
    return acceptor_->address();
}

void turn_away(FileDescriptor socket, std::string_view words) {
    send(socket.get(), words.data(), words.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace oresight
