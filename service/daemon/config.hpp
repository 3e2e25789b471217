#pragma once

#include <variant>

#include "service/domain/geometry.hpp"
#include "service/eject/nozzle_settings.hpp"
#include "service/health/ailment.hpp"
#include "service/outlets/modbus/settings.hpp"
#include "service/outlets/mqtt/settings.hpp"
#include "service/outlets/web/settings.hpp"
#include "service/pipeline/backend_choice.hpp"
#include "service/shifts/calendar.hpp"
#include "service/sources/camera/settings.hpp"
#include "service/sources/folder/settings.hpp"
#include "service/store/archive.hpp"
#include "service/store/journal.hpp"

namespace oresight {

inline constexpr const char* default_results_address = "127.0.0.1:7450";

struct LaneConfig {
    std::string name;
    Path recipe;
    std::variant<WatchSettings, PortSettings, RigSettings> source;
    Milliseconds pair_timeout{2000};
    std::optional<Milliseconds> deadline;
    std::optional<ArchiveSettings> archive;
    health::Settings health;
    eject::Policy policy;
    std::size_t plc_queue = 16;
    std::vector<Path> plc_recipes;
    std::optional<Geometry> geometry;
    /// Only with a `geometry`.
    std::optional<eject::NozzleSettings> nozzles;

    /// From a frame's exposure until its stone is past the ejector, where that is known.
    [[nodiscard]] std::optional<Milliseconds> time_limit() const;
    /// How long a frame is worth inspecting. Nozzles shorten it, though each shot is late by its own time.
    [[nodiscard]] std::optional<Milliseconds> useful_life() const;
    /// The pair timeout, cut short where a missing frame must be known in time to eject its stone.
    [[nodiscard]] Milliseconds wait_for_partner() const;

    friend bool operator==(const LaneConfig&, const LaneConfig&) = default;
};

struct Config {
    Path file;
    BackendSettings backend;
    Path state;
    JournalBounds keep;
    shifts::Plan shifts;
    PortSettings results{.address = Address::parse(default_results_address), .max_connections = 512};
    std::optional<web::Settings> http;
    std::optional<modbus::Settings> modbus;
    std::optional<mqtt::Settings> mqtt;
    std::vector<LaneConfig> lanes;

    /// The only one needs no name. Throws `Error`.
    [[nodiscard]] const LaneConfig& lane_named(const std::string& name) const;

    friend bool operator==(const Config&, const Config&) = default;
};

/// Throws `Error`, with the line and the cause. It does not read the recipes.
Config read_config(const Path& file);

}  // namespace oresight
