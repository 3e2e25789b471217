#include "tests/system/line.hpp"

#include <sstream>

namespace oresight::test {

Client::Client(const std::string& address) : Connection(Address::parse(address)) {
    set_receive_timeout(patience);
}

Json Client::next() {
    return Json::parse(receive_line().value_or("null"));
}

std::vector<Json> Client::next(std::size_t count) {
    std::vector<Json> lines(count);
    for (Json& line : lines) line = next();
    return lines;
}

Json Client::ask(const std::string& request) {
    write(request + "\n");
    return next();
}

void Client::send_frame(FrameHeader header, std::string_view payload) const {
    header.payload_bytes = static_cast<std::uint32_t>(payload.size());
    send(bytes_of(text_of(header)), bytes_of(payload));
}

void Client::send_stone(std::uint64_t id, Side side, int ore_columns, bool asks) const {
    send_frame(stone_header(id, side, asks), stone_pixels(ore_columns));
}

void Client::send_pair(std::uint64_t id, int ore_columns, bool asks) const {
    for (const Side side : both_sides) send_stone(id, side, ore_columns, asks);
}

FrameHeader stone_header(std::uint64_t id, Side side, bool asks) {
    FrameHeader header = header_for(id, side, {.format = PayloadFormat::bgr8, .size = stone_size});
    header.flags = asks ? FrameHeader::asks_for_result : 0;
    header.payload_bytes = stone_size.pixels() * bytes_per_pixel;
    return header;
}

std::string text_of(const FrameHeader& header) {
    return {reinterpret_cast<const char*>(&header), sizeof header};
}

Line::Line() {
    folder.write("recipe.yaml", stone_recipe);
    folder.write("cube.csv", stone_cube);
}

void Line::TearDown() {
    if (!daemon) return;
    if (!daemon->has_ended()) {
        EXPECT_EQ(stop(), 0);
    }
    if (HasFailure()) std::cerr << daemon->err();
}

void Line::configure(const std::string& lane, const std::string& more) {
    const bool has_timeout = lane.find("pair_timeout_ms") != std::string::npos;
    const bool has_port = ("\n" + more).find("\nresults:") != std::string::npos;
    write_file(config, fmt::format("{}\n{}\nlanes: [{{name: main, recipe: recipe.yaml, {}{}}}]\n", more,
                                   has_port ? "" : "results: {listen: '127.0.0.1:0'}",
                                   has_timeout ? "" : "pair_timeout_ms: 600000, ", lane));
}

void Line::start(const Words& environment) {
    constexpr std::string_view ready = "results on ";
    daemon.emplace(Words{program(), "serve", "--config", config}, environment);
    await("the daemon to be ready", [&] {
        if (daemon->has_ended()) throw Error("the daemon ended: {}", daemon->err());
        return daemon->err().find(ready) != std::string::npos;
    });
    const std::string rest = daemon->err().substr(daemon->err().find(ready) + ready.size());
    results = rest.substr(0, rest.find('\n'));
}

void Line::start_with(const std::string& lane, const std::string& more) {
    configure(lane, more);
    start();
}

int Line::stop(int signal) {
    daemon->signal(signal);
    return daemon->wait();
}

bool Line::has_alarm(const std::string& name) {
    return std::ranges::any_of(status().at("alarms"),
                               [&](const Json& alarm) { return alarm.at("name") == name; });
}

void Line::await_alarm(const std::string& name, bool stands) {
    await(fmt::format("the alarm {} to {}", name, stands ? "stand" : "end"),
          [&] { return has_alarm(name) == stands; });
}

Words Line::alarms_raised() {
    Words names;
    std::istringstream log(daemon->err());
    for (std::string word; log >> word;) {
        if (word == "alarm" && log >> word && word.ends_with(':')) {
            names.push_back(word.substr(0, word.size() - 1));
        }
    }
    return names;
}

Client Line::subscriber(const std::string& from) {
    Client client(results);
    client.write("SUBSCRIBE " + from + "\n");
    return client;
}

std::vector<Json> Line::journal() {
    Client client(results);
    std::vector<Json> lines;
    for (Json line = client.ask("SINCE 0"); !line.is_null() && !line.contains("end"); line = client.next()) {
        lines.push_back(line);
    }
    return lines;
}

void Line::drop(const std::string& name, Side side, int ore_columns) {
    folder.write(Path("in") / name_of(side) / name, stone_file(ore_columns, Path(name).extension()));
}

void Line::drop_pair(const std::string& id, int ore_columns) {
    for (const Side side : both_sides) drop(id + ".bmp", side, ore_columns);
}

}  // namespace oresight::test
