#pragma once

#include <algorithm>
#include <numeric>

#include "service/domain/result.hpp"

namespace oresight {

/// Counts a lane's published results.
struct Tally {
    static constexpr std::array<std::int64_t, 13> latency_bounds_us{
        250, 500, 1000, 2000, 5000, 10'000, 20'000, 50'000, 100'000, 200'000, 500'000, 1'000'000, 5'000'000};

    void add(const Result& result) {
        const Publication& publication = result.publication.value();
        ++decisions[result.decision()];
        if (publication.late) ++late;
        if (!result.suspect.empty()) ++suspect;
        if (const Fault* fault = result.fault()) {
            ++faults[fault->code];
            return;
        }
        for (const Piece& piece : result.verdict()->listed_pieces()) {
            if (piece.is_repeat) continue;
            ++pieces[piece.decision];
            if (piece.is_cut) ++cut_pieces;
        }
        // Its strip has had its verdict already.
        if (result.is_closing) return;
        const auto* bound = std::ranges::lower_bound(latency_bounds_us, publication.latency.count());
        ++latencies.begin()[bound - latency_bounds_us.begin()];
        total_latency += publication.latency;
    }
    [[nodiscard]] std::uint64_t pairs() const {
        return std::accumulate(decisions.begin(), decisions.end(), std::uint64_t{0});
    }

    Each<Decision, std::uint64_t> decisions{};
    Each<FaultCode, std::uint64_t> faults{};
    Each<Decision, std::uint64_t> pieces{};
    std::uint64_t cut_pieces = 0;
    std::uint64_t late = 0;
    std::uint64_t suspect = 0;
    /// The verdicts up to each bound and above the one before, then those above the last.
    std::array<std::uint64_t, latency_bounds_us.size() + 1> latencies{};
    Microseconds total_latency{};
};

}  // namespace oresight
