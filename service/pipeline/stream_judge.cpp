#include "service/pipeline/stream_judge.hpp"

#include <numeric>

#include "kernels/cpu/cpu_backend.hpp"

namespace oresight {
namespace {

/// Beyond this, the ids are no counter, and every piece would be sliced.
constexpr int most_breaks_in_a_row = 3;

/// Its frames' names and times, with nothing that is owed or kept for them.
Pair shadow_of(const Pair& pair) {
    const auto treatment = std::make_shared<Treatment>(Treatment{pair.treatment().recipe});
    Pair shadow;
    for (const SharedHalf& half : pair.halves) {
        if (!half) continue;
        const Frame& frame = half->frame;
        shadow.halves[frame.side] = std::make_shared<Half>(Half{{.id = frame.id,
                                                                 .side = frame.side,
                                                                 .number = frame.number,
                                                                 .arrival = frame.arrival,
                                                                 .exposure = frame.exposure,
                                                                 .stamp = frame.stamp,
                                                                 .is_stale = pair.is_stale()},
                                                                treatment,
                                                                Finding{.size = half->finding->size}});
    }
    return shadow;
}

Result result_of(const Pair& pair, std::vector<Piece> pieces, const std::string& backend,
                 Lighting lighting) try {
    require_few_enough(pieces);
    Verdict verdict = pair.treatment().recipe->judge(std::move(pieces), std::nullopt);
    verdict.backend = backend;
    verdict.lighting = lighting;
    return {pair.any_half().frame.id, std::move(verdict)};
} catch (const FrameError& error) {
    return {pair.any_half().frame.id, error.fault()};
}

}  // namespace

StreamJudge::StreamJudge(Alarms& alarms, const std::string& lane)
    : cpu_(make_cpu_backend(1)),
      seams_(cpu_->make_inspector()),
      broken_alarm_({alarms, "stream_broken", lane}, std::chrono::minutes(1)),
      overlong_alarm_({alarms, "piece_too_long", lane}, std::chrono::minutes(1)) {}

void StreamJudge::judge(Pair pair, std::vector<Judged>& out) {
    const Frame& frame = pair.any_half().frame;
    broken_alarm_.end_if_old(frame.arrival);
    overlong_alarm_.end_if_old(frame.arrival);
    if (!pair.treatment().recipe->is_stream()) {
        close(out);
        return out.push_back(judged_alone(std::move(pair)));
    }

    const auto number = strip_number(frame.id);
    OpenCourse& course = course_for(frame, number, out);
    Result result{frame.id};
    if (auto cause = pair.obstacle(); cause || !number) {
        // The fault of a strip that was given up comes long after its place.
        if (course && number == course->next) close(course, out);
        result.outcome = cause.value_or(Fault{FaultCode::unsupported,
                                              "a strip's name must end in its number, and a second run's, as "
                                              "in 7~2, needs a recording of its own"});
    } else {
        try {
            result = add_strip(course, pair, *number, out);
        } catch (const std::exception& error) {
            course.reset();
            result.outcome = fault_from(error);
        }
    }
    out.push_back({std::move(pair), std::move(result)});
}

StreamJudge::OpenCourse& StreamJudge::course_for(const Frame& frame, std::optional<std::uint64_t> number,
                                                 std::vector<Judged>& out) {
    constexpr std::chrono::seconds longest_pause_in_a_backlog(1);
    if (frame.is_stale) return stale_;
    if (stale_ && !live_ && number == stale_->next) live_.swap(stale_);
    if (stale_ && frame.arrival - stale_->last.last_arrival() > longest_pause_in_a_backlog) {
        close(stale_, out);
    }
    return live_;
}

Result StreamJudge::add_strip(OpenCourse& course, Pair& pair, std::uint64_t number,
                              std::vector<Judged>& out) {
    const SharedRecipe& recipe = pair.treatment().recipe;
    const Clock::time_point now = pair.last_arrival();
    const Size size = pair.any_half().finding->size;
    Strip strip;
    for (const Side side : sides_of(recipe->cameras)) {
        strip[side] = {&pair.halves[side]->finding->ends.value(), &pair.inspected(side).cells};
    }

    const bool is_out_of_turn = course && number != course->next;
    breaks_in_a_row_ = is_out_of_turn ? breaks_in_a_row_ + 1 : 0;
    const std::string sign = !is_out_of_turn
                                 ? ""
                                 : fmt::format("strip {} follows strip {}", pair.any_half().frame.id,
                                               course->last.any_half().frame.id);
    if (is_out_of_turn) broken_alarm_.raise(sign + ", so the pieces across that seam are cut", now);
    if (course && (number != course->next || !course->stream.takes(*recipe, strip))) close(course, out);
    if (!course) {
        course = std::make_unique<Course>(Course{PieceStream(recipe, size, *seams_), ++courses_});
    }

    std::vector<Piece> pieces = course->stream.add(strip);
    course->next = number + 1;
    course->lists_pieces = true;
    course->last = shadow_of(pair);
    pair.stream = course->last.stream = course->number;
    course->backend = pair.backend();

    auto& heights = course->heights;
    const int earlier = static_cast<int>(heights.size());
    heights.push_back(size.height);
    int spare = std::reduce(heights.begin(), heights.end()) - course->stream.rows_in_play();
    for (; spare >= heights.front(); heights.pop_front()) spare -= heights.front();
    pair.reach = {earlier, static_cast<int>(heights.size())};

    if (course->stream.take_overlong()) {
        overlong_alarm_.raise(fmt::format("something was in view for {} rows, and so was cut; mask a lit "
                                          "wall, check the lamps, or clean the "
                                          "window and the belt",
                                          longest_piece),
                              now);
    }
    if (breaks_in_a_row_ < most_breaks_in_a_row) {
        return result_of(pair, std::move(pieces), course->backend, course->stream.take_lighting());
    }
    course->lists_pieces = false;
    return {pair.any_half().frame.id,
            Fault{FaultCode::unsupported, fmt::format("{}; {}", sign, advice_on_strip_names)}};
}

void StreamJudge::close(std::vector<Judged>& out) {
    close(stale_, out);
    close(live_, out);
}

void StreamJudge::close(OpenCourse& course, std::vector<Judged>& out) {
    const OpenCourse ending = std::move(course);
    if (!ending) return;
    Result result{ending->last.any_half().frame.id};
    try {
        std::vector<Piece> pieces = ending->stream.close();
        if (pieces.empty() || !ending->lists_pieces) return;
        result = result_of(ending->last, std::move(pieces), ending->backend, ending->stream.take_lighting());
    } catch (const std::exception& error) {
        result.outcome = fault_from(error);
    }
    result.is_closing = true;
    out.push_back({std::move(ending->last), std::move(result)});
}

}  // namespace oresight
