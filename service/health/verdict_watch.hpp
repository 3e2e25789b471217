#pragma once

#include <bitset>

#include "kernels/image.hpp"
#include "service/domain/result.hpp"
#include "service/health/ailment.hpp"

namespace oresight::health {

/// What a lane's run of verdicts says of its health. One thread at a time uses it.
class VerdictWatch {
public:
    static constexpr std::array ailments{Ailment::reference_lost, Ailment::pieces_missed,
                                         Ailment::mostly_unknown, Ailment::accept_rate_low,
                                         Ailment::hits_while_empty};

    void note_light(const Verdict& verdict, Size frame, Each<Side, bool> is_unevenly_lit);
    /// `missed_by` is the camera that did not see its stone.
    void note(const Verdict& verdict, std::optional<Side> missed_by, Clock::time_point now);
    /// What shows it and what to check, or nothing.
    [[nodiscard]] std::string_view cause_of(Ailment ailment, Side side, Clock::time_point now) const;

private:
    /// The last 64 of some signs.
    struct Signs {
        void add(bool is_shown) { (shown <<= 1)[0] = is_shown; }
        [[nodiscard]] std::size_t in_last(std::size_t count) const {
            return (shown << (shown.size() - count)).count();
        }
        std::bitset<64> shown;
    };

    void settle(Ailment ailment, bool starts, bool ends) {
        stands_[ailment] = starts || (stands_[ailment] && !ends);
    }
    [[nodiscard]] bool shows_lasting_patch(const Verdict& verdict, Size frame);
    void note_accepted_share(double share);

    Each<Ailment, bool> stands_{};
    Signs badly_lit_;
    Each<Side, bool> is_unevenly_lit_{};
    /// Of the verdict before.
    std::optional<Piece> patch_;
    Signs missed_;
    Side last_to_miss_ = Side::front;
    Signs unknown_;
    Signs empty_;
    Signs empty_with_hits_;
    /// Of the verdicts that showed a piece.
    int judged_ = 0;
    double usual_share_ = 0;
    /// The logarithm of the odds that it has collapsed.
    double collapse_ = 0;
    Clock::time_point collapsed_since_;
};

}  // namespace oresight::health
