#pragma once

#include <csignal>

#include "service/domain/result.hpp"
#include "service/net/connection.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "tests/support/pictures.hpp"
#include "tests/system/process.hpp"

namespace oresight::test {

using namespace std::literals;
using enum Side;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// A connection to the results port or to a frame socket.
class Client : public Connection {
public:
    explicit Client(const std::string& address);

    void write(std::string_view text) const { send(bytes_of(text)); }
    /// Null once the daemon has closed.
    Json next();
    std::vector<Json> next(std::size_t count);
    Json ask(const std::string& request);

    void send_frame(FrameHeader header, std::string_view payload) const;
    /// Raw BGR pixels of `stone_pixels(ore_columns)`.
    void send_stone(std::uint64_t id, Side side, int ore_columns, bool asks = false) const;
    void send_pair(std::uint64_t id, int ore_columns, bool asks = false) const;
};

/// Ore columns that differ from one trigger to the next, so that no camera seems frozen.
inline int ore_of(std::uint64_t trigger) {
    return 2 + static_cast<int>(trigger % 47);
}

FrameHeader stone_header(std::uint64_t id, Side side, bool asks = false);
std::string text_of(const FrameHeader& header);

/// The real daemon in a scratch folder, with the stone recipe.
class Line : public testing::Test {
protected:
    Line();
    void TearDown() override;

    static constexpr const char* watching = "watch: in";
    static constexpr const char* listening = "listen: '127.0.0.1:0'";
    static constexpr const char* with_modbus = "backend: cpu\nmodbus: {listen: '127.0.0.1:0'}";
    /// For tests that are about neither age nor the PLC's pace.
    static constexpr const char* patient_plc = "plc: {eject_on: reject, max_age_ms: 600000, queue: 1000}";

    /// One lane named main. Its pairs do not time out unless `lane` says so.
    void configure(const std::string& lane, const std::string& more = "backend: cpu");
    void start(const Words& environment = {});
    void start_with(const std::string& lane, const std::string& more = "backend: cpu");
    int stop(int signal = SIGTERM);

    Json status() { return Client(results).ask("STATUS"); }
    Json lane_status() { return status().at("lanes").at(0); }
    /// Of the outlet under that key of the configuration.
    std::string address_of(const std::string& key) { return status().at("addresses").at(key); }
    bool has_alarm(const std::string& name);
    void await_alarm(const std::string& name, bool stands = true);
    /// Every alarm that the daemon has raised since its start.
    Words alarms_raised();
    Client sender(std::size_t lane = 0) { return Client(status().at("lanes").at(lane).at("source")); }
    Client subscriber(const std::string& from = "0");
    /// All that `SINCE 0` gives before its end line.
    std::vector<Json> journal();
    [[nodiscard]] std::string journal_file() const { return folder / "state/journal.db"; }

    void drop(const std::string& name, Side side, int ore_columns);
    void drop_pair(const std::string& id, int ore_columns);

    Scratch folder;
    std::string config = folder / "oresight.yaml";
    std::string results;
    std::optional<Process> daemon;
};

}  // namespace oresight::test
