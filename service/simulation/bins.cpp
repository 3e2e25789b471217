#include "service/simulation/bins.hpp"

namespace oresight {

Bins::Bins(const Mechanics& mechanics, ValveLog& valves, Clock::time_point start)
    : mechanics_(mechanics), valves_(valves), start_(start), end_(start) {}

int Bins::nozzle_at(double column) const {
    return static_cast<int>(column * valves_.valves() / mechanics_.width);
}

void Bins::add(const SyntheticFeed::TruePiece& piece, std::int64_t top) {
    const Geometry& geometry = mechanics_.geometry;
    const auto at_nozzles = [&](int row) {
        return start_ - mechanics_.valve_delay +
               to_ticks(static_cast<double>(top + row) * geometry.row_period() +
                        geometry.time_to(mechanics_.distance_mm));
    };
    Flight flight{piece.x - piece.half_width,
                  piece.x + piece.half_width,
                  {at_nozzles(piece.y - piece.half_height), at_nozzles(piece.y + piece.half_height)},
                  piece.mineral == Mineral::fluorite};
    longest_ = std::max(longest_, flight.passage.length());
    for (std::size_t index = flights_.size(); index-- > 0;) {
        Flight& other = flights_[index];
        const Clock::duration gap = -other.passage.overlap(flight.passage);
        if (gap > isolation + 4 * longest_) break;
        if (gap < isolation && other.is_ore != flight.is_ore &&
            nozzle_at(other.left) <= nozzle_at(flight.right - 1) &&
            nozzle_at(flight.left) <= nozzle_at(other.right - 1)) {
            other.is_isolated = flight.is_isolated = false;
        }
    }
    end_ = std::max(end_, flight.passage.end);
    flights_.push_back(flight);
}

void Bins::land_until(Clock::time_point now) {
    for (; !flights_.empty() && flights_.front().passage.end <= now; flights_.pop_front()) {
        const Flight& flight = flights_.front();
        Kind& kind = flight.is_ore ? ore_ : waste_;
        Count& count = flight.is_isolated ? kind.isolated : kind.crowded;
        ++count.all;
        if (is_blown(flight)) ++count.blown;
    }
    if (!flights_.empty()) valves_.forget_until(std::min(flights_.front().passage.start, now) - 4 * longest_);
}

// The piece is an ellipse, taken in slices along the flow.
bool Bins::is_blown(const Flight& flight) const {
    constexpr int slices = 16;
    Seconds in_all{};
    Seconds in_air{};
    Periods open;
    for (int slice = 0, nozzle = -1; slice < slices; ++slice) {
        const double across = (slice + 0.5) / slices;
        const int own = nozzle_at(std::lerp(flight.left, flight.right, across));
        if (std::exchange(nozzle, own) != own) open = valves_.of(nozzle);
        const Clock::duration rim =
            to_ticks(flight.passage.length() * (0.5 - std::sqrt(across * (1 - across))));
        const Period passage{flight.passage.start + rim, flight.passage.end - rim};
        in_all += passage.length();
        in_air += open.time_within(passage);
    }
    return in_air >= share_to_blow * in_all;
}

std::uint64_t Bins::in_ore_bin(const Kind& kind) const {
    return mechanics_.ejects_ore ? kind.total().blown : kind.total().all - kind.total().blown;
}

double Bins::recovery() const {
    return static_cast<double>(in_ore_bin(ore_)) / static_cast<double>(ore_.total().all);
}

double Bins::purity() const {
    return static_cast<double>(in_ore_bin(ore_)) / static_cast<double>(in_ore_bin(ore_) + in_ore_bin(waste_));
}

bool Bins::sorts_truly() const {
    const Count ejected = (mechanics_.ejects_ore ? ore_ : waste_).isolated;
    const Count kept = (mechanics_.ejects_ore ? waste_ : ore_).isolated;
    return ejected.all > 0 && 1000 * ejected.blown >= 999 * ejected.all && kept.blown == 0;
}

}  // namespace oresight
