#pragma once

#include "service/health/tint_watch.hpp"

namespace oresight::health {

/// For each ailment, what shows it and what to check. Empty where all is well.
using Diagnosis = Each<Ailment, std::string>;

/// Compares one camera's sampled frames with its baseline. One thread at a time uses it.
class LightWatch {
public:
    LightWatch() = default;
    LightWatch(const CameraBaseline& baseline, const Recipe& recipe, Side side);

    /// `other_saw_piece` is about the other camera's latest sample. Returns whether this one did.
    bool note(const PresenceView& view, bool other_saw_piece, Clock::time_point time);

    [[nodiscard]] const Diagnosis& diagnosis() const { return diagnosis_; }
    [[nodiscard]] const Gauge& gauge(Reading reading) const { return gauges_[reading]; }

private:
    [[nodiscard]] Reading light_meter() const;
    [[nodiscard]] bool has_fallen(Reading reading, double share, Ailment ailment) const;
    [[nodiscard]] bool has_risen(Reading reading, double share, double margin, Ailment ailment) const;
    [[nodiscard]] std::string blindness(const Look& look);
    void diagnose(const Look& look);

    Sampling sampling_;
    Probes earlier_;
    Gauges gauges_;
    TintWatch tints_;
    std::size_t looks_without_piece_ = 0;
    int pieces_missed_ = 0;
    Streak unlit_;
    Diagnosis diagnosis_;
};

}  // namespace oresight::health
