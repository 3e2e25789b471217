#pragma once

#include <thread>

#include "service/base/ticker.hpp"
#include "service/store/archive_settings.hpp"
#include "service/store/pair_shelf.hpp"

namespace oresight {

/// Keeps JPEG copies of an archive's oldest pairs. A thread of its own makes perceptual ones ahead of time,
/// and a pair that leaves without one gets a plain one. Either way the copy is whole before its pair goes.
class LossyTier {
public:
    /// `exact` outlives it.
    LossyTier(Path folder, const PairShelf& exact, const ArchiveSettings& settings, AlarmSwitch alarm)
        : exact_(exact),
          settings_(settings),
          alarm_(std::move(alarm), std::chrono::minutes(1)),
          shelf_(std::move(folder)) {}

    /// The archive's thread calls these three, once that has taken stock.
    void start();
    void note_growth() { growth_.give(); }
    void take_leaving(const SavedPair& pair, bool has_time);

    [[nodiscard]] const PairShelf& shelf() const { return shelf_; }

private:
    /// Gives a JPEG of the pixels.
    using Encode = std::function<std::string(const ImageView&)>;

    /// Reading one takes far longer than copying a small pair.
    class LastRecipe {
    public:
        const Recipe& of(const SavedPair& pair);

    private:
        Path file_;
        Recipe recipe_;
    };

    void work_ahead(const std::stop_token& stop);
    void copy(const SavedPair& pair, const Recipe& recipe, const Encode& encode);
    [[nodiscard]] bool has_room() const;

    const PairShelf& exact_;
    const ArchiveSettings settings_;
    LingeringAlarm alarm_;

    /// Is held for each change of these two.
    std::mutex mutex_;
    PairShelf shelf_;
    std::optional<std::uintmax_t> bytes_when_full_;

    LastRecipe leaving_recipe_;
    Nudge growth_;
    std::jthread thread_;
};

}  // namespace oresight
