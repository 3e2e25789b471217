#include "service/eject/planner.hpp"

namespace oresight::eject {
namespace {

/// The part from `first` to `last` that has `share` of its length, around `centre`.
std::pair<double, double> middle_of(double first, double centre, double last, double share) {
    return {std::lerp(centre, first, share), std::lerp(centre, last, share)};
}

Period middle_of(Period whole, Clock::time_point centre, double share) {
    return {centre - to_ticks((centre - whole.start) * share),
            centre + to_ticks((whole.end - centre) * share)};
}

}  // namespace

class Planner::Aim {
public:
    /// Only a stream has a `row_period`.
    Aim(const Planner& planner, Size size, Clock::time_point last_row, std::optional<Seconds> row_period)
        : geometry_(planner.geometry_),
          settings_(planner.settings_),
          size_(size),
          last_row_(last_row),
          row_period_(row_period) {}

    [[nodiscard]] Clock::time_point last_row() const { return last_row_; }
    [[nodiscard]] Period view() const { return passage(0, size_.height); }

    /// When the upper edge of that row reaches the nozzles. A stream's upper rows lead, and a frame's trail.
    [[nodiscard]] Clock::time_point arrival(int row) const {
        const int rows_before_last = size_.height - row;
        const Seconds to_last_row = row_period_
                                        ? -rows_before_last * *row_period_
                                        : -geometry_.time_to(-rows_before_last * geometry_.mm_per_row);
        return last_row_ + to_ticks(to_last_row + geometry_.time_to(settings_.distance_mm));
    }

    [[nodiscard]] Sighting sighting(const Piece& piece, PieceId id, bool is_ejected) const {
        // Cells end short of the frame's last row, by up to two of the largest steps.
        constexpr int rim = 16;
        return {.piece = id,
                .left = piece.left,
                .right = piece.left + piece.width,
                .passage = passage(piece.top, piece.top + piece.height),
                .is_entering = piece.is_cut && piece.top == 0,
                .is_leaving = piece.is_cut && piece.top + piece.height >= size_.height - rim,
                .area = piece.area,
                .is_ejected = is_ejected};
    }

    /// Nothing where no nozzle reaches those columns.
    [[nodiscard]] std::optional<Target> target(PieceId piece, double left, double right,
                                               Period passage) const {
        const auto [first, last] = settings_.columns.value_or(NozzleSettings::Columns{0, size_.width - 1});
        if (first > last) std::tie(left, right) = std::pair(2 * first + 1 - right, 2 * first + 1 - left);
        const auto place = [&, start = first, columns = std::abs(last - first) + 1](double column) {
            return (column - start) * settings_.count / columns;
        };
        const int first_nozzle = std::max(static_cast<int>(std::floor(place(left))), 0);
        const int last_nozzle = std::min(static_cast<int>(std::ceil(place(right))), settings_.count) - 1;
        if (first_nozzle > last_nozzle) return std::nullopt;
        return Target{piece, first_nozzle, last_nozzle, passage.moved(-settings_.lead)};
    }

private:
    [[nodiscard]] Period passage(int top, int bottom) const {
        const auto [head, tail] = std::minmax({arrival(top), arrival(bottom)});
        return {head, tail};
    }

    const Geometry& geometry_;
    const NozzleSettings& settings_;
    Size size_;
    Clock::time_point last_row_;
    std::optional<Seconds> row_period_;
};

Planner::Planner(const Geometry& geometry, NozzleSettings settings)
    : stated_(geometry),
      settings_(std::move(settings)),
      geometry_(geometry),
      clocked_speed_m_s_(geometry.speed_m_s) {}

Plan Planner::plan(Result& result, const Exposure& exposure, double speed_m_s) {
    geometry_.speed_m_s = speed_m_s;
    Plan plan{.number = ++plans_, .speed_m_s = speed_m_s};
    auto* verdict = std::get_if<Verdict>(&result.outcome);
    if (verdict == nullptr) {
        plan_fault(result, exposure, plan);
    } else {
        last_size_ = exposure.size;
        std::vector<Piece> pieces = *verdict->pieces;
        plan.fates.assign(pieces.size(), ShotFate::passed);
        const Clock::time_point last_row = time_of_last_row(result, exposure, plan);
        const Seconds period = exposure.strip ? rows_.period() : geometry_.row_period();
        const Aim aim(*this, exposure.size, last_row,
                      exposure.is_of_stream ? std::optional(period) : std::nullopt);
        if (exposure.is_of_stream || exposure.is_stale) {
            plan_each(result, pieces, aim, plan);
        } else {
            plan_frame(result, pieces, aim, exposure, plan);
        }
        verdict->pieces = std::make_shared<std::vector<Piece>>(std::move(pieces));
        verdict->has_shots = true;
    }
    if (exposure.is_late) {
        for (const Target& shot : std::exchange(plan.shots, {})) {
            plan.fates[shot.piece.index] = ShotFate::late;
        }
        plan.replaced.clear();
    }
    return plan;
}

RowClock::ExpectedPeriods Planner::expected_periods() const {
    return {stated_.row_period(), geometry_.row_period()};
}

Clock::time_point Planner::time_of_last_row(const Result& result, const Exposure& exposure, Plan& plan) {
    if (!exposure.strip) return exposure.stamp.time;
    if (!result.is_closing) {
        constexpr double telling_change = 0.02;
        if (std::abs(geometry_.speed_m_s / clocked_speed_m_s_ - 1) > telling_change) {
            clocked_speed_m_s_ = geometry_.speed_m_s;
            rows_.keep_only_latest();
        }
        const auto correction = rows_.add({*exposure.strip, exposure.size.height, exposure.stamp.time,
                                           plan.number, exposure.stamp.is_stated},
                                          expected_periods());
        if (!exposure.stamp.is_stated) plan.correction = correction;
    }
    return exposure.stamp.is_stated ? exposure.stamp.time : rows_.last_row();
}

std::optional<double> Planner::unexpected_row_rate() const {
    constexpr double tolerance = 0.05;
    const auto explains = [this](Seconds period) {
        return std::abs(period / rows_.period() - 1) < tolerance;
    };
    if (!rows_.is_settled() || std::ranges::any_of(expected_periods(), explains)) return std::nullopt;
    return 1 / rows_.period().count();
}

// All that the frame would have shown counts as one piece.
void Planner::plan_fault(const Result& result, const Exposure& exposure, Plan& plan) const {
    if (!settings_.policy.ejects(result, Decision::fault)) return;
    plan.fates = {ShotFate::unreachable};
    if (last_size_ == Size()) return;
    const Aim aim(*this, last_size_, exposure.stamp.time,
                  exposure.is_of_stream ? std::optional(geometry_.row_period()) : std::nullopt);
    if (const auto shot = aim.target({plan.number, 0}, 0, last_size_.width, aim.view())) plan.shots = {*shot};
}

void Planner::plan_each(const Result& result, std::span<Piece> pieces, const Aim& aim, Plan& plan) const {
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        Piece& piece = pieces[index];
        const bool is_ejected = settings_.policy.ejects(result, piece.decision);
        plan_piece(result, piece, aim.sighting(piece, {plan.number, index}, is_ejected), aim, plan);
    }
}

// The speed changed at some moment between the two frames.
Clock::duration Planner::follow_speed(Clock::time_point frame_time) {
    const auto [time, speed_m_s] = std::exchange(last_frame_, {frame_time, geometry_.speed_m_s});
    if (speed_m_s == 0 || speed_m_s == geometry_.speed_m_s) return {};
    Geometry before = geometry_;
    before.speed_m_s = speed_m_s;
    const double stretch = speed_m_s / geometry_.speed_m_s;
    const Clock::duration half_step = (frame_time - time) / 2;
    const Clock::duration gained =
        to_ticks(geometry_.time_to(settings_.distance_mm) - before.time_to(settings_.distance_mm));
    sightings_.retime([&](Period passage) {
        return geometry_.motion == Motion::belt ? passage.stretched(frame_time - half_step, stretch)
                                                : passage.moved(gained);
    });
    return to_ticks(half_step * std::abs(stretch - 1));
}

// A piece is counted in the first frame that does not defer it, and shot as the last that plans it says.
void Planner::plan_frame(const Result& result, std::span<Piece> pieces, const Aim& aim,
                         const Exposure& exposure, Plan& plan) {
    const Clock::duration doubt_of_speed = follow_speed(aim.last_row());
    const Clock::duration slack = doubt_of_speed + sightings_.slack_for(aim.view(), exposure.stamp.is_stated);
    const bool is_in_doubt = exposure.is_late || !result.suspect.empty();
    std::vector<Sighting> news;
    for (const Piece& piece : pieces) {
        news.push_back(
            aim.sighting(piece, {plan.number, news.size()}, settings_.policy.ejects(result, piece.decision)));
    }
    const std::vector<const Sighting*> earlier = sightings_.earlier_of(news, slack);
    const std::optional<Period> next_view = sightings_.view_after(aim.view());
    plan.replaced = sightings_.deferred_to(aim.view());
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        Sighting& now = news[index];
        const Sighting* old = earlier[index];
        const bool was_counted = old != nullptr && !old->is_deferred;
        now.is_deferred =
            !was_counted && now.is_entering && next_view && now.passage.start > next_view->start + slack;
        pieces[index].is_repeat = was_counted || now.is_deferred;
        if (old != nullptr && !old->is_provisional) continue;
        if (old != nullptr) {
            plan.replaced.push_back(old->piece);
            if (now.is_leaving) now.join(*old);
        }
        // A late frame calls nothing off, so the plan that a later one must replace is still the old one.
        const bool keeps_old_plan = old != nullptr && exposure.is_late;
        if (!keeps_old_plan || now.is_ejected) plan_piece(result, pieces[index], now, aim, plan);
        if (keeps_old_plan) now.piece = old->piece;
        now.is_provisional = now.is_entering || is_in_doubt;
        if (is_in_doubt) now.area = 0;  // so that its verdict outweighs no other
    }
    sightings_.remember(std::move(news), aim.view());
}

void Planner::plan_piece(const Result& result, Piece& piece, const Sighting& whole, const Aim& aim,
                         Plan& plan) const {
    ShotFate& fate = plan.fates[whole.piece.index];
    if (!whole.is_ejected) {
        if (!result.suspect.empty() && piece.decision == settings_.policy.eject_on) fate = ShotFate::withheld;
        if (!settings_.spares_neighbours) return;
        if (const auto kept = aim.target(whole.piece, whole.left, whole.right, whole.passage)) {
            plan.neighbours.push_back(*kept);
        }
        return;
    }
    const auto [left, right] = middle_of(whole.left, piece.x, whole.right, settings_.cover);
    const auto [head, tail] = middle_of(whole.passage, aim.arrival(piece.y), settings_.cover);
    const Clock::duration lacking =
        std::max(settings_.shortest_pulse - (tail - head), Clock::duration::zero());
    const auto shot =
        aim.target(whole.piece, left, right, {head - lacking / 2, tail + (lacking - lacking / 2)});
    if (!shot) {
        fate = ShotFate::unreachable;
        return;
    }
    plan.shots.push_back(*shot);
    piece.shot = {shot->first_nozzle, shot->last_nozzle,
                  std::chrono::round<Microseconds>(shot->period.start - aim.last_row()),
                  std::chrono::round<Microseconds>(shot->period.length())};
}

double least_distance_mm(const Geometry& geometry, const NozzleSettings& settings, int rows) {
    constexpr Milliseconds quickest_verdict(2);
    const Seconds until_known =
        rows > 0 ? rows * geometry.row_period() : geometry.time_to(rows * geometry.mm_per_row);
    return geometry.distance_mm_after(std::max<Seconds>(until_known + quickest_verdict + settings.lead, {}));
}

}  // namespace oresight::eject
