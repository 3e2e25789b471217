#pragma once

#include <atomic>
#include <mutex>

#include "service/domain/alarms.hpp"
#include "service/health/light_watch.hpp"
#include "service/health/speck_watch.hpp"
#include "service/health/still_watch.hpp"

namespace oresight::health {

/// Watches one lane's cameras, and keeps their alarms. Any thread may call it.
class Monitor {
public:
    struct Place {
        std::string lane;
        /// Where learned baselines are kept. Empty for nowhere.
        Path baselines;
        /// A pair is sampled once this has passed, however few came in between.
        Clock::duration sample_period = Milliseconds(20);
    };
    struct Dial {
        std::optional<double> now;
        std::optional<Range> usual;
    };
    struct Report {
        /// The alarm that stops the lane, if any.
        std::string_view suspect;
        Each<Side, Each<Reading, Dial>> cameras;
    };
    /// What became of a pair.
    struct Outcome {
        const Result& result;
        Clock::time_point first_arrival;
        Each<Side, bool> has_usable_frame;
    };

    Monitor(const Settings& settings, Place place, SharedRecipe recipe, Alarms& alarms);
    ~Monitor() { save_baseline(); }
    Monitor(const Monitor&) = delete;
    Monitor& operator=(const Monitor&) = delete;

    /// Also reads the baseline anew.
    void change_recipe(SharedRecipe recipe);

    /// Returns whether the pair's frames are samples.
    bool begin_pair();
    /// For each inspected frame, once its verdict is on its way.
    void observe(const Inspection& inspection, const Recipe& recipe, Measurement measured, bool is_sample);
    /// Returns the name of the alarm that makes the result suspect, or nothing.
    std::string_view note(const Outcome& outcome);
    /// About once a second.
    void tick();

    [[nodiscard]] Report report() const;

private:
    struct Camera {
        std::mutex glance_mutex;
        StillWatch still;

        std::mutex sample_mutex;
        SharedModel model;
        LightWatch light;
        SpeckWatch specks;

        std::atomic<bool> saw_piece = false;
        std::atomic<bool> chute_is_black = false;
    };

    void study(const Inspection& inspection, const Recipe& recipe, bool always_hits);
    void show_gauges(Side side);
    void save_baseline();

    // These need `mutex_`.
    void diagnose(Ailment ailment, Side side, std::string_view cause);
    [[nodiscard]] std::string_view suspect() const;
    [[nodiscard]] Clock::duration patience() const;

    const Settings settings_;
    const Place place_;
    const int cameras_in_use_;
    Alarms& alarms_;
    Each<Side, Camera> cameras_;

    mutable std::mutex mutex_;
    Each<Ailment, Each<Side, std::string>> causes_;
    Each<Side, Each<Reading, Dial>> dials_;
    Each<Side, Streak> dead_;
    Each<Side, Clock::time_point> last_usable_;
    std::bitset<64> was_empty_;
    std::bitset<64> was_empty_with_hits_;
    Clock::time_point last_pair_ = Clock::now();
    std::optional<Clock::duration> usual_gap_;
    Clock::time_point last_sample_;
    int pairs_since_sample_ = 0;
    int early_samples_ = 0;

    std::mutex baseline_mutex_;
    SharedRecipe recipe_;
    Path baseline_file_;
    Baseline saved_{};
};

}  // namespace oresight::health
