#include "service/health/monitor.hpp"

#include <algorithm>

#include "service/base/log.hpp"
#include "service/recipe/recipe_writer.hpp"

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

Monitor::Monitor(const Settings& settings, Place place, SharedRecipe recipe, Alarms& alarms)
    : settings_(settings), place_(std::move(place)), cameras_in_use_(recipe->cameras), alarms_(alarms) {
    change_recipe(std::move(recipe));
}

void Monitor::change_recipe(SharedRecipe recipe) {
    const std::scoped_lock changing(baseline_mutex_);
    // Limits are left out of the name, so that tuning one does not make a dim lamp the new normal.
    const Path file =
        place_.baselines.empty() ? Path() : place_.baselines / (hash_of({.model = recipe->model}) + ".yaml");
    Baseline learned{};
    try {
        if (exists(file)) learned = read_baseline(file);
    } catch (const std::exception& error) {
        log::warning("lane {}: the baseline is learned anew: {}", place_.lane, error.what());
    }
    const bool is_unchanged = recipe_ && recipe->model == recipe_->model &&
                              recipe->baseline == recipe_->baseline && to_yaml(learned) == to_yaml(saved_);
    recipe_ = std::move(recipe);
    if (is_unchanged) return;

    baseline_file_ = file;
    saved_ = learned;
    for (const Side side : sides_of(cameras_in_use_)) {
        CameraBaseline baseline = recipe_->baseline[side];
        for (const Reading reading : all<Reading>) {
            if (!baseline[reading]) baseline[reading] = learned[side][reading];
        }
        Camera& camera = cameras_[side];
        const std::scoped_lock lock(camera.sample_mutex, mutex_);
        camera.model = recipe_->model;
        camera.light = LightWatch(baseline, recipe_->model->sampling);
        camera.specks = {};
        early_samples_ = 0;
        show_gauges(side);
    }
}

bool Monitor::begin_pair() {
    const auto now = Clock::now();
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
                      bool is_sample) {
    const Side side = inspection.side;
    Camera& camera = cameras_[side];
    std::unique_lock glancing(camera.glance_mutex);
    const StillWatch::Signs signs =
        camera.still.note(inspection.frame, recipe, measured, camera.chute_is_black);
    {
        const std::scoped_lock lock(mutex_);
        diagnose(camera_dark, side,
                 signs.is_black ? "gives black frames; check its lamp, lens cap and exposure" : "");
        diagnose(camera_frozen, side,
                 signs.is_frozen ? "sends the same picture again and again; restart it and its grabber" : "");
    }
    glancing.unlock();
    if (is_sample && !signs.is_black && !signs.is_frozen && !signs.is_blank) {
        study(inspection, recipe, signs.always_hits);
    }
}

void Monitor::study(const Inspection& inspection, const Recipe& recipe, bool always_hits) {
    const Side side = inspection.side;
    Camera& camera = cameras_[side];
    const std::scoped_lock studying(camera.sample_mutex);
    if (inspection.model != camera.model) return;
    camera.saw_piece = camera.light.note({inspection.frame, *inspection.model, side},
                                         cameras_[other(side)].saw_piece.exchange(false));
    camera.specks.note(inspection.frame, recipe, side, always_hits);
    const std::scoped_lock lock(mutex_);
    show_gauges(side);
}

void Monitor::show_gauges(Side side) {
    Camera& camera = cameras_[side];
    for (const Ailment ailment :
         {camera_blind, pieces_unseen, camera_dim, camera_blurred, camera_saturated, background_bright}) {
        diagnose(ailment, side, camera.light.diagnosis()[ailment]);
    }
    diagnose(stuck_hits, side, camera.specks.diagnosis());
    for (const Reading reading : all<Reading>) {
        dials_[side][reading] = {camera.light.gauge(reading).now(), camera.light.gauge(reading).usual()};
    }
    const auto chute = dials_[side][Reading::background].usual;
    camera.chute_is_black = chute && chute->low <= black_level / 2;
}

std::string_view Monitor::note(const Outcome& outcome) {
    const std::scoped_lock lock(mutex_);
    for (const Side side : sides_of(cameras_in_use_)) {
        const bool is_usable = outcome.has_usable_frame[side];
        if (is_usable) last_usable_[side] = std::max(last_usable_[side], outcome.first_arrival);
        // A lone frame times out later, when the camera may be back.
        if (!is_usable && outcome.first_arrival < last_usable_[side]) continue;
        if (!dead_[side].note(!is_usable, frames_missed_by_a_dead_camera, frames_to_revive)) {
            diagnose(camera_dead, side, "");
        } else if (!is_usable) {
            diagnose(
                camera_dead, side,
                fmt::format("delivers no usable frames ({}); check its power, trigger, link and settings",
                            outcome.result.fault()->message));
        }
    }
    if (const Verdict* verdict = outcome.result.verdict()) {
        (was_empty_ <<= 1)[0] = !verdict->present();
        (was_empty_with_hits_ <<= 1)[0] = !verdict->present() && verdict->sum() > 0;
        const std::size_t with_hits = was_empty_with_hits_.count();
        if (was_empty_.all() && with_hits >= 16) {
            diagnose(hits_while_empty, Side::front,
                     "finds no piece while ore colours are counted; check its lamp, the recipe's presence, "
                     "and for glowing dirt");
        } else if (with_hits < 4 || was_empty_.count() < 48) {
            diagnose(hits_while_empty, Side::front, "");
        }
    }
    return suspect();
}

void Monitor::tick() {
    {
        const std::scoped_lock lock(mutex_);
        if (const auto silence = Clock::now() - last_pair_; silence > patience()) {
            diagnose(cameras_silent, Side::front,
                     fmt::format("no frame has come for {} s; check the feed, the trigger, and the cameras' "
                                 "power and links",
                                 std::chrono::floor<std::chrono::seconds>(silence).count()));
        }
    }
    save_baseline();
}

// Cameras may take a while to start, and a slow line is not a silent one.
Clock::duration Monitor::patience() const {
    return usual_gap_ ? std::max<Clock::duration>(settings_.silence, 10 * *usual_gap_)
                      : 6 * settings_.silence;
}

void Monitor::save_baseline() {
    const std::scoped_lock saving(baseline_mutex_);
    const Report now = report();
    Baseline learned = saved_;
    for (const Side side : both_sides) {
        for (const Reading reading : all<Reading>) {
            if (!recipe_->baseline[side][reading]) learned[side][reading] = now.cameras[side][reading].usual;
        }
    }
    if (baseline_file_.empty() || learned == saved_) return;
    try {
        create_directories(place_.baselines);
        write_file(baseline_file_, to_yaml(learned));
        saved_ = learned;
    } catch (const std::exception&) {
        return;  // the next tick tries again, and the journal's alarm already names a full disk
    }
}

void Monitor::diagnose(Ailment ailment, Side side, std::string_view cause) {
    auto& causes = causes_[ailment];
    if (settings_.ignored[ailment] || causes[side] == cause) return;
    causes[side] = cause;
    std::string message;
    for (const Side each : both_sides) {
        if (causes[each].empty()) continue;
        if (!message.empty()) message += "; ";
        message += ailment == cameras_silent ? causes[each]
                                             : fmt::format("the {} camera {}", name_of(each), causes[each]);
    }
    const AlarmSwitch alarm(alarms_, std::string(name_of(ailment)), place_.lane);
    message.empty() ? alarm.clear() : alarm.raise(message);
}

std::string_view Monitor::suspect() const {
    for (const Ailment ailment : all<Ailment>) {
        const bool stands = !causes_[ailment][Side::front].empty() || !causes_[ailment][Side::back].empty();
        if (stands && stops_lane(ailment)) return name_of(ailment);
    }
    return {};
}

Monitor::Report Monitor::report() const {
    const std::scoped_lock lock(mutex_);
    return {suspect(), dials_};
}

}  // namespace oresight::health
