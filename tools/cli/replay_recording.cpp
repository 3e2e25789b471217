#include "tools/cli/replay_recording.hpp"

#include "service/daemon/lane_nozzles.hpp"
#include "service/pipeline/lane.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight::tools {
namespace {

void add_closing(Result& strip, const Result& closing, const Recipe& recipe) try {
    if (closing.fault() != nullptr) strip.outcome = closing.outcome;
    if (strip.fault() != nullptr) return;
    std::vector<Piece> pieces = *strip.verdict()->pieces;
    std::ranges::copy(*closing.verdict()->pieces, std::back_inserter(pieces));
    require_few_enough(pieces);
    Verdict verdict = recipe.judge(std::move(pieces), std::nullopt);
    verdict.backend = strip.verdict()->backend;
    verdict.lighting = std::max(strip.verdict()->lighting, closing.verdict()->lighting);
    strip.outcome = std::move(verdict);
    if (strip.suspect.empty()) strip.suspect = closing.suspect;
} catch (const FrameError& error) {
    strip.outcome = error.fault();
}

/// With the strips above on which its pieces can begin, and the one below, which shows whether the stream
/// goes on.
PairRange with_neighbours(const Recording& recording, PairRange strips, const Recipe& recipe) {
    constexpr int margin = 32;
    const int light_rows = recipe.taught ? recipe.taught->light_rows * recipe.taught->step : 0;
    int rows = longest_piece + light_rows + std::abs(recipe.pieces->back_down) + margin;
    try {
        for (; strips.first > 0 && rows > 0; --strips.first) {
            rows -= recording.pictures(strips.first - 1, recipe.decoding, allocate_pages)[Side::front]
                        .view.size.height;
        }
    } catch (const FrameError&) {
        rows = 0;  // no piece crosses a fault
    }
    return {strips.first, std::min(strips.end + 1, recording.size())};
}

}  // namespace

void replay_recording(const Recording& recording, PairRange pairs, const SharedRecipe& recipe, Engine& engine,
                      Alarms& alarms, const std::function<bool(Result, const eject::Exposure&)>& take) {
    const PairRange played = recipe->is_stream() ? with_neighbours(recording, pairs, *recipe) : pairs;
    std::size_t next = played.first;
    std::atomic<bool> goes_on = true;
    // The last strip with a verdict, which a closing may follow, and the faults since.
    std::vector<std::pair<Result, eject::Exposure>> held;
    const auto release = [&] {
        for (auto& [result, exposure] : std::exchange(held, {})) {
            if (next >= pairs.first && next < pairs.end) goes_on = take(std::move(result), exposure);
            ++next;
        }
    };
    Lane lane({}, recipe, engine, alarms, [&](const Pair& pair, std::optional<Result> result) {
        if (result->is_closing) {
            add_closing(held.at(0).first, *result, *recipe);
            return release();
        }
        if (pair.reach) release();
        const bool is_held = pair.reach || !held.empty();
        const eject::Exposure exposure = exposure_of(pair, *result);
        held.emplace_back(std::move(*result), exposure);
        if (!is_held) release();
    });
    recording.play(played, lane, [&] { return goes_on.load(); });
    lane.finish();
    release();
}

}  // namespace oresight::tools
