#include "tests/system/plant_systems.hpp"

#include <sstream>
#include "service/net/listener.hpp"

namespace oresight::test {
namespace {

Words joined(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void require_success(int outcome) {
    if (outcome < 0) throw Error("the PLC's request failed: {}", modbus_strerror(errno));
}

void hang_up(modbus_t* link) {
    modbus_close(link);
    modbus_free(link);
}

Reading reading_of(int lane, std::span<const std::uint16_t> block) {
    const auto number = [&](std::size_t address, std::size_t words) {
        std::uint64_t value = 0;
        for (const std::uint16_t word : block.subspan(address, words)) value = value << 16U | word;
        return value;
    };
    constexpr std::array decisions{"", "accept", "reject", "empty", "fault", "mixed"};
    return {.lane = lane,
            .time = Clock::now(),
            .ready = block[0] == 1,
            .valid = block[4] == 1,
            .ticket = block[5],
            .eject = block[6] == 1,
            .decision = decisions.at(block[7]),
            .late = block[8] == 1,
            .suspect = block[9] == 1,
            .fault_code = block[10],
            .trigger = number(12, 4),
            .seq = static_cast<std::int64_t>(number(16, 4)),
            .age = Milliseconds(number(20, 2)),
            .sum = number(22, 2),
            .recipe = block[35],
            .missed = number(50, 2),
            .read_late = number(52, 2)};
}

}  // namespace

std::string free_port() {
    return std::to_string(Listener({Address::parse("127.0.0.1:0")}, [](FileDescriptor) {}).address().port);
}

Page fetch(const std::string& url, const Words& options) {
    const std::string out =
        run(joined({"curl", "--silent", "--noproxy", "*", "--write-out", "%{http_code}", url}, options)).out;
    return {std::stoi(out.substr(out.size() - 3)), out.substr(0, out.size() - 3)};
}

std::vector<std::uint64_t> Plc::read(int lane) const {
    const Outcome outcome = run({"mbpoll", "-1", "-0", "-o", "10", "-p", port_, "-t", "3:hex", "-r",
                                 std::to_string(100 * lane), "-c", "100", "127.0.0.1"});
    std::vector<std::uint64_t> registers;
    std::istringstream words(outcome.out);
    for (std::string word; words >> word;) {
        if (word.starts_with("0x")) registers.push_back(std::stoul(word, nullptr, 16));
    }
    if (registers.size() != 100) throw Error("mbpoll failed: {}", outcome.err);
    return registers;
}

std::string Plc::write(int address, std::uint64_t value) const {
    return run({"mbpoll", "-1", "-0", "-o", "10", "-p", port_, "-r", std::to_string(address), "127.0.0.1",
                std::to_string(value)})
        .err;
}

void PrintTo(const Reading& reading, std::ostream* out) {
    *out << fmt::format("trigger {}: {}, eject {}, late {}, suspect {}, fault code {}, age {} ms, ready {}",
                        reading.trigger, reading.decision, reading.eject, reading.late, reading.suspect,
                        reading.fault_code, reading.age.count(), reading.ready);
}

PlcLink::PlcLink(const std::string& address)
    : link_(modbus_new_tcp("127.0.0.1", Address::parse(address).port), hang_up) {
    modbus_set_response_timeout(link_.get(), static_cast<std::uint32_t>(patience.count()), 0);
    require_success(modbus_connect(link_.get()));
}

Reading PlcLink::read(int lane, int count) {
    std::array<std::uint16_t, block_size> block{};
    require_success(modbus_read_registers(link_.get(), 100 * lane, count, block.data()));
    return reading_of(lane, block);
}

Reading PlcLink::await_offer(int lane) {
    Reading reading;
    await("a result for the PLC", [&] {
        reading = read(lane);
        return reading.valid;
    });
    return reading;
}

Reading PlcLink::acknowledge_and_read(const Reading& offer) {
    std::array<std::uint16_t, block_size> block{};
    const int base = 100 * offer.lane;
    require_success(modbus_write_and_read_registers(link_.get(), base + 60, 1, &offer.ticket, base,
                                                    block_size, block.data()));
    return reading_of(offer.lane, block);
}

Reading PlcLink::take(int lane) {
    Reading offer = await_offer(lane);
    acknowledge(offer);
    return offer;
}

void PlcLink::write(int address, std::uint16_t value) {
    require_success(modbus_write_register(link_.get(), address, value));
}

PollingPlc::PollingPlc(const std::string& address, int lanes, Microseconds cycle)
    : link_(address), thread_([this, lanes, cycle](const std::stop_token& stop) {
          error_from([&] { poll(lanes, cycle, stop); });  // tests stop and kill the daemon
      }) {}

void PollingPlc::poll(int lanes, Microseconds cycle, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        for (int lane = 0; lane < lanes; ++lane) {
            for (Reading offer = link_.read(lane); offer.valid && !stop.stop_requested();
                 offer = link_.acknowledge_and_read(offer)) {
                const std::scoped_lock lock(mutex_);
                taken_.push_back(offer);
            }
        }
        std::this_thread::sleep_for(cycle);
    }
}

std::vector<Reading> PollingPlc::taken() const {
    const std::scoped_lock lock(mutex_);
    return taken_;
}

std::size_t PollingPlc::count() const {
    const std::scoped_lock lock(mutex_);
    return taken_.size();
}

std::vector<Reading> PollingPlc::await_taken(std::size_t least) const {
    await(fmt::format("the PLC to get {} results", least), [&] { return count() >= least; });
    return taken();
}

Broker::Broker(const std::string& settings) {
    folder_.write("mosquitto.conf",
                  fmt::format("user root\nlistener {} 127.0.0.1\npersistence true\npersistence_location {}/\n"
                              "max_queued_messages 0\nlog_type all\n{}\n",
                              port_, folder_.path().string(), settings));
    start();
}

void Broker::start() {
    process_.emplace(Words{"/usr/sbin/mosquitto", "-c", folder_ / "mosquitto.conf"});
    await_port(address());
}

void Broker::stop() {
    process_->signal(SIGTERM);
    process_->wait();
}

void Broker::subscribe(const Words& options) {
    subscriber_.emplace(joined({"mosquitto_sub", "-h", "127.0.0.1", "-p", port_, "-t", "#", "-q", "1", "-c",
                                "-i", "tests", "-F", "%t %q %p"},
                               options));
    await("the subscription",
          [&] { return process_->err().find("Sending SUBACK to tests") != std::string::npos; });
}

std::vector<Json> Broker::messages(const std::string& topic, const std::string& qos) const {
    std::vector<Json> found;
    std::istringstream lines(subscriber_->out());
    for (std::string name, quality, payload;
         lines >> name >> quality && std::getline(lines, payload) && !lines.eof();) {
        EXPECT_EQ(quality, qos);
        if (name.starts_with(topic)) found.push_back(Json::parse(payload));
    }
    return found;
}

Json Broker::retained(const std::string& topic) const {
    const Outcome outcome = run({"mosquitto_sub", "-h", "127.0.0.1", "-p", port_, "-t", topic, "-C", "1",
                                 "-W", "1", "--retained-only"});
    return outcome.out.empty() ? Json::object() : Json::parse(outcome.out);
}

Prometheus::Prometheus(const std::string& target) {
    const Path settings = folder_.write(
        "prometheus.yml",
        fmt::format("global: {{scrape_interval: 1s, evaluation_interval: 1s}}\nrule_files: "
                    "['{}/config/alerts.yaml']\n"
                    "scrape_configs: [{{job_name: oresight, static_configs: [{{targets: ['{}']}}]}}]\n",
                    SOURCE_FOLDER, target));
    process_.emplace(Words{"prometheus", "--config.file", settings, "--storage.tsdb.path", folder_ / "data",
                           "--web.listen-address", address_});
}

double Prometheus::value_of(const std::string& query) const {
    const Page page = fetch(address_ + "/api/v1/query", {"--data-urlencode", "query=" + query});
    if (page.status != 200) return -1;
    return std::stod(page.json().value("/data/result/0/value/1"_json_pointer, "-1"));
}

void await_port(const std::string& address) {
    await(address,
          [&] { return error_from([&] { Connection(Address::parse(address)); }) == "nothing was thrown"; });
}

}  // namespace oresight::test
