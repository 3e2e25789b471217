#pragma once

#include <map>

#include "service/eject/plan.hpp"

namespace oresight::eject {

/// Gathers the fates of each plan's pieces, until none is open.
class FateBook {
public:
    void open(const Plan& plan) {
        Page page{{.seq = plan.seq, .shots = plan.fates}, plan.shots.size()};
        if (page.open == 0) return close(std::move(page));
        pages_.emplace(plan.number, std::move(page));
    }
    /// Once for each of a plan's shots.
    void settle(PieceId piece, ShotFate fate) {
        Page& page = pages_.at(piece.plan);
        page.fates.shots.at(piece.index) = fate;
        if (--page.open == 0) close(std::move(pages_.extract(piece.plan).mapped()));
    }

    [[nodiscard]] std::vector<Fates> take_settled() { return std::exchange(settled_, {}); }
    [[nodiscard]] const Each<ShotFate, std::uint64_t>& counts() const { return counts_; }

private:
    struct Page {
        Fates fates;
        std::size_t open = 0;
    };

    void close(Page page) {
        for (const ShotFate fate : page.fates.shots) ++counts_[fate];
        if (!page.fates.shots.empty()) settled_.push_back(std::move(page.fates));
    }

    std::map<std::uint64_t, Page> pages_;
    std::vector<Fates> settled_;
    Each<ShotFate, std::uint64_t> counts_{};
};

}  // namespace oresight::eject
