#include "service/health/verdict_watch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace oresight::health {

void VerdictWatch::note_light(const Verdict& verdict, Size frame, Each<Side, bool> is_unevenly_lit) {
    is_unevenly_lit_ = is_unevenly_lit;
    badly_lit_.add(shows_lasting_patch(verdict, frame) || verdict.lighting != Lighting::corrected);
    settle(Ailment::reference_lost,
           is_unevenly_lit[Side::front] || is_unevenly_lit[Side::back] || badly_lit_.in_last(16) >= 11,
           badly_lit_.in_last(16) <= 5);
}

void VerdictWatch::note(const Verdict& verdict, std::optional<Side> missed_by, Clock::time_point now) {
    using enum Ailment;
    missed_.add(missed_by.has_value());
    last_to_miss_ = missed_by.value_or(last_to_miss_);
    settle(pieces_missed, missed_.shown.count() >= 5, missed_.shown.none());
    empty_.add(!verdict.present());
    empty_with_hits_.add(!verdict.present() && verdict.sum() > 0);
    const std::size_t with_hits = empty_with_hits_.shown.count();
    settle(hits_while_empty, empty_.shown.all() && with_hits >= 16,
           with_hits < 4 || empty_.shown.count() < 48);
    if (!verdict.present()) return;

    const std::span<const Piece> pieces = verdict.listed_pieces();
    unknown_.add(2 * std::ranges::count(pieces, true, &Piece::is_unknown) > std::ssize(pieces));
    settle(mostly_unknown, unknown_.in_last(24) >= 12, unknown_.in_last(24) <= 4);
    if (!stands_[accept_rate_low]) collapsed_since_ = now;
    const auto accepted = static_cast<double>(std::ranges::count(pieces, Decision::accept, &Piece::decision));
    note_accepted_share(pieces.empty() ? static_cast<double>(verdict.decision == Decision::accept)
                                       : accepted / static_cast<double>(pieces.size()));
}

// Where one of several lamps dims, its part of the view passes for a large, unknown piece that never leaves.
bool VerdictWatch::shows_lasting_patch(const Verdict& verdict, Size frame) {
    const std::optional<Piece> before = std::exchange(patch_, std::nullopt);
    for (const Piece& piece : verdict.listed_pieces()) {
        const bool is_large = 10 * Size{piece.width, piece.height}.pixels() >= frame.pixels();
        if (piece.is_unknown && piece.is_cut && is_large && (!patch_ || piece.area > patch_->area)) {
            patch_ = piece;
        }
    }
    if (!before || !patch_) return false;
    const auto edges_of = [](const Piece& piece) {
        return std::array{piece.left, piece.top, piece.left + piece.width, piece.top + piece.height};
    };
    const auto has_moved = [](int now, int then) { return std::abs(now - then) > 8 ? 1 : 0; };
    const std::array edges = edges_of(*patch_);
    // A stone that touches it moves one.
    return std::transform_reduce(edges.begin(), edges.end(), edges_of(*before).begin(), 0, std::plus(),
                                 has_moved) <= 1;
}

// A cumulative sum of the odds, so that a poor feed needs a longer run of rejects than a rich one.
void VerdictWatch::note_accepted_share(double share) {
    constexpr int verdicts_to_learn = 40;
    constexpr int verdicts_remembered = 1000;
    constexpr double enough_evidence = 20;
    // Even a rich feed has runs of waste.
    const double usual = std::clamp(usual_share_, 0.001, 0.5);
    const double collapsed = usual / 8;
    if (judged_ >= verdicts_to_learn) {
        collapse_ +=
            share * std::log(collapsed / usual) + (1 - share) * std::log((1 - collapsed) / (1 - usual));
        collapse_ = std::clamp(collapse_, 0.0, enough_evidence);
    }
    settle(Ailment::accept_rate_low, collapse_ == enough_evidence, collapse_ == 0);
    if (collapse_ > enough_evidence / 2) return;
    judged_ = std::min(judged_ + 1, verdicts_remembered);
    usual_share_ += (share - usual_share_) / judged_;
}

std::string_view VerdictWatch::cause_of(Ailment ailment, Side side, Clock::time_point now) const {
    using enum Ailment;
    // On a fast line, a lump of waste is many verdicts long.
    constexpr std::chrono::seconds lump_of_waste(3);
    if (!stands_[ailment] || (ailment == accept_rate_low && now - collapsed_since_ < lump_of_waste)) {
        return {};
    }
    if (ailment == reference_lost && (is_unevenly_lit_[Side::front] || is_unevenly_lit_[Side::back])) {
        constexpr Each<Side, std::string_view> causes{
            "a part of the front camera's view is darker or brighter than the rest; check each of its lamps, "
            "and for dirt",
            "a part of the back camera's view is darker or brighter than the rest; check each of its lamps, "
            "and for dirt"};
        return is_unevenly_lit_[side] ? causes[side] : "";
    }
    if (side != (ailment == pieces_missed ? last_to_miss_ : Side::front)) return {};
    switch (ailment) {
        case reference_lost:
            return "the light cannot be corrected, since its reference is overexposed, hidden, or in whole "
                   "or part far from what was taught; check each lamp, the windows and the exposure, and for "
                   "a jam";
        case pieces_missed:
            return "misses stones that the other one sees; check its trigger, lamp and aim, and the recipe's "
                   "presence";
        case mostly_unknown:
            return "most pieces are like nothing that was taught, and are rejected; check the feed, the "
                   "recipe, the light and the focus";
        case accept_rate_low:
            return "far fewer pieces are accepted than usual; check the feed, the light and the cameras' "
                   "colours";
        default:
            return "finds no piece while ore colours are counted; check its lamp, the recipe's presence, and "
                   "for glowing dirt";
    }
}

}  // namespace oresight::health
