#pragma once

#include <modbus.h>

#include <map>
#include <mutex>
#include <thread>

#include "service/base/time.hpp"
#include "tests/system/line.hpp"

/// The real programs that a plant points at the daemon, each on loopback.
namespace oresight::test {

void await_port(const std::string& address);

/// For programs that cannot choose a port themselves.
std::string free_port();

struct Page {
    int status = 0;
    std::string body;

    [[nodiscard]] Json json() const { return Json::parse(body); }
};
/// With curl. The status is 0 where there was no reply.
Page fetch(const std::string& url, const Words& options = {});

/// mbpoll.
class Plc {
public:
    explicit Plc(const std::string& address) : port_(address.substr(address.rfind(':') + 1)) {}

    /// Raw registers, by their address within the lane's block.
    [[nodiscard]] std::vector<std::uint64_t> read(int lane = 0) const;
    /// Returns mbpoll's complaint, if any.
    std::string write(int address, std::uint64_t value) const;

private:
    std::string port_;
};

/// One read of a lane's registers, by the names of docs/modbus.md.
struct Reading {
    int lane = 0;
    /// When the reply came.
    Clock::time_point time;
    bool ready = false;
    bool valid = false;
    std::uint16_t ticket = 0;
    bool eject = false;
    std::string decision;
    bool late = false;
    bool suspect = false;
    int fault_code = 0;
    std::uint64_t trigger = 0;
    std::int64_t seq = 0;
    Milliseconds age{};
    std::uint64_t sum = 0;
    int recipe = 0;
    std::uint64_t missed = 0;
    std::uint64_t read_late = 0;
};

void PrintTo(const Reading& reading, std::ostream* out);

/// One lasting connection, through libmodbus. A request that fails throws `Error`.
class PlcLink {
public:
    explicit PlcLink(const std::string& address);

    /// Registers past `count` are taken as 0.
    Reading read(int lane = 0, int count = block_size);
    /// Reads until a result is offered.
    Reading await_offer(int lane = 0);
    void acknowledge(const Reading& offer) { write(100 * offer.lane + 60, offer.ticket); }
    /// Both in one request.
    Reading acknowledge_and_read(const Reading& offer);
    /// Awaits an offer and acknowledges it.
    Reading take(int lane = 0);
    void select_recipe(std::uint16_t number, int lane = 0) { write(100 * lane + 62, number); }

private:
    static constexpr int block_size = 54;

    void write(int address, std::uint16_t value);

    std::unique_ptr<modbus_t, void (*)(modbus_t*)> link_;
};

/// Takes every result through the handshake, as a PLC's program would, until its connection is lost.
class PollingPlc {
public:
    explicit PollingPlc(const std::string& address, int lanes = 1, Microseconds cycle = 1ms);

    /// The first read of each result so far.
    [[nodiscard]] std::vector<Reading> taken() const;
    [[nodiscard]] std::size_t count() const;
    /// Waits until there are at least so many.
    std::vector<Reading> await_taken(std::size_t least) const;

private:
    void poll(int lanes, Microseconds cycle, const std::stop_token& stop);

    PlcLink link_;
    mutable std::mutex mutex_;
    std::vector<Reading> taken_;
    std::jthread thread_;
};

/// mosquitto, which keeps its subscribers' sessions while it is down.
class Broker {
public:
    explicit Broker(const std::string& settings = "allow_anonymous true");

    void start();
    void stop();
    [[nodiscard]] std::string address() const { return "127.0.0.1:" + port_; }
    [[nodiscard]] Process& process() { return *process_; }

    /// From now on, every message is kept for `messages`.
    void subscribe(const Words& options = {});
    /// Those so far whose topic starts so. All must have come at that QoS.
    [[nodiscard]] std::vector<Json> messages(const std::string& topic, const std::string& qos = "1") const;
    [[nodiscard]] Json retained(const std::string& topic) const;

private:
    Scratch folder_;
    std::string port_ = free_port();
    std::optional<Process> process_;
    std::optional<Process> subscriber_;
};

class Prometheus {
public:
    explicit Prometheus(const std::string& target);

    /// -1 while it has no answer.
    [[nodiscard]] double value_of(const std::string& query) const;

private:
    Scratch folder_;
    std::string address_ = "127.0.0.1:" + free_port();
    std::optional<Process> process_;
};

}  // namespace oresight::test
