#include "service/outlets/modbus/modbus_port.hpp"

#include <modbus.h>

#include <boost/asio/read.hpp>

#include "service/net/server.hpp"
#include "service/outlets/modbus/registers.hpp"
#include "service/outlets/modbus/request.hpp"

namespace oresight::modbus {
namespace {

namespace asio = boost::asio;

constexpr Milliseconds heartbeat_period(100);

/// Carries out requests. Only the port's thread calls `answer`.
class Responder {
public:
    using ClientId = eject::Handshake::Client;

    Responder(WordOrder order, std::size_t lanes, DaemonView& daemon)
        : order_(order),
          daemon_(daemon),
          registers_(lanes * registers_a_lane),
          heartbeats_(lanes),
          skipped_pieces_(lanes) {
        if (!replier_) throw Error("cannot set up libmodbus: {}", last_error());
    }

    [[nodiscard]] ClientId next_client() { return ++clients_; }

    /// False where the client does not take its replies.
    bool answer(Bytes message, int socket, ClientId client) {
        modbus_set_socket(replier_.get(), socket);
        try {
            carry_out(parse_request(message), client);
        } catch (const Refused& refused) {
            // libmodbus adds this bit itself.
            std::array<std::uint8_t, header_bytes + 2> start{};
            std::ranges::copy(message.first(start.size()), start.begin());
            start.back() &= 0x7fU;
            return modbus_reply_exception(replier_.get(), start.data(), refused.code) > 0;
        }
        const auto count = static_cast<int>(registers_.size());
        modbus_mapping_t mapping{.nb_input_registers = count,
                                 .nb_registers = count,
                                 .tab_input_registers = registers_.data(),
                                 .tab_registers = registers_.data()};
        return modbus_reply(replier_.get(), message.data(), static_cast<int>(message.size()), &mapping) > 0;
    }

private:
    void carry_out(const Request& request, ClientId client) {
        const auto [first, count] = request.write;
        const std::size_t command = first % registers_a_lane;
        const bool is_writable = (command >= acknowledge && command + count <= set_speed + 1) ||
                                 (command == skip_pieces && count == 1);
        if (std::max(first + count, request.read.first + request.read.count) > registers_.size() ||
            (count > 0 && !is_writable)) {
            throw Refused{MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS};
        }
        for (std::size_t index = 0; index < count; ++index) {
            // A refused recipe must not fail the acknowledgement or the read that share its request.
            if (!obey(first / registers_a_lane, Command{command + index}, request.values[index], client) &&
                count == 1 && request.read.count == 0) {
                throw Refused{MODBUS_EXCEPTION_SLAVE_OR_SERVER_FAILURE};
            }
        }
        const std::size_t end = request.read.first + request.read.count;
        for (std::size_t lane = request.read.first / registers_a_lane; lane * registers_a_lane < end;
             ++lane) {
            const std::size_t start = lane * registers_a_lane;
            const bool reads_verdict =
                request.read.first <= start + last_of_verdict && end > start + first_of_verdict;
            std::ranges::copy(read(lane, reads_verdict ? std::optional(client) : std::nullopt),
                              &registers_[start]);
        }
    }

    // A PLC writes its outputs in every cycle, so a repeated value changes nothing, and 0 commands nothing.
    bool obey(std::size_t lane, Command command, std::uint16_t value, ClientId client) {
        if (command == skip_pieces) skipped_pieces_[lane] = value;
        if (command == set_speed) return daemon_.set_speed(lane, value);
        if (value == 0) return true;
        if (command == select_recipe) return daemon_.select_recipe(lane, value);
        if (command == acknowledge) daemon_.handshake(lane).acknowledge(value, client, Clock::now());
        if (command == clear_overrun) daemon_.handshake(lane).clear_overrun();
        return true;
    }

    Block read(std::size_t lane, std::optional<ClientId> reader) {
        const LaneStatus status = daemon_.lane_status(lane);
        const auto now = Clock::now();
        if (status.obstacle != stuck) {
            heartbeats_[lane] = static_cast<std::uint16_t>(now.time_since_epoch() / heartbeat_period);
        }
        return block_of(status, daemon_.handshake(lane).show(reader, now), heartbeats_[lane],
                        skipped_pieces_[lane], order_);
    }

    const WordOrder order_;
    DaemonView& daemon_;
    std::vector<std::uint16_t> registers_;
    std::vector<std::uint16_t> heartbeats_;
    std::vector<std::uint16_t> skipped_pieces_;
    ClientId clients_ = 0;
    // libmodbus only replies. Its own receiving blocks, ignores the length field, and uses select().
    std::unique_ptr<modbus_t, decltype(&modbus_free)> replier_{modbus_new_tcp(nullptr, 0), modbus_free};
};

class Client final : public Peer {
public:
    Client(Server& server, FileDescriptor socket, Responder& responder)
        : Peer(server, std::move(socket)), responder_(responder) {
        socket_.non_blocking(true);
    }

    void advance() override {
        if (server_.is_stopping()) return close();
        receive(0, header_bytes, [this] {
            const auto bytes = body_bytes(message_);
            if (!bytes) return close();
            receive(header_bytes, *bytes, [this, size = header_bytes + *bytes] {
                last_active_ = Clock::now();
                if (!responder_.answer(std::span(message_).first(size), socket_.native_handle(), id_)) {
                    return close();
                }
                advance();
            });
        });
    }

private:
    void receive(std::size_t offset, std::size_t bytes, std::function<void()> then) {
        asio::async_read(socket_, asio::buffer(&message_.at(offset), bytes),
                         [self = shared_from_this(), then = std::move(then)](Outcome error, std::size_t) {
                             if (error) return self->close();
                             then();
                         });
    }

    Responder& responder_;
    const Responder::ClientId id_ = responder_.next_client();
    std::array<std::uint8_t, longest_request> message_{};
};

class Port final : public Outlet {
public:
    Port(const Settings& settings, std::size_t lanes, DaemonView& daemon)
        : daemon_(daemon),
          responder_(settings.word_order, lanes, daemon),
          server_(
              settings.port, [](std::string_view, std::string_view) { return std::string(); },
              [this](Server& server, FileDescriptor socket) {
                  return std::make_shared<Client>(server, std::move(socket), responder_);
              }) {}

    [[nodiscard]] std::string address() const override { return server_.address().text(); }
    void amend(Status& status) const override {
        for (std::size_t lane = 0; lane < status.lanes.size(); ++lane) {
            if (const auto losses = daemon_.handshake(lane).losses(Clock::now())) {
                status.lanes[lane].plc_missed = losses->missed;
                status.lanes[lane].plc_late = losses->read_late;
            }
        }
    }

private:
    DaemonView& daemon_;
    Responder responder_;
    Server server_;
};

}  // namespace

std::unique_ptr<Outlet> open_port(const Settings& settings, std::size_t lanes, DaemonView& daemon) {
    return std::make_unique<Port>(settings, lanes, daemon);
}

}  // namespace oresight::modbus
