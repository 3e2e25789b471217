#include "service/daemon/nozzle_config.hpp"

#include "service/eject/planner.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

eject::NozzleSettings::Columns read_columns(Value value) {
    const std::vector<YamlValue> ends = value.items();
    if (ends.size() != 2) value.refuse("give the first column and the last, as in [0, 2047]");
    return {ends[0].integer(-max_frame_side, 2 * max_frame_side),
            ends[1].integer(-max_frame_side, 2 * max_frame_side)};
}

void read_driver(Value value, eject::DriverKind kind, eject::DriverSettings& driver) {
    if (driver.address != Address()) value.refuse("give 'modbus' or 'board', not both");
    driver.kind = kind;
    try {
        driver.address = Address::parse(value.text());
        std::ignore = Network::parse(driver.address.host);
    } catch (const Error&) {
        driver.address = {};
    }
    if (driver.address.port == 0) value.refuse("give an IP address and a port, as in '192.168.30.5:502'");
}

}  // namespace

Geometry read_geometry(Value value) {
    Geometry geometry;
    const auto scale = [](Value v) { return v.number(0.001, 100); };
    value.read_keys({
        {"mm_per_pixel", [&](Value v) { geometry.mm_per_row = geometry.mm_per_pixel = scale(v); },
         YamlValue::required},
        {"mm_per_row", [&](Value v) { geometry.mm_per_row = scale(v); }},
        {"speed_m_s", [&](Value v) { geometry.speed_m_s = v.number(0.01, Geometry::highest_speed_m_s); },
         YamlValue::required},
        {"density_t_m3", [&](Value v) { geometry.density_t_m3 = v.number(0.01, 25); }},
        {"motion", [&](Value v) { geometry.motion = v.choice<Motion>(); }},
    });
    return geometry;
}

eject::NozzleSettings read_nozzles(Value value) {
    using enum eject::DriverKind;
    eject::NozzleSettings nozzles;
    eject::Policy& policy = nozzles.policy;
    value.read_keys({
        {"eject_on", [&](Value v) { policy.eject_on = v.choice<Decision>(2); }, YamlValue::required},
        {"on_fault", [&](Value v) { policy.on_fault = v.choice<eject::Action>(2); }},
        {"on_suspect", [&](Value v) { policy.on_suspect = v.choice<eject::Action>(); }},
        {"count", [&](Value v) { nozzles.count = v.integer(1, eject::most_nozzles); }, YamlValue::required},
        {"distance_mm", [&](Value v) { nozzles.distance_mm = v.number(0, 20'000); }, YamlValue::required},
        {"columns", [&](Value v) { nozzles.columns = read_columns(v); }},
        {"lead_ms", [&](Value v) { nozzles.lead = v.short_time(0); }},
        {"cover", [&](Value v) { nozzles.cover = v.number(0.05, 3); }},
        {"shortest_ms", [&](Value v) { nozzles.shortest_pulse = v.short_time(0.5); }},
        {"duty", [&](Value v) { nozzles.duty = v.number(0.01, 1); }},
        {"spare_neighbours", [&](Value v) { nozzles.spares_neighbours = v.boolean(); }},
        {"modbus", [&](Value v) { read_driver(v, modbus, nozzles.driver); }},
        {"board", [&](Value v) { read_driver(v, board, nozzles.driver); }},
        {"unit",
         [&](Value v) {
             if (nozzles.driver.kind != modbus) v.refuse("only a 'modbus' coupler has a unit id");
             nozzles.driver.unit = v.integer(0, 255);
             if (nozzles.driver.unit > 247 && nozzles.driver.unit < 255) v.refuse("248 to 254 are reserved");
         }},
    });
    if (nozzles.columns && std::abs(nozzles.columns->last - nozzles.columns->first) + 1 < nozzles.count) {
        value.refuse("'columns' are fewer than the nozzles; they count the picture's pixels");
    }
    if (nozzles.driver.address == Address()) {
        value.refuse("say what drives the valves: 'modbus: ADDRESS' or 'board: ADDRESS'");
    }
    if (Seconds(nozzles.shortest_pulse).count() > nozzles.duty) {
        value.refuse("'duty' leaves no room for one pulse of 'shortest_ms'");
    }
    return nozzles;
}

void require_fit_for_nozzles(const LaneConfig& lane, const Recipe& recipe) {
    if (!recipe.pieces) throw Error("lane {} has nozzles, which need a recipe with 'pieces'", lane.name);
    const int frame_rows = recipe.frame_size.value_or(Size()).height;
    // A stream's piece is known once both cameras have seen its end.
    const int rows =
        recipe.is_stream() ? recipe.shortest_piece() + std::max(-recipe.pieces->back_down, 0) : -frame_rows;
    const double least = eject::least_distance_mm(*lane.geometry, *lane.nozzles, rows);
    if (lane.nozzles->distance_mm >= least) return;
    throw Error(
        "with the configuration's 'distance_mm: {1}' for lane {0}, no shot can be on time; at {2} m/s and a "
        "lead of {3:g} ms it needs at least {4} mm{5}",
        lane.name, lane.nozzles->distance_mm, lane.geometry->speed_m_s, in_ms(lane.nozzles->lead),
        std::ceil(least),
        recipe.is_stream() ? ", plus the length of a strip and of the longest piece"
                           : ", plus the way that a piece goes while its frame arrives");
}

}  // namespace oresight
