#include "service/daemon/config.hpp"

#include <algorithm>

#include "service/base/guard_thread.hpp"
#include "service/base/text.hpp"
#include "service/daemon/camera_config.hpp"
#include "service/daemon/nozzle_config.hpp"
#include "service/daemon/outlet_config.hpp"
#include "service/daemon/shift_config.hpp"
#include "service/eject/valves/valve_driver.hpp"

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
    std::optional<std::uintmax_t> lossy_quota;
    value.read_keys({
        {"keep",
         [&](Value v) {
             for (Value item : v.items()) archive.keep[item.choice<Decision>()] = true;
         }},
        {"every", [&](Value v) { archive.every = v.integer<std::uint64_t>(1, 1'000'000'000); }},
        {"quota_mb", [&](Value v) { archive.quota_bytes = megabytes(v, 1); }},
        {"lossy_quota_mb", [&](Value v) { lossy_quota = megabytes(v, 0); }},
        {"reserve_mb", [&](Value v) { archive.reserve_bytes = megabytes(v, 0); }},
    });
    if (archive.every == 0 && archive.keep == ArchiveSettings().keep) {
        value.refuse("say what to keep, as in 'keep: [fault, reject]' or 'every: 100'");
    }
    archive.lossy_quota_bytes = lossy_quota.value_or(archive.quota_bytes / 2);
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

LaneConfig read_lane(Value value, const Config& config) {
    LaneConfig lane;
    WatchSettings watch;
    PortSettings port{.max_connections = 16};
    std::optional<RigSettings> rig;
    Keys keys{
        {"name", [&](Value v) { lane.name = lane_name(v); }, YamlValue::required},
        {"recipe", [&](Value v) { lane.recipe = v.path(); }, YamlValue::required},
        {"cameras", [&](Value v) { rig = read_cameras(v); }},
        {"pair_timeout_ms", [&](Value v) { lane.pair_timeout = milliseconds(v, 1); }},
        {"deadline_ms", [&](Value v) { lane.deadline = milliseconds(v, 1); }},
        {"archive", [&](Value v) { lane.archive = read_archive(v); }},
        {"health", [&](Value v) { read_health(v, lane.health); }},
        {"plc",
         [&](Value v) {
             if (!config.modbus) v.refuse("a PLC needs the daemon's 'modbus' port");
             read_plc(v, lane);
         }},
        {"geometry", [&](Value v) { lane.geometry = read_geometry(v); }},
        {"nozzles",
         [&](Value v) {
             if (!lane.geometry) {
                 v.refuse("nozzles need the lane's 'geometry', as in {mm_per_pixel: 1, speed_m_s: 2}");
             }
             lane.nozzles = read_nozzles(v);
         }},
    };
    std::ranges::move(watch_keys(watch), std::back_inserter(keys));
    std::ranges::move(port_keys(port), std::back_inserter(keys));
    const WatchSettings unset_watch = watch;
    const PortSettings unset_port = port;
    value.read_keys(keys);

    const bool listens = port.address != Address();
    const bool watches = !watch.root.empty();
    if (std::ranges::count(std::array{listens, watches, rig.has_value()}, true) != 1) {
        value.refuse("a lane needs either 'watch: FOLDER' or 'listen: ADDRESS', or else 'cameras'");
    }
    if (!watches && watch != unset_watch) {
        value.refuse("'after', 'settle_ms' and 'poll' are for a lane that watches a folder");
    }
    if (!listens && port != unset_port) {
        value.refuse("'allow', 'max_connections' and 'idle_timeout_s' are for a lane that listens");
    }
    if (watches) lane.source = watch;
    if (listens) lane.source = port;
    if (rig) lane.source = *rig;
    return lane;
}

/// Without its links, unless it is on a share that hangs.
Path resolved(const Path& path) try {
    return GuardThread().call<std::runtime_error>([path] { return weakly_canonical(path); },
                                                  Milliseconds(250));
} catch (const std::exception&) {
    return path.lexically_normal();
}

/// Notices two parts of the configuration that would take each other's frames or clients.
class Places {
public:
    void claim(Value value, const std::string& place, const std::string& part) {
        const auto [owner, is_new] = owners_.emplace(place, part);
        if (!is_new) {
            value.refuse(fmt::format("{} has the same {}", owner->second,
                                     place.starts_with('/') ? "source" : "address"));
        }
    }
    void claim(Value value, const PortSettings& port, const std::string& part) {
        if (port.address.is_unix() || port.address.port != 0) claim(value, port.address.text(), part);
    }
    void claim(Value value, const WatchSettings& watch, const std::string& part) {
        claim(value, resolved(absolute(watch.root / "front")).string(), part);
    }

    void claim(Value value, const RigSettings& rig, const std::string& part) {
        for (const Side side : sides_of(rig.count)) {
            claim(value, "camera " + rig.cameras[side].place(),
                  fmt::format("the {} camera of {}", name_of(side), part));
        }
    }
    void claim(Value value, const eject::DriverSettings& driver, const std::string& part) {
        claim(value, eject::describe(driver), "the bank of " + part);
    }

private:
    std::map<std::string, std::string> owners_;
};

void read_lanes(Value lanes, Config& config) {
    Places places;
    places.claim(lanes, config.results, "the results port");
    if (config.http) places.claim(lanes, config.http->port, "the http port");
    if (config.modbus) places.claim(lanes, config.modbus->port, "the modbus port");
    for (Value item : lanes.items()) {
        const LaneConfig lane = read_lane(item, config);
        if (std::ranges::count(config.lanes, lane.name, &LaneConfig::name) > 0) {
            item.refuse(fmt::format("two lanes are named '{}'", lane.name));
        }
        std::visit(
            [&](const auto& source) { places.claim(item, source, fmt::format("the lane '{}'", lane.name)); },
            lane.source);
        if (lane.nozzles) places.claim(item, lane.nozzles->driver, fmt::format("the lane '{}'", lane.name));
        if (config.lanes.size() == most_lanes) {
            item.refuse(fmt::format("a daemon has at most {} lanes", most_lanes));
        }
        config.lanes.push_back(lane);
    }
    if (config.lanes.empty()) lanes.refuse("at least one lane is needed");
}

}  // namespace

std::optional<Milliseconds> LaneConfig::time_limit() const {
    return policy.eject_on ? std::min(policy.max_age, deadline.value_or(policy.max_age)) : deadline;
}

std::optional<Milliseconds> LaneConfig::useful_life() const {
    if (!nozzles) return time_limit();
    // What is far from an area camera's last row has longer than the way to the nozzles.
    const Milliseconds transit =
        std::max(std::chrono::ceil<Milliseconds>(geometry->time_to(nozzles->distance_mm)), Milliseconds(100));
    return std::min(transit, time_limit().value_or(transit));
}

Milliseconds LaneConfig::wait_for_partner() const {
    const bool blows_faults = nozzles && nozzles->policy.on_fault == eject::Action::eject;
    if (!blows_faults && policy.on_fault != eject::Action::eject) return pair_timeout;
    const Milliseconds limit = (blows_faults ? useful_life() : time_limit()).value();
    return 4 * pair_timeout > 3 * limit ? std::max(limit / 2, Milliseconds(1)) : pair_timeout;
}

const LaneConfig& Config::lane_named(const std::string& name) const {
    if (name.empty() && lanes.size() == 1) return lanes.front();
    const auto lane = std::ranges::find(lanes, name, &LaneConfig::name);
    if (lane != lanes.end()) return *lane;
    std::string names;
    for (const LaneConfig& one : lanes) names += (names.empty() ? "" : ", ") + one.name;
    throw Error("give --lane with one of {}'s lanes: {}", file.string(), names);
}

Config read_config(const Path& file) {
    Config config{.file = file, .state = file.parent_path() / "state"};
    YamlValue::load(file).read_keys({
        {"backend", [&](Value v) { config.backend.kind = v.choice<BackendKind>(); }},
        {"device", [&](Value v) { config.backend.device = v.text(); }},
        {"device_timeout_ms", [&](Value v) { config.backend.device_timeout = milliseconds(v, 10); }},
        {"state", [&](Value v) { config.state = v.path(); }},
        {"keep_results",
         [&](Value v) { config.keep.results = v.integer<std::int64_t>(1, 1'000'000'000'000); }},
        {"keep_mb", [&](Value v) { config.keep.stated_bytes = megabytes(v, 1); }},
        {"shifts", [&](Value v) { config.shifts = read_shifts(v); }},
        {"results", [&](Value v) { v.read_keys(port_keys(config.results)); }},
        {"http", [&](Value v) { config.http = read_http(v); }},
        {"modbus", [&](Value v) { config.modbus = read_modbus(v); }},
        {"mqtt", [&](Value v) { config.mqtt = read_mqtt(v); }},
        {"lanes", [&](Value v) { read_lanes(v, config); }, YamlValue::required},
    });
    return config;
}

}  // namespace oresight
