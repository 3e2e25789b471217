#include "service/daemon/config.hpp"

#include <algorithm>

#include "service/core/text.hpp"
#include "service/core/yaml.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;
using Keys = std::vector<YamlValue::Key>;

constexpr std::size_t most_lanes = 64;

Milliseconds milliseconds(Value value, int least) {
    return Milliseconds(value.integer(least, 3'600'000));
}

std::uintmax_t megabytes(Value value, std::uintmax_t least) {
    return value.integer<std::uintmax_t>(least, 1'000'000'000) * megabyte;
}

/// The keys that every port has.
Keys port_keys(PortSettings& port, const Path& folder) {
    return {
        {"allow",
         [&](Value v) {
             for (Value item : v.items()) {
                 port.allow.push_back(item.blame([text = item.text()] { return Network::parse(text); }));
             }
         }},
        {"listen",
         [&](Value v) {
             port.address = v.blame([&, text = v.text()] { return Address::parse(text, folder); });
             if (port.address.is_unix() && !port.allow.empty()) {
                 v.refuse("a Unix socket has no 'allow' list; its file's group says who may connect");
             }
             if (v.blame([&] { return port.lacks_allow_list(); })) {
                 v.refuse(
                     "other machines can reach this address, so add those that may connect, as in 'allow: "
                     "[192.168.1.0/24]'");
             }
         }},
        {"max_connections", [&](Value v) { port.max_connections = v.integer<std::size_t>(1, 10'000); }},
        {"idle_timeout_s",
         [&](Value v) { port.idle_timeout = std::chrono::seconds(v.integer(1, 2'000'000)); }},
    };
}

Keys watch_keys(WatchSettings& watch) {
    return {
        {"watch", [&](Value v) { watch.root = v.path(); }},
        {"after", [&](Value v) { watch.after = v.choice<AfterResult>(); }},
        {"settle_ms", [&](Value v) { watch.settle = milliseconds(v, 0); }},
        {"poll", [&](Value v) { watch.always_poll = v.boolean(); }},
    };
}

ArchiveSettings read_archive(Value value) {
    ArchiveSettings archive;
    value.read_keys({
        {"keep",
         [&](Value v) {
             for (Value item : v.items()) archive.keep[item.choice<Decision>()] = true;
         }},
        {"every", [&](Value v) { archive.every = v.integer<std::uint64_t>(1, 1'000'000'000); }},
        {"quota_mb", [&](Value v) { archive.quota_bytes = megabytes(v, 1); }},
        {"reserve_mb", [&](Value v) { archive.reserve_bytes = megabytes(v, 0); }},
    });
    if (archive.every == 0 && archive.keep == ArchiveSettings().keep) {
        value.refuse("say what to keep, as in 'keep: [fault, reject]' or 'every: 100'");
    }
    return archive;
}

void read_health(Value value, health::Settings& settings) {
    value.read_keys({
        {"silence_s", [&](Value v) { settings.silence = std::chrono::seconds(v.integer(1, 1'000'000)); }},
        {"ignore",
         [&](Value v) {
             for (Value item : v.items()) settings.ignored[item.choice<health::Ailment>()] = true;
         }},
    });
}

/// A lane's name is a word in requests and a folder's name in the archive.
std::string lane_name(Value value) {
    std::string name = value.text();
    if (name.size() > 64 || name.starts_with('.') || name.find_first_of(" /") != std::string::npos ||
        printable(name) != name) {
        value.refuse("a lane's name has at most 64 bytes, no blanks or slashes, and no dot at its start");
    }
    return name;
}

LaneConfig read_lane(Value value, const Path& folder) {
    LaneConfig lane;
    WatchSettings watch;
    PortSettings port{.max_connections = 16};
    Keys keys{
        {"name", [&](Value v) { lane.name = lane_name(v); }, YamlValue::required},
        {"recipe", [&](Value v) { lane.recipe = v.path(); }, YamlValue::required},
        {"pair_timeout_ms", [&](Value v) { lane.pair_timeout = milliseconds(v, 1); }},
        {"deadline_ms", [&](Value v) { lane.deadline = milliseconds(v, 1); }},
        {"archive", [&](Value v) { lane.archive = read_archive(v); }},
        {"health", [&](Value v) { read_health(v, lane.health); }},
    };
    std::ranges::move(watch_keys(watch), std::back_inserter(keys));
    std::ranges::move(port_keys(port, folder), std::back_inserter(keys));
    const WatchSettings unset_watch = watch;
    const PortSettings unset_port = port;
    value.read_keys(keys);

    const bool listens = port.address != Address();
    if (listens == !watch.root.empty()) {
        value.refuse("a lane needs either 'watch: FOLDER' or 'listen: ADDRESS'");
    }
    if (listens && watch != unset_watch) {
        value.refuse("'after', 'settle_ms' and 'poll' are for a lane that watches a folder");
    }
    if (!listens && port != unset_port) {
        value.refuse("'allow', 'max_connections' and 'idle_timeout_s' are for a lane that listens");
    }
    lane.source = listens ? decltype(lane.source)(port) : watch;
    return lane;
}

/// The same for two lanes that would take each other's frames. Empty where the system picks a port.
std::string source_key(const LaneConfig& lane) {
    if (const auto* watch = std::get_if<WatchSettings>(&lane.source)) {
        return weakly_canonical(absolute(watch->root / "front"));
    }
    const Address& address = std::get<PortSettings>(lane.source).address;
    return address.is_unix() || address.port != 0 ? address.text() : "";
}

void read_lanes(Value lanes, Config& config) {
    for (Value item : lanes.items()) {
        const LaneConfig lane = read_lane(item, config.file.parent_path());
        const std::string source = source_key(lane);
        if (source == config.results.address.text()) item.refuse("the results port has the same address");
        for (const LaneConfig& earlier : config.lanes) {
            if (earlier.name == lane.name) item.refuse(fmt::format("two lanes are named '{}'", lane.name));
            if (!source.empty() && source == source_key(earlier)) {
                item.refuse(fmt::format("the lane '{}' has the same source", earlier.name));
            }
        }
        if (config.lanes.size() == most_lanes) {
            item.refuse(fmt::format("a daemon has at most {} lanes", most_lanes));
        }
        config.lanes.push_back(lane);
    }
    if (config.lanes.empty()) lanes.refuse("at least one lane is needed");
}

}  // namespace

Config read_config(const Path& file) {
    const Path folder = file.parent_path();
    Config config{.file = file, .state = folder / "state"};
    YamlValue::load(file).read_keys({
        {"backend", [&](Value v) { config.backend.kind = v.choice<BackendKind>(); }},
        {"device", [&](Value v) { config.backend.device = v.text(); }},
        {"device_timeout_ms", [&](Value v) { config.backend.device_timeout = milliseconds(v, 10); }},
        {"state", [&](Value v) { config.state = v.path(); }},
        {"keep_results",
         [&](Value v) { config.keep_results = v.integer<std::int64_t>(1, 1'000'000'000'000); }},
        {"results", [&](Value v) { v.read_keys(port_keys(config.results, folder)); }},
        {"lanes", [&](Value v) { read_lanes(v, config); }, YamlValue::required},
    });
    return config;
}

}  // namespace oresight
