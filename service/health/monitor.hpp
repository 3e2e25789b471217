#pragma once

#include <atomic>
#include <mutex>

#include "service/domain/alarms.hpp"
#include "service/health/depth_watch.hpp"
#include "service/health/fault_share.hpp"
#include "service/health/gap_watch.hpp"
#include "service/health/lamp_watch.hpp"
#include "service/health/light_watch.hpp"
#include "service/health/outline_watch.hpp"
#include "service/health/speck_watch.hpp"
#include "service/health/stagger.hpp"
#include "service/health/still_watch.hpp"
#include "service/health/verdict_watch.hpp"

namespace oresight::health {

/// What a lane has learned of its cameras under one model.
struct Learned {
    /// Only the readings that the recipe's own baseline lacks.
    Baseline baseline{};
    OutlineWatch::Learned outlines;
};

/// Watches one lane's cameras, and keeps their alarms. It has no clock and touches no disk. Any thread may
/// call it.
class Monitor {
public:
    struct Place {
        std::string lane;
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
    struct UsableFrame {
        Clock::time_point exposure;
        Outline outline;
    };
    /// What became of a pair.
    struct Outcome {
        const Result& result;
        const Model* model = nullptr;
        Clock::time_point exposure;
        /// Pairing could not rule out that it shows two stones.
        bool is_doubtful = false;
        Each<Side, std::optional<UsableFrame>> frames;
        Size size;
        /// In a stream.
        std::uint64_t strip = 0;
    };

    Monitor(const Settings& settings, Place place, SharedRecipe recipe, Alarms& alarms,
            Clock::time_point now);

    /// Goes on from what was `learned` under that recipe before.
    void start_over(SharedRecipe recipe, const Learned& learned);
    [[nodiscard]] Learned learned() const;

    /// Returns whether the pair's frames are samples.
    bool begin_pair(Clock::time_point now);
    /// For each inspected frame, once its verdict is on its way.
    void observe(const Inspection& inspection, const Recipe& recipe, Measurement measured, bool is_sample,
                 Clock::time_point now);
    /// Returns the name of the alarm that makes the result suspect, or nothing.
    std::string_view note(const Outcome& outcome, Clock::time_point now);
    /// About twice a second.
    void tick(Clock::time_point now);

    [[nodiscard]] bool ignores(std::string_view alarm) const;
    [[nodiscard]] Report report() const;
    /// Just that of the report.
    [[nodiscard]] std::string_view suspicion() const;

private:
    struct Camera {
        std::mutex glance_mutex;
        StillWatch still;
        DepthWatch depth;
        LampWatch lamps;

        std::mutex sample_mutex;
        SharedModel model;
        LightWatch light;
        SpeckWatch specks;
        /// Of the last sample, where that was a mosaic.
        std::vector<std::uint8_t> colours;

        std::atomic<bool> saw_piece = false;
        std::atomic<bool> is_blank = false;
        std::atomic<bool> is_unevenly_lit = false;
        std::atomic<bool> chute_is_black = false;
    };

    void study(const Inspection& inspection, const Recipe& recipe, bool always_hits, Clock::time_point now);

    // These need `mutex_`.
    void show_gauges(Side side);
    void check_faults(const Outcome& outcome, Clock::time_point now);
    void check_step(const Outcome& outcome);
    /// Returns whether a camera missed its stone.
    bool check_verdict(const Outcome& outcome, const Verdict& verdict, Clock::time_point now);
    void show_verdicts(Clock::time_point now);
    void diagnose(Ailment ailment, Side side, std::string_view cause);
    [[nodiscard]] bool stands(Ailment ailment) const;
    [[nodiscard]] std::string_view suspect() const;
    [[nodiscard]] Clock::duration patience() const;

    const Settings settings_;
    const Place place_;
    const int cameras_in_use_;
    Alarms& alarms_;
    Each<Side, Camera> cameras_;

    mutable std::mutex mutex_;
    SharedRecipe recipe_;
    Each<Ailment, Each<Side, std::string>> causes_;
    Each<Side, Each<Reading, Dial>> dials_;
    Each<Side, Streak> dead_;
    Each<Side, Clock::time_point> last_usable_;
    Clock::time_point dead_until_ = Clock::time_point::min();
    FaultShare fault_share_;
    Stagger stagger_;
    OutlineWatch outlines_;
    GapWatch gaps_;
    VerdictWatch verdicts_;
    Clock::time_point last_pair_;
    std::optional<Clock::duration> usual_gap_;
    Clock::time_point last_sample_;
    int pairs_since_sample_ = 0;
    int early_samples_ = 0;
};

}  // namespace oresight::health
