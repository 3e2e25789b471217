#pragma once

#include <deque>

#include "service/taught/taught_model.hpp"

namespace oresight {

/// One camera's last rows of swatches, as they would be under the light of teaching. Where the light is
/// measured on the last rows, it is so for each row anew, so that it does not matter where strips end.
class LitRows {
public:
    /// `frame` is all that will come, or null for a stream. The model outlives it.
    LitRows(const TaughtModel& model, Side side, const Rows<Swatch>* frame);

    void add(std::span<const Swatch> seen);
    /// It always keeps the last.
    void drop_before(std::int64_t row);

    /// The nearest that there is.
    [[nodiscard]] std::span<const Swatch> operator[](std::int64_t row) const {
        if (unchanged_ != nullptr) {
            return (*unchanged_)[static_cast<int>(std::clamp<std::int64_t>(row, 0, end() - 1))];
        }
        return rows_.begin()[std::clamp(row, first_, end() - 1) - first_];
    }
    [[nodiscard]] std::int64_t end() const { return first_ + std::ssize(rows_); }
    /// The last row could not be corrected.
    void note_lost() {
        lighting_ = Lighting::lost;
        last_lost_row_ = end() - 1;
    }
    /// A piece has ended that began on this row, which may have come before the last call to `take_lighting`.
    void note_used_from(std::int64_t row) {
        if (last_lost_row_ >= row) lighting_ = Lighting::lost;
    }
    /// The worst since the last call.
    [[nodiscard]] Lighting take_lighting() { return std::exchange(lighting_, Lighting::corrected); }

private:
    void follow_light(std::span<const Swatch> seen);

    const LightReference& reference_;
    const std::size_t window_;
    LightMeter meter_;
    /// What the probes saw in each row of the window.
    std::deque<Colour> readings_;
    Correction correction_;
    Lighting lighting_ = Lighting::corrected;
    std::optional<std::int64_t> last_lost_row_;

    /// A frame that needs no correction, and so no copy.
    const Rows<Swatch>* unchanged_ = nullptr;
    std::deque<std::vector<Swatch>> rows_;
    std::vector<std::vector<Swatch>> spare_;
    std::int64_t first_ = 0;
};

}  // namespace oresight
