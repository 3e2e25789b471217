#pragma once

#include "service/eject/policy.hpp"
#include "service/net/address.hpp"

namespace oresight::eject {

inline constexpr int most_nozzles = 1024;

enum class DriverKind { modbus, board };

struct DriverSettings {
    DriverKind kind = DriverKind::modbus;
    /// Its host is an IP address.
    Address address;
    /// Of a Modbus coupler.
    int unit = 1;

    friend bool operator==(const DriverSettings&, const DriverSettings&) = default;
};

/// A lane's `nozzles`.
struct NozzleSettings {
    /// The outer columns of the first nozzle and of the last, which may lie to its left.
    struct Columns {
        int first = 0;
        int last = 0;

        friend bool operator==(Columns, Columns) = default;
    };

    /// A shot has a time of its own, so its result's age does not matter.
    Policy policy{.max_age = std::chrono::hours(1)};
    int count = 1;
    double distance_mm = 0;
    /// By default the whole picture, from the left.
    std::optional<Columns> columns;
    Clock::duration lead{};
    double cover = 1;
    Clock::duration shortest_pulse = Milliseconds(1);
    /// The share of any one second for which a valve may be open.
    double duty = 1;
    bool spares_neighbours = false;
    DriverSettings driver;

    friend bool operator==(const NozzleSettings&, const NozzleSettings&) = default;
};

}  // namespace oresight::eject

template <>
inline constexpr auto oresight::names_of<oresight::eject::DriverKind> = spelled("modbus", "board");
