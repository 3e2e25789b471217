#include "service/health/monitor.hpp"

#include <algorithm>

#include "kernels/cpu/stages.hpp"

namespace oresight::health {
namespace {

using enum Ailment;

// A prime, so that no pattern in the feed falls between the samples.
constexpr int pairs_a_sample = 23;
// Until pieces can be compared with a baseline, so many pairs in a row are samples.
constexpr int first_samples = 1000;
constexpr int frames_missed_by_a_dead_camera = 5;
constexpr int frames_to_revive = 3;

}  // namespace

Monitor::Monitor(const Settings& settings, Place place, SharedRecipe recipe, Alarms& alarms,
                 Clock::time_point now)
    : settings_(settings),
      place_(std::move(place)),
      cameras_in_use_(recipe->cameras),
      alarms_(alarms),
      last_pair_(now) {
    start_over(std::move(recipe), {});
}

void Monitor::start_over(SharedRecipe recipe, const Learned& learned) {
    const std::scoped_lock lock(cameras_[Side::front].sample_mutex, cameras_[Side::back].sample_mutex,
                                mutex_);
    // Another recipe does not put the cameras back in step.
    if (!stands(cameras_out_of_step) || recipe->model == recipe_->model) {
        outlines_ = OutlineWatch(learned.outlines);
        gaps_ = {};
        diagnose(cameras_out_of_step, Side::front, "");
    }
    recipe_ = std::move(recipe);
    early_samples_ = 0;
    verdicts_ = {};
    for (const Side side : sides_of(cameras_in_use_)) {
        CameraBaseline baseline = recipe_->baseline[side];
        for (const Reading reading : all<Reading>) {
            if (!baseline[reading]) baseline[reading] = learned.baseline[side][reading];
        }
        Camera& camera = cameras_[side];
        camera.model = recipe_->model;
        camera.light = LightWatch(baseline, *recipe_, side);
        camera.specks = {};
        camera.is_unevenly_lit = false;
        show_gauges(side);
    }
}

Learned Monitor::learned() const {
    const std::scoped_lock lock(mutex_);
    Learned learned{.outlines = outlines_.learned()};
    for (const Side side : both_sides) {
        for (const Reading reading : all<Reading>) {
            if (!recipe_->baseline[side][reading]) {
                learned.baseline[side][reading] = dials_[side][reading].usual;
            }
        }
    }
    return learned;
}

bool Monitor::begin_pair(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    const Clock::duration gap = std::min(now - std::exchange(last_pair_, now), patience());
    usual_gap_ = usual_gap_ ? (7 * *usual_gap_ + gap) / 8 : Clock::duration::zero();
    diagnose(cameras_silent, Side::front, "");

    const auto is_armed = [this](Side side) {
        const Dial& dial = dials_[side][Reading::sharpness];
        return dial.now && dial.usual;
    };
    const bool is_early =
        early_samples_ < first_samples && !std::ranges::all_of(sides_of(cameras_in_use_), is_armed);
    if (!is_early && ++pairs_since_sample_ < pairs_a_sample && now - last_sample_ < place_.sample_period) {
        return false;
    }
    if (is_early) ++early_samples_;
    pairs_since_sample_ = 0;
    last_sample_ = now;
    return true;
}

void Monitor::observe(const Inspection& inspection, const Recipe& recipe, Measurement measured,
                      bool is_sample, Clock::time_point now) {
    const Side side = inspection.side;
    Camera& camera = cameras_[side];
    std::unique_lock glancing(camera.glance_mutex);
    const StillWatch::Signs signs =
        camera.still.note(inspection.frame, recipe, measured, camera.chute_is_black);
    camera.is_blank = signs.is_blank;
    camera.depth.note(inspection.frame, recipe.decoding);
    camera.is_unevenly_lit = camera.lamps.note(inspection.frame, recipe, side);
    {
        const std::scoped_lock lock(mutex_);
        const bool may_be_depth = camera.depth.is_in_doubt();
        diagnose(
            wrong_bit_depth, side,
            camera.depth.sees_faint_pieces() || (may_be_depth && signs.is_frozen)
                ? fmt::format("has given no level above {}, so the recipe's 'bit_depth: {}' may be more than "
                              "it fills; 'oresight check' on some of its frames finds the right one",
                              faint_level, recipe.decoding.bit_depth.value())
                : "");
        diagnose(camera_dark, side,
                 !signs.is_black ? ""
                 : may_be_depth
                     ? "gives black frames; check the recipe's 'bit_depth', and its lamp, lens cap "
                       "and exposure"
                     : "gives black frames; check its lamp, lens cap and exposure");
        diagnose(camera_frozen, side,
                 signs.is_frozen ? "sends the same picture again and again; restart it and its grabber" : "");
    }
    glancing.unlock();
    if (is_sample && !signs.is_black && !signs.is_frozen && !signs.is_blank) {
        study(inspection, recipe, signs.always_hits, now);
    }
}

void Monitor::study(const Inspection& inspection, const Recipe& recipe, bool always_hits,
                    Clock::time_point now) {
    const Side side = inspection.side;
    Camera& camera = cameras_[side];
    const std::scoped_lock studying(camera.sample_mutex);
    if (inspection.model != camera.model) return;
    const ImageView frame = cpu::in_colour(inspection.frame, camera.colours);
    camera.saw_piece = camera.light.note({frame, *inspection.model, side},
                                         cameras_[other(side)].saw_piece.exchange(false), now);
    camera.specks.note(frame, recipe, side, always_hits);
    const std::scoped_lock lock(mutex_);
    show_gauges(side);
}

void Monitor::show_gauges(Side side) {
    Camera& camera = cameras_[side];
    for (const Ailment ailment : {camera_blind, camera_grey, light_changed, pieces_unseen, camera_dim,
                                  camera_blurred, camera_saturated, background_bright}) {
        diagnose(ailment, side, camera.light.diagnosis()[ailment]);
    }
    diagnose(stuck_hits, side, camera.specks.diagnosis());
    for (const Reading reading : all<Reading>) {
        dials_[side][reading] = {camera.light.gauge(reading).now(), camera.light.gauge(reading).usual()};
    }
    const auto chute = dials_[side][Reading::background].usual;
    camera.chute_is_black = chute && chute->low <= black_level / 2;
}

std::string_view Monitor::note(const Outcome& outcome, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    const Fault* fault = outcome.result.fault();
    // Frames that were shed say nothing about the cameras, and the verdicts between them must still fire.
    if (fault == nullptr || fault->code != FaultCode::overloaded) check_faults(outcome, now);
    const Verdict* verdict = outcome.result.verdict();
    if (verdict != nullptr && cameras_in_use_ > 1) check_step(outcome);
    const bool was_missed = verdict != nullptr && check_verdict(outcome, *verdict, now);
    if (!suspect().empty()) return suspect();
    // Neither sign alone is sure so soon.
    const bool may_be_mixed =
        outcome.is_doubtful || (verdict != nullptr && outlines_.has_doubts() && gaps_.has_doubts());
    if (may_be_mixed && !settings_.ignored[cameras_out_of_step]) return name_of(cameras_out_of_step);
    return was_missed && !settings_.ignored[pieces_missed] ? name_of(pieces_missed) : "";
}

void Monitor::check_faults(const Outcome& outcome, Clock::time_point now) {
    const Fault* fault = outcome.result.fault();
    for (const Side side : sides_of(cameras_in_use_)) {
        const bool is_usable = outcome.frames[side].has_value();
        if (is_usable) last_usable_[side] = std::max(last_usable_[side], outcome.exposure);
        // A lone frame times out later, when the camera may be back.
        if (!is_usable && outcome.exposure < last_usable_[side]) continue;
        if (!dead_[side].note(!is_usable, frames_missed_by_a_dead_camera, frames_to_revive)) {
            diagnose(camera_dead, side, "");
        } else if (!is_usable) {
            diagnose(
                camera_dead, side,
                fmt::format("delivers no usable frames ({}); check its power, trigger, link and settings",
                            fault->message));
        }
    }
    if (stands(camera_dead)) {
        dead_until_ = now;
        fault_share_ = {};
    }
    if (fault != nullptr && outcome.exposure <= dead_until_ && !stands(camera_dead)) return;
    if (!fault_share_.note(fault != nullptr, now)) {
        diagnose(mostly_faults, Side::front, "");
    } else if (fault != nullptr && !stands(mostly_faults)) {
        diagnose(mostly_faults, Side::front,
                 fmt::format("most pairs are faults ({}); check that both cameras count alike or share a "
                             "trigger, and their links",
                             fault->message));
    }
}

void Monitor::check_step(const Outcome& outcome) {
    const UsableFrame& front = outcome.frames[Side::front].value();
    const UsableFrame& back = outcome.frames[Side::back].value();
    constexpr int most_rows_apart = 16;
    const int shift_down = recipe_->is_stream() ? recipe_->pieces->back_down : 0;
    const int rows = std::max(outcome.size.height, 1);
    const auto lag = static_cast<int>(std::lround(static_cast<double>(shift_down) / rows));
    if (outcome.model == recipe_->model.get() && std::abs(shift_down - lag * rows) <= most_rows_apart) {
        if (const auto aligned = stagger_.align({front.outline, back.outline}, outcome.strip, lag)) {
            outlines_.note(*aligned);
        }
    }
    gaps_.note({front.exposure, back.exposure}, outlines_.vouches());

    std::string sign;
    if (outlines_.sees_two_stones()) sign = "the two cameras' outlines used to agree, and no longer do";
    if (const int shift = gaps_.shift(); shift != 0) {
        sign = fmt::format(
            "each {} frame comes {} after its partner", shift > 0 ? "back" : "front",
            std::abs(shift) == 1 ? "a whole trigger" : fmt::format("{} triggers", std::abs(shift)));
    }
    diagnose(cameras_out_of_step, Side::front,
             sign.empty() ? sign
                          : sign +
                                ", so pairs may show two different stones; reset both cameras' counters, or "
                                "if they are right, state the frames' exposure times");
}

bool Monitor::check_verdict(const Outcome& outcome, const Verdict& verdict, Clock::time_point now) {
    std::optional<Side> missed_by = verdict.missed_by;
    if (!recipe_->has_classifier() && !recipe_->is_stream() && outcome.model == recipe_->model.get()) {
        missed_by = outlines_.missed_by();
        if (missed_by != (verdict.present() ? Side::back : Side::front)) missed_by.reset();
    }
    if (!suspect().empty()) missed_by.reset();  // a graver alarm explains it
    verdicts_.note_light(
        verdict, outcome.size,
        {cameras_[Side::front].is_unevenly_lit.load(), cameras_[Side::back].is_unevenly_lit.load()});
    // Black frames have an alarm of their own.
    verdicts_.note(verdict, missed_by && cameras_[*missed_by].is_blank ? std::nullopt : missed_by, now);
    show_verdicts(now);
    return missed_by.has_value();
}

void Monitor::show_verdicts(Clock::time_point now) {
    for (const Ailment ailment : VerdictWatch::ailments) {
        for (const Side side : both_sides) diagnose(ailment, side, verdicts_.cause_of(ailment, side, now));
    }
}

void Monitor::tick(Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    show_verdicts(now);
    if (const auto silence = now - last_pair_; silence > patience()) {
        diagnose(cameras_silent, Side::front,
                 fmt::format("no frame has come for {} s; check the feed, the trigger, and the cameras' "
                             "power and links",
                             std::chrono::floor<std::chrono::seconds>(silence).count()));
    }
}

// Cameras may take a while to start, and a slow line is not a silent one.
Clock::duration Monitor::patience() const {
    return usual_gap_ ? std::max<Clock::duration>(settings_.silence, 10 * *usual_gap_)
                      : 6 * settings_.silence;
}

void Monitor::diagnose(Ailment ailment, Side side, std::string_view cause) {
    auto& causes = causes_[ailment];
    if (settings_.ignored[ailment] || causes[side] == cause) return;
    causes[side] = cause;
    std::string message;
    for (const Side each : both_sides) {
        if (causes[each].empty()) continue;
        if (!message.empty()) message += "; ";
        if (is_of_one_camera(ailment)) message += fmt::format("the {} camera ", name_of(each));
        message += causes[each];
    }
    AlarmSwitch(alarms_, std::string(name_of(ailment)), place_.lane).set(message);
}

bool Monitor::stands(Ailment ailment) const {
    return !causes_[ailment][Side::front].empty() || !causes_[ailment][Side::back].empty();
}

std::string_view Monitor::suspect() const {
    for (const Ailment ailment : all<Ailment>) {
        if (stands(ailment) && stops_lane(ailment)) return name_of(ailment);
    }
    return {};
}

bool Monitor::ignores(std::string_view alarm) const {
    return std::ranges::any_of(all<Ailment>, [&](Ailment ailment) {
        return settings_.ignored[ailment] && name_of(ailment) == alarm;
    });
}

std::string_view Monitor::suspicion() const {
    const std::scoped_lock lock(mutex_);
    return suspect();
}

Monitor::Report Monitor::report() const {
    const std::scoped_lock lock(mutex_);
    return {suspect(), dials_};
}

}  // namespace oresight::health
