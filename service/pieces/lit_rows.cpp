#include "service/pieces/lit_rows.hpp"

namespace oresight {

LitRows::LitRows(const TaughtModel& model, Side side, const Rows<Swatch>* frame)
    : reference_(model.light[side]),
      window_(static_cast<std::size_t>(model.light_rows) * reference_.probes.size()) {
    if (window_ > 0 || frame == nullptr || frame->size() == 0) return;
    correction_ = correction_for(*frame, reference_);
    if (correction_.gains == Correction().gains) unchanged_ = frame;
}

void LitRows::add(std::span<const Swatch> seen) {
    if (window_ > 0) follow_light(seen);
    lighting_ = std::max(lighting_, correction_.lighting);
    if (correction_.lighting == Lighting::lost) last_lost_row_ = end();
    if (unchanged_ != nullptr) {
        ++first_;
        return;
    }
    if (spare_.empty()) spare_.emplace_back(seen.size());
    correction_.apply(seen, rows_.emplace_back(std::move(spare_.back())).data());
    spare_.pop_back();
}

void LitRows::follow_light(std::span<const Swatch> seen) {
    const bool is_full = readings_.size() == window_;
    for (const LightProbe& probe : reference_.probes) {
        const int column = reference_.column_of(probe, static_cast<int>(seen.size()));
        meter_.add(readings_.emplace_back(seen.begin()[column].colour()), probe.colour);
        if (!is_full) continue;
        meter_.remove(readings_.front(), probe.colour);
        readings_.pop_front();
    }
    correction_ = meter_.correction();
}

void LitRows::drop_before(std::int64_t row) {
    for (; first_ < row && rows_.size() > 1; ++first_) {
        spare_.push_back(std::move(rows_.front()));
        rows_.pop_front();
    }
}

}  // namespace oresight
